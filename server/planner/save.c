// A search is saved as the answers from which its task was made, its first values, and the work spent.
#include "server/planner/internal.h"

typedef enum SavedItem {
  SAVED_GOAL,
  SAVED_MODE,
  SAVED_BREADTH,
  SAVED_LIMIT,
  SAVED_WORK,
  SAVED_ENTITIES,
  SAVED_KINDS,
  SAVED_ANSWERS,
  SAVED_VALUES,
  SAVED_BARRED,
  SAVED_ITEM_COUNT,
} SavedItem;

void search_save(const Search *search, Buffer *out) {
  const Task *task = search->task;
  pack_array(out, SAVED_ITEM_COUNT);
  pack_int(out, task->goal->is.index);
  pack_int(out, search->mode);
  pack_int(out, task->breadth);
  pack_int(out, (int64_t)search->limit);
  pack_int(out, (int64_t)search->work);
  pack_array(out, search->symbols.count - 1);
  for (uint32_t i = 1; i < search->symbols.count; i++)
    pack_int(out, search->symbols.items[i].entity);
  pack_array(out, search->symbols.count - 1);
  for (uint32_t i = 1; i < search->symbols.count; i++)
    pack_int(out, search->symbols.items[i].kind->index);
  pack_array(out, task->answers.count);
  EACH(answer, task->answers)
    pack_int(out, *answer);
  pack_array(out, task->inputs.count);
  EACH(input, task->inputs)
    pack_int(out, search->values.items[input->variable]);
  pack_array(out, search->set_aside);
  for (uint32_t i = 0; i < search->set_aside; i++)
    pack_int(out, search->barred.items[i]);
}

static uint64_t number_at(const Packed *array, uint32_t index) {
  return (uint64_t)packed_int(packed_item(array, index));
}

static bool restore_symbols(WorldQuery *query, const Schema *schema, const Packed *saved) {
  const Packed *entities = packed_item(saved, SAVED_ENTITIES);
  query->symbols.count = 0;
  ARRAY_PUSH(query->symbols, (Symbol){0});
  for (uint32_t i = 0; i < packed_count(entities); i++) {
    uint64_t kind = number_at(packed_item(saved, SAVED_KINDS), i);
    if (kind >= schema->kinds.count)
      return false;
    ARRAY_PUSH(query->symbols, (Symbol){(Entity)number_at(entities, i), schema->kinds.items[kind]});
  }
  return query->symbols.count > ACTOR_SYMBOL;
}

static Task *restore_task(Planner *planner, const Packed *saved, uint64_t limit) {
  const World *world = planner->domain->world;
  WorldQuery *query = &planner->query;
  uint64_t goal = number_at(saved, SAVED_GOAL);
  uint64_t breadth = number_at(saved, SAVED_BREADTH);
  if (goal >= world->goals.count || breadth > GROUND_WIDE || breadth == GROUND_LOCAL ||
      !restore_symbols(query, world->schema, saved))
    return NULL;
  const Packed *answers = packed_item(saved, SAVED_ANSWERS);
  planner->values.count = 0;
  for (uint32_t i = 0; i < packed_count(answers); i++)
    ARRAY_PUSH(planner->values, (Value)number_at(answers, i));
  query->request = NULL;
  query->reads = NULL;
  query->answers.count = 0;
  query->recorded.items = planner->values.items;
  query->recorded.count = planner->values.count;
  query->damaged = false;
  if (!planner_ground_queried(planner, &world->goals.items[goal], (Breadth)breadth, limit) || query->damaged)
    return NULL;
  return task_new(&planner->grounder, planner->relaxer);
}

static bool restore_problem(Search *search, const Packed *saved) {
  const Task *task = search->task;
  const Packed *values = packed_item(saved, SAVED_VALUES);
  const Packed *barred = packed_item(saved, SAVED_BARRED);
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

Search *search_restore(Planner *planner, const Packed *saved) {
  uint64_t mode = number_at(saved, SAVED_MODE);
  uint64_t limit = number_at(saved, SAVED_LIMIT);
  uint64_t work = number_at(saved, SAVED_WORK);
  if (mode >= SEARCH_SHALLOW || limit > PLAN_WORK_LIMIT || work >= limit)
    return NULL;
  Task *task = restore_task(planner, saved, limit);
  if (!task)
    return NULL;
  Search *search = search_new();
  search->task = search->own_task = task;
  search->mode = (SearchMode)mode;
  search->limit = limit;
  EACH(symbol, planner->query.symbols)
    ARRAY_PUSH(search->symbols, *symbol);
  if (restore_problem(search, saved) && search_run(search, work) == PLAN_UNFINISHED && search->work == work)
    return search;
  search_free(search);
  return NULL;
}
