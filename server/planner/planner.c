#include "server/planner/internal.h"

// The fraction of its work that a search has for finding a plan with only the nearest.
enum { NARROW_SHARE = 25 };
// Where a parameter ranges over more entities than this, plans are first sought in vicinities of these sizes.
enum { LARGE_KIND = 400, FIRST_VICINITY = 32, LAST_VICINITY = 512, VICINITY_GROWTH = 4 };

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
  relaxer_free(planner->relaxer);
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

static PlanResult result_of(Planner *planner, const Search *search, PlanStatus status,
                            const Symbols *symbols) {
  if (status == PLAN_FOUND &&
      search->plan.count > GREATER(search->limit, PLAN_WORK_LIMIT) / WORK_PER_GROUNDING)
    return (PlanResult){PLAN_TOO_HARD, .expanded = search->expanded, .reason = "its plan has too many steps"};
  PlanResult result = {.status = status, .expanded = search->expanded};
  if (status == PLAN_TOO_HARD && search->task->refusal)
    result.reason = search->task->refusal;
  else if (status == PLAN_TOO_HARD)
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

static void collect_reads(Planner *planner, const PlanRequest *request, const Task *task, Reads *reads) {
  query_begin(&planner->query, request, reads);
  EACH(question, task->questions)
    query_ask(&planner->query, question);
  EACH(input, task->inputs)
    query_read(&planner->query, &input->question);
}

// The search leaves with all that it reads, and the planner gets another.
static Search *set_search_aside(Planner *planner) {
  Search *search = planner->search;
  planner_release(planner, search->task);
  search->own_task = (Task *)search->task;
  EACH(symbol, planner->query.symbols)
    ARRAY_PUSH(search->symbols, *symbol);
  planner->search = search_new();
  return search;
}

// What a general task took to make is not charged, so that it makes no difference whether it was at hand.
static uint64_t work_of_posing(const Task *task) {
  uint64_t asking = 8 + task->answers.count + task->inputs.count;
  return task->breadth == GROUND_GENERAL ? asking : asking + task->effort;
}

// Runs the planner's search as it has been posed. `is_final` tells whether no wider task could do better.
static PlanResult attempt(Planner *planner, const PlanRequest *request, uint64_t allowance, Reads *reads,
                          bool *is_final) {
  Search *search = planner->search;
  uint64_t posing = work_of_posing(search->task);
  PlanStatus status = search_run(search, allowance > posing ? allowance - posing : 0);
  PlanResult result = result_of(planner, search, status, &planner->query.symbols);
  result.work = posing + search->work;
  *is_final = result.status == PLAN_FOUND ||
              (status == PLAN_IMPOSSIBLE && planner_explain(planner, request, &result, reads));
  if (reads && !*is_final)
    collect_reads(planner, request, search->task, reads);
  if (status == PLAN_UNFINISHED)
    result.search = set_search_aside(planner);
  return result;
}

// Plans make do with the one nearest if they can. That is found out at once, while the world can still be
// asked for more.
static PlanResult plan_anywhere(Planner *planner, const PlanRequest *request, const Task *task,
                                uint64_t allowance, Reads *reads) {
  planner_pose(planner, request, task);
  bool is_final;
  if (!task->changes_nearest || request->search == SEARCH_SHALLOW)
    return attempt(planner, request, allowance, reads, &is_final);
  planner->search->limit = request_limit(request) / NARROW_SHARE;
  PlanResult narrow = attempt(planner, request, UINT64_MAX, reads, &is_final);
  if (is_final)
    return narrow;
  planner_pose(planner, request, planner_present_task(planner, request, GROUND_WIDE));
  PlanResult wide = attempt(planner, request, allowance - LESSER(allowance, narrow.work), reads, &is_final);
  wide.work += narrow.work;
  return wide;
}

static uint32_t largest_parameter_kind(const World *world, const PlanRequest *request) {
  uint32_t largest = 0;
  EACH(action, world->traits[view_kind(request->view, request->actor)->index].actions)
    EACH(parameter, (*action)->is.parameters)
      if (parameter->type.base == TYPE_ENTITY && !parameter->nearest)
        largest = GREATER(largest, view_count(request->view, parameter->type.kind));
  return largest;
}

// Finds a plan that keeps to the actor's vicinity at once, or none.
static PlanResult plan_nearby(Planner *planner, const PlanRequest *request) {
  uint32_t largest =
      request->search == SEARCH_OPTIMAL ? 0 : largest_parameter_kind(planner->domain->world, request);
  PlanRequest brief = *request;
  brief.limit = GREATER(request_limit(request) / (request->search == SEARCH_SHALLOW ? 4 : NARROW_SHARE), 1);
  PlanResult result = {.status = PLAN_IMPOSSIBLE};
  for (uint32_t size = FIRST_VICINITY;
       largest > LARGE_KIND && size <= LESSER(LAST_VICINITY, largest / 2) && result.status == PLAN_IMPOSSIBLE;
       size *= VICINITY_GROWTH) {
    uint64_t spent = result.work + size;
    query_find_vicinity(&planner->query, request, size);
    planner_pose(planner, &brief, planner_present_task(planner, request, GROUND_LOCAL));
    Search *search = planner->search;
    result = result_of(planner, search, search_run(search, UINT64_MAX), &planner->query.symbols);
    result.work = spent + work_of_posing(search->task) + search->work;
    result.optimal = result.status == PLAN_FOUND && !result.cost && result.optimal;
  }
  return result;
}

static PlanResult find_plan(Planner *planner, const PlanRequest *request, uint64_t allowance, Reads *reads) {
  const Task *task = planner_general_task(planner, request);
  if (!task->refusal)
    return plan_anywhere(planner, request, task, allowance, reads);
  PlanResult nearby = plan_nearby(planner, request);
  if (nearby.status == PLAN_FOUND)
    return nearby;
  task = planner_present_task(planner, request, GROUND_PRESENT);
  PlanResult result =
      plan_anywhere(planner, request, task, allowance - LESSER(allowance, nearby.work), reads);
  result.work += nearby.work;
  return result;
}

// An actor with an empty plan waits, so the evaluator has the last word on whether nothing is left to do.
PlanResult plan_begin(Planner *planner, const PlanRequest *request, uint64_t allowance, Reads *reads) {
  PlanResult result = find_plan(planner, request, allowance, reads);
  if (result.status != PLAN_FOUND || result.steps.count || query_goal_holds(&planner->query, request, reads))
    return result;
  return (PlanResult){PLAN_IMPOSSIBLE, .work = result.work,
                      .reason = "it does not hold, and plans cannot foresee what would change that"};
}

PlanResult plan_continue(Planner *planner, Search *search, uint64_t allowance) {
  uint64_t before = search->work;
  PlanStatus status = search_run(search, before + GREATER(LESSER(allowance, search->limit), 1));
  PlanResult result = result_of(planner, search, status, &search->symbols);
  result.work = search->work - before;
  if (status == PLAN_UNFINISHED)
    result.search = search;
  else
    search_free(search);
  return result;
}
