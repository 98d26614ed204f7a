#include "server/lang/forecast.h"

static const Forecast *forecast_of(const View *view) {
  return (const Forecast *)view; // its first member
}

static Value foreseen_cell(const View *view, Entity entity, const Field *field, Value key) {
  const Forecast *forecast = forecast_of(view);
  uint64_t found = map_get(&forecast->cells, hash_of_cell(entity, field->index, key));
  return found ? (Value)(uint32_t)found : view_cell(forecast->base, entity, field, key);
}

static Pair next_present_cell(const View *view, Entity entity, const Field *field, uint32_t *cursor) {
  return view_next_cell(forecast_of(view)->base, entity, field, cursor);
}

static bool foreseen_total(Scope *scope, const Expr *aggregate, Value *out) {
  const Forecast *forecast = forecast_of(scope->view);
  EACH(field, forecast->fields)
    if (expr_reads_field(aggregate, *field))
      return false;
  Scope present = *scope;
  present.view = forecast->base;
  return present.view->total && present.view->total(&present, aggregate, out);
}

void forecast_begin(Forecast *forecast, const View *base) {
  *forecast = (Forecast){*base, .base = base};
  forecast->view.cell = foreseen_cell;
  forecast->view.next_cell = next_present_cell;
  forecast->view.total = foreseen_total;
}

void forecast_set(Forecast *forecast, Entity entity, const Field *field, Value key, Value value) {
  map_put(&forecast->cells, hash_of_cell(entity, field->index, key), pair_key(true, value));
  forecast->view.is_indexed &= field->type.base != TYPE_ENTITY;
  EACH(known, forecast->fields)
    if (*known == field)
      return;
  ARRAY_PUSH(forecast->fields, field);
}

void forecast_apply(Forecast *forecast, Scope *scope, Effects effects) {
  Writes writes = {0};
  effects_resolve((Resolver){.scope = scope, .out = &writes}, effects);
  EACH(write, writes) {
    const Field *field = effect_field(write->effect);
    if (!field || !write->entity)
      continue;
    Merge merge = merge_begin(field->type.base, view_cell(&forecast->view, write->entity, field, write->key));
    merge_write(&merge, effect_merging(write->effect), write->value);
    forecast_set(forecast, write->entity, field, write->key, merge_result(&merge, field->min, field->max));
  }
  ARRAY_FREE(writes);
}

void forecast_free(Forecast *forecast) {
  map_free(&forecast->cells);
  ARRAY_FREE(forecast->fields);
}
