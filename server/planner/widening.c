// Takes a request from the least of the world that might hold a plan to as much as it needs.
//
// A round grounds the whole world if the kinds that the goal involves are small, and otherwise only what the
// explorer finds relevant. If that has no plan, the next round takes in more: further `nearest`, further ways
// through doors, further ways to each subgoal. So nothing is left out for good unless the budget runs out.
#include "server/planner/explain.h"

// The fraction of the budget that a search has while a wider task may yet be tried.
enum { NARROW_SHARE = 25, WORK_PER_EFFORT = 32 };
enum { GROWTH = 4, LIST_GROWTH = 8 };
// A unit of exploring takes longer than one of searching, and so counts for more of a tick's allowance.
enum { EXPLORING_WEIGHT = 2 };
// Looking far for a `nearest` counts against that allowance too, but must leave enough of a turn to search
// in.
enum { WORK_OF_PASSING_OVER = 16, MOST_LOOKING_WORK = 6000 };

typedef struct PlanningRun {
  Planner *planner;
  const PlanRequest *request;
  Planning *planning;
  uint64_t allowance;
  uint64_t work; // in this call
  Reads *reads;
  uint32_t first_read;
  uint64_t overrun;
  PlanResult result;
} PlanningRun;

Planning planning_of(const Planner *planner, const PlanRequest *request) {
  uint32_t most_listed = request->search == SEARCH_OPTIMAL ? MAX_LIST : planner->domain->small_kind;
  return (Planning){.horizon = first_horizon(most_listed),
                    .exploration = {1, .takes_parts = request->search == SEARCH_SHALLOW}};
}

static void charge(PlanningRun *run, uint64_t work) {
  run->work += work;
  run->planning->spent += work;
}

static uint64_t work_left(const PlanningRun *run) {
  return run->allowance - LESSER(run->allowance, run->work);
}

static bool end_with(PlanningRun *run, PlanStatus status, const char *reason) {
  run->result.status = status;
  run->result.reason = reason;
  return true;
}

static bool is_first_round(const Planning *planning) {
  return !planning->round && planning->stage == PLANNING_WHOLE;
}

static void pose(PlanningRun *run, const Task *task) {
  Planner *planner = run->planner;
  Planning *planning = run->planning;
  planner_pose(planner, run->request, task);
  // What a general task took to make is not charged, so that it makes no difference whether it was at hand.
  charge(run, 8 + task->answers.count + task->inputs.count + planner->query.way_work +
                  (task->breadth == GROUND_GENERAL ? 0 : task->effort));
  uint64_t looking = WORK_OF_PASSING_OVER * planner->query.passed_over;
  run->work += LESSER(looking, MOST_LOOKING_WORK);
  run->overrun += looking - LESSER(looking, MOST_LOOKING_WORK);
  uint64_t limit = request_limit(run->request);
  bool is_narrow = task->breadth == GROUND_LOCAL || horizon_is_narrow(&planning->horizon, task->omissions);
  if (is_narrow && run->request->search != SEARCH_SHALLOW)
    planner->search->limit = LESSER(limit, GREATER(limit / NARROW_SHARE, WORK_PER_EFFORT * task->effort));
  planning->search = planner->search;
}

// Grounding cannot pause. One that takes more than is left of the allowance is begun again in a later call,
// and given more than it had. NULL then.
static const Task *ground_task(PlanningRun *run, Breadth breadth) {
  Planning *planning = run->planning;
  uint64_t most = GREATER(work_left(run), planning->grounding_allowance);
  const Task *task = planner_present_task(run->planner, run->request, breadth, most, run->reads);
  if (!task->refusal || task->effort <= most || most >= grounding_limit(run->request)) {
    planning->grounding_allowance = 0;
    return task;
  }
  run->work += task->effort;
  planning->grounding_allowance = GROWTH * task->effort;
  return NULL;
}

// These give true when the call is over, with the result as it stands.

static bool ground_whole(PlanningRun *run) {
  Planning *planning = run->planning;
  const Task *task = is_first_round(planning) ? planner_general_task(run->planner, run->request) : NULL;
  if ((!task || task->refusal) && !(task = ground_task(run, GROUND_PRESENT)))
    return end_with(run, PLAN_UNFINISHED, NULL);
  if (!task->refusal &&
      (task->breadth == GROUND_GENERAL || !horizon_weigh_more(&planning->horizon, task->omissions))) {
    pose(run, task);
    return false;
  }
  charge(run, task->effort);
  planning->round++;
  if (!task->refusal)
    return false;
  if (!task->omissions.has_long_list || planning->horizon.most_listed >= MAX_LIST)
    planning->is_too_large = true;
  if (run->request->search == SEARCH_OPTIMAL || (planning->is_explored && planning->is_too_large))
    return end_with(run, PLAN_TOO_HARD, task->refusal);
  planning->stage = PLANNING_EXPLORES;
  return false;
}

