// Interval arithmetic over expressions. A cell that steps may change has the value that the attempt's support
// gives it; without one it is open, and stands for all that it could become.
#include "server/lang/tiles.h"
#include "server/planner/explore/internal.h"

static Interval any_of_type(ValueType type) {
  return type == TYPE_BOOL ? (Interval){false, true} : ANY_VALUE;
}

Interval bounds_of_type(const Field *field) {
  return type_is_numeric(field->type.base) ? (Interval){field->min, field->max}
                                           : any_of_type(field->type.base);
}

static Direction find_mobility(Explorer *explorer, const Field *field, const Kind *kind) {
  Grounder *grounder = &explorer->grounder;
  Direction movable = STILL;
  EACH(writer, grounder->domain->by_field[field->index]) {
    const Expr *holder = writer->effect->target->a;
    bool is_reached = kind ? !expr_is_variable(holder, SELF) && kinds_overlap(holder->type.kind, kind)
                           : symbol_is(grounder, ACTOR_SYMBOL, holder->type.kind);
    if (is_reached && is_for_actor(grounder, writer->action))
      movable |= writer->direction;
  }
  return movable;
}

Direction mobility_of(Explorer *explorer, const Field *field, const Kind *kind) {
  if (!explorer->grounder.domain->by_field[field->index].count)
    return STILL;
  uint64_t key = table_key(OF_MOBILITY, field, (uintptr_t)kind);
  uint64_t known = map_get(&explorer->table, key);
  if (!known) {
    known = find_mobility(explorer, field, kind) + 1U;
    map_put(&explorer->table, key, known);
  }
  return (Direction)(known - 1);
}

bool may_be_removed(Explorer *explorer, Value symbol) {
  EACH(remover, explorer->grounder.removers)
    if (symbol != ACTOR_SYMBOL &&
        symbol_is(&explorer->grounder, symbol, (*remover)->effect->value->type.kind))
      return true;
  return false;
}

static bool are_one_cell(CellName a, CellName b) {
  return a.holder == b.holder && a.field == b.field && a.key == b.key && a.sum == b.sum;
}

static const Subgoal *supported_value(Reading *reading, CellName name) {
  for (const Support *support = reading->attempt->support; support; support = support->earlier)
    if (support->subgoal && support->subgoal->cell && are_one_cell(support->subgoal->cell->name, name)) {
      reading->uses_support = true;
      return support->subgoal;
    }
  return NULL;
}

static Interval leave_open(Reading *reading, CellName name, Interval bounds) {
  CellName *first = is_actors_place(name) ? &reading->place : &reading->other;
  if (is_point(bounds))
    return bounds;
  if (!is_open(*first))
    *first = name;
  reading->last = name;
  return bounds;
}

// A reference to what has been removed reads as none.
static Interval unless_removed(Reading *reading, Interval entity) {
  if (!is_point(entity) || !may_be_removed(reading->explorer, entity.least))
    return entity;
  CellName name = {.holder = entity.least};
  const Subgoal *exists = supported_value(reading, name);
  if (exists)
    return exists->value.least ? entity : point_at(NONE);
  return leave_open(reading, name, (Interval){NONE, entity.most});
}

static Interval read_cell(Reading *reading, const Field *field, Value holder, Value key) {
  Explorer *explorer = reading->explorer;
  const Kind *kind = holder == ACTOR_SYMBOL ? NULL : explorer->query.symbols.items[holder].kind;
  Direction movable = mobility_of(explorer, field, kind);
  CellName name = {field, .holder = holder, .key = key};
  const Subgoal *supported = movable ? supported_value(reading, name) : NULL;
  if (supported)
    return supported->value;
  Interval bounds = bounds_of_type(field);
  bool is_ordered = field->type.base == TYPE_BOOL || type_is_numeric(field->type.base);
  if (movable && (movable == BOTH_WAYS || !is_ordered))
    return leave_open(reading, name, bounds);
  Value present =
      *explorer_ask(explorer, (WorldQuestion){ASK_CELL, field->type.base, holder, key, .field = field});
  return leave_open(reading, name,
                    (Interval){movable & DOWN ? LESSER(bounds.least, present) : present,
                               movable & UP ? GREATER(bounds.most, present) : present});
}

static Interval opaque(Reading *reading, const Expr *expr) {
  reading->is_opaque = true;
  return any_of_type(expr->type.base);
}

static Interval read_field(Reading *reading, const Expr *expr) {
  const Grounder *grounder = &reading->explorer->grounder;
  const Field *field = expr->field;
  Interval holder = read_bounds(reading, expr->a);
  Interval key = expr->b ? read_bounds(reading, expr->b) : point_at(0);
  reading->last = (CellName){0};
  if (is_point(holder) && !symbol_is(grounder, holder.least, field->owner))
    return point_at(0);
  if (!is_point(holder) || !is_point(key) || is_unborn(grounder, holder.least))
    return interval_hull(bounds_of_type(field), point_at(0));
  if (field->index == FIELD_POS && holder.least == ACTOR_SYMBOL && grounder->walks)
    return opaque(reading, expr);
  Interval value = read_cell(reading, field, holder.least, key.least);
  return field->type.base == TYPE_ENTITY ? unless_removed(reading, value) : value;
}

