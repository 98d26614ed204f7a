// Finds the aggregates of a world that can be kept up incrementally, and splits each into a tally and a
// reading.
#include "server/sim/aggregates/tallies.h"
#include "server/world/traversal.h"

static bool reads_only(const Expr *expr, uint32_t variable) {
  return !(expr->variables & ~(1U << variable));
}

static bool ignores(const Expr *expr, uint32_t variable) {
  return !(expr->variables >> variable & 1);
}

// For `member = other` or `member != other`.
static bool split_comparison(Operator op, const Expr *member, const Expr *other, Tally *tally,
                             TallyReading *reading) {
  uint32_t variable = tally->aggregate->loop->variable;
  if (!reads_only(member, variable) || !ignores(other, variable) || member->type.base == TYPE_TEXT)
    return false;
  if (op == EXPR_EQUAL && !tally->group) {
    tally->group = member;
    reading->group = other;
    return true;
  }
  if (op == EXPR_NOT_EQUAL && member->op == EXPR_VARIABLE && !reading->excluded) {
    reading->excluded = other;
    return true;
  }
  return false;
}

static bool split_filter(const Expr *filter, Tally *tally, TallyReading *reading) {
  uint32_t variable = tally->aggregate->loop->variable;
  if (filter->op == EXPR_AND)
    return split_filter(filter->a, tally, reading) && split_filter(filter->b, tally, reading);
  if (ignores(filter, variable)) {
    ARRAY_PUSH(reading->gates, filter);
    return true;
  }
  if (reads_only(filter, variable)) {
    ARRAY_PUSH(tally->filters, filter);
    return true;
  }
  return (filter->op == EXPR_EQUAL || filter->op == EXPR_NOT_EQUAL) &&
         (split_comparison(filter->op, filter->a, filter->b, tally, reading) ||
          split_comparison(filter->op, filter->b, filter->a, tally, reading));
}

// For the parts of tallies, in which the only free variable is the member.
static bool same_part(const Expr *a, const Expr *b) {
  if (a == b || !a || !b)
    return a == b;
  if (a->op != b->op)
    return false;
  return a->op == EXPR_VARIABLE || (a->value == b->value && a->field == b->field && same_part(a->a, b->a) &&
                                    same_part(a->b, b->b) && same_part(a->c, b->c));
}

static bool same_tally(const Tally *a, const Tally *b) {
  bool same = a->aggregate->op == b->aggregate->op && a->aggregate->loop->kind == b->aggregate->loop->kind &&
              same_part(a->aggregate->a, b->aggregate->a) && same_part(a->group, b->group) &&
              a->filters.count == b->filters.count;
  for (uint32_t i = 0; same && i < a->filters.count; i++)
    same = same_part(a->filters.items[i], b->filters.items[i]);
  return same;
}

// Takes the tally over, and returns its index or that of one like it.
static uint32_t share_tally(Aggregates *aggregates, Tally tally) {
  for (uint32_t i = 0; i < aggregates->tallies.count; i++) {
    if (same_tally(&aggregates->tallies.items[i], &tally)) {
      ARRAY_FREE(tally.filters);
      return i;
    }
  }
  ARRAY_PUSH(aggregates->tallies, tally);
  return aggregates->tallies.count - 1;
}

static bool is_worth_keeping(const Expr *expr) {
  if (!operator_has(expr->op, OP_AGGREGATES) || operator_has(expr->op, OP_IN_ORDER) || !expr->loop->kind)
    return false;
  bool is_population = !expr->loop->filter && expr->a->op == EXPR_CONSTANT; // which the state keeps
  return !is_population && reads_only(expr->a, expr->loop->variable) &&
         !expr_has(expr, OP_READS_TIME | OP_READS_CHANCE);
}

static bool consider(const Expr *expr, void *context) {
  Aggregates *aggregates = context;
  if (operator_has(expr->op, OP_IN_ORDER) && expr->loop->kind && !expr->variables &&
      !map_get(&aggregates->folds_by_expr, (uintptr_t)expr)) {
    ARRAY_PUSH(aggregates->folds, (SharedFold){.expr = expr});
    map_put(&aggregates->folds_by_expr, (uintptr_t)expr, aggregates->folds.count);
  }
  if (!is_worth_keeping(expr))
    return true;
  if (map_get(&aggregates->readings_by_expr, (uintptr_t)expr))
    return false;
  Tally tally = {.aggregate = expr};
  TallyReading reading = {0};
  if (expr->loop->filter && !split_filter(expr->loop->filter, &tally, &reading)) {
    ARRAY_FREE(tally.filters);
    ARRAY_FREE(reading.gates);
    return true;
  }
  reading.tally = share_tally(aggregates, tally);
  ARRAY_PUSH(aggregates->readings, reading);
  map_put(&aggregates->readings_by_expr, (uintptr_t)expr, aggregates->readings.count);
  return true;
}

static const Field *own_field(Aggregates *aggregates, const Expr *part) {
  if (!part || part->op != EXPR_FIELD || part->a->op != EXPR_VARIABLE || field_is_of_minds(part->field))
    return NULL;
  aggregates->is_own_field[part->field->index] = true;
  return part->field;
}

void aggregates_analyse(Aggregates *aggregates, const World *world) {
  world_each_expr(world, consider, aggregates);
  aggregates->is_own_field = NEW_ARRAY(bool, world->schema->fields.count);
  EACH(tally, aggregates->tallies) {
    tally->own_fields[0] = own_field(aggregates, tally->aggregate->a);
    tally->own_fields[1] = own_field(aggregates, tally->group);
  }
}
