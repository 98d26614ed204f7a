// What the filter of an action's `nearest` or `best` still asks once an entity has been chosen.
#include "server/load/compile/compile.h"

typedef struct FilterSorter {
  const Action *action;
  ConditionArray needs;
  ARRAY(Criterion) criteria;
} FilterSorter;

static bool is_used_up(const Action *action, const Expr *part) {
  EACH(effect, action->effects)
    if (effect_field(effect) && expr_pull(part, effect_field(effect), DOWN) & effect_direction(effect))
      return true;
  return false;
}

static bool has_part(const Expr *condition, const Expr *part) {
  if (condition && condition->op == EXPR_AND)
    return has_part(condition->a, part) || has_part(condition->b, part);
  return exprs_equal(condition, part);
}

static bool is_needed(const FilterSorter *sorter, const Expr *part) {
  EACH(need, sorter->needs)
    if (has_part(need->expr, part))
      return true;
  return false;
}

static bool note_if_range(const Expr *expr, void *is_of_range) {
  bool is_place = expr->op == EXPR_TILE || (expr->op == EXPR_FIELD && expr->field->index == FIELD_POS);
  if (is_place || expr->op == EXPR_SEES)
    *(bool *)is_of_range |= expr_is_variable(expr->a, SELF) || expr_is_variable(expr->b, SELF);
  return true;
}

static void sort_parts(FilterSorter *sorter, uint32_t parameter, const Expr *filter) {
  if (!filter || is_needed(sorter, filter))
    return;
  if (filter->op == EXPR_AND) {
    sort_parts(sorter, parameter, filter->a);
    sort_parts(sorter, parameter, filter->b);
  } else if (is_used_up(sorter->action, filter)) {
    ARRAY_PUSH(sorter->needs, (Condition){filter, .place = sorter->action->is.place});
  } else {
    Criterion criterion = {filter, parameter, false};
    expr_each(filter, note_if_range, &criterion.is_of_range);
    ARRAY_PUSH(sorter->criteria, criterion);
  }
}

void sort_filters(Loader *loader, Action *action) {
  FilterSorter sorter = {.action = action};
  EACH(need, action->needs)
    ARRAY_PUSH(sorter.needs, *need);
  Parameters parameters = action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].nearest)
      sort_parts(&sorter, i, parameters.items[i].nearest->loop->filter);
  ARENA_KEEP(&loader->world->arena, action->needs, sorter.needs);
  ARENA_KEEP(&loader->world->arena, action->criteria, sorter.criteria);
  ARRAY_FREE(sorter.needs);
  ARRAY_FREE(sorter.criteria);
}
