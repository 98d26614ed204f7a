// A planning is saved as how far it has widened. What is under way, an exploration or a search, is saved as
// the answers that it got from the world and the work spent, and is restored by doing that work again.
#include "server/planner/internal.h"

enum {
  SAVED_NUMBERS,
  SAVED_ROUTES,
  SAVED_RELEVANT,
  SAVED_READS,
  SAVED_EXPLORER,
  SAVED_SEARCH,
  SAVED_ITEM_COUNT
};
// Of either of the last two; an explorer's ends after WORK_ANSWERS.
enum {
  WORK_SPENT,
  WORK_ENTITIES,
  WORK_KINDS,
  WORK_ANSWERS,
  WORK_BREADTH,
  WORK_LIMIT,
  WORK_VALUES,
  WORK_BARRED,
  WORK_ITEM_COUNT
};

// With the greatest value that each can have.
// clang-format off
#define PLANNING_NUMBERS(NUMBER, planning) \
  NUMBER((planning)->horizon.most_listed, MAX_LIST) NUMBER((planning)->horizon.nearest, MAX_SYMBOL) \
  NUMBER((planning)->horizon.ways, MOST_WAYS) NUMBER((planning)->horizon.moves_obstacles, true) \
  NUMBER((planning)->horizon.unborn, MOST_UNBORN) \
  NUMBER((planning)->exploration.quota, MOST_QUOTA) NUMBER((planning)->exploration.least_work, UINT32_MAX) \
  NUMBER((planning)->stage, PLANNING_LOCAL) NUMBER((planning)->round, INT32_MAX) NUMBER((planning)->spent, UINT32_MAX) \
  NUMBER((planning)->grounding_allowance, UINT32_MAX) NUMBER((planning)->is_too_large, true) \
  NUMBER((planning)->is_explored, true) NUMBER((planning)->is_partial, true) \
  NUMBER((planning)->has_many_ways, true)
// clang-format on

static void save_values(Buffer *out, const Value *values, uint32_t count) {
  pack_array(out, count);
  for (uint32_t i = 0; i < count; i++)
    pack_int(out, values[i]);
}

static void save_symbols(Buffer *out, const Symbols *symbols) {
  pack_array(out, symbols->count - 1);
  for (uint32_t i = 1; i < symbols->count; i++)
    pack_int(out, symbols->items[i].entity);
  pack_array(out, symbols->count - 1);
  for (uint32_t i = 1; i < symbols->count; i++)
    pack_int(out, symbols->items[i].kind->index);
}

static void save_explorer(Buffer *out, Explorer *explorer) {
  const WorldQuery *query = explorer_query(explorer);
  pack_array(out, WORK_ANSWERS + 1);
  pack_int(out, (int64_t)explorer_grounder(explorer)->effort);
  save_symbols(out, &query->symbols);
  save_values(out, query->answers.items, query->answers.count);
}

static void save_search(Buffer *out, const Search *search) {
  const Task *task = search->task;
  pack_array(out, WORK_ITEM_COUNT);
  pack_int(out, (int64_t)search->work);
  save_symbols(out, &search->symbols);
  save_values(out, task->answers.items, task->answers.count);
  pack_int(out, task->breadth);
  pack_int(out, (int64_t)search->limit);
  pack_array(out, task->inputs.count);
  EACH(input, task->inputs)
    pack_int(out, search->values.items[input->variable]);
  pack_array(out, search->set_aside);
  for (uint32_t i = 0; i < search->set_aside; i++)
    pack_int(out, search->barred.items[i]);
}

void planning_save(const Planning *planning, Buffer *out) {
#define LIST_NUMBER(number, most) (int64_t)(number),
  const int64_t numbers[] = {PLANNING_NUMBERS(LIST_NUMBER, planning)};
  pack_array(out, SAVED_ITEM_COUNT);
  pack_array(out, LENGTH_OF(numbers));
  for (size_t i = 0; i < LENGTH_OF(numbers); i++)
    pack_int(out, numbers[i]);
  save_values(out, planning->routes.items, planning->routes.count);
  save_values(out, planning->relevant.items, planning->relevant.count);
  pack_array(out, planning->reads.count);
  EACH(topic, planning->reads)
    pack_int(out, (int64_t)*topic);
  if (planning->explorer)
    save_explorer(out, planning->explorer);
  else
    pack_nil(out);
  if (planning->search)
    save_search(out, planning->search);
  else
    pack_nil(out);
}

static uint64_t number_at(const Packed *array, uint32_t index) {
  return (uint64_t)packed_int(packed_item(array, index));
}

static void restore_entities(Entities *out, const Packed *saved) {
  for (uint32_t i = 0; i < packed_count(saved); i++)
    ARRAY_PUSH(*out, (Entity)(number_at(saved, i) & INT32_MAX));
}

