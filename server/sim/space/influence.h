// Layers of influence. A move adds the difference that it makes, and nothing is ever summed anew.
#pragma once
#include "server/sim/space/tiles.h"

typedef struct Kernel Kernel;

typedef struct Influence {
  const World *world;
  uint32_t **layers; // unsigned, so that taking an emitter away undoes adding it even after an overflow
  Kernel **kernels;  // by kind, one for each of its emissions; made when first needed
} Influence;

void influence_init(Influence *influence, const World *world);
void influence_free(Influence *influence);
// `from` or `to` is NONE for one that enters or leaves the map.
void influence_move(Influence *influence, const Kind *kind, Value from, Value to);

static inline Value influence_at(const Influence *influence, uint32_t layer, Point point) {
  return (Value)influence->layers[layer][tile_index(&influence->world->schema->terrain, point)];
}
