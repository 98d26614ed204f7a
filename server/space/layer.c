#include "server/space/layer.h"

// As much as every processor adds at once: a strip's whole row if it is narrow, and else half of it.
typedef uint16_t NarrowRow __attribute__((vector_size(STRIP * sizeof(uint16_t)), aligned(2), may_alias));
typedef uint32_t HalfRow __attribute__((vector_size(STRIP / 2 * sizeof(uint32_t)), aligned(4), may_alias));

void layer_init(InfluenceLayer *layer, const Terrain *terrain, bool is_narrow) {
  size_t count = tile_count(terrain);
  *layer = is_narrow ? (InfluenceLayer){.narrow = NEW_ARRAY(int16_t, count)}
                     : (InfluenceLayer){.wide = NEW_ARRAY(uint32_t, count)};
}

void layer_free(InfluenceLayer *layer) {
  free(layer->narrow);
  free(layer->wide);
}

void layer_widen(InfluenceLayer *layer, const Terrain *terrain) {
  if (!layer->narrow)
    return;
  layer->wide = NEW_ARRAY(uint32_t, tile_count(terrain));
  for (size_t i = 0; i < tile_count(terrain); i++)
    layer->wide[i] = (uint32_t)layer->narrow[i];
  free(layer->narrow);
  layer->narrow = NULL;
}

static bool add_narrow_rows(int16_t *values, ptrdiff_t rows, StripWeights added, StripWeights taken) {
  const int16_t *gain = added.first;
  const int16_t *loss = taken.first;
  NarrowRow raised = {0}; // has the top bit wherever a value is beyond the limit
  for (NarrowRow *row = (NarrowRow *)values, *end = row + rows; row < end; row++) {
    *row += *(const NarrowRow *)gain - *(const NarrowRow *)loss;
    raised |= *row + NARROW_LIMIT;
    gain += added.stride;
    loss += taken.stride;
  }
  uint64_t halves[2];
  memcpy(halves, &raised, sizeof halves);
  return !((halves[0] | halves[1]) & UINT64_C(0x8000800080008000));
}

static void add_wide_rows(uint32_t *values, ptrdiff_t rows, StripWeights added, StripWeights taken) {
  for (ptrdiff_t i = 0; i < rows; i++) {
    HalfRow *row = (HalfRow *)(values + i * STRIP);
    const HalfRow *gain = (const HalfRow *)((const uint32_t *)added.first + i * added.stride);
    const HalfRow *loss = (const HalfRow *)((const uint32_t *)taken.first + i * taken.stride);
    row[0] += gain[0] - loss[0];
    row[1] += gain[1] - loss[1];
  }
}

bool layer_add_rows(const InfluenceLayer *layer, size_t index, ptrdiff_t rows, StripWeights added,
                    StripWeights taken) {
  if (layer->narrow)
    return add_narrow_rows(layer->narrow + index, rows, added, taken);
  add_wide_rows(layer->wide + index, rows, added, taken);
  return true;
}