static bool begin_round(PlanningRun *run) {
  Planning *planning = run->planning;
  planning->round++;
  planning->stage = (planning->is_too_large || planning->has_many_ways) && !planning->is_explored
                        ? PLANNING_EXPLORES
                        : PLANNING_WHOLE;
  return planning->spent >= request_limit(run->request) &&
         end_with(run, PLAN_TOO_HARD, "the search ran out of budget");
}

static bool explore_further(PlanningRun *run) {
  Planning *planning = run->planning;
  if (planning->is_explored)
    planning->horizon.most_listed = MAX_LIST;
  planning->exploration.quota = LESSER(planning->exploration.quota * GROWTH, MOST_QUOTA);
  return begin_round(run);
}

static bool rule_out(PlanningRun *run, Explorer *explorer) {
  if (horizon_widen(&run->planning->horizon, explorer_grounder(explorer)->omissions, true))
    return begin_round(run);
  uint64_t before = explorer_grounder(explorer)->effort;
  planner_explain_explored(run->planner, run->request, explorer, &run->result);
  charge(run, explorer_grounder(explorer)->effort - before);
  return end_with(run, PLAN_IMPOSSIBLE, run->result.reason);
}

static bool is_most_of_the_world(const PlanningRun *run) {
  const Kind *any_kind = run->planner->domain->world->schema->kinds.items[ROOT_KIND];
  return run->planning->relevant.count > GREATER(view_count(run->request->view, any_kind), SMALL_LIST) / 2;
}

static bool explore(PlanningRun *run) {
  Planner *planner = run->planner;
  Planning *planning = run->planning;
  uint64_t before = planning->explorer ? explorer_grounder(planning->explorer)->effort : 0;
  if (planning->explorer) {
    query_resume(explorer_query(planning->explorer), run->request, run->reads);
  } else {
    planning->explorer = planner_explorer(planner);
    query_begin(explorer_query(planning->explorer), run->request, run->reads);
    explorer_begin(planning->explorer, run->request->goal, &planning->horizon, planning->exploration);
  }
  Explorer *explorer = planning->explorer;
  const Grounder *grounder = explorer_grounder(explorer);
  uint64_t limit = request_limit(run->request);
  uint64_t budget = limit - LESSER(limit, planning->spent);
  Explored explored =
      explorer_run(explorer, before + GREATER(LESSER(work_left(run) / EXPLORING_WEIGHT, budget), 1));
  charge(run, grounder->effort - before);
  run->work += (EXPLORING_WEIGHT - 1) * (grounder->effort - before);
  bool is_ruled_out = explored == EXPLORED_ALL && explorer_rules_out(explorer);
  explorer_watch_cells(explorer, is_ruled_out);
  if (explored == EXPLORED_IN_PART && planning->spent < limit)
    return end_with(run, PLAN_UNFINISHED, NULL);
  planning_drop_explorer(planner, planning);
  if (explored == EXPLORED_IN_PART || explored == EXPLORING_REFUSED)
    return end_with(run, PLAN_TOO_HARD,
                    grounder->refusal ? grounder->refusal : "the search ran out of budget");
  if (is_ruled_out && !planning->exploration.takes_parts)
    return rule_out(run, explorer);
  if (horizon_weigh_more(&planning->horizon, grounder->omissions))
    return false;
  uint32_t known = planning->relevant.count + planning->routes.count;
  explorer_list_relevant(explorer, &planning->relevant, &planning->routes);
  bool is_same = planning->relevant.count + planning->routes.count == known;
  planning->exploration.least_work = GROWTH * grounder->effort;
  planning->is_explored = explored == EXPLORED_ALL && is_same;
  planning->is_partial = is_ruled_out;
  planning->stage = PLANNING_LOCAL;
  if (is_most_of_the_world(run) && !planning->is_too_large && !planning->routes.count && !is_ruled_out) {
    planning->horizon.most_listed = MAX_LIST;
    planning->relevant.count = 0;
    planning->is_explored = false;
    return begin_round(run);
  }
  return is_same && explore_further(run);
}

static void copy_entities(Entities *out, const Entities *entities) {
  out->count = 0;
  EACH(entity, *entities)
    ARRAY_PUSH(*out, *entity);
}

static bool ground_locally(PlanningRun *run) {
  copy_entities(&run->planner->query.relevant, &run->planning->relevant);
  copy_entities(&run->planner->query.routes, &run->planning->routes);
  const Task *task = ground_task(run, GROUND_LOCAL);
  if (!task)
    return end_with(run, PLAN_UNFINISHED, NULL);
  if (!task->refusal) {
    pose(run, task);
    return false;
  }
  charge(run, task->effort);
  return end_with(run, PLAN_TOO_HARD, task->refusal);
}

