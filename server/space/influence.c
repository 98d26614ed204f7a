#include "server/space/influence.h"

#include "server/sim/workers.h"
#include "server/space/ground.h"
#include "server/space/space.h"

// What one emitter adds around itself. A border of zeros lets whole strips, for two neighbouring
// positions, be read without a test.
struct Kernel {
  const Emission *emission;
  int32_t *weights;
  int16_t *narrow_weights; // the same, for a narrow layer
  ptrdiff_t centre;
  ptrdiff_t stride;
};

// Long multiplication in base 100, because in floating point 100 * 0.7 * 0.7 is just under 49.
static int32_t strength_at(const Emission *emission, int32_t distance) {
  ARRAY(uint8_t) fraction = {0}; // least significant first
  int64_t whole = llabs(emission->strength);
  for (int32_t i = 0; i < distance; i++) {
    int64_t carry = 0;
    EACH(digit, fraction) {
      carry += *digit * (100 - emission->decay);
      *digit = (uint8_t)(carry % 100);
      carry /= 100;
    }
    carry += whole * (100 - emission->decay);
    ARRAY_PUSH(fraction, (uint8_t)(carry % 100));
    whole = carry / 100;
  }
  bool exact = true;
  EACH(digit, fraction)
    exact &= *digit == 0;
  ARRAY_FREE(fraction);
  return (int32_t)(emission->strength < 0 ? -whole - !exact : whole);
}

static Kernel kernel_of(const Emission *emission) {
  int32_t radius = emission->radius;
  ptrdiff_t stride = 2 * (radius + STRIP) + 1;
  size_t count = (size_t)(stride * (2 * radius + 3));
  Kernel kernel = {emission, NEW_ARRAY(int32_t, count), NEW_ARRAY(int16_t, count),
                   (radius + 1) * stride + radius + STRIP, stride};
  int32_t *strengths = NEW_ARRAY(int32_t, (size_t)radius + 1);
  for (int32_t distance = 0; distance <= radius; distance++)
    strengths[distance] = strength_at(emission, distance);
  for (int32_t y = -radius; y <= radius; y++) {
    for (int32_t x = -radius; x <= radius; x++) {
      Value distance = tile_distance(position_at(0, 0), position_at(abs(x), abs(y)));
      int32_t weight = distance <= radius ? strengths[distance] : 0;
      kernel.weights[kernel.centre + y * stride + x] = weight;
      kernel.narrow_weights[kernel.centre + y * stride + x] = (int16_t)weight;
    }
  }
  free(strengths);
  return kernel;
}

static const Kernel *kernels_of(Influence *influence, const Kind *kind) {
  const Traits *traits = &influence->world->traits[kind->index];
  Kernel **kernels = &influence->kernels[kind->index];
  if (!*kernels) {
    *kernels = NEW_ARRAY(Kernel, traits->emits.count);
    for (uint32_t i = 0; i < traits->emits.count; i++)
      (*kernels)[i] = kernel_of(&traits->emits.items[i]);
  }
  return *kernels;
}

// Where the weight for a tile is, of an emitter at `source`.
static ptrdiff_t weight_index(const Kernel *kernel, Value source, Point tile) {
  return kernel->centre + (tile.y - position_y(source)) * kernel->stride + (tile.x - position_x(source));
}

// The kernel's first row is all zeros, and stands in for a source that is NONE.
static inline StripWeights strip_weights(const Kernel *kernel, const InfluenceLayer *layer, Value source,
                                         Point top) {
  ptrdiff_t index = source ? weight_index(kernel, source, top) : 0;
  return (StripWeights){layer->narrow ? (const void *)(kernel->narrow_weights + index)
                                      : kernel->weights + index,
                        source ? kernel->stride : 0};
}

static inline Box stamp_box(const Terrain *terrain, Stamp stamp) {
  int32_t radius = stamp.kernel->emission->radius;
  return box_union(box_around(terrain, stamp.from ? stamp.from : stamp.to, radius),
                   box_around(terrain, stamp.to ? stamp.to : stamp.from, radius));
}

