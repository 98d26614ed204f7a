// The operators of the language, a row each. Other passes ask this table what an operator is like, and never
// rely on the order of its rows. What a pure operator gives is in operator_apply; the rest are in evaluate.c.
#pragma once

#include "proto/model/number.h"

typedef enum OperatorTrait {
  OP_ATOM = 1 << 0,       // it has no operands and reads nothing of the world
  OP_PURE = 1 << 1,       // its result follows from its operands alone
  OP_GIVES_BOOL = 1 << 2, // of the pure ones
  OP_COMPARES = 1 << 3,   // =, != and those that order
  OP_ORDERS = 1 << 4,     // <, <=, > and >=
  OP_LOOPS = 1 << 5,      // it has a `loop`
  OP_AGGREGATES = 1 << 6, // it combines its operand over the members of that loop
  OP_READS_MAP = 1 << 7,  // and with that, perhaps whatever a kind's `sight` or `solid` reads
  OP_READS_TIME = 1 << 8,
  OP_READS_CHANCE = 1 << 9,
  OP_GIVES_NUMBER = 1 << 10, // of the pure ones, whatever the operands are
  OP_KEEPS_TYPE = 1 << 11,   // it gives a number if its operands are numbers
  OP_IN_ORDER = 1 << 12,     // an aggregate that cannot be kept up by adding and taking away members
  OP_READS_MINDS = 1 << 13,
  OP_ON_NUMBERS = OP_PURE | OP_GIVES_NUMBER,
  OP_ON_EITHER = OP_PURE | OP_KEEPS_TYPE,
  OP_LOGICAL = OP_PURE | OP_GIVES_BOOL,
  OP_EQUALITY = OP_LOGICAL | OP_COMPARES,
  OP_INEQUALITY = OP_EQUALITY | OP_ORDERS,
  OP_AGGREGATE = OP_LOOPS | OP_AGGREGATES,
  OP_FOLD = OP_AGGREGATE | OP_IN_ORDER,
} OperatorTrait;

// How a result moves when one operand rises. For a bool, up is towards true.
typedef enum Slope {
  RISES,
  FALLS,
  WITH_SIGN, // rises where the other operand is positive, and falls where it is negative
  VARIES,
} Slope;

// clang-format off
//  name             operands  traits         slopes of a and b
#define PURE_OPERATORS(ROW)                                        \
  ROW(NOT,             1,      OP_LOGICAL,    FALLS,     RISES)     \
  ROW(NEGATE,          1,      OP_ON_EITHER,  FALLS,     RISES)     \
  ROW(ABS,             1,      OP_ON_EITHER,  VARIES,    VARIES)    \
  ROW(MIN,             2,      OP_ON_EITHER,  RISES,     RISES)     \
  ROW(MAX,             2,      OP_ON_EITHER,  RISES,     RISES)     \
  ROW(ADD,             2,      OP_PURE,       RISES,     RISES)     \
  ROW(SUBTRACT,        2,      OP_PURE,       RISES,     FALLS)     \
  ROW(MULTIPLY,        2,      OP_PURE,       WITH_SIGN, WITH_SIGN) \
  ROW(DIVIDE,          2,      OP_PURE,       WITH_SIGN, VARIES)    \
  ROW(MODULO,          2,      OP_PURE,       VARIES,    VARIES)    \
  ROW(NUMBER_ADD,      2,      OP_ON_NUMBERS, RISES,     RISES)     \
  ROW(NUMBER_SUBTRACT, 2,      OP_ON_NUMBERS, RISES,     FALLS)     \
  ROW(NUMBER_MULTIPLY, 2,      OP_ON_NUMBERS, WITH_SIGN, WITH_SIGN) \
  ROW(NUMBER_DIVIDE,   2,      OP_ON_NUMBERS, WITH_SIGN, VARIES)    \
  ROW(NUMBER_MODULO,   2,      OP_ON_NUMBERS, VARIES,    VARIES)    \
  ROW(SQRT,            1,      OP_ON_NUMBERS, RISES,     RISES)     \
  ROW(WIDEN,           1,      OP_ON_NUMBERS, RISES,     RISES)     /* an int as a number */ \
  ROW(ROUND,           1,      OP_PURE,       RISES,     RISES)     /* a number as an int, as is the next */ \
  ROW(FLOOR,           1,      OP_PURE,       RISES,     RISES)     \
  ROW(EQUAL,           2,      OP_EQUALITY,   VARIES,    VARIES)    /* texts are equal if their first languages are */ \
  ROW(NOT_EQUAL,       2,      OP_EQUALITY,   VARIES,    VARIES)    \
  ROW(LESS,            2,      OP_INEQUALITY, FALLS,     RISES)     \
  ROW(LESS_EQUAL,      2,      OP_INEQUALITY, FALLS,     RISES)     \
  ROW(GREATER,         2,      OP_INEQUALITY, RISES,     FALLS)     \
  ROW(GREATER_EQUAL,   2,      OP_INEQUALITY, RISES,     FALLS)