// Makes the query give the saved answers, which it keeps in the planner's `values`.
static bool restore_query(Planner *planner, WorldQuery *query, const Packed *saved) {
  const Schema *schema = planner->domain->world->schema;
  const Packed *entities = packed_item(saved, WORK_ENTITIES);
  query->symbols.count = planner->values.count = 0;
  map_recycle(&query->by_entity);
  ARRAY_PUSH(query->symbols, (Symbol){0});
  for (uint32_t i = 0; i < packed_count(entities); i++) {
    uint64_t kind = number_at(packed_item(saved, WORK_KINDS), i);
    Entity entity = (Entity)number_at(entities, i);
    if (kind >= schema->kinds.count || entity < unborn_entity(schema->kinds.items[kind], MOST_UNBORN - 1))
      return false;
    query_add_symbol(query, entity, schema->kinds.items[kind]);
  }
  const Packed *answers = packed_item(saved, WORK_ANSWERS);
  for (uint32_t i = 0; i < packed_count(answers); i++)
    ARRAY_PUSH(planner->values, (Value)number_at(answers, i));
  query->request = NULL;
  query->reads = NULL;
  query->answers.count = 0;
  query->recorded.items = planner->values.items;
  query->recorded.count = planner->values.count;
  query->damaged = false;
  return query->symbols.count > ACTOR_SYMBOL;
}

static bool restore_explorer(Planner *planner, const PlanRequest *request, Planning *planning,
                             const Packed *saved) {
  uint64_t work = number_at(saved, WORK_SPENT);
  Explorer *explorer = planning->explorer = explorer_new(planner->domain);
  if (planning->stage != PLANNING_EXPLORES || work > request_limit(request) ||
      !restore_query(planner, explorer_query(explorer), saved))
    return false;
  explorer_begin(explorer, request->goal, &planning->horizon, planning->exploration);
  return explorer_run(explorer, work) == EXPLORED_IN_PART && explorer_grounder(explorer)->effort == work &&
         !explorer_query(explorer)->damaged;
}

static bool restore_problem(Search *search, const Packed *saved) {
  const Task *task = search->task;
  const Packed *values = packed_item(saved, WORK_VALUES);
  const Packed *barred = packed_item(saved, WORK_BARRED);
  ARRAY_RESIZE(search->values, task->variable_count);
  for (uint32_t i = 0; i < task->inputs.count; i++)
    search->values.items[task->inputs.items[i].variable] = (Value)number_at(values, i);
  for (uint32_t i = 0; i < packed_count(barred); i++) {
    if (number_at(barred, i) >= task->moves.count)
      return false;
    ARRAY_PUSH(search->barred, (uint32_t)number_at(barred, i));
  }
  search_pose(search);
  return packed_count(values) == task->inputs.count;
}

static bool restore_search(Planner *planner, const PlanRequest *request, Planning *planning,
                           const Packed *saved) {
  uint64_t breadth = number_at(saved, WORK_BREADTH);
  uint64_t limit = number_at(saved, WORK_LIMIT);
  uint64_t work = number_at(saved, WORK_SPENT);
  if (request->search == SEARCH_SHALLOW || breadth > GROUND_LOCAL || limit > request_limit(request) ||
      work >= limit || !restore_query(planner, &planner->query, saved))
    return false;
  planner->grounder.horizon = &planning->horizon;
  planner_ground_queried(planner, request, (Breadth)breadth, UINT64_MAX);
  Search *search = planning->search = search_new();
  search->task = search->own_task = task_new(&planner->grounder, planner->relaxer);
  planner->grounder.horizon = NULL;
  search->mode = request->search;
  search->limit = limit;
  EACH(symbol, planner->query.symbols)
    ARRAY_PUSH(search->symbols, *symbol);
  return !search->task->refusal && !planner->query.damaged && restore_problem(search, saved) &&
         search_run(search, work) == PLAN_UNFINISHED && search->work == work;
}

static bool restore_progress(Planning *planning, const Packed *saved) {
  const Packed *numbers = packed_item(saved, SAVED_NUMBERS);
  uint32_t next = 0;
  bool fits = true;
#define RESTORE_NUMBER(number, most)                                                 \
  fits &= number_at(numbers, next) <= (most);                                        \
  (number) = (__typeof__(number))LESSER(number_at(numbers, next), (uint64_t)(most)); \
  next++;
  PLANNING_NUMBERS(RESTORE_NUMBER, planning)
  restore_entities(&planning->routes, packed_item(saved, SAVED_ROUTES));
  restore_entities(&planning->relevant, packed_item(saved, SAVED_RELEVANT));
  const Packed *reads = packed_item(saved, SAVED_READS);
  for (uint32_t i = 0; i < packed_count(reads); i++)
    ARRAY_PUSH(planning->reads, number_at(reads, i));
  return fits && planning->exploration.quota && planning->horizon.nearest && planning->horizon.ways;
}

Planning *planning_restore(Planner *planner, const PlanRequest *request, const Packed *saved) {
  const Packed *explorer = packed_item(saved, SAVED_EXPLORER);
  const Packed *search = packed_item(saved, SAVED_SEARCH);
  Planning *planning = NEW(Planning);
  *planning = planning_of(planner, request);
  if (restore_progress(planning, saved) &&
      (packed_count(explorer) ? restore_explorer(planner, request, planning, explorer)
                              : !packed_count(search) || restore_search(planner, request, planning, search)))
    return planning;
  planning_free(planning);
  return NULL;
}