// What a search of the whole world, which has found no plan, calls for.
static bool after_whole_search(PlanningRun *run, Omissions omissions) {
  Planner *planner = run->planner;
  Horizon *horizon = &run->planning->horizon;
  if (omissions.has_more_ways && !run->planning->is_explored && run->request->search != SEARCH_OPTIMAL) {
    run->planning->has_many_ways = true;
    return begin_round(run);
  }
  bool is_impossible = run->result.status == PLAN_IMPOSSIBLE;
  if (!is_impossible && !horizon_is_narrow(horizon, omissions))
    return true;
  bool is_ruled_out = is_impossible && planner_explain(planner, run->request, &run->result);
  if (is_impossible && run->request->search != SEARCH_SHALLOW) {
    charge(run, planner->grounder.effort);
    // A general task cannot tell what is in the way, and the grounding that explains can.
    Omissions found = planner->grounder.omissions;
    omissions.has_barred_nearest = found.has_barred_nearest;
    omissions.has_movables = found.has_movables || (omissions.has_movables && !is_ruled_out);
  }
  if (horizon_widen(horizon, omissions, is_ruled_out))
    return begin_round(run);
  const char *limit = horizon_limit(horizon, omissions);
  if (limit) {
    run->result = (PlanResult){PLAN_TOO_HARD, .reason = limit};
  } else if (is_ruled_out && run->reads) {
    run->reads->count = run->first_read;
    planner_collect_obstacles(planner, run->request, run->reads);
  }
  return true;
}

static bool after_local_search(PlanningRun *run, Omissions omissions) {
  Planning *planning = run->planning;
  if (planning->is_partial) {
    planner_explain(run->planner, run->request, &run->result);
    return true;
  }
  if (horizon_widen(&planning->horizon, omissions, false))
    planning->relevant.count = 0;
  // A puzzle may be hard only for want of room, and a world that is not vast is better taken whole.
  if (run->result.status == PLAN_TOO_HARD)
    planning->horizon.most_listed = LESSER(planning->horizon.most_listed * LIST_GROWTH, MAX_LIST);
  return explore_further(run);
}

// Whether the search came to a state in which the last of the new entities that it can name exists.
static bool has_made_all(const Search *search, const Symbols *symbols, const Horizon *horizon) {
  EACH(input, search->task->inputs) {
    const Symbol *about = &symbols->items[input->question.about];
    if (input->question.ask != ASK_NOTHING || about->entity >= 0 ||
        about->entity != unborn_entity(about->kind, (int32_t)horizon->unborn - 1))
      continue;
    for (uint32_t node = 0; node < search->nodes.all.count; node++)
      if (nodes_state(&search->nodes, node)[input->slot.word] >> input->slot.shift & input->slot.mask)
        return true;
  }
  return false;
}

static bool search(PlanningRun *run) {
  Planner *planner = run->planner;
  Planning *planning = run->planning;
  Search *search = planning->search;
  const Task *task = search->task;
  bool is_fresh = search == planner->search;
  uint64_t before = search->work;
  PlanStatus status = search_run(search, before + GREATER(LESSER(work_left(run), search->limit), !is_fresh));
  charge(run, search->work - before);
  run->result =
      planner_result(planner, search, status, is_fresh ? &planner->query.symbols : &search->symbols);
  run->result.optimal &= task->breadth != GROUND_LOCAL || !run->result.cost;
  if (status != PLAN_FOUND && is_fresh && run->reads)
    planner_collect_reads(planner, run->request, task, run->reads);
  if (status == PLAN_UNFINISHED)
    return true;
  Omissions omissions = task->omissions;
  if (omissions.has_unborn && status == PLAN_IMPOSSIBLE)
    omissions.has_unborn =
        has_made_all(search, is_fresh ? &planner->query.symbols : &search->symbols, &planning->horizon);
  // One who plans a step at a time comes to the next nearest, and to what it has made, in later plans.
  if (run->request->search == SEARCH_SHALLOW)
    omissions.uses_up_nearest = omissions.has_crowd_of_nearest = omissions.has_unborn = false;
  planning->search = NULL;
  if (!is_fresh)
    search_free(search);
  if (status == PLAN_FOUND)
    return true;
  return (planning->stage == PLANNING_LOCAL ? after_local_search : after_whole_search)(run, omissions);
}

static bool take_stage(PlanningRun *run) {
  if (run->planning->search)
    return search(run);
  switch (run->planning->stage) {
  case PLANNING_EXPLORES:
    return explore(run);
  case PLANNING_LOCAL:
    return ground_locally(run);
  case PLANNING_WHOLE:
    break;
  }
  return ground_whole(run);
}

PlanResult planning_run(Planner *planner, const PlanRequest *request, Planning *planning, uint64_t allowance,
                        Reads *reads) {
  PlanningRun run = {planner,   request,        planning,
                     allowance, .reads = reads, .first_read = reads ? reads->count : 0};
  EACH(topic, planning->reads)
    reads_add(reads, *topic);
  planner->grounder.horizon = &planning->horizon;
  while (!take_stage(&run))
    run.result = (PlanResult){0};
  planner->grounder.horizon = NULL;
  run.result.work = run.work;
  run.result.overrun = run.overrun;
  if (run.result.status != PLAN_UNFINISHED || !reads)
    return run.result;
  Numbers spare = {0};
  planning->reads.count = 0;
  for (uint32_t i = run.first_read; i < reads->count; i++)
    ARRAY_PUSH(planning->reads, reads->items[i]);
  numbers_sort_unique(&planning->reads, &spare);
  ARRAY_FREE(spare);
  return run.result;
}