static inline InfluenceLayer *layer_of(const Influence *influence, Stamp stamp) {
  return &influence->layers[stamp.kernel->emission->layer];
}

// Threads divide the map into upright bands, so that no two write to one tile.
enum { BAND_BITS = 7, MOST_SHARES = 16 };

typedef struct BandShare {
  uint32_t number;
  uint32_t count; // of shares; a power of two
} BandShare;

static inline bool is_in_share(int32_t x, BandShare share) {
  return ((uint32_t)x >> BAND_BITS & (share.count - 1)) == share.number;
}

__attribute__((always_inline)) static inline bool add_to_strips(InfluenceLayer layer, const Terrain *terrain,
                                                                Stamp stamp, Box box, BandShare share) {
  bool has_room = true;
  for (Point top = {box.low.x & -STRIP, box.low.y}; top.x <= box.high.x; top.x += STRIP)
    if (is_in_share(top.x, share))
      has_room &= layer_add_rows(&layer, tile_index(terrain, top), box.high.y - box.low.y + 1,
                                 strip_weights(stamp.kernel, &layer, stamp.to, top),
                                 strip_weights(stamp.kernel, &layer, stamp.from, top));
  return has_room;
}

// False if its layer must be widened before it is changed again. The loop is compiled apart for a narrow one.
static bool stamp_apply(const Influence *influence, Stamp stamp, Box box, BandShare share) {
  const Terrain *terrain = &influence->world->schema->terrain;
  const InfluenceLayer *layer = layer_of(influence, stamp);
  return layer->narrow ? add_to_strips((InfluenceLayer){.narrow = layer->narrow}, terrain, stamp, box, share)
                       : add_to_strips(*layer, terrain, stamp, box, share);
}

// Most stamps lie within one band. `from` and `to` are neighbours, if both are set.
static bool may_touch_share(Stamp stamp, BandShare share) {
  int32_t x = position_x(stamp.to ? stamp.to : stamp.from);
  int32_t reach = stamp.kernel->emission->radius + 1;
  return 2 * reach >= 1 << BAND_BITS || is_in_share(x - reach, share) || is_in_share(x + reach, share);
}

// The work on the held stamps. A share stops after one that leaves its layer full, until that is widened.
typedef struct CatchingUp {
  const Influence *influence;
  uint32_t shares;
  uint32_t done[MOST_SHARES];
  InfluenceLayer *full[MOST_SHARES];
} CatchingUp;

static void apply_share(void *context, uint32_t number, uint32_t worker) {
  enum { FETCH_AHEAD = 4 };
  (void)worker;
  CatchingUp *work = context;
  const Influence *influence = work->influence;
  const Terrain *terrain = &influence->world->schema->terrain;
  const Stamp *stamps = influence->held.items;
  BandShare share = {number, work->shares};
  uint32_t indexes[FETCH_AHEAD];
  Box boxes[FETCH_AHEAD];
  for (uint32_t next = work->done[number], fetched = 0, applied = 0;; applied++) {
    for (; next < influence->held.count && fetched < applied + FETCH_AHEAD; next++) {
      if (!may_touch_share(stamps[next], share))
        continue;
      indexes[fetched % FETCH_AHEAD] = next;
      boxes[fetched % FETCH_AHEAD] = stamp_box(terrain, stamps[next]);
      layer_prefetch(layer_of(influence, stamps[next]), terrain, boxes[fetched++ % FETCH_AHEAD]);
    }
    if (applied == fetched)
      break;
    uint32_t index = indexes[applied % FETCH_AHEAD];
    if (!stamp_apply(influence, stamps[index], boxes[applied % FETCH_AHEAD], share)) {
      work->full[number] = layer_of(influence, stamps[index]);
      work->done[number] = index + 1;
      return;
    }
  }
  work->done[number] = influence->held.count;
}

// Returns whether there were any.
static bool widen_full_layers(CatchingUp *work) {
  bool any = false;
  for (uint32_t share = 0; share < work->shares; share++) {
    InfluenceLayer *full = work->full[share];
    if (!full)
      continue;
    layer_widen(full, &work->influence->world->schema->terrain);
    for (uint32_t other = share; other < work->shares; other++)
      work->full[other] = work->full[other] == full ? NULL : work->full[other];
    any = true;
  }
  return any;
}

