// A view of the cells as they would be after several lists of effects, one after the other. It serves to tell
// authors about the later steps of a plan, and leaves out spawns, removals and walks.
#pragma once
#include "server/lang/writes.h"

typedef struct Forecast {
  View view;
  const View *base;
  Map cells;
  ARRAY(const Field *) fields; // of those
} Forecast;

void forecast_begin(Forecast *forecast, const View *base);
void forecast_set(Forecast *forecast, Entity entity, const Field *field, Value key, Value value);
// The scope must read the forecast's view.
void forecast_apply(Forecast *forecast, Scope *scope, Effects effects);
void forecast_free(Forecast *forecast);

// For a map of cells. `field` is an index.
static inline uint64_t hash_of_cell(Entity entity, uint32_t field, Value key) {
  return hash_combine(hash_number(pair_key(entity, key)), field);
}
