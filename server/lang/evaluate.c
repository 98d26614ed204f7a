// A tree walk over the compiled expressions. With `reads` it also lists what the value depends on, which is
// how goals, steps and triggers come to sleep until it can change.
#include "server/lang/evaluate.h"

#include "server/lang/clock.h"
#include "server/lang/lengths.h"

static Value add_up(Scope *scope, const Expr *expr) {
  int64_t sum = 0;
  const Expr *wanted = expr->op == EXPR_ANY ? expr->a : NULL;
  for (Walk walk = walk_begin_for(scope, expr->loop, wanted); walk_next(&walk);) {
    Value value = evaluate_operand(scope, expr->a);
    if (expr->op == (value ? EXPR_ANY : EXPR_ALL)) {
      walk_end(&walk);
      return value != 0;
    }
    sum += value;
  }
  return expr->op == EXPR_SUM ? value_saturate(sum) : expr->op == EXPR_ALL;
}

static Value sum_of_numbers(Scope *scope, const Expr *expr) {
  Value sum = 0;
  for (Walk walk = walk_begin(scope, expr->loop); walk_next(&walk);)
    sum = operator_apply(EXPR_NUMBER_ADD, sum, evaluate_operand(scope, expr->a));
  return sum;
}

static Value extreme(Scope *scope, const Expr *expr) {
  Value member = NONE;
  Value record = 0;
  for (Walk walk = walk_begin(scope, expr->loop); walk_next(&walk);) {
    Value score = evaluate_operand(scope, expr->a);
    if (member && (expr->op == EXPR_LOWEST ? score >= record : score <= record))
      continue;
    member = scope->variables[expr->loop->variable];
    record = score;
  }
  return expr->op == EXPR_BEST ? member : record;
}

static Value aggregate(Scope *scope, const Expr *expr) {
  Value total;
  if (expr->loop->kind && scope->view->total && scope->view->total(scope, expr, &total))
    return total;
  if (!operator_has(expr->op, OP_IN_ORDER))
    return add_up(scope, expr);
  return expr->op == EXPR_NUMBER_SUM ? sum_of_numbers(scope, expr) : extreme(scope, expr);
}

static Value random_below(Scope *scope, const Expr *expr) {
  Value limit = evaluate_operand(scope, expr->a);
  if (scope->planning)
    return GREATER(limit, 0) / 2;
  return random_draw(scope, expr, scope->salt, limit);
}

static Value apply(Scope *scope, const Expr *expr) {
  if (expr->clock_parts && scope->reads)
    return evaluate_on_clock(scope, expr);
  Value a = evaluate_operand(scope, expr->a);
  Value b = expr->b ? evaluate_operand(scope, expr->b) : 0;
  if (expr->a->type.base != TYPE_TEXT)
    return operator_apply(expr->op, a, b);
  const Text *texts = scope->view->state->texts.all.items;
  return operator_apply(expr->op, texts[a].hash == texts[b].hash, true);
}

static Value named_entity(Scope *scope, const Expr *expr) {
  Entity entity = scope->view->named[expr->value];
  if (entity)
    reads_add(scope->reads, topic_of(CHANNEL_EXISTENCE, entity));
  return entity;
}

static Value relate(Scope *scope, const Expr *expr) {
  Value a = evaluate_operand(scope, expr->a);
  Value b = evaluate_operand(scope, expr->b);
  return expr->op == EXPR_SEES ? scope->view->sees(scope->view, a, b, scope->reads)
                               : length_between(&scope->view->state->schema->terrain, a, b);
}

// As the mind sees it, or for NONE as it is.
static Value evaluate_as(Scope *scope, Entity mind, const Expr *expr) {
  const View *own = scope->view;
  scope->view = own->as_seen_by(own, mind);
  Value value = evaluate(scope, expr);
  scope->view = own;
  return value;
}

Value evaluate(Scope *scope, const Expr *expr) {
  const View *view = scope->view;
  Value intercepted;
  if (view->intercept && view->intercept(scope, expr, &intercepted))
    return intercepted;
  switch (expr->op) {
    PURE_OPERATORS(OPERATOR_CASE)
    return apply(scope, expr);
  case EXPR_AND:
    return evaluate(scope, expr->a) && evaluate(scope, expr->b);
  case EXPR_OR:
    return evaluate(scope, expr->a) || evaluate(scope, expr->b);
  case EXPR_CONSTANT:
    return expr->value;
  case EXPR_VARIABLE:
  case EXPR_NEWBORN:
    return scope->variables[expr->value];
  case EXPR_ENTITY:
    return named_entity(scope, expr);
  case EXPR_FIELD: {
    Value key = expr->b ? evaluate_operand(scope, expr->b) : 0;
    return view_cell(view, evaluate_holder(scope, expr, key), expr->field, key);
  }
  case EXPR_IS: {
    const Kind *kind = view_kind(view, evaluate_operand(scope, expr->a));
    return kind && kind_is(kind, expr->kind);
  }
  case EXPR_TICK:
    reads_add(scope->reads, topic_of(CHANNEL_TICK, EVERY_TICK));
    return GREATER(*view->tick, 0);
  case EXPR_IF:
    return evaluate(scope, evaluate(scope, expr->a) ? expr->b : expr->c);
  case EXPR_ALL:
  case EXPR_ANY:
  case EXPR_SUM:
  case EXPR_NUMBER_SUM:
  case EXPR_HIGHEST:
  case EXPR_LOWEST:
  case EXPR_BEST:
    return aggregate(scope, expr);
  case EXPR_NEAREST:
    return view->nearest(scope, (NearestQuery){.loop = expr->loop, .within = INT32_MAX});
  case EXPR_TILE:
    return view->tile(view, evaluate_operand(scope, expr->a), scope->reads);
  case EXPR_INFLUENCE:
    return view->influence(view, (uint32_t)expr->value, evaluate_operand(scope, expr->a), scope->reads);
  case EXPR_OCCUPIED:
    return view->occupied(view, expr->kind, evaluate_operand(scope, expr->a), scope->reads);
  case EXPR_DISTANCE:
  case EXPR_SEES:
    return relate(scope, expr);
  case EXPR_BELIEVES: {
    Entity mind = evaluate_operand(scope, expr->a);
    return mind ? evaluate_as(scope, mind, expr->b) : NONE;
  }
  case EXPR_TRUTH:
    return evaluate_as(scope, NONE, expr->a);
  case EXPR_LEARNED_AT:
  case EXPR_SOURCE:
  case EXPR_HEEDS:
    return view->recall(scope, expr);
  case EXPR_RANDOM:
    return random_below(scope, expr);
  case EXPR_YARN:
    return view->call(scope, expr);
  case EXPR_FORMAT:
    break;
  }
  return NONE;
}

const Condition *first_unmet(Scope *scope, Conditions conditions) {
  EACH(condition, conditions)
    if (!evaluate(scope, condition->expr))
      return condition;
  return NULL;
}
