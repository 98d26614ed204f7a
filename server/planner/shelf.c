// Finds the task for a request: a general one that fits, a new one, or one for the present alone.
#include "server/planner/scratch.h"

// A general task holds for every state, so it is larger than one for the present; only small ones pay.
enum { GENERAL_EFFORT = 6000, GENERAL_MOVES = 200, SHELF_SIZE = 32, USUAL_STEPS = 32 };
enum { MOST_EFFORT = 50 * 1000 * 1000, MOST_GROUNDINGS = 2 * 1000 * 1000 };

bool planner_ground_surveyed(Planner *planner, const Goal *goal, Breadth breadth, uint64_t limit) {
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
  survey_begin(&planner->survey, request, reads);
  planner->grounder.steps = steps;
  uint64_t limit = request_limit(request);
  return planner_ground_surveyed(planner, request->goal, breadth,
                                 breadth == GROUND_STEPS ? GREATER(limit, PLAN_WORK_LIMIT) : limit);
}

// Whether the task was made with the answers and kinds that the survey has had since these.
static inline bool agrees_since(const Task *task, const Survey *survey, uint32_t answer, uint32_t symbol) {
  if (survey->answers.count > task->answers.count || survey->symbols.count > task->symbols.count)
    return false;
  for (; answer < survey->answers.count; answer++)
    if (survey->answers.items[answer] != task->answers.items[answer])
      return false;
  for (; symbol < survey->symbols.count; symbol++)
    if (survey->symbols.items[symbol].kind != task->symbols.items[symbol].kind)
      return false;
  return true;
}

// Like answers lead to like questions, so where one task differs, another may go on from there.
static Task *find_on_shelf(Shelf *shelf, Survey *survey) {
  uint32_t asked = 0;
  for (uint32_t index = 0; index < shelf->count; index++) {
    Task *task = shelf->items[index];
    bool agrees = agrees_since(task, survey, 0, 0);
    for (; agrees && asked < task->questions.count; asked++) {
      uint32_t symbol = survey->symbols.count;
      agrees = agrees_since(task, survey, survey_ask(survey, &task->questions.items[asked]), symbol);
    }
    if (!agrees)
      continue;
    if (index) {
      shelf->items[index] = shelf->items[index - 1];
      shelf->items[index - 1] = task;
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
  Shelf *shelf = &planner->shelves[request->goal->is.index];
  survey_begin(&planner->survey, request, NULL);
  Task *task = planner->domain->world->shuns_fast_paths ? NULL : find_on_shelf(shelf, &planner->survey);
  if (task)
    return task;
  if (shelf->count == SHELF_SIZE)
    task_free(shelf->items[--shelf->count]);
  task = make_task(planner, request, GROUND_GENERAL);
  ARRAY_PUSH(*shelf, task);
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
  Shelf *shelf = &planner->shelves[task->goal->is.index];
  if (task == planner->present_task)
    planner->present_task = NULL;
  for (uint32_t index = 0; index < shelf->count; index++)
    if (shelf->items[index] == task)
      ARRAY_REMOVE(*shelf, index);
}
