// Follows a goal that is out of reach down to the need that nothing meets, by the attempts that got furthest.
#include "server/planner/explore/internal.h"

// How many places behind an unreached one are looked at for the door that shuts them all off.
enum { PLACES_BEHIND = 64, WORK_OF_TRACING = 200 * 1000 };

static bool leads_back(const Method *method) {
  const Stall *stall = &method->stall;
  return stall->subgoal ? stall->subgoal->is_traced
                        : stall->cell && stall->cell->is_traced && stall->cell != method->cell;
}

// One that leads back into the chain is taken only if all do.
static const Method *furthest(const Method *methods) {
  const Method *best = NULL;
  for (const Method *method = methods; method; method = method->next)
    if (method->stall.progress &&
        (!best || (leads_back(method) == leads_back(best) ? method->stall.progress >= best->stall.progress
                                                          : leads_back(best))))
      best = method;
  return best;
}

// A value that was left to the search forwards has no methods of its own yet.
static const Method *furthest_of_subgoal(Explorer *explorer, Subgoal *subgoal, uint64_t end) {
  if (subgoal->cell && !subgoal->is_demanded) {
    subgoal->is_demanded = true;
    start_writers(explorer, subgoal->cell, subgoal);
    explorer_run(explorer, end);
  }
  return furthest(subgoal->methods);
}

// If it stalls on `to in at.exits`, adds the places from which that would hold.
static bool push_places_before(Explorer *explorer, const Method *method, Values *places) {
  const Stall *stall = &method->stall;
  const Expr *link = stall->literal ? stall->literal->expr : NULL;
  if (!link || link->op != EXPR_FIELD || link->field->shape != SHAPE_SET ||
      !is_actors_place(method->cell->name) || !expr_reads_field(link->a, method->cell->name.field) ||
      link->field->key.base != TYPE_ENTITY || link->b->op != EXPR_VARIABLE)
    return false;
  const Value *holders = explorer_ask(explorer, (WorldQuestion){ASK_HOLDERS, TYPE_ENTITY,
                                                                stall->unmet.binding.values[link->b->value],
                                                                INT32_MAX, .field = link->field});
  for (Value i = 1; i <= *holders; i++)
    ARRAY_PUSH(*places, holders[i]);
  return true;
}

// A room may be out of reach only because one before it is locked. That one tells more.
static const Method *first_shut_place(Explorer *explorer, const Method *method, uint64_t end) {
  Values places = {0};
  const Method *shut = push_places_before(explorer, method, &places) ? NULL : method;
  for (uint32_t i = 0, looked_at = 0; !shut && i < places.count && looked_at < PLACES_BEHIND; i++) {
    Subgoal *place = value_subgoal(explorer, method->cell, point_at(places.items[i]));
    if (place->is_traced || place->is_reached)
      continue;
    place->is_traced = true;
    looked_at++;
    const Method *before = furthest_of_subgoal(explorer, place, end);
    if (before && !push_places_before(explorer, before, &places))
      shut = before;
  }
  ARRAY_FREE(places);
  return shut ? shut : method;
}

// A method without an action only takes a condition apart. It tells who needs what if the chain does not yet.
static void add_link(const Explorer *explorer, UnmetNeeds *chain, const Method *method) {
  UnmetNeed link = method->stall.unmet;
  bool is_worded = link.need.source || link.need.meaning;
  if (method->action && !is_worded && method->stall.literal)
    link.need.source = method->stall.literal->expr;
  if (method->action && !chain->count) {
    Need deed = {.meaning = method->action->is.name};
    ARRAY_PUSH(*chain, (UnmetNeed){NULL, explorer->grounder.goal_binding, UINT32_MAX, deed});
  }
  if (method->action || (is_worded && !chain->count))
    ARRAY_PUSH(*chain, link);
  else if (method->blockers && !method->next && method == method->subgoal->methods)
    ARRAY_LAST(*chain).need = link.need;
}

bool explorer_trace(Explorer *explorer, UnmetNeeds *chain) {
  uint64_t end = explorer->grounder.effort + WORK_OF_TRACING;
  for (const Method *method = furthest(explorer->goal->methods); method;) {
    method = method->subgoal && method->cell ? first_shut_place(explorer, method, end) : method;
    add_link(explorer, chain, method);
    Subgoal *subgoal = method->stall.subgoal;
    OpenCell *cell = method->stall.cell;
    if (leads_back(method))
      return true;
    // A cell that does change, though never to a value that would do, is the end of the chain.
    if (!subgoal && (!cell || cell == method->cell || cell->reached->next_reached))
      return false;
    *(subgoal ? &subgoal->is_traced : &cell->is_traced) = true;
    method = subgoal ? furthest_of_subgoal(explorer, subgoal, end) : furthest(cell->methods);
  }
  return false;
}