void influence_hold(Influence *influence) {
  influence->holding = true;
}

void influence_catch_up(Influence *influence, Workers *workers) {
  enum { STAMPS_WORTH_A_THREAD = 500 };
  uint32_t threads = LESSER(workers_count(workers), influence->held.count / STAMPS_WORTH_A_THREAD);
  CatchingUp work = {influence, .shares = 1};
  while (2 * work.shares <= LESSER(threads, MOST_SHARES))
    work.shares *= 2;
  do
    workers_run(workers, apply_share, &work, work.shares, 1);
  while (widen_full_layers(&work));
  ARRAY_EMPTY(influence->held);
  influence->holding = false;
}

static void add_stamp(Influence *influence, Stamp stamp) {
  const Terrain *terrain = &influence->world->schema->terrain;
  if (influence->holding)
    ARRAY_PUSH(influence->held, stamp);
  else if (!stamp_apply(influence, stamp, stamp_box(terrain, stamp), (BandShare){0, 1}))
    layer_widen(layer_of(influence, stamp), terrain);
}

void influence_move(Influence *influence, const Kind *kind, Value from, Value to) {
  for (uint32_t i = 0; i < influence->world->traits[kind->index].emits.count; i++) {
    const Kernel *kernel = &kernels_of(influence, kind)[i];
    if (from && to && !next_to(from, to)) {
      add_stamp(influence, (Stamp){kernel, from, NONE});
      add_stamp(influence, (Stamp){kernel, NONE, to});
    } else {
      add_stamp(influence, (Stamp){kernel, from, to});
    }
  }
}

static bool has_narrow_weights(const World *world, uint32_t layer) {
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++)
    EACH(emission, world->traits[kind].emits)
      if (emission->layer == layer && llabs(emission->strength) >= NARROW_LIMIT)
        return false;
  return true;
}

void influence_init(Influence *influence, const World *world, bool with_layers) {
  const Schema *schema = world->schema;
  influence->world = world;
  influence->kernels = NEW_ARRAY(Kernel *, schema->kinds.count);
  influence->layers = NEW_ARRAY(InfluenceLayer, schema->layers.count);
  for (uint32_t layer = 0; with_layers && layer < schema->layers.count; layer++)
    layer_init(&influence->layers[layer], &schema->terrain, has_narrow_weights(world, layer));
}

void influence_free(Influence *influence) {
  const World *world = influence->world;
  for (uint32_t layer = 0; layer < world->schema->layers.count; layer++)
    layer_free(&influence->layers[layer]);
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    for (uint32_t i = 0; influence->kernels[kind] && i < world->traits[kind].emits.count; i++) {
      free(influence->kernels[kind][i].weights);
      free(influence->kernels[kind][i].narrow_weights);
    }
    free(influence->kernels[kind]);
  }
  ARRAY_FREE(influence->held);
  free(influence->layers);
  free(influence->kernels);
}

void influence_add_to_area(Influence *influence, const Kind *kind, Value tile, uint32_t layer, int32_t sign,
                           Area area, int64_t *sums) {
  const Traits *traits = &influence->world->traits[kind->index];
  for (uint32_t i = 0; i < traits->emits.count; i++) {
    if (traits->emits.items[i].layer != layer)
      continue;
    const Kernel *kernel = &kernels_of(influence, kind)[i];
    Box box = box_around(&influence->world->schema->terrain, tile, kernel->emission->radius);
    for (int32_t y = GREATER(box.low.y, area.y); y <= box.high.y && y - area.y < area.height; y++)
      for (int32_t x = GREATER(box.low.x, area.x); x <= box.high.x && x - area.x < area.width; x++)
        sums[(ptrdiff_t)(y - area.y) * area.width + x - area.x] +=
            (int64_t)sign * kernel->weights[weight_index(kernel, tile, (Point){x, y})];
  }
}