static bool may_change(Reading *reading, const Expr *expr) {
  Grounder *grounder = &reading->explorer->grounder;
  const Binding *binding = &reading->attempt->binding;
  for (uint32_t left = expr->variables & binding->symbols; left; left &= left - 1)
    if (is_unborn(grounder, binding->values[__builtin_ctz(left)]))
      return true;
  return expr_may_change(grounder, expr);
}

static Interval read_as_it_is(Reading *reading, const Expr *expr) {
  WorldQuestion question = {ASK_VALUE, expr->type.base, .expr = expr, .binding = &reading->attempt->binding};
  return point_at(*explorer_ask(reading->explorer, question));
}

static Interval read_sum(Reading *reading, const Expr *expr) {
  if (expr_varies(&reading->explorer->grounder, expr->a))
    return opaque(reading, expr);
  CellName name = {.sum = expr,
                   .holder = ACTOR_SYMBOL,
                   .key = (Value)(binding_hash(0, &reading->attempt->binding, expr->variables) >> 33)};
  const Subgoal *supported = supported_value(reading, name);
  return supported ? supported->value : leave_open(reading, name, ANY_VALUE);
}

static Interval read_operator(Reading *reading, const Expr *expr) {
  Interval a = read_bounds(reading, expr->a);
  if (is_point(a) && expr->op == (a.least ? EXPR_OR : EXPR_AND))
    return a;
  return operator_bounds(expr->op, a, expr->b ? read_bounds(reading, expr->b) : point_at(0));
}

static Interval read_if(Reading *reading, const Expr *expr) {
  Interval condition = read_bounds(reading, expr->a);
  if (is_point(condition))
    return read_bounds(reading, condition.least ? expr->b : expr->c);
  Interval then = read_bounds(reading, expr->b);
  return interval_hull(then, read_bounds(reading, expr->c));
}

static Interval read_of_points(Reading *reading, const Expr *expr) {
  Interval a = read_bounds(reading, expr->a);
  Interval b = expr->b ? read_bounds(reading, expr->b) : point_at(0);
  if (!is_point(a) || !is_point(b))
    return expr->op == EXPR_IS ? any_of_type(TYPE_BOOL) : (Interval){0, INT32_MAX};
  if (expr->op == EXPR_IS)
    return point_at(symbol_is(&reading->explorer->grounder, a.least, expr->kind));
  return point_at(expr->op == EXPR_DISTANCE
                      ? length_between(reading->explorer->grounder.terms.terrain, a.least, b.least)
                      : GREATER(a.least, 0) / 2);
}

Interval read_bounds(Reading *reading, const Expr *expr) {
  Grounder *grounder = &reading->explorer->grounder;
  const Domain *domain = grounder->domain;
  switch (expr->op) {
  case EXPR_VARIABLE:
    return point_at(reading->attempt->binding.values[expr->value]);
  case EXPR_CONSTANT:
    return point_at(expr->type.base == TYPE_TEXT ? domain_text(domain, &domain->world->texts, expr->value)
                                                 : expr->value);
  case EXPR_YARN:
  case EXPR_FORMAT: // some text that equals no other
    return point_at(INT32_MIN);
  case EXPR_ENTITY:
    return unless_removed(reading, point_at(ask_named(grounder, expr->value)));
  case EXPR_NEWBORN:
    return point_at(
        ask(grounder, (WorldQuestion){ASK_NOTHING, TYPE_ENTITY, .key = unborn_entity(expr->spawn->kind, 0)}));
  case EXPR_FIELD:
    return read_field(reading, expr);
  case EXPR_IF:
    return read_if(reading, expr);
  case EXPR_IS:
  case EXPR_DISTANCE:
  case EXPR_RANDOM:
    return read_of_points(reading, expr);
    PURE_OPERATORS(OPERATOR_CASE)
    JUNCTIONS(OPERATOR_CASE)
    return expr->clock_parts && !may_change(reading, expr) ? read_as_it_is(reading, expr)
                                                           : read_operator(reading, expr);
  case EXPR_SUM:
    return may_change(reading, expr) ? read_sum(reading, expr) : read_as_it_is(reading, expr);
  case EXPR_ALL:
  case EXPR_ANY:
  case EXPR_NUMBER_SUM:
  case EXPR_HIGHEST:
  case EXPR_LOWEST:
  case EXPR_BEST:
  case EXPR_TILE:
  case EXPR_SEES:
    return may_change(reading, expr) ? opaque(reading, expr) : read_as_it_is(reading, expr);
  case EXPR_NEAREST:
    return unless_removed(reading, read_as_it_is(reading, expr));
  case EXPR_TICK:
  case EXPR_INFLUENCE:
  case EXPR_OCCUPIED:
  case EXPR_BELIEVES:
  case EXPR_TRUTH:
  case EXPR_LEARNED_AT:
  case EXPR_SOURCE:
  case EXPR_HEEDS:
    break;
  }
  return read_as_it_is(reading, expr);
}
