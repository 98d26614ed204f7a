#include "server/lang/expression.h"

void expr_each(const Expr *expr, ExprVisit *visit, void *context) {
  if (!expr || !visit(expr, context))
    return;
  if (operator_has(expr->op, OP_LOOPS)) {
    expr_each(expr->loop->set, visit, context);
    expr_each(expr->loop->filter, visit, context);
    expr_each(expr->loop->score, visit, context);
  }
  expr_each(expr->a, visit, context);
  expr_each(expr->b, visit, context);
  expr_each(expr->c, visit, context);
}

static bool gather_traits(const Expr *expr, void *traits) {
  *(uint32_t *)traits |= operator_row(expr->op)->traits;
  return true;
}

bool expr_has(const Expr *expr, uint32_t traits) {
  uint32_t found = 0;
  expr_each(expr, gather_traits, &found);
  return found & traits;
}

typedef struct FieldSearch {
  uint32_t field;
  uint32_t holders; // a bit for each variable that counts as the holder, or 0 for any expression
  bool found;
} FieldSearch;

static bool look_for_field(const Expr *expr, void *context) {
  FieldSearch *search = context;
  if (expr->op == EXPR_FIELD && expr->field->index == search->field)
    search->found |=
        !search->holders || (expr->a->op == EXPR_VARIABLE && search->holders & expr->a->variables);
  return !search->found;
}

bool expr_reads_field(const Expr *expr, const Field *field) {
  FieldSearch search = {.field = field->index};
  expr_each(expr, look_for_field, &search);
  return search.found;
}

Direction expr_pull(const Expr *expr, const Field *field, Direction direction) {
  if (!expr || !expr_reads_field(expr, field))
    return STILL;
  if (expr->op == EXPR_FIELD && expr->field == field)
    return direction;
  if (!operator_is_pure(expr->op))
    return BOTH_WAYS;
  return expr_pull(expr->a, field, operator_pull(expr->op, 0, direction, ANY_VALUE)) |
         expr_pull(expr->b, field, operator_pull(expr->op, 1, direction, ANY_VALUE));
}

bool exprs_equal(const Expr *a, const Expr *b) {
  if (!a || !b || a == b)
    return a == b;
  if (a->op != b->op || a->value != b->value || operator_has(a->op, OP_READS_CHANCE))
    return false;
  bool is_same_subject = operator_has(a->op, OP_LOOPS)
                             ? a->loop->kind == b->loop->kind && exprs_equal(a->loop->set, b->loop->set) &&
                                   exprs_equal(a->loop->filter, b->loop->filter)
                             : a->field == b->field;
  return is_same_subject && exprs_equal(a->a, b->a) && exprs_equal(a->b, b->b) && exprs_equal(a->c, b->c);
}

bool expr_reads_builtin(const Expr *expr, uint32_t variable, BuiltinField field) {
  FieldSearch search = {field, .holders = 1U << variable};
  expr_each(expr, look_for_field, &search);
  return search.found;
}

static bool has_conjunct(const Expr *condition, uint32_t variable, BuiltinField field, bool is_negated) {
  if (!condition)
    return false;
  if (condition->op == EXPR_AND)
    return has_conjunct(condition->a, variable, field, is_negated) ||
           has_conjunct(condition->b, variable, field, is_negated);
  const Expr *read = condition->op == EXPR_NOT ? condition->a : condition;
  return (read != condition) == is_negated && read->op == EXPR_FIELD && read->field->index == field &&
         expr_is_variable(read->a, variable);
}

bool expr_requires(const Expr *condition, uint32_t variable, BuiltinField field) {
  return has_conjunct(condition, variable, field, false);
}

bool expr_rules_out(const Expr *condition, uint32_t variable, BuiltinField field) {
  return has_conjunct(condition, variable, field, true);
}
