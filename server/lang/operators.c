// Interval arithmetic (Moore, 1966) over the table of operators.
#include "server/lang/operators.h"

// Right wherever the result only rises or only falls with each operand.
static Interval by_corners(Operator op, Interval a, Interval b) {
  Value corners[] = {operator_apply(op, a.least, b.least), operator_apply(op, a.least, b.most),
                     operator_apply(op, a.most, b.least), operator_apply(op, a.most, b.most)};
  return (Interval){LESSER(LESSER(corners[0], corners[1]), LESSER(corners[2], corners[3])),
                    GREATER(GREATER(corners[0], corners[1]), GREATER(corners[2], corners[3]))};
}

static Interval of_abs(Interval a) {
  Interval ends = by_corners(EXPR_ABS, a, a);
  return (Interval){a.least < 0 && a.most > 0 ? 0 : ends.least, ends.most};
}

static Interval of_modulo(Interval a, Interval b) {
  if (b.least == b.most && divide_down(a.least, b.least) == divide_down(a.most, b.least))
    return by_corners(EXPR_MODULO, a, b);
  return b.least >= 0 ? (Interval){0, GREATER(b.most - 1, 0)} : ANY_VALUE;
}

// Over less than one period it rises, unless it has wrapped round.
static Interval of_number_modulo(Interval a, Interval b) {
  if (b.least <= 0)
    return ANY_VALUE;
  Interval ends = {number_modulo(a.least, b.least), number_modulo(a.most, b.least)};
  bool is_short = b.least == b.most && number_real(a.most) - number_real(a.least) < number_real(b.least) / 2;
  return is_short && ends.least <= ends.most ? ends : (Interval){0, b.most};
}

static Interval of_equality(Operator op, Interval a, Interval b) {
  bool is_decided = a.most < b.least || b.most < a.least || (a.least == a.most && b.least == b.most);
  return is_decided ? by_corners(op, a, b) : (Interval){false, true};
}

Interval operator_bounds(Operator op, Interval a, Interval b) {
  assert(operator_is_pure(op) && a.least <= a.most && b.least <= b.most);
  const OperatorRow *row = operator_row(op);
  if (a.least == a.most && b.least == b.most)
    return by_corners(op, a, b);
  if (op == EXPR_NUMBER_MODULO)
    return of_number_modulo(a, b);
  if (op == EXPR_ABS)
    return of_abs(a);
  if (op == EXPR_MODULO)
    return of_modulo(a, b);
  if (op == EXPR_EQUAL || op == EXPR_NOT_EQUAL)
    return of_equality(op, a, b);
  // A divisor is monotonic on either side of zero.
  bool is_monotonic = row->slopes[0] != VARIES && (row->slopes[1] != VARIES || b.least > 0 || b.most < 0);
  return is_monotonic ? by_corners(op, a, b) : ANY_VALUE;
}

Direction operator_pull(Operator op, uint32_t operand, Direction direction, Interval other) {
  switch ((Slope)operator_row(op)->slopes[operand]) {
  case RISES:
    return direction;
  case FALLS:
    return direction_reversed(direction);
  case WITH_SIGN:
    return other.least >= 0 ? direction : other.most <= 0 ? direction_reversed(direction) : BOTH_WAYS;
  case VARIES:
    break;
  }
  return BOTH_WAYS;
}
