// A goal or a trigger has a binding for each value of a parameter. A map has too many tiles for that, so a
// position ranges over what one of the conditions names.
#include "server/load/compile/compile.h"

// `unbound` has a bit for each variable that has no value yet when this one is bound.
static const Expr *find_source(Loader *loader, const Expr *test, uint32_t variable, uint32_t unbound) {
  if (test->op == EXPR_AND) {
    const Expr *source = find_source(loader, test->a, variable, unbound);
    return source ? source : find_source(loader, test->b, variable, unbound);
  }
  if (test->op == EXPR_EQUAL && expr_is_variable(test->a, variable) && !(test->b->variables & unbound))
    return test->b;
  if (!expr_is_variable(test->b, variable) || test->a->variables & unbound)
    return NULL;
  if (test->op == EXPR_EQUAL)
    return test->a;
  if (test->op != EXPR_FIELD || test->field->shape != SHAPE_SET)
    return NULL;
  Expr *set = arena_copy(&loader->world->arena, test, sizeof *test);
  set->b = NULL;
  return set;
}

void find_position_sources(Loader *loader, const Definition *definition, uint32_t first,
                           Conditions conditions, Conditions more) {
  uint32_t nearest = nearest_variables(definition->parameters);
  for (uint32_t i = first; i < definition->parameters.count; i++) {
    Parameter *parameter = (Parameter *)&definition->parameters.items[i];
    if (parameter->type.base != TYPE_POSITION)
      continue;
    parameter->among = NULL;
    for (uint32_t j = 0; j < conditions.count + more.count && !parameter->among; j++) {
      const Condition *condition =
          j < conditions.count ? &conditions.items[j] : &more.items[j - conditions.count];
      parameter->among = find_source(loader, condition->expr, i + 1, nearest | ~((2U << i) - 1));
    }
    if (!parameter->among && !loader->error_count)
      report_error(
          loader, definition->place,
          "`when` must say which positions `%s` stands for: `%s in SET` or `%s = POSITION`, using only "
          "earlier parameters that are not `nearest`",
          parameter->name, parameter->name, parameter->name);
  }
}
