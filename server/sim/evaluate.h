// What expressions mean. Evaluating changes nothing, so workers may do it while the state is frozen.
#pragma once
#include "server/sim/space/nearby.h"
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
// The state must not change meanwhile. A filter `x.field = e` is answered from the referrers of e,
// and one that bounds `distance` or needs `sees` from the map's index.
typedef struct Walk {
  Scope *scope;
  const Loop *loop;
  const Pairs *pairs;
  const struct Referrer *referrers;
  uint32_t cursor;
  uint32_t count;
  bool by_referrers;
  bool by_map;
  uint32_t outer_salt;
  Nearby nearby;
} Walk;

Walk walk_begin(Scope *scope, const Loop *loop);
// It may also leave out members for which `wanted` does not hold.
Walk walk_begin_for(Scope *scope, const Loop *loop, const Expr *wanted);
bool walk_next(Walk *walk);
