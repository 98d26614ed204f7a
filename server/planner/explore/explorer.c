// The explorer's queue, and what comes of a run.
#include "server/planner/explore/internal.h"

enum { ERRAND_BITS = 3, SERIAL_BITS = 32, MOST_DETOURS = 8 };
// The explorer pauses only between errands, so one of them may do no more than this.
enum { WORK_OF_AN_ERRAND = PLAN_WORK_LIMIT / 8 };

Explorer *explorer_new(const Domain *domain) {
  Explorer *explorer = NEW(Explorer);
  explorer->query.domain = explorer->grounder.domain = domain;
  explorer->grounder.query = &explorer->query;
  explorer->grounder.horizon = &explorer->horizon;
  explorer->grounder.breadth = GROUND_THOROUGH; // which lists no members to find out what a parameter may be
  explorer->grounder.terms.terrain = &domain->world->schema->terrain;
  return explorer;
}

void explorer_free(Explorer *explorer) {
  if (!explorer)
    return;
  query_free(&explorer->query);
  grounder_free(&explorer->grounder);
  map_free(&explorer->table);
  ARRAY_FREE(explorer->horizon.shunned);
  ARRAY_FREE(explorer->queue);
  ARRAY_FREE(explorer->queued);
  ARRAY_FREE(explorer->literals);
  ARRAY_FREE(explorer->found);
  ARRAY_FREE(explorer->is_found);
  ARRAY_FREE(explorer->binders);
  ARRAY_FREE(explorer->barriers);
  ARRAY_FREE(explorer->named);
  free(explorer);
}

WorldQuery *explorer_query(Explorer *explorer) {
  return &explorer->query;
}

const Grounder *explorer_grounder(const Explorer *explorer) {
  return &explorer->grounder;
}

const Value *explorer_ask(Explorer *explorer, WorldQuestion question) {
  uint32_t start = query_ask(&explorer->query, &question);
  spend(&explorer->grounder, explorer->query.answers.count - start);
  if (explorer->query.symbols.count >= MAX_SYMBOL / 2)
    explorer->grounder.refusal = "it involves too many entities";
  return explorer->query.answers.items + start;
}

void explorer_push_list(Explorer *explorer, WorldQuestion question) {
  question.key = question.key ? question.key : INT32_MAX;
  const Value *answer = explorer_ask(explorer, question);
  for (Value i = 1; i <= *answer; i++)
    ARRAY_PUSH(explorer->grounder.scratch, answer[i]);
}

void enqueue_errand(Explorer *explorer, Errand errand, int32_t cost, void *subject) {
  uint32_t serial = explorer->queued.count;
  uint64_t key = ((uint64_t)cost << ERRAND_BITS | errand) << SERIAL_BITS | serial;
  ARRAY_PUSH(explorer->queued, subject);
  heap_push(&explorer->queue, (HeapEntry){key, serial, errand});
}

void explorer_begin(Explorer *explorer, const Goal *goal, const Horizon *horizon, Exploration exploration) {
  Entities shunned = explorer->horizon.shunned;
  shunned.count = 0;
  EACH(barrier, horizon->shunned)
    ARRAY_PUSH(shunned, *barrier);
  explorer->horizon = *horizon;
  explorer->horizon.shunned = shunned;
  explorer->exploration = exploration;
  map_recycle(&explorer->table);
  explorer->queue.count = explorer->queued.count = explorer->found.count = explorer->is_found.count = 0;
  explorer->offered = explorer->binders.count = explorer->barriers.count = explorer->named.count = 0;
  explorer->has_gaps = false;
  explorer->cells = NULL;
  explorer->grounder.goal = goal;
  explorer->grounder.effort_limit = WORK_OF_AN_ERRAND;
  grounder_begin(&explorer->grounder);
  explorer->has_set_aside =
      *explorer_ask(explorer, (WorldQuestion){ASK_SET_ASIDE, TYPE_BOOL, .action = NULL});
  find_entity(explorer, ACTOR_SYMBOL, 0);
  explorer->goal = goal_subgoal(explorer);
}

static void run_errand(Explorer *explorer, HeapEntry entry) {
  void *subject = explorer->queued.items[entry.item];
  switch ((Errand)entry.detail) {
  case ATTEMPTING:
    advance(explorer, *(Attempt *)subject);
    break;
  case REACHING:
  case REACHING_PLACE:
    reach(explorer, subject);
    break;
  case FINDING:
    find_entity(explorer, ((FoundEntity *)subject)->symbol, ((FoundEntity *)subject)->cost);
    break;
  case STREAMING:
    stream_members(explorer, subject);
    break;
  }
}

Explored explorer_run(Explorer *explorer, uint64_t pause) {
  Grounder *grounder = &explorer->grounder;
  while (!grounder->refusal) {
    if (explorer->goal->is_reached && grounder->effort >= explorer->exploration.least_work)
      return EXPLORED_ENOUGH;
    if (grounder->effort >= pause)
      return EXPLORED_IN_PART;
    grounder->effort_limit = ++grounder->effort + WORK_OF_AN_ERRAND;
    if (offer_found(explorer))
      continue;
    if (!explorer->queue.count)
      return EXPLORED_ALL;
    run_errand(explorer, heap_pop(&explorer->queue));
  }
  return EXPLORING_REFUSED;
}

