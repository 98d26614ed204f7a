// The table of cells and subgoals: who waits for what, and what has been reached.
#include "server/planner/explore/internal.h"

const Support *support_with(Explorer *explorer, const Support *earlier, Subgoal *subgoal, Value entity) {
  return arena_copy(&explorer->grounder.arena, &(Support){earlier, subgoal, entity, false}, sizeof(Support));
}

Subgoal *value_subgoal(Explorer *explorer, OpenCell *cell, Interval value) {
  uint64_t key = table_key(OF_VALUE, cell, pair_key(value.least, value.most));
  Subgoal *subgoal = table_get(explorer, key);
  if (subgoal)
    return subgoal;
  subgoal = EXPLORER_NEW(explorer, Subgoal);
  subgoal->cell = cell;
  subgoal->value = value;
  map_put(&explorer->table, key, (uintptr_t)subgoal);
  spend(&explorer->grounder, 1);
  return subgoal;
}

static Value present_value(Explorer *explorer, CellName name, const Binding *binding) {
  if (name.field) {
    Reads *reads = explorer->query.reads;
    explorer->query.reads = NULL; // see explorer_watch_cells
    Value value = *explorer_ask(explorer, (WorldQuestion){ASK_CELL, name.field->type.base, name.holder,
                                                          name.key, .field = name.field});
    explorer->query.reads = reads;
    return value;
  }
  if (name.sum)
    return *explorer_ask(explorer,
                         (WorldQuestion){ASK_VALUE, TYPE_INT, .expr = name.sum, .binding = binding});
  return !is_unborn(&explorer->grounder, name.holder);
}

static bool refers_to_entity(const Subgoal *subgoal) {
  const Field *field = subgoal->cell ? subgoal->cell->name.field : NULL;
  return field && field->type.base == TYPE_ENTITY && is_point(subgoal->value);
}

OpenCell *open_cell(Explorer *explorer, CellName name, const Binding *binding) {
  uint64_t key =
      table_key(OF_CELL, name.field ? (const void *)name.field : name.sum, pair_key(name.holder, name.key));
  OpenCell *cell = table_get(explorer, key);
  if (cell)
    return cell;
  cell = EXPLORER_NEW(explorer, OpenCell);
  map_put(&explorer->table, key, (uintptr_t)cell);
  cell->name = name;
  cell->earlier = explorer->cells;
  explorer->cells = cell;
  cell->present = present_value(explorer, name, binding);
  if (name.sum)
    cell->binding = arena_copy(&explorer->grounder.arena, binding, sizeof *binding);
  Subgoal *present = value_subgoal(explorer, cell, point_at(cell->present));
  present->witness_count = 1;
  reach(explorer, present);
  return cell;
}

static bool is_full(const Explorer *explorer, const Subgoal *subgoal) {
  return subgoal->is_reached && subgoal->witness_count >= explorer->exploration.quota;
}

// The actor's places are sought to the end, since whoever waits for one relies on that.
bool is_wanted(const Explorer *explorer, Method *method) {
  if (method->subgoal)
    return !is_full(explorer, method->subgoal);
  OpenCell *cell = method->cell;
  if (method->is_retired || is_actors_place(cell->name))
    return !method->is_retired;
  for (; cell->askers; cell->askers = cell->askers->next) {
    const Method *asker = cell->askers->method;
    if (asker->subgoal ? !is_full(explorer, asker->subgoal) : !asker->is_retired)
      return true;
  }
  for (; cell->methods; cell->methods = cell->methods->next)
    cell->methods->is_retired = true;
  cell->is_demanded = false;
  return false;
}

static const Subgoal *origin_of(const Subgoal *subgoal, const Attempt *attempt) {
  for (const Support *support = attempt->support; support && subgoal->cell; support = support->earlier)
    if (support->subgoal && support->subgoal->cell == subgoal->cell)
      return support->subgoal;
  return NULL;
}

// With the entities that the attempt has bound.
static const Support *witness_of(Explorer *explorer, const Attempt *attempt) {
  const Support *support = attempt->support;
  for (uint32_t left = attempt->bound & attempt->binding.symbols & ~(1U << SELF); left; left &= left - 1) {
    int variable = __builtin_ctz(left);
    Support named = {support, NULL, attempt->binding.values[variable], attempt->chosen >> variable & 1};
    support = arena_copy(&explorer->grounder.arena, &named, sizeof named);
  }
  return support;
}

static void add_witness(Explorer *explorer, Subgoal *subgoal, const Support *support) {
  subgoal->others =
      arena_copy(&explorer->grounder.arena, &(Witness){subgoal->others, support}, sizeof(Witness));
  subgoal->witness_count++;
}

