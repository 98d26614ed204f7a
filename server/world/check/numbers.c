// Ints, numbers and durations, and arithmetic on them.
#include "server/world/check/check.h"

enum { TICK_MILLISECONDS = 1000 / TICKS_PER_SECOND };

// In millionths, and at most about 10^10, which no caller accepts.
static int64_t read_decimal(Span digits) {
  int64_t whole = 0;
  const char *at = digits.start;
  for (; at < digits.end && *at != '.'; at++)
    whole = LESSER(whole * 10 + (*at - '0'), 10000000000);
  int64_t millionths = whole * 1000000;
  for (int64_t unit = 100000; ++at < digits.end; unit /= 10)
    millionths += (*at - '0') * unit;
  return millionths;
}

const Expr *check_literal(Compiler *compiler, const Syntax *syntax, int64_t sign) {
  Span digits = syntax->name;
  int64_t number = sign * (read_decimal(digits) / 1000000);
  Value fraction;
  if (memchr(digits.start, '.', (size_t)(digits.end - digits.start)))
    return number_parse(span_string(compiler, digits), &fraction)
               ? make_constant(compiler, NUMBER_TYPE, (Value)sign * fraction)
               : fail(compiler, digits.start, "`%.*s` is past the largest number, 3.4e38", SHOW_SPAN(digits));
  if (number != value_saturate(number))
    return fail(compiler, digits.start, "`%.*s` is past the largest number, %d", SHOW_SPAN(digits),
                INT32_MAX);
  return make_constant(compiler, INT_TYPE, (Value)number);
}

// Rounds to the nearest tick, but never down to none.
const Expr *check_duration(Compiler *compiler, const Syntax *syntax) {
  compiler->saw_unit = true;
  if (syntax->a->type == SYNTAX_NUMBER) {
    const int64_t tick = (int64_t)TICK_MILLISECONDS * 1000000;
    int64_t millionths = read_decimal(syntax->a->name);
    if (millionths > INT32_MAX * tick / syntax->milliseconds)
      return fail(compiler, syntax->span.start, "`%.*s` is longer than the limit of %d ticks",
                  SHOW_SPAN(syntax->span), INT32_MAX);
    int64_t ticks = (millionths * syntax->milliseconds + tick / 2) / tick;
    return make_constant(compiler, INT_TYPE, value_saturate(GREATER(ticks, millionths > 0)));
  }
  const Expr *amount = check_numeric(compiler, syntax->a, NULL);
  if (amount->type.base == TYPE_NUMBER) {
    const Expr *unit =
        make_constant(compiler, NUMBER_TYPE, number_of((double)syntax->milliseconds / TICK_MILLISECONDS));
    return make_operator(compiler, EXPR_ROUND, make_operator(compiler, EXPR_MULTIPLY, amount, unit), NULL);
  }
  if (syntax->milliseconds == TICK_MILLISECONDS)
    return amount;
  if (syntax->milliseconds > TICK_MILLISECONDS)
    return make_operator(compiler, EXPR_MULTIPLY, amount,
                         make_constant(compiler, INT_TYPE, syntax->milliseconds / TICK_MILLISECONDS));
  amount =
      make_operator(compiler, EXPR_ADD, amount, make_constant(compiler, INT_TYPE, TICK_MILLISECONDS / 2));
  return make_operator(compiler, EXPR_DIVIDE, amount, make_constant(compiler, INT_TYPE, TICK_MILLISECONDS));
}

static const Type WHOLE = {.base = TYPE_INT};

static bool wants_fractions(const Type *hint) {
  return hint && hint->base == TYPE_NUMBER;
}

const Type *hint_without_fractions(const Type *hint) {
  return wants_fractions(hint) ? &WHOLE : hint;
}

const Expr *check_numeric(Compiler *compiler, const Syntax *syntax, const Type *hint) {
  const Expr *expr = check_single(compiler, syntax, wants_fractions(hint) ? hint : &WHOLE);
  if (type_is_numeric(expr->type.base))
    return expr;
  return fail(compiler, syntax->span.start, "`%.*s` is %s, but this must be a number",
              SHOW_SPAN(syntax->span),
              type_describe(&compiler->scratch, compiler->world->schema, expr->type));
}

const Expr *check_beside(Compiler *compiler, const Syntax *syntax, const Expr *expr, const Expr *other,
                         uint32_t draw) {
  bool divides = memchr(syntax->span.start, '/', (size_t)(syntax->span.end - syntax->span.start));
  if (expr->type.base != TYPE_INT || other->type.base != TYPE_NUMBER || !divides)
    return expr;
  uint32_t next_draw = compiler->draw;
  compiler->draw = draw;
  expr = check_numeric(compiler, syntax, &other->type);
  compiler->draw = next_draw;
  return expr;
}

const Expr *check_arithmetic(Compiler *compiler, Operator op, const Syntax *left, const Syntax *right,
                             const Type *hint) {
  uint32_t draw = compiler->draw;
  const Expr *a = check_numeric(compiler, left, hint);
  if (!right)
    return make_operator(compiler, op, a, NULL);
  const Expr *b = check_numeric(compiler, right, wants_fractions(hint) ? hint : &a->type);
  if (!wants_fractions(hint))
    a = check_beside(compiler, left, a, b, draw);
  else if (op == EXPR_DIVIDE)
    a = make_widened(compiler, a);
  return make_operator(compiler, op, a, b);
}
