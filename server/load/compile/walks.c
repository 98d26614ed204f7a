// An action's `goto` and `reach`, and the needs that its walk meets.
#include "server/load/compile/compile.h"

typedef ARRAY(Condition) SortedNeeds;

static bool is_own_tile(const Expr *expr) {
  return expr->op == EXPR_TILE && expr_is_variable(expr->a, SELF);
}

static bool is_tile_of(const Expr *expr, const Expr *destination) {
  return exprs_equal(expr, destination) || (expr->op == EXPR_TILE && exprs_equal(expr->a, destination));
}

static bool is_distance_to(const Expr *expr, const Expr *destination) {
  if (expr->op == EXPR_WIDEN)
    return is_distance_to(expr->a, destination);
  return expr->op == EXPR_DISTANCE && ((is_own_tile(expr->a) && is_tile_of(expr->b, destination)) ||
                                       (is_own_tile(expr->b) && is_tile_of(expr->a, destination)));
}

// Whether it, or a part that `and` joins, asks that the actor be near.
static bool asks_nearness(const Expr *need, const Expr *destination) {
  switch (need->op) {
  case EXPR_AND:
    return asks_nearness(need->a, destination) || asks_nearness(need->b, destination);
  case EXPR_LESS:
  case EXPR_LESS_EQUAL:
    return is_distance_to(need->a, destination);
  case EXPR_GREATER:
  case EXPR_GREATER_EQUAL:
    return is_distance_to(need->b, destination);
  case EXPR_EQUAL:
    return is_distance_to(need->a, destination) || is_distance_to(need->b, destination);
  default:
    return false;
  }
}

static void sort_need(Condition need, const Expr *destination, SortedNeeds *nearness, SortedNeeds *others) {
  const Expr *expr = need.expr;
  if (!expr || !asks_nearness(expr, destination)) {
    ARRAY_PUSH(*others, need);
  } else if (expr->op != EXPR_AND) {
    ARRAY_PUSH(*nearness, need);
  } else {
    sort_need((Condition){expr->a, need.otherwise, need.place}, destination, nearness, others);
    sort_need((Condition){expr->b, need.otherwise, need.place}, destination, nearness, others);
  }
}

static void set_nearness_apart(Loader *loader, Action *action) {
  SortedNeeds nearness = {0};
  SortedNeeds others = {0};
  EACH(need, action->needs)
    sort_need(*need, action->destination, &nearness, &others);
  ARENA_KEEP(&loader->world->arena, action->nearness, nearness);
  ARENA_KEEP(&loader->world->arena, action->needs, others);
  ARRAY_FREE(nearness);
  ARRAY_FREE(others);
}

void read_walk(Loader *loader, const Node *node, Action *action) {
  const Node *reach = node_get(node, "reach");
  action->destination = read_destination(loader, node_get(node, "goto"));
  action->reach = read_expression(loader, reach, type_of_lengths(loader), is_hosts_space(loader) ? "1" : "0");
  if (reach && !node_get(node, "goto"))
    report_error(loader, reach->key_place,
                 "`reach` is how near `goto` must lead, and this action has no `goto`");
  else if (reach && action->reach && action->reach->op == EXPR_CONSTANT && action->reach->value < 1)
    report_error(loader, reach->place, "`reach` is %s",
                 is_hosts_space(loader) ? "above 0" : "at least 1 tile");
  if (action->destination && (node_get(loader->root, "map") || is_hosts_space(loader)))
    set_nearness_apart(loader, action);
}
