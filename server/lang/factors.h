// Why a condition has the value that it has: the facts of the world that decide it, in words for authors.
// Of `a or b` that holds, those are the facts of the sides that hold; of `a and b` that does not, those of
// the sides that do not. So the condition turns only if one of its factors changes.
#pragma once
#include "server/lang/quote.h"

enum { MOST_FACTORS = 6 };

typedef enum Tense { TENSE_PRESENT, TENSE_PAST, TENSE_CONDITIONAL } Tense;
typedef enum FactorType { FACTOR_OTHER, FACTOR_CELL, FACTOR_GONE, FACTOR_INFLUENCE } FactorType;

typedef struct Factor {
  const char *text; // a clause, such as `blue_card.at is security`
  FactorType type;
  const char *name; // of the entity that is gone
  Entity entity;    // which has the cell; NONE for that cell of all entities
  const Field *field;
  Value key; // of an influence, its position
  Value value;
  uint32_t layer;
  // The parts of `no sheep or tree has tile.enemy = 0`, if that is its form.
  const char *members;
  const char *predicate;
  LIST(const Effect *const) remedies; // of a need that an actor cannot meet: effects of others that may
} Factor;

// A zeroed one is empty, and in the present tense.
struct Factors {
  Tense tense;
  Entity subject;   // if set, its fields go without its name, and one member does for a quantifier
  bool is_thorough; // it may visit all members of a large kind, which an event of a running session must not
  Factor items[MOST_FACTORS];
  uint32_t count;
  bool has_more;
  Arena arena;
};

// Takes an expression of any type. Of one that is no condition, it adds the values that go into it.
void factors_add(Factors *factors, Scope *scope, const Expr *expr);
// Of those conditions that hold, or with `holding` false, that do not.
void factors_add_conditions(Factors *factors, Scope *scope, Conditions conditions, bool holding);
void factors_add_cell(Factors *factors, const View *view, Entity entity, const Field *field, Value key);
void factors_add_gone(Factors *factors, const View *view, Entity entity);
// Why the viewer does not see the target. Both exist.
void factors_add_unseen(Factors *factors, const View *view, Entity viewer, Entity target);
// Leaves it out if it is there already.
void factors_add_one(Factors *factors, Factor factor);
// Their remedies are not copied, and so must last.
void factors_add_all(Factors *factors, const Factors *others);
void factors_say(Factors *factors, const char *format, ...) PRINTF_LIKE(2, 3);
void factors_free(Factors *factors);

// The name of an entity that exists, or was removed in this tick; else `none`.
static inline const char *state_name(const State *state, Entity entity) {
  const Record *record = state_remains(state, entity);
  return record ? record->name : "none";
}

// `is`, `was` or `would be`.
const char *factors_verb(const Factors *factors);
// `has`, `had` or `would have`.
const char *factors_verb_to_have(const Factors *factors);
// Appends them as `a, b and c`. `remark`, which may be NULL, is called after each.
typedef void FactorRemark(Buffer *out, const Factors *factors, const Factor *factor, const void *context);
void factors_show(Buffer *out, const Factors *factors, FactorRemark *remark, const void *context);
// False of one that only compares parameters and constants.
bool expr_reads_world(const Expr *expr);
// Appends it and its factors: `mood.fear >= 40 (mood.fear is 10)`.
void expr_explain(Buffer *out, Scope *scope, const Expr *expr);

// quantifiers.c
void factors_add_quantifier(Factors *factors, Scope scope, const Expr *quantifier);
// Why a `nearest` parameter has no value.
void factors_add_no_nearest(Factors *factors, Scope scope, const Loop *loop);
// For a need that reads a field of the place where self is. False if it does not, or may hold in some place.
bool factors_add_no_place(Factors *factors, Scope scope, const Expr *need);