void offer(Explorer *explorer, Subgoal *subgoal, const Attempt *attempt) {
  const Subgoal *origin = origin_of(subgoal, attempt);
  bool has_room = subgoal->witness_count < explorer->exploration.quota;
  if (subgoal->witness_count && (subgoal->is_reached || attempt->cost >= subgoal->cost)) {
    // Coming straight back from a dead end is no other way.
    if (has_room && !(origin && origin->origin == subgoal))
      add_witness(explorer, subgoal, witness_of(explorer, attempt));
    return;
  }
  if (subgoal->witness_count && has_room)
    add_witness(explorer, subgoal, subgoal->support);
  subgoal->witness_count = GREATER(subgoal->witness_count, 1);
  subgoal->support = witness_of(explorer, attempt);
  subgoal->best = attempt->method;
  subgoal->origin = origin;
  subgoal->cost = attempt->cost;
  enqueue_errand(explorer, refers_to_entity(subgoal) ? REACHING_PLACE : REACHING, subgoal->cost, subgoal);
}

static void go_on(Explorer *explorer, Attempt attempt, Subgoal *subgoal) {
  attempt.support = support_with(explorer, attempt.support, subgoal, NONE);
  attempt.cost = GREATER(attempt.cost, subgoal->cost);
  advance(explorer, attempt);
}

void reach(Explorer *explorer, Subgoal *subgoal) {
  if (subgoal->is_reached)
    return;
  subgoal->is_reached = true;
  OpenCell *cell = subgoal->cell;
  Waiter *waiter = NULL;
  if (cell) {
    subgoal->next_reached = cell->reached;
    cell->reached = subgoal;
    waiter = cell->waiters;
    cell->waiters = NULL;
    cell->awaited -= subgoal->waiters != NULL;
  }
  if (subgoal->is_of_barrier)
    wake_routes(explorer, subgoal->cost);
  if (refers_to_entity(subgoal))
    find_entity(explorer, subgoal->value.least, subgoal->cost);
  for (const Waiter *own = subgoal->waiters; own; own = own->next)
    go_on(explorer, own->attempt, subgoal);
  for (Waiter *next; waiter; waiter = next) {
    next = waiter->next;
    if (!is_wanted(explorer, waiter->attempt.method))
      continue;
    waiter->next = cell->waiters;
    cell->waiters = waiter;
    go_on(explorer, waiter->attempt, subgoal);
  }
}

static Waiter *waiter_new(Explorer *explorer, Waiter *next, const Attempt *attempt) {
  spend(&explorer->grounder, 1);
  return arena_copy(&explorer->grounder.arena, &(Waiter){next, *attempt}, sizeof(Waiter));
}

void demand_cell(Explorer *explorer, OpenCell *cell, const Method *asker) {
  if (asker && asker->cell == cell && !asker->subgoal)
    return;
  if (asker && (!cell->askers || cell->askers->method != asker) && !is_actors_place(cell->name))
    cell->askers = arena_copy(&explorer->grounder.arena, &(Asker){cell->askers, asker}, sizeof(Asker));
  if (!cell->is_demanded) {
    cell->is_demanded = true;
    start_writers(explorer, cell, NULL);
  }
}

// A value that is wanted on the way to another of its cell, as each room on a walk is, is left to a search
// forwards from the present one. Backwards there would be no telling which way to go.
static void demand_value(Explorer *explorer, Subgoal *subgoal, const Method *asker) {
  OpenCell *cell = subgoal->cell;
  bool is_of_entities = cell->name.field && cell->name.field->type.base == TYPE_ENTITY;
  if (is_of_entities && (asker->cell == cell || (is_actors_place(cell->name) && cell->is_demanded))) {
    demand_cell(explorer, cell, asker);
  } else if (!subgoal->is_demanded) {
    subgoal->is_demanded = true;
    start_writers(explorer, cell, subgoal);
  }
}

void wait_for(Explorer *explorer, const Attempt *attempt, Subgoal *subgoal) {
  if (subgoal->cell && !is_full(explorer, subgoal))
    demand_value(explorer, subgoal, attempt->method);
  if (subgoal->is_reached) {
    go_on(explorer, *attempt, subgoal);
    return;
  }
  if (subgoal->cell)
    subgoal->cell->awaited += !subgoal->waiters;
  subgoal->waiters = waiter_new(explorer, subgoal->waiters, attempt);
}

void branch_on(Explorer *explorer, const Attempt *attempt, OpenCell *cell) {
  cell->waiters = waiter_new(explorer, cell->waiters, attempt);
  for (Subgoal *value = cell->reached; value && !explorer->grounder.refusal; value = value->next_reached)
    go_on(explorer, *attempt, value);
  demand_cell(explorer, cell, attempt->method);
}
