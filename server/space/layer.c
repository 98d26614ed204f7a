#include "server/space/layer.h"

// As much as every processor adds at once: a strip's whole row if it is narrow, and else half of it.
typedef uint16_t NarrowRow __attribute__((vector_size(STRIP * sizeof(uint16_t)), aligned(2), may_alias));
typedef uint32_t HalfRow __attribute__((vector_size(STRIP / 2 * sizeof(uint32_t)), aligned(4), may_alias));

void layer_init(InfluenceLayer *layer, const Terrain *terrain, bool is_narrow) {
  size_t count = tile_count(terrain);
  *layer = is_narrow ? (InfluenceLayer){.narrow = NEW_ARRAY(int16_t, count)}
                     : (InfluenceLayer){.wide = NEW_ARRAY(int32_t, count)};
}

void layer_free(InfluenceLayer *layer) {
  free(layer->narrow);
  free(layer->wide);
  free(layer->vast);
}

void layer_widen(InfluenceLayer *layer, const Terrain *terrain) {
  size_t count = tile_count(terrain);
  InfluenceLayer wider = layer->narrow ? (InfluenceLayer){.wide = NEW_ARRAY(int32_t, count)}
                                       : (InfluenceLayer){.vast = NEW_ARRAY(int64_t, count)};
  for (size_t i = 0; i < count; i++) {
    if (wider.wide)
      wider.wide[i] = layer->narrow[i];
    else
      wider.vast[i] = layer->wide[i];
  }
  layer_free(layer);
  *layer = wider;
}

bool layer_add_narrow_rows(int16_t *values, ptrdiff_t rows, StripWeights added, StripWeights taken) {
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

static bool add_wide_rows(int32_t *values, ptrdiff_t rows, StripWeights added, StripWeights taken) {
  HalfRow raised = {0};
  for (ptrdiff_t i = 0; i < rows; i++) {
    HalfRow *row = (HalfRow *)(values + i * STRIP);
    const HalfRow *gain = (const HalfRow *)((const int32_t *)added.first + i * added.stride);
    const HalfRow *loss = (const HalfRow *)((const int32_t *)taken.first + i * taken.stride);
    row[0] += gain[0] - loss[0];
    row[1] += gain[1] - loss[1];
    raised |= (row[0] + WIDE_LIMIT) | (row[1] + WIDE_LIMIT);
  }
  return (raised[0] | raised[1] | raised[2] | raised[3]) <= INT32_MAX;
}

static void add_vast_rows(int64_t *values, ptrdiff_t rows, StripWeights added, StripWeights taken) {
  const int32_t *gain = added.first;
  const int32_t *loss = taken.first;
  for (ptrdiff_t i = 0; i < rows; i++)
    for (ptrdiff_t x = 0; x < STRIP; x++)
      values[i * STRIP + x] += gain[i * added.stride + x] - loss[i * taken.stride + x];
}

bool layer_add_wider_rows(const InfluenceLayer *layer, size_t index, ptrdiff_t rows, StripWeights added,
                          StripWeights taken) {
  if (layer->wide)
    return add_wide_rows(layer->wide + index, rows, added, taken);
  add_vast_rows(layer->vast + index, rows, added, taken);
  return true;
}

bool layer_copy_rows(const InfluenceLayer *layer, size_t index, int32_t rows, Value *out, ptrdiff_t stride) {
  InfluenceLayer values = *layer;
  Value any[STRIP] = {0};
  for (; rows > 0; rows--, index += STRIP, out += stride) {
    Value row[STRIP];
    if (values.narrow)
      for (size_t x = 0; x < STRIP; x++)
        row[x] = values.narrow[index + x];
    else
      for (size_t x = 0; x < STRIP; x++)
        row[x] = layer_value(&values, index + x);
    for (size_t x = 0; x < STRIP; x++)
      any[x] |= row[x];
    memcpy(out, row, sizeof row);
  }
  return memcmp(any, (Value[STRIP]){0}, sizeof any) != 0;
}
