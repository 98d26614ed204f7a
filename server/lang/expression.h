// The compiled form of conditions and text. Evaluation, triggers, the planner and `why`
// all read these trees. The parser has already checked types and spelled out all shorthand: derived
// fields are inlined, and `x in [a, b]` is an `or`.
#pragma once
#include "proto/base/plural.h"
#include "proto/model/schema.h"
#include "server/lang/operators.h"

// Variable 0 is `self`; parameters follow in order, then the variables of loops.
enum {
  SELF = 0,
  MAX_VARIABLES = 24,
  MAX_EXPRESSION_SIZE = 20000,
  MAX_EXPRESSION_DEPTH = 400,
  MAX_CLOCK_PARTS = 48
};

typedef struct Place {
  const char *file; // its path inside the world
  uint32_t line;    // from 1, as is the column
  uint32_t column;
} Place;

typedef struct Expr Expr;
typedef struct Prose Prose;
typedef struct Selection Selection;
typedef struct Spawn Spawn;

// `for VARIABLE in SOURCE if FILTER`
typedef struct Loop {
  uint8_t variable;
  const Kind *kind;   // every entity of this kind; or if NULL,
  const Expr *set;    // the keys of this EXPR_FIELD, which has no b
  const Expr *filter; // may be NULL
  const Expr *score;  // of a `best` parameter, which is an EXPR_NEAREST that goes by this; else NULL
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
    const Spawn *spawn;
  };
  Type type;
  // For the tick, and arithmetic or a comparison on it: those nodes, plus one for each other operand. It is 0
  // for anything else, and past MAX_CLOCK_PARTS.
  uint8_t clock_parts;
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
  const Selection *selection; // if set, `expr` is not shown, but picks among these
} Piece;
typedef LIST(const Piece) Template;

// One of the texts of a `$plural`, `$ordinal` or `$select`.
typedef struct TextCase {
  const Expr *value; // that it is for; or if NULL, it is for
  Plural category;
  Template text;
} TextCase;

// A case for the very value comes first, then the one for its category, then the one for PLURAL_OTHER.
struct Selection {
  const char *language; // whose plural rules apply: the one that it is written in. NULL for `$select`
  PluralType type;
  LIST(const TextCase) cases;
};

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

// Returns whether to visit the expression's parts too.
typedef bool ExprVisit(const Expr *expr, void *context);
// Visits it and its parts, but for those in a text. Takes NULL.
void expr_each(const Expr *expr, ExprVisit *visit, void *context);
// Whether the operator of any of its parts has one of these traits.
bool expr_has(const Expr *expr, uint32_t traits);
bool expr_reads_field(const Expr *expr, const Field *field);
// The ways in which the field must move for the expression, which may be NULL, to move in that direction.
Direction expr_pull(const Expr *expr, const Field *field, Direction direction);
// Whether the two, which may be NULL, are written alike and so have one value in any scope.
bool exprs_equal(const Expr *a, const Expr *b);

static inline bool expr_is_variable(const Expr *expr, uint32_t variable) {
  return expr && expr->op == EXPR_VARIABLE && (uint32_t)expr->value == variable;
}

// Whether any part of it is `VARIABLE.FIELD`.
bool expr_reads_builtin(const Expr *expr, uint32_t variable, BuiltinField field);
// Whether the condition, which may be NULL, is `VARIABLE.FIELD` or has that as a part joined by `and`.
bool expr_requires(const Expr *condition, uint32_t variable, BuiltinField field);
// The same for `not VARIABLE.FIELD`.
bool expr_rules_out(const Expr *condition, uint32_t variable, BuiltinField field);
