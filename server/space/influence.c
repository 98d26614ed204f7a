#include "server/space/influence.h"

#include "server/sim/workers.h"
#include "server/space/ground.h"
#include "server/space/space.h"

// What one emitter adds around itself. A border of zeros lets whole strips, for two neighbouring
// positions, be read without a test.
struct Kernel {
  const Emission *emission;
  uint32_t *weights;
  const uint32_t *centre;
  ptrdiff_t stride;
};

// Half of a strip's row: as much as every processor adds at once.
typedef uint32_t HalfRow __attribute__((vector_size(STRIP / 2 * sizeof(uint32_t)), aligned(4), may_alias));
typedef struct StripRow {
  HalfRow halves[2];
} StripRow;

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
  uint32_t *weights = NEW_ARRAY(uint32_t, (size_t)(stride * (2 * radius + 3)));
  uint32_t *centre = weights + (radius + 1) * stride + radius + STRIP;
  int32_t *strengths = NEW_ARRAY(int32_t, (size_t)radius + 1);
  for (int32_t distance = 0; distance <= radius; distance++)
    strengths[distance] = strength_at(emission, distance);
  for (int32_t y = -radius; y <= radius; y++) {
    for (int32_t x = -radius; x <= radius; x++) {
      Value distance = tile_distance(position_at(0, 0), position_at(abs(x), abs(y)));
      if (distance <= radius)
        centre[y * stride + x] = (uint32_t)strengths[distance];
    }
  }
  free(strengths);
  return (Kernel){emission, weights, centre, stride};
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

// The weight for a tile, of an emitter at `source`.
static const uint32_t *weight_at(const Kernel *kernel, Value source, Point tile) {
  return kernel->centre + (tile.y - position_y(source)) * kernel->stride + (tile.x - position_x(source));
}

static inline Box stamp_box(const Influence *influence, Stamp stamp) {
  const Terrain *terrain = &influence->world->schema->terrain;
  int32_t radius = stamp.kernel->emission->radius;
  return box_union(box_around(terrain, stamp.from ? stamp.from : stamp.to, radius),
                   box_around(terrain, stamp.to ? stamp.to : stamp.from, radius));
}

static inline StripRow *strip_row(const Influence *influence, Stamp stamp, Point point) {
  uint32_t *layer = influence->layers[stamp.kernel->emission->layer];
  return (StripRow *)&layer[tile_index(&influence->world->schema->terrain, point)];
}

enum { BAND_BITS = 7 };

// Threads divide the map into upright bands, so that no two write to one tile. `shares` is a power of two.
static inline bool is_in_share(int32_t x, uint32_t share, uint32_t shares) {
  return ((uint32_t)x >> BAND_BITS & (shares - 1)) == share;
}

static void stamp_apply(const Influence *influence, Stamp stamp, uint32_t share, uint32_t shares) {
  const Kernel *kernel = stamp.kernel;
  Box box = stamp_box(influence, stamp);
  ptrdiff_t rows = box.high.y - box.low.y + 1;
  for (Point top = {box.low.x & -STRIP, box.low.y}; top.x <= box.high.x; top.x += STRIP) {
    if (!is_in_share(top.x, share, shares))
      continue;
    StripRow *row = strip_row(influence, stamp, top);
    // The kernel's first row is all zeros, and stands in for a position that is missing.
    const uint32_t *added = stamp.to ? weight_at(kernel, stamp.to, top) : kernel->weights;
    const uint32_t *taken = stamp.from ? weight_at(kernel, stamp.from, top) : kernel->weights;
    ptrdiff_t added_stride = stamp.to ? kernel->stride : 0;
    ptrdiff_t taken_stride = stamp.from ? kernel->stride : 0;
    for (ptrdiff_t i = 0; i < rows; i++) {
      const HalfRow *gain = (const HalfRow *)(added + i * added_stride);
      const HalfRow *loss = (const HalfRow *)(taken + i * taken_stride);
      row[i].halves[0] += gain[0] - loss[0];
      row[i].halves[1] += gain[1] - loss[1];
    }
  }
}

static void stamp_fetch(const Influence *influence, Stamp stamp, uint32_t share) {
  enum { ROWS_PER_LINE = 64 / sizeof(StripRow) };
  Box box = stamp_box(influence, stamp);
  for (Point top = {box.low.x & -STRIP, box.low.y}; top.x <= box.high.x; top.x += STRIP) {
    const StripRow *row = strip_row(influence, stamp, top);
    for (int32_t i = 0; is_in_share(top.x, share, influence->shares) && i <= box.high.y - box.low.y + 1;
         i += ROWS_PER_LINE)
      prefetch_to_write(row + i);
  }
}

