// The effects of the language, a row each, and their compiled form. Shorthand is spelled out: assigning a set
// is erasing and inserting.
//
// Other passes ask what an effect does and how it merges, in switches without a `default`. So a new row that
// writes cells needs nothing more, and a new outcome fails the build wherever it has to be handled.
#pragma once

#include "server/lang/expression.h"
#include "server/lang/merge.h"

// In the order in which a list's effects come about.
typedef enum EffectOutcome {
  WRITES_CELL,    // `value` into `target`
  SPAWNS_ENTITY,  // `spawn`
  REMOVES_ENTITY, // `value`
  LAST_OUTCOME = REMOVES_ENTITY,
} EffectOutcome;

// clang-format off
#define EFFECTS(ROW)                              \
  ROW(ASSIGN,   WRITES_CELL,    MERGE_REPLACES)   \
  ROW(ADD,      WRITES_CELL,    MERGE_ADDS)       \
  ROW(SUBTRACT, WRITES_CELL,    MERGE_SUBTRACTS)  \
  ROW(INSERT,   WRITES_CELL,    MERGE_PREVAILS) /* true, into a set's cell for the member */ \
  ROW(ERASE,    WRITES_CELL,    MERGE_REPLACES) /* false, likewise */ \
  ROW(INFORM,   WRITES_CELL,    MERGE_REPLACES) /* these three write a belief; see effect_is_on_beliefs */ \
  ROW(CLAIM,    WRITES_CELL,    MERGE_REPLACES)   \
  ROW(FORGET,   WRITES_CELL,    MERGE_REPLACES)   \
  ROW(REMOVE,   REMOVES_ENTITY, MERGE_REPLACES)   \
  ROW(SPAWN,    SPAWNS_ENTITY,  MERGE_REPLACES)
// clang-format on

#define EFFECT_NAME(name, ...) EFFECT_##name,
typedef enum EffectType { EFFECTS(EFFECT_NAME) } EffectType;

typedef struct Effect Effect;
typedef LIST(const Effect) Effects;

struct Spawn {
  const Kind *kind;
  const Expr *near;   // a position; may be NULL
  const Expr *inside; // an entity; may be NULL
  uint8_t variable;   // which names the new entity in the targets of `with`
  bool is_named;      // by `as`: later effects of the list read that variable too
  bool is_invented;   // by an action or a dialogue, so that a deed is not real
  Effects with;
};

struct Effect {
  EffectType type;
  const Expr *target; // an EXPR_FIELD
  const Expr *value;
  const Spawn *spawn;
  const Expr *teller;    // of an EFFECT_INFORM or an EFFECT_CLAIM
  const Loop *loop;      // may be NULL
  const Expr *condition; // may be NULL; may read the loop's variable
  const char *source;
  Place place;
};

static inline EffectOutcome effect_outcome(const Effect *effect) {
#define EFFECT_OUTCOME(name, outcome, merging) outcome,
  static const uint8_t OUTCOMES[] = {EFFECTS(EFFECT_OUTCOME)};
  return OUTCOMES[effect->type];
}

static inline Merging effect_merging(const Effect *effect) {
#define EFFECT_MERGING(name, outcome, merging) merging,
  static const uint8_t MERGINGS[] = {EFFECTS(EFFECT_MERGING)};
  return MERGINGS[effect->type];
}

// The field whose cells it writes, or NULL.
static inline const Field *effect_field(const Effect *effect) {
  return effect_outcome(effect) == WRITES_CELL ? effect->target->field : NULL;
}

// Its target is the cell of a mind's table that stands for the belief. Plans take it for a write like any
// other; carrying it out also keeps the belief's age and source.
static inline bool effect_is_on_beliefs(const Effect *effect) {
  return effect->type == EFFECT_INFORM || effect->type == EFFECT_CLAIM || effect->type == EFFECT_FORGET;
}

// The ways in which it may move its cell, or the number of entities.
Direction effect_direction(const Effect *effect);
// Visits the expressions of the effects, and their parts.
void effects_each_expr(Effects effects, ExprVisit *visit, void *context);
