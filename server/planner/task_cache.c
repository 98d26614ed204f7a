// Finds the task for a request: a cached one that fits, a new general one, or one for the present state
// alone.
//
// Grounding is deterministic in the answers that it gets from the world, so a cached task fits any actor who
// gives the same answers to its questions. Those answers name entities by symbols, so a thousand farmers
// share one task.
#include "server/planner/internal.h"

// A general task holds for every state, so it is larger than one for the present; only small ones pay.
enum { GENERAL_EFFORT = 6000, GENERAL_MOVES = 200, CACHE_SIZE = 32, USUAL_STEPS = 32 };
enum { MOST_EFFORT = 50 * 1000 * 1000, MOST_GROUNDINGS = 2 * 1000 * 1000 };

bool planner_ground_queried(Planner *planner, const Goal *goal, Breadth breadth, uint64_t limit) {
  Grounder *grounder = &planner->grounder;
  grounder->goal = goal;
  grounder->breadth = breadth;
  grounder->effort_limit = breadth == GROUND_GENERAL
                               ? GENERAL_EFFORT
                               : LESSER(limit / (breadth == GROUND_THOROUGH ? 16 : 8), MOST_EFFORT);
  grounder->move_limit = breadth == GROUND_GENERAL
                             ? GENERAL_MOVES
                             : (uint32_t)LESSER(limit / WORK_PER_GROUNDING, MOST_GROUNDINGS);
  return ground(grounder);
}

bool planner_ground(Planner *planner, const PlanRequest *request, Breadth breadth, Steps steps,
                    Reads *reads) {
  query_begin(&planner->query, request, reads);
  planner->grounder.steps = steps;
  uint64_t limit = request_limit(request);
  return planner_ground_queried(planner, request->goal, breadth,
                                breadth == GROUND_STEPS ? GREATER(limit, PLAN_WORK_LIMIT) : limit);
}

// Whether the task was made with the answers and kinds that the world query has had since these.
static inline bool agrees_since(const Task *task, const WorldQuery *query, uint32_t answer, uint32_t symbol) {
  if (query->answers.count > task->answers.count || query->symbols.count > task->symbols.count)
    return false;
  for (; answer < query->answers.count; answer++)
    if (query->answers.items[answer] != task->answers.items[answer])
      return false;
  for (; symbol < query->symbols.count; symbol++)
    if (query->symbols.items[symbol].kind != task->symbols.items[symbol].kind)
      return false;
  return true;
}

// Cached tasks form a decision tree over their queries. On a mismatch, go on with a task that gave the same
// answers so far.
static Task *find_cached(TaskCache *cache, WorldQuery *query) {
  uint32_t asked = 0;
  for (uint32_t index = 0; index < cache->count; index++) {
    Task *task = cache->items[index];
    bool agrees = agrees_since(task, query, 0, 0);
    for (; agrees && asked < task->questions.count; asked++) {
      uint32_t symbol = query->symbols.count;
      agrees = agrees_since(task, query, query_ask(query, &task->questions.items[asked]), symbol);
    }
    if (!agrees)
      continue;
    if (index) {
      cache->items[index] = cache->items[index - 1];
      cache->items[index - 1] = task;
    }
    return task;
  }
  return NULL;
}

static Task *make_task(Planner *planner, const PlanRequest *request, Breadth breadth) {
  planner_ground(planner, request, breadth, (Steps){0}, NULL);
  return task_new(&planner->grounder, planner->relaxer);
}

Task *planner_general_task(Planner *planner, const PlanRequest *request) {
  TaskCache *cache = &planner->caches[request->goal->is.index];
  query_begin(&planner->query, request, NULL);
  Task *task = planner->domain->world->shuns_fast_paths ? NULL : find_cached(cache, &planner->query);
  if (task)
    return task;
  if (cache->count == CACHE_SIZE)
    task_free(cache->items[--cache->count]);
  task = make_task(planner, request, GROUND_GENERAL);
  ARRAY_PUSH(*cache, task);
  return task;
}

Task *planner_present_task(Planner *planner, const PlanRequest *request, Breadth breadth) {
  task_free(planner->present_task);
  return planner->present_task = make_task(planner, request, breadth);
}

Task *planner_task(Planner *planner, const PlanRequest *request) {
  Task *task = planner_general_task(planner, request);
  return task->refusal ? planner_present_task(planner, request, GROUND_PRESENT) : task;
}

void plan_prepare(Planner *planner, const PlanRequest *request) {
  const Task *task = planner_general_task(planner, request);
  if (task->refusal)
    return;
  planner_pose(planner, request, task);
  search_reserve(planner->search);
  ARRAY_RESIZE(planner->steps, USUAL_STEPS);
}

void planner_release(Planner *planner, const Task *task) {
  TaskCache *cache = &planner->caches[task->goal->is.index];
  if (task == planner->present_task)
    planner->present_task = NULL;
  for (uint32_t index = 0; index < cache->count; index++)
    if (cache->items[index] == task)
      ARRAY_REMOVE(*cache, index);
}
