// The compiled form of conditions, effects and text. Evaluation, triggers, the planner and `why`
// all read these trees. The parser has already checked types and spelled out all shorthand: derived
// fields are inlined, `x in [a, b]` is an `or`, and assigning a set is erasing and inserting.
#pragma once
#include "proto/model/schema.h"

// Variable 0 is `self`; parameters follow in order, then the variables of loops.
enum { SELF = 0, MAX_VARIABLES = 24, MAX_EXPRESSION_SIZE = 20000, MAX_EXPRESSION_DEPTH = 400 };

typedef struct Place {
  const char *file; // its path inside the world
  uint32_t line;    // from 1, as is the column
  uint32_t column;
} Place;

typedef enum Operator {
  EXPR_CONSTANT, // `value`; a text is one of the world's, which keep their numbers in a session
  EXPR_VARIABLE, // number `value`
  EXPR_ENTITY,   // world->entities[value]; none once it has been removed
  EXPR_FIELD,    // a.field, or with b the cell a.field[b], which is also `b in a.field`
  EXPR_IS,       // a is of `kind`
  EXPR_TICK,

  // Pure functions of a, or of a and b: see operator_apply.
  EXPR_NOT,
  EXPR_NEGATE,
  EXPR_ABS,
  EXPR_ADD,
  EXPR_SUBTRACT,
  EXPR_MULTIPLY,
  EXPR_DIVIDE,
  EXPR_MODULO,
  EXPR_MIN,
  EXPR_MAX,
  EXPR_EQUAL, // texts are equal if their first languages are
  EXPR_NOT_EQUAL,
  EXPR_LESS,
  EXPR_LESS_EQUAL,
  EXPR_GREATER,
  EXPR_GREATER_EQUAL,
  EXPR_AND,
  EXPR_OR,

  EXPR_IF, // b if a else c

  // Over `loop`, of a.
  EXPR_ALL,
  EXPR_ANY,
  EXPR_SUM,     // `count` is a sum of the constant 1
  EXPR_NEAREST, // the member nearest to self; no a

  EXPR_TILE,      // the position of entity a, or of what carries it
  EXPR_DISTANCE,  // between positions a and b
  EXPR_INFLUENCE, // of layer `value` at position a
  EXPR_OCCUPIED,  // one of `kind` stands at position a
  EXPR_SEES,      // a sees b
  EXPR_RANDOM,    // below a; `value` tells this call from others, whatever is translated
  EXPR_FORMAT,    // `text` filled in
} Operator;

typedef struct Expr Expr;
typedef struct Prose Prose;

// `for VARIABLE in SOURCE if FILTER`
typedef struct Loop {
  uint8_t variable;
  const Kind *kind;   // every entity of this kind; or if NULL,
  const Expr *set;    // the keys of this EXPR_FIELD, which has no b
  const Expr *filter; // may be NULL
} Loop;

struct Expr {
  Operator op;
  Value value;
  const Expr *a;
  const Expr *b;
  const Expr *c;
  union {
    const Field *field; // `played(d)` is the cell of self's FIELD_PLAYED whose key is d's name
    const Kind *kind;
    const Loop *loop;
    const Prose *text;
  };
  Type type;
  uint32_t variables; // a bit for each that it reads and does not bind itself
  const char *source; // as the author wrote it; not NUL-terminated
  uint32_t source_length;
  uint16_t size; // in nodes, counting a shared one each time
  uint16_t depth;
};

// Literal text, or an expression to fill in: an entity by its title, a whole set as a list.
typedef struct Piece {
  const char *literal;
  const Expr *expr;
} Piece;
typedef LIST(const Piece) Template;

// Text that players read.
struct Prose {
  const Template *by_language; // one for each of the schema's, with fallbacks filled in
};

typedef struct Condition {
  const Expr *expr;
  const Prose *otherwise; // a need's `else`; may be NULL
  Place place;
} Condition;
typedef LIST(const Condition) Conditions; // all must hold

typedef enum EffectType {
  EFFECT_ASSIGN,   // target = value
  EFFECT_ADD,      // target += value
  EFFECT_SUBTRACT, // target -= value
  EFFECT_INSERT,   // target is the set's cell for the member
  EFFECT_ERASE,
  EFFECT_REMOVE, // the entity `value`
  EFFECT_SPAWN,
} EffectType;

typedef struct Effect Effect;
typedef LIST(const Effect) Effects;

typedef struct Spawn {
  const Kind *kind;
  const Expr *near;   // a position; may be NULL
  const Expr *inside; // an entity; may be NULL
  uint8_t variable;   // which names the new entity in the targets of `with`
  Effects with;
} Spawn;

struct Effect {
  EffectType type;
  const Expr *target; // an EXPR_FIELD
  const Expr *value;
  const Spawn *spawn;
  const Loop *loop;      // may be NULL
  const Expr *condition; // may be NULL; may read the loop's variable
  const char *source;
  Place place;
};

static inline bool operator_is_pure(Operator op) {
  return op >= EXPR_NOT && op <= EXPR_OR;
}

// Rounds down, so the remainder has the divisor's sign. Dividing by 0 gives 0.
static inline int64_t divide_down(int64_t a, int64_t b) {
  return b ? a / b - (a % b != 0 && (a < 0) != (b < 0)) : 0;
}

// The meaning of the pure operators. Those of one operand ignore b.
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
  default:
    return a || b;
  }
}
