// The explorer's queue, and what comes of a run.
#include "server/planner/explore/internal.h"

enum { ERRAND_BITS = 3, SERIAL_BITS = 32 };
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
  ARRAY_FREE(explorer->queue);
  ARRAY_FREE(explorer->queued);
  ARRAY_FREE(explorer->literals);
  ARRAY_FREE(explorer->found);
  ARRAY_FREE(explorer->is_found);
  ARRAY_FREE(explorer->binders);
  ARRAY_FREE(explorer->waiting_routes);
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
  explorer->horizon = *horizon;
  explorer->exploration = exploration;
  map_recycle(&explorer->table);
  explorer->queue.count = explorer->queued.count = explorer->found.count = explorer->is_found.count = 0;
  explorer->offered = explorer->binders.count = explorer->waiting_routes.count = explorer->named.count = 0;
  explorer->has_gaps = false;
  explorer->cells = NULL;
  explorer->barriers = NULL;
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
  case ROUTING:
    search_route(explorer, subject, (int32_t)(entry.key >> (SERIAL_BITS + ERRAND_BITS)));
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
      query_watch(query, symbols_decode(&query->symbols, TYPE_ENTITY, cell->name.holder), field,
                  symbols_decode(&query->symbols, field->key.base, cell->name.key));
  }
}
