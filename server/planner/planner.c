#include "server/planner/internal.h"

Planner *planner_new(const Domain *domain) {
  Planner *planner = NEW(Planner);
  planner->domain = planner->query.domain = planner->grounder.domain = domain;
  planner->grounder.query = &planner->query;
  planner->grounder.terms.terrain = &domain->world->schema->terrain;
  planner->relaxer = relaxer_new();
  planner->caches = NEW_ARRAY(TaskCache, domain->world->goals.count + 1);
  planner->search = search_new();
  return planner;
}

void planner_free(Planner *planner) {
  for (uint32_t goal = 0; goal < planner->domain->world->goals.count; goal++) {
    EACH(task, planner->caches[goal])
      task_free(*task);
    ARRAY_FREE(planner->caches[goal]);
  }
  free(planner->caches);
  task_free(planner->present_task);
  search_free(planner->search);
  explorer_free(planner->explorer);
  relaxer_free(planner->relaxer);
  ARRAY_FREE(planner->chain);
  factors_free(&planner->factors);
  grounder_free(&planner->grounder);
  query_free(&planner->query);
  ARRAY_FREE(planner->steps);
  ARRAY_FREE(planner->values);
  buffer_free(&planner->text);
  arena_free(&planner->results);
  free(planner);
}

static Step step_of(const PackedMove *move, const Symbols *symbols) {
  Step step = {.action = move->action};
  Parameters parameters = move->action->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    step.arguments[i] = symbols_decode(symbols, parameters.items[i].type.base, move->arguments[i]);
  return step;
}

static void bar_steps(Search *search, Steps steps, const Symbols *symbols) {
  for (uint32_t move = 0; move < search->task->moves.count; move++) {
    Step step = step_of(&search->task->moves.items[move], symbols);
    EACH(barred, steps)
      if (steps_equal(barred, &step))
        ARRAY_PUSH(search->barred, move);
  }
}

void planner_pose(Planner *planner, const PlanRequest *request, const Task *task) {
  Search *search = planner->search;
  search->task = task;
  search->mode = request->search;
  search->limit = request_limit(request);
  search->barred.count = 0;
  ARRAY_RESERVE(search->values, task->variable_count);
  EACH(input, task->inputs)
    search->values.items[input->variable] = query_read(&planner->query, &input->question);
  if (request->set_aside.count)
    bar_steps(search, request->set_aside, &planner->query.symbols);
  search_pose(search);
}

// How many can be taken before one would name an entity that does not exist yet.
static uint32_t count_takeable(const Domain *domain, const Step *steps, uint32_t count) {
  uint32_t made = 0;
  for (uint32_t i = 0; i < count; i++) {
    Parameters parameters = steps[i].action->is.parameters;
    for (uint32_t j = 0; j < parameters.count; j++)
      if (parameters.items[j].type.base == TYPE_ENTITY && steps[i].arguments[j] < 0)
        return made;
    if (domain_makes_usable(domain, steps[i].action))
      made = i + 1;
  }
  return count;
}

PlanResult planner_result(Planner *planner, const Search *search, PlanStatus status, const Symbols *symbols) {
  if (status == PLAN_FOUND &&
      search->plan.count > GREATER(search->limit, PLAN_WORK_LIMIT) / WORK_PER_GROUNDING)
    return (PlanResult){PLAN_TOO_HARD, .expanded = search->expanded, .reason = "its plan has too many steps"};
  PlanResult result = {.status = status, .expanded = search->expanded};
  if (status == PLAN_TOO_HARD)
    result.reason = "the search ran out of budget";
  else if (status == PLAN_IMPOSSIBLE)
    result.reason = "each need can be met, but no order of steps meets them all";
  if (status != PLAN_FOUND)
    return result;
  ARRAY_RESERVE(planner->steps, search->plan.count);
  for (uint32_t i = 0; i < search->plan.count; i++)
    planner->steps.items[i] = step_of(&search->task->moves.items[search->plan.items[i]], symbols);
  result.steps.items = planner->steps.items;
  result.steps.count = search->mode == SEARCH_SHALLOW ? LESSER(search->plan.count, 1) : search->plan.count;
  if (planner->domain->users_of_spawns.count)
    result.steps.count = count_takeable(planner->domain, result.steps.items, result.steps.count);
  result.foreseen = search->plan.count - result.steps.count;
  result.cost = search->cost;
  result.optimal = search->optimal || !search->plan.count;
  return result;
}

void planner_collect_reads(Planner *planner, const PlanRequest *request, const Task *task, Reads *reads) {
  if (task->breadth != GROUND_GENERAL)
    return;
  query_begin(&planner->query, request, reads);
  EACH(question, task->questions)
    query_ask(&planner->query, question);
  EACH(input, task->inputs)
    query_read(&planner->query, &input->question);
}

Explorer *planner_explorer(Planner *planner) {
  if (!planner->explorer)
    planner->explorer = explorer_new(planner->domain);
  return planner->explorer;
}

void planning_drop_explorer(Planner *planner, Planning *planning) {
  if (planning->explorer != planner->explorer)
    explorer_free(planner->explorer);
  planner->explorer = planning->explorer;
  planning->explorer = NULL;
}

// What is under way leaves with all that it reads, and the planner gets another.
static void take_along(Planner *planner, Planning *planning) {
  if (planning->explorer == planner->explorer)
    planner->explorer = NULL;
  Search *search = planning->search;
  if (search != planner->search)
    return;
  planner_release(planner, search->task);
  search->own_task = (Task *)search->task;
  EACH(symbol, planner->query.symbols)
    ARRAY_PUSH(search->symbols, *symbol);
  planner->search = search_new();
}

static void planning_empty(Planning *planning) {
  ARRAY_FREE(planning->routes);
  ARRAY_FREE(planning->relevant);
  ARRAY_FREE(planning->reads);
}

void planning_free(Planning *planning) {
  if (!planning)
    return;
  explorer_free(planning->explorer);
  search_free(planning->search);
  planning_empty(planning);
  free(planning);
}

// An actor with an empty plan waits, so the evaluator has the last word on whether nothing is left to do.
static void check_empty_plan(Planner *planner, const PlanRequest *request, PlanResult *result, Reads *reads) {
  if (result->status != PLAN_FOUND || result->steps.count)
    return;
  query_resume(&planner->query, request, reads);
  if (!query_goal_holds(&planner->query, request, reads))
    *result = (PlanResult){PLAN_IMPOSSIBLE, .work = result->work, .overrun = result->overrun,
                           .reason = "it does not hold, and plans cannot foresee what would change that"};
}

PlanResult plan_begin(Planner *planner, const PlanRequest *request, uint64_t allowance, Reads *reads) {
  Planning planning = planning_of(planner, request);
  PlanResult result = planning_run(planner, request, &planning, allowance, reads);
  check_empty_plan(planner, request, &result, reads);
  if (result.status == PLAN_UNFINISHED) {
    take_along(planner, &planning);
    result.planning = NEW(Planning);
    *result.planning = planning;
  } else {
    planning_empty(&planning);
  }
  return result;
}

PlanResult plan_continue(Planner *planner, const PlanRequest *request, Planning *planning, uint64_t allowance,
                         Reads *reads) {
  PlanResult result = planning_run(planner, request, planning, allowance, reads);
  check_empty_plan(planner, request, &result, reads);
  if (result.status == PLAN_UNFINISHED) {
    take_along(planner, planning);
    result.planning = planning;
  } else {
    planning_free(planning);
  }
  return result;
}