// These skip b if a decides.
#define JUNCTIONS(ROW)                                       \
  ROW(AND,           2,      OP_LOGICAL,    RISES,  RISES)   \
  ROW(OR,            2,      OP_LOGICAL,    RISES,  RISES)

#define WORLDLY_OPERATORS(ROW)                                       \
  ROW(CONSTANT,      0,      OP_ATOM,                 VARIES, VARIES) /* `value`; a text is one of the world's */ \
  ROW(VARIABLE,      0,      OP_ATOM,                 VARIES, VARIES) /* number `value` */ \
  ROW(NEWBORN,       0,      0,                       VARIES, VARIES) /* what `spawn` has made, which is in variable `value` */ \
  ROW(ENTITY,        0,      0,                       VARIES, VARIES) /* the world's entity number `value`; none once removed */ \
  ROW(FIELD,         2,      0,                       VARIES, VARIES) /* a.field, or with b a.field[b] and `b in a.field` */ \
  ROW(IS,            1,      0,                       VARIES, VARIES) /* a is of `kind` */ \
  ROW(TICK,          0,      OP_READS_TIME,           VARIES, VARIES) \
  ROW(IF,            3,      0,                       VARIES, RISES)  /* b if a else c */ \
  ROW(ALL,           1,      OP_AGGREGATE,            VARIES, VARIES) \
  ROW(ANY,           1,      OP_AGGREGATE,            VARIES, VARIES) \
  ROW(SUM,           1,      OP_AGGREGATE,            VARIES, VARIES) /* `count` is a sum of the constant 1 */ \
  ROW(NUMBER_SUM,    1,      OP_FOLD,                 VARIES, VARIES) \
  ROW(HIGHEST,       1,      OP_FOLD,                 VARIES, VARIES) /* 0 without members, as are the next two */ \
  ROW(LOWEST,        1,      OP_FOLD,                 VARIES, VARIES) \
  ROW(BEST,          1,      OP_FOLD,                 VARIES, VARIES) /* the first member whose a is highest */ \
  ROW(NEAREST,       0,      OP_LOOPS | OP_READS_MAP, VARIES, VARIES) /* the member nearest to self */ \
  ROW(TILE,          1,      OP_READS_MAP,            VARIES, VARIES) /* the position of entity a, or of its carrier */ \
  ROW(DISTANCE,      2,      0,                       VARIES, VARIES) /* between positions a and b */ \
  ROW(INFLUENCE,     1,      OP_READS_MAP,            VARIES, VARIES) /* of layer `value` at position a */ \
  ROW(OCCUPIED,      1,      OP_READS_MAP,            VARIES, VARIES) /* one of `kind` stands at position a */ \
  ROW(SEES,          2,      OP_READS_MAP,            VARIES, VARIES) /* a sees b */ \
  ROW(BELIEVES,      2,      OP_READS_MINDS,          VARIES, VARIES) /* b, as a sees it */ \
  ROW(TRUTH,         1,      OP_READS_MINDS,          VARIES, VARIES) /* a, as it is */ \
  ROW(LEARNED_AT,    2,      OP_READS_MINDS,          VARIES, VARIES) /* the tick of a's belief about b's `field`; without one, of seeing b */ \
  ROW(SOURCE,        2,      OP_READS_MINDS,          VARIES, VARIES) /* who told a of b's `field`; without one, of the deed b */ \
  ROW(HEEDS,         3,      OP_READS_MINDS,          VARIES, VARIES) /* nothing that a sees speaks against b's `field` being c */ \
  ROW(RANDOM,        1,      OP_READS_CHANCE,         VARIES, VARIES) /* below a; `value` tells this draw from others */ \
  ROW(FORMAT,        0,      OP_READS_CHANCE,         VARIES, VARIES) /* `text`, filled in */ \
  ROW(YARN,          3,      OP_READS_CHANCE,         VARIES, VARIES) /* Yarn's function number `value`; only in dialogue */
// clang-format on

#define OPERATORS(ROW) WORLDLY_OPERATORS(ROW) PURE_OPERATORS(ROW) JUNCTIONS(ROW)

#define OPERATOR_NAME(name, ...) EXPR_##name,
typedef enum Operator { OPERATORS(OPERATOR_NAME) } Operator;

// For a switch that has no `default`, so that the compiler finds each place which a new operator needs.
#define OPERATOR_CASE(name, ...) case EXPR_##name:

typedef struct OperatorRow {
  uint8_t operands; // at most
  uint16_t traits;
  uint8_t slopes[2];
} OperatorRow;

static inline const OperatorRow *operator_row(Operator op) {
#define OPERATOR_ROW(name, operands, traits, of_a, of_b) {operands, traits, {of_a, of_b}},
  static const OperatorRow ROWS[] = {OPERATORS(OPERATOR_ROW)};
  return &ROWS[op];
}

// Whether it has any of these.
static inline bool operator_has(Operator op, uint32_t traits) {
  return operator_row(op)->traits & traits;
}

static inline bool operator_is_pure(Operator op) {
  return operator_has(op, OP_PURE);
}

