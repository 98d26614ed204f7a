// What expressions mean. Evaluating changes nothing, so workers may do it while the state is frozen.
#pragma once
#include "server/sim/wakeups.h"

typedef struct Scope {
  const Sim *sim;
  Reads *reads;      // if set, gets every topic that the result depends on
  uint32_t salt;     // for `random`
  bool planning;     // `random` gives its middle value
  uint32_t in_crowd; // a bit for each variable that ranges over too many entities to watch one by one
  Value variables[MAX_VARIABLES];
} Scope;

// `arguments` are the values of the first `count` parameters.
Scope scope_of(const Sim *sim, Entity self, const Value *arguments, uint32_t count);

// An EXPR_FORMAT gives none here: only effects, which may add texts, fill one in.
Value evaluate(Scope *scope, const Expr *expr);
// The first that does not hold, or NULL.
const Condition *first_unmet(Scope *scope, Conditions conditions);

static inline bool conditions_hold(Scope *scope, Conditions conditions) {
  return !first_unmet(scope, conditions);
}

// Visits the members of a loop that pass its filter, in order, binding its variable:
//   for (Walk walk = walk_begin(scope, loop); walk_next(&walk);)
// The state must not change meanwhile. A filter `x.field = e` is answered from the referrers of e.
typedef struct Walk {
  Scope *scope;
  const Loop *loop;
  const Pairs *pairs;
  const struct Referrer *referrers;
  uint32_t cursor;
  uint32_t count;
  bool by_referrers;
  uint32_t outer_salt;
} Walk;

Walk walk_begin(Scope *scope, const Loop *loop);
bool walk_next(Walk *walk);
