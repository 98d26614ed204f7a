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

// A check has no later round, so it looks as far for ways as any plan is likely to have.
static const Horizon OF_A_CHECK = {MAX_LIST, .nearest = 1, .ways = 16 * FIRST_WAYS, .unborn = FIRST_UNBORN,
                                   .moves_obstacles = true};
static const Horizon OF_ANY_STATE = {SMALL_LIST, .nearest = 1, .ways = FIRST_WAYS, .unborn = FIRST_UNBORN};

uint64_t grounding_limit(const PlanRequest *request) {
  return LESSER(request_limit(request) / 8, MOST_EFFORT);
}

bool planner_ground_queried(Planner *planner, const PlanRequest *request, Breadth breadth,
                            uint64_t most_work) {
  Grounder *grounder = &planner->grounder;
  const Horizon *horizon = grounder->horizon;
  grounder->goal = request->goal;
  grounder->breadth = breadth;
  grounder->effort_limit = LESSER(most_work, grounding_limit(request));
  grounder->move_limit = (uint32_t)LESSER(request_limit(request) / WORK_PER_GROUNDING, MOST_GROUNDINGS);
  if (breadth == GROUND_GENERAL) {
    grounder->effort_limit = GENERAL_EFFORT;
    grounder->move_limit = GENERAL_MOVES;
    grounder->horizon = &OF_ANY_STATE;
  } else if (breadth == GROUND_STEPS) {
    grounder->horizon = &OF_A_CHECK;
  }
  bool is_grounded = ground(grounder);
  grounder->horizon = horizon;
  return is_grounded;
}

bool planner_ground(Planner *planner, const PlanRequest *request, Breadth breadth, uint64_t most_work,
                    Reads *reads) {
  query_begin(&planner->query, request, reads);
  return planner_ground_queried(planner, request, breadth, most_work);
}

bool planner_ground_steps(Planner *planner, const PlanRequest *request, Steps steps, Reads *reads) {
  PlanRequest ample = {.goal = request->goal, .limit = GREATER(request_limit(request), PLAN_WORK_LIMIT)};
  query_begin(&planner->query, request, reads);
  planner->grounder.steps = planner->query.steps = steps;
  planner->query.relevant.count = 0;
  return planner_ground_queried(planner, &ample, GROUND_STEPS, UINT64_MAX);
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

Task *planner_general_task(Planner *planner, const PlanRequest *request) {
  TaskCache *cache = &planner->caches[request->goal->is.index];
  query_begin(&planner->query, request, NULL);
  Task *task = planner->domain->world->shuns_fast_paths ? NULL : find_cached(cache, &planner->query);
  if (task)
    return task;
  if (cache->count == CACHE_SIZE)
    task_free(cache->items[--cache->count]);
  planner_ground(planner, request, GROUND_GENERAL, UINT64_MAX, NULL);
  task = task_new(&planner->grounder, planner->relaxer);
  ARRAY_PUSH(*cache, task);
  return task;
}

Task *planner_present_task(Planner *planner, const PlanRequest *request, Breadth breadth, uint64_t most_work,
                           Reads *reads) {
  task_free(planner->present_task);
  planner_ground(planner, request, breadth, most_work, reads);
  planner->query.reads = NULL; // its variables are read again as it is posed
  return planner->present_task = task_new(&planner->grounder, planner->relaxer);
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
