// What expressions mean: the one evaluator. It reads the world only through a view, and changes nothing.
#pragma once

#include "server/lang/view.h"

struct Scope {
  const View *view;
  Reads *reads;      // if set, gets every topic that the result depends on
  uint32_t salt;     // for `random`
  bool planning;     // `random` gives its middle value
  uint32_t in_crowd; // a bit for each variable that ranges over too many entities to watch one by one
  Value variables[MAX_VARIABLES];
};

// `arguments` are the values of the first `count` parameters.
__attribute__((always_inline)) static inline Scope scope_in(const View *view, Entity self,
                                                            const Value *arguments, uint32_t count) {
  assert(count < MAX_VARIABLES);
  Scope scope = {.view = view, .variables = {self}};
  for (uint32_t i = 0; i < count; i++)
    scope.variables[i + 1] = arguments[i];
  return scope;
}

// What an EXPR_RANDOM gives with that salt.
static inline Value random_draw(const Scope *scope, const Expr *expr, uint32_t salt, Value limit) {
  return view_random(scope->view, scope->variables[SELF], pair_key(expr->value, (int32_t)salt), limit);
}

// An EXPR_FORMAT gives none here: only effects, which may add texts, fill one in.
Value evaluate(Scope *scope, const Expr *expr);
// The first that does not hold, or NULL.
const Condition *first_unmet(Scope *scope, Conditions conditions);

static inline bool conditions_hold(Scope *scope, Conditions conditions) {
  return !first_unmet(scope, conditions);
}

// Saves a call for the leaves, which are most of every tree.
static inline Value evaluate_operand(Scope *scope, const Expr *expr) {
  if (expr->op == EXPR_VARIABLE)
    return scope->variables[expr->value];
  return expr->op == EXPR_CONSTANT ? expr->value : evaluate(scope, expr);
}

// The entity whose field an EXPR_FIELD reads. Its removal announces its fields too.
static inline Entity evaluate_holder(Scope *scope, const Expr *expr, Value key) {
  const Expr *holder = expr->a;
  bool is_named = holder->op == EXPR_ENTITY && !scope->view->intercept;
  Entity entity = is_named ? scope->view->named[holder->value] : evaluate_operand(scope, holder);
  if (scope->reads) {
    bool in_crowd = holder->op == EXPR_VARIABLE && scope->in_crowd >> holder->value & 1;
    view_watch(scope->view, (CellRead){entity, expr->field, key, in_crowd}, scope->reads);
  }
  return entity;
}

// Where a walk gets its candidates from.
typedef enum WalkMethod { BY_KIND, BY_SET, BY_REFERRERS, BY_BELIEFS, BY_MAP } WalkMethod;

// Visits the members of a loop that pass its filter, in order, binding its variable:
//   for (Walk walk = walk_begin(scope, loop); walk_next(&walk);)
// The state must not change meanwhile.
typedef struct Walk {
  Scope *scope;
  const Loop *loop;
  const Field *field;     // of BY_SET and BY_BELIEFS
  Entity holder;          // of that set; or what that field is believed to refer to
  ReferrerList referrers; // that are still to be visited, as are the next
  ReferrerList absent;
  uint32_t cursor;
  bool skips_absent;
  uint8_t method; // a WalkMethod
  uint32_t outer_salt;
  Nearby nearby;
} Walk;

Walk walk_begin(Scope *scope, const Loop *loop);
// It may also leave out members for which `wanted` does not hold.
Walk walk_begin_for(Scope *scope, const Loop *loop, const Expr *wanted);
// Makes a walk that has just begun leave out absent players. One whose filter rules them out does so anyway.
void walk_skip_absent(Walk *walk);
bool walk_next(Walk *walk);
// For one that is left before walk_next has returned false.
void walk_end(Walk *walk);
