#include "server/world/check/check.h"

// `and` and `or` are left out, as they may skip an operand, and what that reads need not be watched.
static uint8_t count_clock_parts(const Expr *expr) {
  if (!operator_is_pure(expr->op) || expr->op == EXPR_AND || expr->op == EXPR_OR)
    return expr->op == EXPR_TICK;
  uint32_t of_a = expr->a->clock_parts;
  uint32_t of_b = expr->b ? expr->b->clock_parts : 0;
  uint32_t count = 1 + GREATER(of_a, 1) + GREATER(of_b, expr->b != NULL);
  return (of_a || of_b) && count <= MAX_CLOCK_PARTS ? (uint8_t)count : 0;
}

const Expr *make(Compiler *compiler, Expr expr) {
  const Loop *loop = operator_has(expr.op, OP_LOOPS) ? expr.loop : NULL;
  const Expr *parts[] = {
      expr.a, expr.b, expr.c, loop ? loop->set : NULL, loop ? loop->filter : NULL, loop ? loop->score : NULL};
  assert((expr.c ? 3 : expr.b ? 2 : expr.a != NULL) <= operator_row(expr.op)->operands);
  uint32_t size = 1;
  uint32_t depth = 1;
  for (size_t i = 0; i < LENGTH_OF(parts); i++) {
    if (!parts[i])
      continue;
    expr.variables |= parts[i]->variables;
    size += parts[i]->size;
    depth = GREATER(depth, parts[i]->depth + 1U);
  }
  if (size > MAX_EXPRESSION_SIZE || depth > MAX_EXPRESSION_DEPTH)
    return fail(compiler, compiler->span.start,
                "with its derived fields spelled out, this is past the limit of %d parts or %d levels",
                MAX_EXPRESSION_SIZE, MAX_EXPRESSION_DEPTH);
  if (loop)
    expr.variables &= ~(1U << loop->variable);
  expr.clock_parts = count_clock_parts(&expr);
  expr.size = (uint16_t)size;
  expr.depth = (uint16_t)depth;
  return make_renamed(compiler, &expr);
}

const Expr *make_renamed(Compiler *compiler, const Expr *expr) {
  spend(compiler, compiler->span.start, 1);
  if (failed(compiler))
    return fail_quietly(compiler, compiler->span.start);
  Expr *copy = arena_copy(compiler->arena, expr, sizeof *expr);
  copy->source = compiler->span.start;
  copy->source_length = (uint32_t)(compiler->span.end - compiler->span.start);
  return copy;
}

const Expr *make_constant(Compiler *compiler, Type type, Value value) {
  return make(compiler, (Expr){.op = EXPR_CONSTANT, .type = type, .value = value});
}

const Expr *make_variable(Compiler *compiler, uint32_t variable) {
  const Spawn *spawn = compiler->variables[variable].spawn;
  return make(compiler, (Expr){.op = spawn ? EXPR_NEWBORN : EXPR_VARIABLE,
                               .spawn = spawn,
                               .type = compiler->variables[variable].type,
                               .value = (Value)variable,
                               .variables = 1U << variable});
}

// Two texts may be equal though their numbers differ.
static bool is_foldable(const Expr *expr) {
  return expr->op == EXPR_CONSTANT && expr->type.base != TYPE_TEXT;
}

const Expr *make_widened(Compiler *compiler, const Expr *expr) {
  if (expr->type.base != TYPE_INT)
    return expr;
  Span outer = compiler->span;
  compiler->span = (Span){expr->source, expr->source + expr->source_length};
  expr = make_operator(compiler, EXPR_WIDEN, expr, NULL);
  compiler->span = outer;
  return expr;
}

static void widen_to_match(Compiler *compiler, const Expr **a, const Expr **b) {
  if (!*b || ((*a)->type.base != TYPE_NUMBER && (*b)->type.base != TYPE_NUMBER))
    return;
  *a = make_widened(compiler, *a);
  *b = make_widened(compiler, *b);
}

static Type result_type(Operator op, const Expr *a) {
  if (operator_has(op, OP_GIVES_BOOL))
    return BOOL_TYPE;
  bool keeps_number = operator_has(op, OP_KEEPS_TYPE) && a->type.base == TYPE_NUMBER;
  return keeps_number || operator_has(op, OP_GIVES_NUMBER) ? NUMBER_TYPE : INT_TYPE;
}

const Expr *make_operator(Compiler *compiler, Operator op, const Expr *a, const Expr *b) {
  widen_to_match(compiler, &a, &b);
  op = operator_for(op, a->type.base);
  Type type = result_type(op, a);
  if (is_foldable(a) && (!b || is_foldable(b)))
    return make_constant(compiler, type, operator_apply(op, a->value, b ? b->value : 0));
  if ((op == EXPR_AND || op == EXPR_OR) && (is_foldable(a) || is_foldable(b))) {
    const Expr *known = is_foldable(a) ? a : b;
    const Expr *other = known == a ? b : a;
    bool decides = known->value == (op == EXPR_OR);
    return decides ? make_renamed(compiler, known) : other;
  }
  return make(compiler, (Expr){.op = op, .type = type, .a = a, .b = b});
}

const Expr *make_if(Compiler *compiler, const Expr *condition, const Expr *then, const Expr *otherwise) {
  if (failed(compiler))
    return fail_quietly(compiler, compiler->span.start);
  widen_to_match(compiler, &then, &otherwise);
  if (is_foldable(condition))
    return condition->value ? then : otherwise;
  Type type = types_join(compiler->arena, then->type, otherwise->type);
  return make(compiler, (Expr){.op = EXPR_IF, .type = type, .a = condition, .b = then, .c = otherwise});
}

const Expr *make_field(Compiler *compiler, const Expr *owner, const Field *field, const Expr *key) {
  if (compiler->running && field->index == FIELD_DOING && expr_is_variable(owner, SELF))
    field = compiler->running;
  return make(compiler, (Expr){.op = EXPR_FIELD, .type = field->type, .a = owner, .b = key, .field = field});
}

const Expr *make_is(Compiler *compiler, const Expr *entity, const Kind *kind) {
  return make(compiler, (Expr){.op = EXPR_IS, .type = BOOL_TYPE, .a = entity, .kind = kind});
}

const Expr *make_tile(Compiler *compiler, const Expr *entity) {
  return make(compiler, (Expr){.op = EXPR_TILE, .type = POSITION_TYPE, .a = entity});
}

const Expr *make_nearest(Compiler *compiler, const Loop *loop) {
  return make(
      compiler,
      (Expr){.op = EXPR_NEAREST, .type = ENTITY_TYPE(loop->kind), .loop = loop, .variables = 1U << SELF});
}

const Expr *next_alternative(const Expr **chain) {
  const Expr *first = *chain;
  bool more = first && first->op == EXPR_IF;
  *chain = more ? first->c : NULL;
  return more ? first->b : first;
}

const Field *collection_of(const Expr *expr) {
  const Expr *first = next_alternative(&expr);
  return first->op == EXPR_FIELD && first->field->shape != SHAPE_SINGLE && !first->b ? first->field : NULL;
}

Type collection_key(Compiler *compiler, const Expr *collection) {
  Type key = collection_of(collection)->key;
  for (const Expr *set; (set = next_alternative(&collection));)
    key = types_join(compiler->arena, key, set->field->key);
  return key;
}