// Rounds down, so the remainder has the divisor's sign. Dividing by 0 gives 0.
static inline int64_t divide_down(int64_t a, int64_t b) {
  return b ? a / b - (a % b != 0 && (a < 0) != (b < 0)) : 0;
}

// The operator that does this one's arithmetic on operands of the type.
static inline Operator operator_for(Operator op, ValueType type) {
  static const uint8_t ON_NUMBERS[] = {
      [EXPR_ADD] = EXPR_NUMBER_ADD,           [EXPR_SUBTRACT] = EXPR_NUMBER_SUBTRACT,
      [EXPR_MULTIPLY] = EXPR_NUMBER_MULTIPLY, [EXPR_DIVIDE] = EXPR_NUMBER_DIVIDE,
      [EXPR_MODULO] = EXPR_NUMBER_MODULO,     [EXPR_SUM] = EXPR_NUMBER_SUM};
  return type == TYPE_NUMBER && op < LENGTH_OF(ON_NUMBERS) && ON_NUMBERS[op] ? ON_NUMBERS[op] : op;
}

// With the divisor's sign, as for ints.
static inline Value number_modulo(Value a, Value b) {
  double rest = fmod(number_real(a), number_real(b));
  Value result = number_of(rest != 0 && (a < 0) != (b < 0) ? rest + number_real(b) : rest);
  return result == b ? 0 : result; // a tiny rest can round up to the divisor
}
// `whole` has no fraction.
static inline Value saturated_int(double whole) {
  return (Value)GREATER(INT32_MIN, LESSER(whole, INT32_MAX));
}

// The meaning of the pure operators, for the evaluator, the folding of constants and the planner alike.
// Those of one operand ignore b.
static inline Value operator_apply(Operator op, int64_t a, int64_t b) {
  switch (op) {
  case EXPR_NOT:
    return !a;
  case EXPR_NEGATE:
    return value_saturate(-a);
  case EXPR_ABS:
    return value_saturate(a < 0 ? -a : a);
  case EXPR_ADD:
    return value_saturate(a + b);
  case EXPR_SUBTRACT:
    return value_saturate(a - b);
  case EXPR_MULTIPLY:
    return value_saturate(a * b);
  case EXPR_DIVIDE:
    return value_saturate(divide_down(a, b));
  case EXPR_MODULO:
    return b ? (Value)(a - divide_down(a, b) * b) : 0;
  case EXPR_NUMBER_ADD:
    return number_of(number_real((Value)a) + number_real((Value)b));
  case EXPR_NUMBER_SUBTRACT:
    return number_of(number_real((Value)a) - number_real((Value)b));
  case EXPR_NUMBER_MULTIPLY:
    return number_of(number_real((Value)a) * number_real((Value)b));
  case EXPR_NUMBER_DIVIDE:
    return b ? number_of(number_real((Value)a) / number_real((Value)b)) : 0;
  case EXPR_NUMBER_MODULO:
    return b ? number_modulo((Value)a, (Value)b) : 0;
  case EXPR_SQRT:
    return a > 0 ? number_of(sqrt(number_real((Value)a))) : 0;
  case EXPR_WIDEN:
    return number_of((double)a);
  case EXPR_ROUND:
    return saturated_int(round(number_real((Value)a)));
  case EXPR_FLOOR:
    return saturated_int(floor(number_real((Value)a)));
  case EXPR_MIN:
    return (Value)LESSER(a, b);
  case EXPR_MAX:
    return (Value)GREATER(a, b);
  case EXPR_EQUAL:
    return a == b;
  case EXPR_NOT_EQUAL:
    return a != b;
  case EXPR_LESS:
    return a < b;
  case EXPR_LESS_EQUAL:
    return a <= b;
  case EXPR_GREATER:
    return a > b;
  case EXPR_GREATER_EQUAL:
    return a >= b;
  case EXPR_AND:
    return a && b;
  case EXPR_OR:
    return a || b;
    WORLDLY_OPERATORS(OPERATOR_CASE)
    break;
  }
  assert(false);
  return 0;
}

// What EXPR_LEARNED_AT gives beside ticks. Taken from the present tick, they give the greatest age and none.
enum { NEVER_LEARNED = INT32_MIN, LEARNED_NOW = INT32_MAX };

// Values from `least` to `most`, both included.
typedef struct Interval {
  Value least;
  Value most;
} Interval;

#define ANY_VALUE ((Interval){INT32_MIN, INT32_MAX})

static inline Interval interval_hull(Interval a, Interval b) {
  return (Interval){LESSER(a.least, b.least), GREATER(a.most, b.most)};
}

// Holds all that a pure operator can give for operands within these, and perhaps more.
Interval operator_bounds(Operator op, Interval a, Interval b);

// The ways in which a value moves, or may move.
typedef enum Direction { STILL, UP, DOWN, BOTH_WAYS } Direction;

static inline Direction direction_reversed(Direction direction) {
  return direction == UP ? DOWN : direction == DOWN ? UP : direction;
}

// The way in which operand 0 or 1 must move for the result to move in `direction`.
Direction operator_pull(Operator op, uint32_t operand, Direction direction, Interval other);