bool explorer_rules_out(const Explorer *explorer) {
  return !explorer->goal->is_reached && !explorer->has_gaps;
}

// If every member of its kind can be reached, it makes no difference which one the cell has now.
static bool has_all_values(const Explorer *explorer, const OpenCell *cell) {
  Type type = cell->name.field->type;
  uint32_t count = 0;
  for (const Subgoal *value = cell->reached; value; value = value->next_reached)
    count += is_point(value->value) && value->value.least;
  return type.base == TYPE_ENTITY && !explorer->grounder.removers.count &&
         count == view_count(explorer->query.view, type.kind);
}

void explorer_watch_cells(Explorer *explorer, bool is_ruled_out) {
  const WorldQuery *query = &explorer->query;
  for (const OpenCell *cell = explorer->cells; cell && query->reads; cell = cell->earlier) {
    const Field *field = cell->name.field;
    if (field && (!is_ruled_out || cell->awaited || (cell->waiters && !has_all_values(explorer, cell))))
      query_watch(query, field_topic(field, symbols_decode(&query->symbols, TYPE_ENTITY, cell->name.holder)),
                  field);
  }
}

void explorer_list_barriers(const Explorer *explorer, Entities *out) {
  EACH(barrier, explorer->barriers)
    if (!barrier->subgoal->is_reached)
      ARRAY_PUSH(*out, symbols_decode(&explorer->query.symbols, TYPE_ENTITY, barrier->symbol));
}

typedef struct RelevantSubgoal {
  Subgoal *subgoal;
  uint8_t detours;
} RelevantSubgoal;

typedef struct Gatherer {
  Explorer *explorer;
  Entities *out;
  ARRAY(RelevantSubgoal) open;
} Gatherer;

static void gather_subgoal(Gatherer *gatherer, Subgoal *subgoal, uint8_t detours) {
  if (subgoal->depth > detours)
    return;
  subgoal->depth = detours + 1;
  ARRAY_PUSH(gatherer->open, (RelevantSubgoal){subgoal, detours});
}

static void gather_entity(Gatherer *gatherer, Value symbol) {
  Entity entity = symbols_decode(&gatherer->explorer->query.symbols, TYPE_ENTITY, symbol);
  if (entity > 0)
    ARRAY_PUSH(*gatherer->out, entity);
}

static void gather_support(Gatherer *gatherer, const Support *support, uint8_t detours) {
  for (; support; support = support->earlier)
    if (support->subgoal)
      gather_subgoal(gatherer, support->subgoal, detours);
    else
      gather_entity(gatherer, support->entity);
}

static void gather_witnesses(Gatherer *gatherer, RelevantSubgoal relevant) {
  const Subgoal *subgoal = relevant.subgoal;
  const Field *field = subgoal->cell ? subgoal->cell->name.field : NULL;
  if (field)
    gather_entity(gatherer, subgoal->cell->name.holder);
  if (field && field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY)
    gather_entity(gatherer, subgoal->cell->name.key);
  if (field && field->type.base == TYPE_ENTITY && is_point(subgoal->value))
    gather_entity(gatherer, subgoal->value.least);
  gather_support(gatherer, subgoal->support, relevant.detours);
  for (const Witness *other = subgoal->others; other && relevant.detours; other = other->next)
    gather_support(gatherer, other->support, relevant.detours - 1);
}

// What a condition that could not be followed is about, and the actor's way there if one has been found.
static void gather_named(Gatherer *gatherer) {
  Explorer *explorer = gatherer->explorer;
  const Field *at = schema_builtin(explorer->grounder.domain->world->schema, FIELD_AT);
  OpenCell *place = open_cell(explorer, (CellName){at, .holder = ACTOR_SYMBOL}, NULL);
  gather_entity(gatherer, place->present);
  EACH(symbol, explorer->named) {
    gather_entity(gatherer, *symbol);
    gather_subgoal(gatherer, value_subgoal(explorer, place, point_at(*symbol)), 0);
  }
}

void explorer_list_relevant(Explorer *explorer, Entities *out) {
  Gatherer gatherer = {explorer, out, {0}};
  // One who wants several of a thing needs other witnesses of a subgoal. With a greater quota, so do those.
  uint8_t detours = (uint8_t)LESSER(__builtin_ctz(explorer->exploration.quota) / 2, MOST_DETOURS);
  out->count = 0;
  for (uint32_t variable = 0; variable <= explorer->grounder.goal->is.parameters.count; variable++)
    if (explorer->grounder.goal_binding.symbols >> variable & 1)
      gather_entity(&gatherer, explorer->grounder.goal_binding.values[variable]);
  gather_named(&gatherer);
  gather_subgoal(&gatherer, explorer->goal, detours);
  for (const Method *method = explorer->goal->methods; method; method = method->next)
    EACH(part, method->parts)
      gather_subgoal(&gatherer, *part, detours);
  while (gatherer.open.count)
    gather_witnesses(&gatherer, gatherer.open.items[--gatherer.open.count]);
  entities_order(out, 0);
  ARRAY_FREE(gatherer.open);
}
