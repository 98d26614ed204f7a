#include "server/triggers/deadlines.h"

typedef ARRAY(const Expr *) Comparisons;

// Questions about the map may read it through a kind's `sight` or `solid`.
static bool may_read_tick(const Expr *expr) {
  return expr_has(expr, OP_READS_TIME | OP_READS_MAP | OP_READS_CHANCE);
}

static bool is_one_way(const Expr *expr);

static bool has_one_moving_side(const Expr *expr) {
  return may_read_tick(expr->b) ? !may_read_tick(expr->a) && is_one_way(expr->b) : is_one_way(expr->a);
}

// Whether it only rises or only falls as time passes.
static bool is_one_way(const Expr *expr) {
  switch (expr->op) {
  case EXPR_TICK:
    return true;
  case EXPR_DIVIDE:
    return is_one_way(expr->a) && !may_read_tick(expr->b);
  case EXPR_NEGATE:
  case EXPR_ADD:
  case EXPR_SUBTRACT:
  case EXPR_MULTIPLY:
  case EXPR_MIN:
  case EXPR_MAX:
    return has_one_moving_side(expr);
  default:
    return false;
  }
}

// False if it reads the tick outside such comparisons.
static bool gather(const Expr *expr, Comparisons *out) {
  if (!may_read_tick(expr))
    return true;
  if (expr->op == EXPR_AND || expr->op == EXPR_OR || expr->op == EXPR_NOT)
    return gather(expr->a, out) && gather(expr->b, out);
  ARRAY_PUSH(*out, expr);
  return operator_has(expr->op, OP_COMPARES) && has_one_moving_side(expr);
}

void deadlines_prepare(Reaction *reaction, Arena *arena) {
  Comparisons comparisons = {0};
  bool fits = true;
  EACH(condition, reaction->trigger->when)
    fits = fits && gather(condition->expr, &comparisons);
  if (fits)
    ARENA_KEEP(arena, reaction->deadlines, comparisons);
  ARRAY_FREE(comparisons);
}

// Which side is greater at that tick, if nothing else changes.
static int order_at(const Sim *sim, Tick tick, Entity self, const Expr *comparison) {
  View future = sim->truth;
  future.tick = &tick;
  Scope scope = scope_in(&future, self, NULL, 0);
  Value a = evaluate(&scope, comparison->a);
  Value b = evaluate(&scope, comparison->b);
  return COMPARE(a, b);
}

// The first tick at which the order differs from now, or else `latest`.
static Tick next_turn(const Sim *sim, Entity self, const Expr *comparison, Tick latest) {
  Tick same = sim->tick;
  int order = order_at(sim, same, self, comparison);
  if (order_at(sim, latest, self, comparison) == order)
    return latest;
  while (latest - same > 1) {
    Tick middle = same + (latest - same) / 2;
    if (order_at(sim, middle, self, comparison) == order)
      same = middle;
    else
      latest = middle;
  }
  return latest;
}

void deadlines_replace_tick(Sim *sim, const Firing *firing, Reads *reads) {
  uint32_t kept = 0;
  EACH(topic, *reads)
    if (*topic != topic_of(CHANNEL_TICK, 0))
      reads->items[kept++] = *topic;
  if (kept == reads->count)
    return;
  reads->count = kept;
  Tick next = wakeups_horizon(sim, firing->self, INT32_MAX);
  EACH(comparison, firing->reaction->deadlines)
    next = next_turn(sim, firing->self, *comparison, next);
  if (next > sim->tick)
    wake_at(sim, INBOX_TRIGGERS, (Sleeper){firing->self, firing->reaction->number}, next);
}
