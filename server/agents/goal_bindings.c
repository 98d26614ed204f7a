// The bindings of a goal's parameters. Those that are a `nearest` are no part of its identity: a soldier has
// one `defend`, whichever goblin it is about.
#include "server/agents/mind.h"
#include "server/sim/bindings.h"
#include "server/space/space.h"

enum { FEW_GOALS = 16 }; // more are looked up by hash

typedef struct GoalBinder {
  const Goal *goal;
  bool bounded;
  uint32_t next; // the first parameter that is still to be bound
  bool (*visit)(Scope *, void *);
  void *context;
} GoalBinder;

// Begins a walk over a parameter's kind, narrowed if it can be by a condition on it and what is already
// bound.
static Walk walk_candidates(Scope *scope, const Goal *goal, const Loop *loop) {
  uint32_t bound = ((2U << loop->variable) - 1) & ~nearest_variables(goal->is.parameters);
  uint32_t reads_before = scope->reads->count;
  bool rules_out_absent = false;
  for (uint32_t i = 0; i < goal->when.count + goal->during.count; i++) {
    const Expr *condition =
        i < goal->when.count ? goal->when.items[i].expr : goal->during.items[i - goal->when.count].expr;
    if (condition->variables & ~bound || !(condition->variables >> loop->variable))
      continue;
    Walk walk = walk_begin_for(scope, loop, condition);
    if (walk.method != BY_KIND)
      return walk;
    rules_out_absent |= walk.skips_absent;
    scope->reads->count = reads_before;
  }
  Walk walk = walk_begin(scope, loop);
  if (rules_out_absent)
    walk_skip_absent(&walk);
  return walk;
}

static bool bind_rest(Scope *scope, void *context) {
  GoalBinder binder = *(GoalBinder *)context;
  Parameters parameters = binder.goal->is.parameters;
  uint32_t first = binder.next;
  while (first < parameters.count && parameters.items[first].nearest)
    first++;
  if (first == parameters.count)
    return binder.visit(scope, binder.context);
  binder.next = first + 1;
  Type type = parameters.items[first].type;
  if (binder.bounded && type.base == TYPE_ENTITY) {
    Loop loop = {.variable = (uint8_t)(first + 1), .kind = type.kind};
    for (Walk walk = walk_candidates(scope, binder.goal, &loop); walk_next(&walk);)
      if (!bind_rest(scope, &binder))
        return false;
    return true;
  }
  return bindings_each(scope, (Parameters){parameters.items, binder.next}, first, bind_rest, &binder);
}

bool goal_each_binding(Scope *scope, const Goal *goal, bool bounded, bool (*visit)(Scope *, void *),
                       void *context) {
  return bind_rest(scope, &(GoalBinder){goal, bounded, 0, visit, context});
}

static Value reach_of_all(Scope *scope, Conditions conditions, uint32_t variable, uint32_t unbound) {
  Value least = INT32_MAX;
  EACH(condition, conditions) {
    Value reach = space_reach(scope, condition->expr, variable, unbound);
    least = LESSER(least, reach);
  }
  return least;
}

const Parameter *goal_bind_nearest(Scope *scope, const Goal *goal, bool bounded, Entity after) {
  uint32_t unbound = nearest_variables(goal->is.parameters);
  for (uint32_t variable = 1; unbound; variable++) {
    const Parameter *parameter = &goal->is.parameters.items[variable - 1];
    if (!parameter->nearest)
      continue;
    NearestQuery query = {
        .loop = parameter->nearest->loop, .within = INT32_MAX, .to_be_used = true, .after = after};
    after = NONE;
    if (bounded) {
      Value to_begin = reach_of_all(scope, goal->when, variable, unbound);
      Value to_last = reach_of_all(scope, goal->during, variable, unbound);
      query.within = LESSER(to_begin, to_last);
    }
    Entity nearest = scope->view->nearest(scope, query);
    if (!nearest)
      return parameter;
    scope->variables[variable] = nearest;
    unbound &= ~(1U << variable);
  }
  return NULL;
}

uint64_t goal_identity(const Goal *goal, const Value *arguments) {
  uint64_t hash = hash_number(goal->is.index);
  for (uint32_t i = 0; i < goal->is.parameters.count; i++)
    if (!goal->is.parameters.items[i].nearest)
      hash = hash_combine(hash, (uint32_t)arguments[i]);
  return hash;
}

static bool is_binding_of(const ActiveGoal *active, const Goal *goal, const Value *arguments) {
  bool same = active->goal == goal;
  for (uint32_t i = 0; same && i < goal->is.parameters.count; i++)
    same = goal->is.parameters.items[i].nearest || active->arguments[i] == arguments[i];
  return same;
}

void goals_index(Thinker *thinker, const Mind *mind) {
  Map *index = &thinker->goals_by_identity;
  if (index->count)
    map_free(index);
  for (uint32_t i = 0; mind->goals.count > FEW_GOALS && i < mind->goals.count; i++) {
    uint64_t hash = goal_identity(mind->goals.items[i].goal, mind->goals.items[i].arguments);
    while (map_get(index, hash))
      hash++;
    map_put(index, hash, i + 1);
  }
}

ActiveGoal *goal_find_active(const Thinker *thinker, const Mind *mind, const Goal *goal, const Scope *scope) {
  const Map *index = &thinker->goals_by_identity;
  const Value *arguments = &scope->variables[1];
  if (!index->count) {
    for (uint32_t i = 0; i < LESSER(mind->goals.count, FEW_GOALS); i++)
      if (is_binding_of(&mind->goals.items[i], goal, arguments))
        return &mind->goals.items[i];
    return NULL;
  }
  for (uint64_t hash = goal_identity(goal, arguments), found; (found = map_get(index, hash)); hash++)
    if (is_binding_of(&mind->goals.items[found - 1], goal, arguments))
      return &mind->goals.items[found - 1];
  return NULL;
}
