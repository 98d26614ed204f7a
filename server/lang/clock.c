// With all else held still, an expression on the time is a function of the tick. Interval arithmetic gives
// bounds on it over a stretch of ticks, and where those hold one value it cannot change. The search gallops
// ahead over such stretches, and halves its stride where the bounds open. Bounds may be too wide but never
// too narrow, so the worst outcome is waking early.
#include "server/lang/clock.h"

enum { MOST_STRIDES = 128 };

// In postfix order. What does not follow the clock is an EXPR_CONSTANT with its present value.
typedef struct ClockFormula {
  Operator ops[MAX_CLOCK_PARTS];
  Value values[MAX_CLOCK_PARTS];
  uint32_t count;
} ClockFormula;

static void append(ClockFormula *formula, Scope *scope, const Expr *expr) {
  if (expr->clock_parts && expr->a)
    append(formula, scope, expr->a);
  if (expr->clock_parts && expr->b)
    append(formula, scope, expr->b);
  assert(formula->count < MAX_CLOCK_PARTS);
  formula->ops[formula->count] = expr->clock_parts ? expr->op : EXPR_CONSTANT;
  formula->values[formula->count++] = expr->clock_parts ? 0 : evaluate_operand(scope, expr);
}

static Interval bounds_during(const ClockFormula *formula, Interval ticks) {
  Interval stack[MAX_CLOCK_PARTS];
  uint32_t depth = 0;
  Interval top = {0};
  for (uint32_t i = 0; i < formula->count; i++) {
    Operator op = formula->ops[i];
    if (!operator_is_pure(op)) {
      stack[depth++] = top;
      top = op == EXPR_TICK ? ticks : (Interval){formula->values[i], formula->values[i]};
    } else if (operator_row(op)->operands == 1) {
      top = operator_bounds(op, top, (Interval){0});
    } else {
      assert(depth);
      top = operator_bounds(op, stack[--depth], top);
    }
  }
  return top;
}

// 0 for never.
static Tick next_change(const ClockFormula *formula, Tick now, Value value) {
  int64_t from = (int64_t)now + 1;
  int64_t stride = 1;
  bool gallops = true;
  for (int strides = 0; from <= INT32_MAX; strides++) {
    Interval bounds = bounds_during(formula, (Interval){(Tick)from, value_saturate(from + stride - 1)});
    bool is_steady = bounds.least == value && bounds.most == value;
    if ((!is_steady && stride == 1) || strides == MOST_STRIDES)
      return (Tick)from;
    from += is_steady ? stride : 0;
    gallops = is_steady && (gallops || stride == 1);
    stride = gallops ? 2 * stride : stride / 2;
  }
  return 0;
}

Value evaluate_on_clock(Scope *scope, const Expr *expr) {
  ClockFormula formula;
  formula.count = 0;
  append(&formula, scope, expr);
  Tick now = GREATER(*scope->view->tick, 0);
  Value value = bounds_during(&formula, (Interval){now, now}).least;
  Tick next = next_change(&formula, now, value);
  if (next)
    reads_add(scope->reads, topic_of(CHANNEL_TICK, next - 1 == now ? EVERY_TICK : next));
  return value;
}