// Most stamps lie within one band. `from` and `to` are neighbours, if both are set.
static bool may_touch_share(Stamp stamp, uint32_t share, uint32_t shares) {
  int32_t x = position_x(stamp.to ? stamp.to : stamp.from);
  int32_t reach = stamp.kernel->emission->radius + 1;
  return 2 * reach >= 1 << BAND_BITS || is_in_share(x - reach, share, shares) ||
         is_in_share(x + reach, share, shares);
}

static void apply_share(void *context, uint32_t share, uint32_t worker) {
  enum { FETCH_AHEAD = 4 };
  (void)worker;
  const Influence *influence = context;
  Stamp coming[FETCH_AHEAD];
  uint32_t fetched = 0;
  EACH(stamp, influence->held) {
    if (!may_touch_share(*stamp, share, influence->shares))
      continue;
    stamp_fetch(influence, *stamp, share);
    if (fetched >= FETCH_AHEAD)
      stamp_apply(influence, coming[fetched % FETCH_AHEAD], share, influence->shares);
    coming[fetched++ % FETCH_AHEAD] = *stamp;
  }
  for (uint32_t i = 0; i < LESSER(fetched, FETCH_AHEAD); i++)
    stamp_apply(influence, coming[i], share, influence->shares);
}

void influence_hold(Influence *influence) {
  influence->holding = true;
}

void influence_catch_up(Influence *influence, Workers *workers) {
  enum { STAMPS_WORTH_A_THREAD = 500 };
  uint32_t threads = LESSER(workers_count(workers), influence->held.count / STAMPS_WORTH_A_THREAD);
  for (influence->shares = 1; 2 * influence->shares <= threads;)
    influence->shares *= 2;
  workers_run(workers, apply_share, influence, influence->shares, 1);
  ARRAY_EMPTY(influence->held);
  influence->holding = false;
}

static void add_stamp(Influence *influence, Stamp stamp) {
  if (influence->holding)
    ARRAY_PUSH(influence->held, stamp);
  else
    stamp_apply(influence, stamp, 0, 1);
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

void influence_init(Influence *influence, const World *world, bool with_layers) {
  const Schema *schema = world->schema;
  influence->world = world;
  influence->kernels = NEW_ARRAY(Kernel *, schema->kinds.count);
  influence->layers = NEW_ARRAY(uint32_t *, schema->layers.count);
  for (uint32_t layer = 0; with_layers && layer < schema->layers.count; layer++)
    influence->layers[layer] = NEW_ARRAY(uint32_t, tile_count(&schema->terrain));
}

void influence_free(Influence *influence) {
  const World *world = influence->world;
  for (uint32_t layer = 0; layer < world->schema->layers.count; layer++)
    free(influence->layers[layer]);
  for (uint32_t kind = 0; kind < world->schema->kinds.count; kind++) {
    for (uint32_t i = 0; influence->kernels[kind] && i < world->traits[kind].emits.count; i++)
      free(influence->kernels[kind][i].weights);
    free(influence->kernels[kind]);
  }
  ARRAY_FREE(influence->held);
  free(influence->layers);
  free(influence->kernels);
}

void influence_add_to_area(Influence *influence, const Kind *kind, Value tile, uint32_t layer, int32_t sign,
                           Area area, int32_t *values) {
  const Traits *traits = &influence->world->traits[kind->index];
  uint32_t *sums = (uint32_t *)values;
  for (uint32_t i = 0; i < traits->emits.count; i++) {
    if (traits->emits.items[i].layer != layer)
      continue;
    const Kernel *kernel = &kernels_of(influence, kind)[i];
    Box box = box_around(&influence->world->schema->terrain, tile, kernel->emission->radius);
    for (int32_t y = GREATER(box.low.y, area.y); y <= box.high.y && y - area.y < area.height; y++)
      for (int32_t x = GREATER(box.low.x, area.x); x <= box.high.x && x - area.x < area.width; x++)
        sums[(ptrdiff_t)(y - area.y) * area.width + x - area.x] +=
            (uint32_t)sign * *weight_at(kernel, tile, (Point){x, y});
  }
}
