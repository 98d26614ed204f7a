// The values of one layer of influence. They take 16 bits a tile until one grows large, and 32 from then on.
#pragma once
#include "server/lang/tiles.h"

// While a layer is narrow, no value and no weight is further from 0 than this, so adding one cannot overflow.
enum { NARROW_LIMIT = 1 << 14 };

typedef struct InfluenceLayer {
  int16_t *narrow; // NULL once it is wide
  uint32_t *wide;  // unsigned, so that taking an emitter away undoes adding it even after an overflow
} InfluenceLayer;

// Weights for the rows of a strip, in the width that the layer has.
typedef struct StripWeights {
  const void *first;
  ptrdiff_t stride; // in weights
} StripWeights;

void layer_init(InfluenceLayer *layer, const Terrain *terrain, bool is_narrow);
void layer_free(InfluenceLayer *layer);
void layer_widen(InfluenceLayer *layer, const Terrain *terrain);

static inline Value layer_value(const InfluenceLayer *layer, size_t index) {
  return layer->narrow ? layer->narrow[index] : (Value)layer->wide[index];
}

static inline const void *layer_address(const InfluenceLayer *layer, size_t index) {
  return layer->narrow ? (const void *)(layer->narrow + index) : layer->wide + index;
}

// A bit for each tile of a strip's row, from that index on, whose value is not 0.
static inline uint32_t layer_row_mask(const InfluenceLayer *layer, size_t index) {
  static const uint32_t ZEROS[STRIP];
  const void *row = layer_address(layer, index);
  if (layer->narrow ? !memcmp(row, ZEROS, STRIP * sizeof *layer->narrow) : !memcmp(row, ZEROS, sizeof ZEROS))
    return 0;
  uint32_t mask = 0;
  for (uint32_t x = 0; x < STRIP; x++)
    mask |= (uint32_t)(layer_value(layer, index + x) != 0) << x;
  return mask;
}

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

// Adds and takes away weights in the rows of a strip, from the tile of that index down. False if the layer
// must be widened before it is changed again.
bool layer_add_rows(const InfluenceLayer *layer, size_t index, ptrdiff_t rows, StripWeights added,
                    StripWeights taken);
