// The values of one layer of influence. They take 16 bits a tile, and twice as many each time that one grows
// too large for those.
#pragma once
#include "server/lang/tiles.h"

// No value and no weight is further from 0 than the layer's limit, so adding one cannot overflow.
enum { NARROW_LIMIT = 1 << 14, WIDE_LIMIT = 1 << 30 };

// Just one of these is set.
typedef struct InfluenceLayer {
  int16_t *narrow;
  int32_t *wide;
  int64_t *vast;
} InfluenceLayer;

// Weights for the rows of a strip, in 16 bits for a narrow layer and else in 32.
typedef struct StripWeights {
  const void *first;
  ptrdiff_t stride; // in weights
} StripWeights;

void layer_init(InfluenceLayer *layer, const Terrain *terrain, bool is_narrow);
void layer_free(InfluenceLayer *layer);
// Takes it to the next width.
void layer_widen(InfluenceLayer *layer, const Terrain *terrain);

static inline Value layer_value(const InfluenceLayer *layer, size_t index) {
  if (__builtin_expect(layer->narrow != NULL, true))
    return layer->narrow[index];
  return layer->wide ? layer->wide[index] : value_saturate(layer->vast[index]);
}

static inline const void *layer_address(const InfluenceLayer *layer, size_t index) {
  if (__builtin_expect(layer->narrow != NULL, true))
    return layer->narrow + index;
  return layer->wide ? (const void *)(layer->wide + index) : layer->vast + index;
}

// A bit for each tile of a strip's row, from that index on, whose value is not 0.
static inline uint32_t layer_row_mask(const InfluenceLayer *layer, size_t index) {
  if (layer->narrow && !memcmp(layer->narrow + index, (int16_t[STRIP]){0}, STRIP * sizeof *layer->narrow))
    return 0;
  uint32_t mask = 0;
#pragma GCC unroll 8
  for (uint32_t x = 0; x < STRIP; x++)
    mask |= (uint32_t)(layer_value(layer, index + x) != 0) << x;
  return mask;
}

// Copies the rows of a strip, from the tile of that index down. Returns whether any value is not 0.
bool layer_copy_rows(const InfluenceLayer *layer, size_t index, int32_t rows, Value *out, ptrdiff_t stride);

// A hint that the tiles in the box are about to be used.
static inline void layer_prefetch(const InfluenceLayer *layer, const Terrain *terrain, Box box) {
  enum { LINE = 64 };
  for (int32_t x = box.low.x & -STRIP; x <= box.high.x; x += STRIP) {
    const char *last = layer_address(layer, tile_index(terrain, (Point){x, box.high.y}));
    for (const char *row = layer_address(layer, tile_index(terrain, (Point){x, box.low.y})); row < last;
         row += LINE)
      prefetch(row);
    prefetch(last);
  }
}

// These add and take away weights in the rows of a strip, from a tile down. False if the layer must be
// widened before it is changed again.
bool layer_add_narrow_rows(int16_t *values, ptrdiff_t rows, StripWeights added, StripWeights taken);
bool layer_add_wider_rows(const InfluenceLayer *layer, size_t index, ptrdiff_t rows, StripWeights added,
                          StripWeights taken);

static inline bool layer_add_rows(const InfluenceLayer *layer, size_t index, ptrdiff_t rows,
                                  StripWeights added, StripWeights taken) {
  return layer->narrow ? layer_add_narrow_rows(layer->narrow + index, rows, added, taken)
                       : layer_add_wider_rows(layer, index, rows, added, taken);
}
