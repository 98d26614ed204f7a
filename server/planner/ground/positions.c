// The values of a step's `position` parameter. A map has too many tiles to try, so plans use the positions
// that the goal or the action's needs name.
#include "server/planner/ground/internal.h"

typedef struct PositionFinder {
  Grounder *grounder;
  const Binding *binding;
  uint32_t bound; // a bit for each variable that has a value
} PositionFinder;

static Value value_now(const PositionFinder *finder, const Expr *expr) {
  return ask(finder->grounder,
             (WorldQuestion){ASK_VALUE, expr->type.base, .expr = expr, .binding = finder->binding});
}

static void push_position(Grounder *grounder, Value position) {
  if (position)
    ARRAY_PUSH(grounder->scratch, position);
}

static bool push_named(const Expr *expr, void *context) {
  const PositionFinder *finder = context;
  bool is_keyed = expr->op == EXPR_FIELD && expr->field->shape != SHAPE_SINGLE;
  if (is_keyed && expr->field->key.base == TYPE_POSITION && !(expr->a->variables & ~finder->bound))
    push_list(finder->grounder,
              (WorldQuestion){ASK_KEYS, TYPE_POSITION, value_now(finder, expr->a), .field = expr->field},
              false);
  if (expr->op == EXPR_SEES && expr_is_variable(expr->a, SELF) && !(expr->b->variables & ~finder->bound))
    push_position(
        finder->grounder,
        ask(finder->grounder, (WorldQuestion){ASK_TILE, TYPE_POSITION, .about = value_now(finder, expr->b)}));
  bool is_own_tile = expr->op == EXPR_TILE && expr_is_variable(expr->a, SELF);
  if (expr->type.base != TYPE_POSITION || expr->variables & ~finder->bound || (is_keyed && !expr->b) ||
      is_own_tile)
    return true;
  push_position(finder->grounder, value_now(finder, expr));
  return true;
}

void push_positions(Grounder *grounder, const Action *action, const Binding *binding, uint32_t bound) {
  uint32_t first = grounder->scratch.count;
  Parameters parameters = grounder->goal->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_POSITION)
      ARRAY_PUSH(grounder->scratch, grounder->goal_binding.values[i + 1]);
  EACH(condition, grounder->goal->want)
    expr_each(condition->expr, push_named,
              &(PositionFinder){grounder, &grounder->goal_binding, (2U << parameters.count) - 1});
  EACH(need, action->needs)
    expr_each(need->expr, push_named, &(PositionFinder){grounder, binding, bound});
  // A step may be taken only to meet what another needs.
  EACH(other,
       grounder->domain->world->traits[grounder->query->symbols.items[ACTOR_SYMBOL].kind->index].actions)
    EACH(need, (*other)->needs)
      expr_each(need->expr, push_named, &(PositionFinder){grounder, binding, 1U << SELF});
  scratch_make_distinct(grounder, first);
}
