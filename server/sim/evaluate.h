// What expressions mean. Evaluating changes nothing, so workers may do it while the state is frozen.
#pragma once
#include "server/sim/referrers.h"
#include "server/sim/space/nearby.h"
#include "server/sim/wakeups.h"

typedef struct Knowledge Knowledge;

typedef struct Scope {
  const Sim *sim;
  Knowledge *knowledge; // if set, only what that player can tell is read
  Reads *reads;         // if set, gets every topic that the result depends on
  uint32_t salt;        // for `random`
  bool planning;        // `random` gives its middle value
  uint32_t in_crowd;    // a bit for each variable that ranges over too many entities to watch one by one
  Value variables[MAX_VARIABLES];
} Scope;

static inline bool expr_is_variable(const Expr *expr, uint32_t variable) {
  return expr && expr->op == EXPR_VARIABLE && (uint32_t)expr->value == variable;
}

// Whether any part of it, outside loops' filters, is `VARIABLE.FIELD`.
static inline bool reads_builtin_of(const Expr *expr, uint32_t variable, BuiltinField field) {
  if (!expr || !(expr->variables >> variable & 1))
    return false;
  return (expr->op == EXPR_FIELD && expr->field->index == field && expr_is_variable(expr->a, variable)) ||
         reads_builtin_of(expr->a, variable, field) || reads_builtin_of(expr->b, variable, field) ||
         reads_builtin_of(expr->c, variable, field);
}

// Whether the condition is `VARIABLE.FIELD`, or has that as a part joined by `and`.
static inline bool expr_requires(const Expr *condition, uint32_t variable, BuiltinField field) {
  if (condition->op == EXPR_AND)
    return expr_requires(condition->a, variable, field) || expr_requires(condition->b, variable, field);
  return condition->op == EXPR_FIELD && condition->field->index == field &&
         expr_is_variable(condition->a, variable);
}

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
  ReferrerList referrers; // that are still to be visited, as are the next
  ReferrerList absent;
  uint32_t cursor;
  bool skips_absent;
  bool by_referrers;
  bool by_map;
  uint32_t outer_salt;
  Nearby nearby;
} Walk;

Walk walk_begin(Scope *scope, const Loop *loop);
// It may also leave out members for which `wanted` does not hold.
Walk walk_begin_for(Scope *scope, const Loop *loop, const Expr *wanted);
// Makes a walk that has just begun leave out absent players. One whose filter rules them out does so anyway.
void walk_skip_absent(Walk *walk);
bool walk_next(Walk *walk);
