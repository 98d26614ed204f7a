// Ways over the map, through barriers that turn out to be openable.
//
// The shortest way is tried first, whatever is on it. Each of its barriers becomes a subgoal, and for as long
// as some are not reached, so is the shortest way round all of those. Where none is left, the search waits
// until another barrier has been cleared. So it takes a way for each locked door at most, and misses none.
#include "server/planner/explore/internal.h"

// Barriers that take no walking and no dear step to clear have been reached before this cost.
enum { COST_OF_LOOKING_AGAIN = 1 };

// `self` in a `solid` is the barrier.
static Attempt as_barrier(Value barrier) {
  return (Attempt){.bound = 1U << SELF, .binding = {1U << SELF, {barrier}}};
}

// That a step puts it elsewhere.
static void start_move(Explorer *explorer, Subgoal *subgoal, Value symbol) {
  const Field *pos = schema_builtin(explorer->grounder.domain->world->schema, FIELD_POS);
  if (!symbol ||
      !mobility_of(explorer, pos, symbol == ACTOR_SYMBOL ? NULL : explorer->query.symbols.items[symbol].kind))
    return;
  Expr *parts = ARENA_ARRAY(&explorer->grounder.arena, Expr, 2);
  parts[1] = (Expr){.op = EXPR_VARIABLE, .value = SELF, .variables = 1U << SELF};
  parts[0] = (Expr){EXPR_FIELD, .a = &parts[1], .field = pos, .type = pos->type, .variables = 1U << SELF};
  Attempt own = as_barrier(symbol);
  start_atom(
      explorer, subgoal, &own,
      (Literal){parts, open_cell(explorer, (CellName){pos, .holder = symbol}, NULL)->present, false, NULL});
}

static uint64_t barrier_key(Value barrier) {
  return table_key(OF_BARRIER, NULL, (uint64_t)barrier);
}

bool is_barrier(const Explorer *explorer, Value symbol) {
  return table_get(explorer, barrier_key(symbol));
}

static Subgoal *barrier_subgoal(Explorer *explorer, Value barrier) {
  Subgoal *subgoal = table_get(explorer, barrier_key(barrier));
  if (subgoal)
    return subgoal;
  subgoal = EXPLORER_NEW(explorer, Subgoal);
  subgoal->is_of_barrier = true;
  map_put(&explorer->table, barrier_key(barrier), (uintptr_t)subgoal);
  explorer->barriers = barriers_with(&explorer->grounder, explorer->barriers, barrier);
  const Kind *kind = explorer->query.symbols.items[barrier].kind;
  Attempt own = as_barrier(barrier);
  own.support = support_with(explorer, NULL, NULL, barrier);
  start_condition(explorer, subgoal, &own,
                  (Literal){kind ? explorer->grounder.domain->world->traits[kind->index].solid : NULL, false,
                            true, NULL});
  start_removal(explorer, subgoal, barrier);
  start_move(explorer, subgoal, barrier);
  return subgoal;
}

// Tells whether all its barriers have been reached.
static bool start_way(Explorer *explorer, const RouteSearch *search, const WayOption *way) {
  Arena *arena = &explorer->grounder.arena;
  uint32_t count = way->barriers.count;
  const Value *blockers =
      arena_copy(arena, explorer->query.answers.items + way->barriers.first, count * sizeof(Value));
  Subgoal **parts = ARENA_ARRAY(arena, Subgoal *, count);
  bool is_clear = true;
  for (uint32_t i = 0; i < count; i++) {
    parts[i] = barrier_subgoal(explorer, blockers[i]);
    is_clear &= parts[i]->is_reached;
  }
  Attempt attempt = attempt_new(explorer, search->subgoal, NULL, NULL);
  attempt.method->blockers = count ? blockers : NULL;
  attempt.cost = LESSER(GREATER(way->length, straight_distance(explorer, search->trip.target)), LAST_COST);
  start_with_parts(explorer, attempt, parts, count);
  return is_clear;
}

Value straight_distance(Explorer *explorer, Value target) {
  Value from = ask(&explorer->grounder, (WorldQuestion){ASK_WAYPOINT, TYPE_POSITION, .about = ACTOR_SYMBOL});
  Value to =
      target ? *explorer_ask(explorer, (WorldQuestion){ASK_WAYPOINT, TYPE_POSITION, .about = target}) : NONE;
  return from && to ? whole_distance(explorer->grounder.terms.terrain, from, to) : 0;
}

static bool find_way_round(Explorer *explorer, const RouteSearch *search, WayOption *way) {
  Grounder *grounder = &explorer->grounder;
  WorldQuestion question = way_question(&search->trip, ASK_BARRIERS, THROUGH_DOORS);
  // The first way takes no notice of what others have found, as that may still be on its way.
  for (const BarrierList *known = explorer->barriers; known && search->has_looked; known = known->next)
    if (!barrier_subgoal(explorer, known->barrier)->is_reached)
      question.banned = barriers_with(grounder, question.banned, known->barrier);
  if (grounder->opens_doors && ask_barriers(grounder, question, way))
    return way->barriers.count && way->length < search->bound;
  question.key = THROUGH_MOVABLES;
  return search->bound == INT32_MAX && grounder->domain->has_movables &&
         ask_barriers(grounder, question, way);
}

void search_route(Explorer *explorer, RouteSearch *search, int32_t cost) {
  WayOption way;
  if (search->subgoal->is_reached && search->subgoal->witness_count >= explorer->exploration.quota)
    return;
  bool is_found = find_way_round(explorer, search, &way);
  search->has_looked = true;
  if (is_found)
    note_if_barred(&explorer->grounder, search->trip.target);
  if (is_found && !start_way(explorer, search, &way))
    enqueue_errand(explorer, ROUTING, GREATER(cost, COST_OF_LOOKING_AGAIN), search);
  else
    ARRAY_PUSH(explorer->waiting_routes, search);
}

void wake_routes(Explorer *explorer, int32_t cost) {
  EACH(search, explorer->waiting_routes)
    enqueue_errand(explorer, ROUTING, GREATER(cost, COST_OF_LOOKING_AGAIN), *search);
  explorer->waiting_routes.count = 0;
}

Subgoal *way_subgoal(Explorer *explorer, const Attempt *attempt, Value target) {
  Grounder *grounder = &explorer->grounder;
  const Action *action = attempt->method->action;
  uint64_t step = binding_hash(0, &attempt->binding,
                               action->reach->variables | (target ? 0 : action->destination->variables));
  uint64_t key = table_key(OF_WAY, action, hash_combine(step, (uint64_t)target));
  Subgoal *subgoal = table_get(explorer, key);
  if (subgoal)
    return subgoal;
  subgoal = EXPLORER_NEW(explorer, Subgoal);
  map_put(&explorer->table, key, (uintptr_t)subgoal);
  RouteSearch *search = subgoal->route = EXPLORER_NEW(explorer, RouteSearch);
  search->subgoal = subgoal;
  search->trip =
      (Trip){action, arena_copy(&grounder->arena, &attempt->binding, sizeof(Binding)), target, NONE};
  Value unbarred = ask(grounder, way_question(&search->trip, ASK_WAY, grounder->measures_ways));
  search->bound = unbarred ? unbarred - 1 : INT32_MAX;
  if (unbarred) {
    start_way(explorer, search, &(WayOption){.length = search->bound});
  } else {
    note_if_barred(grounder, target);
    start_move(explorer, subgoal, target);
    start_move(explorer, subgoal, ACTOR_SYMBOL);
  }
  if (search->bound > 1)
    search_route(explorer, search, 0);
  return subgoal;
}
