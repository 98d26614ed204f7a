// Layers of influence. A move adds the difference that it makes, and nothing is ever summed anew.
#pragma once
#include "server/sim/workers.h"
#include "server/space/layer.h"
#include "server/space/space.h"
#include "server/world/world.h"

typedef struct Kernel Kernel;

// An emitter's move to a neighbouring tile, or with NONE for one of these, its coming or going.
typedef struct Stamp {
  const Kernel *kernel;
  Value from;
  Value to;
} Stamp;

typedef struct Influence {
  const World *world;
  InfluenceLayer *layers;
  Kernel **kernels; // by kind, one for each of its emissions; made when first needed
  CACHE_LINE_GAP;
  ARRAY(Stamp) held;
  bool holding;
} Influence;

void influence_init(Influence *influence, const World *world, bool with_layers);
void influence_free(Influence *influence);
// `from` or `to` is NONE for one that enters or leaves the map.
void influence_move(Influence *influence, const Kind *kind, Value from, Value to);
// Puts off the work of moves until catching up, when it is done on all threads. Layers are stale meanwhile.
void influence_hold(Influence *influence);
void influence_catch_up(Influence *influence, Workers *workers);

// Adds to an area's values, row by row, what one of a kind on that tile emits into a layer, times `sign`.
// The Influence needs no layers for this.
void influence_add_to_area(Influence *influence, const Kind *kind, Value tile, uint32_t layer, int32_t sign,
                           Area area, int64_t *sums);

static inline Value influence_at(const Influence *influence, uint32_t layer, Point point) {
  return layer_value(&influence->layers[layer], tile_index(&influence->world->schema->terrain, point));
}
