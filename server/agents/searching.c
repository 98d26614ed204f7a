// A goal's search for a plan, over as many turns as it takes, and what follows when it finds none.
#include "server/agents/mind.h"
#include "server/sim/bindings.h"

// Where what a stuck goal reads never rests, its searches are spaced out until it uses no more than one
// entity's share of RETRY_WORK_PER_TICK, but by no more than these pauses.
enum {
  RETRY_WORK_PER_TICK = 100 * 1000,
  LONGEST_PAUSE = TICKS_PER_SECOND,
  LONGEST_PAUSE_IF_HARD = 16 * TICKS_PER_SECOND,
};

// What it takes to act on a search's result, in the planner's units. In a crowd it is more than the search.
enum { WORK_OF_ACTING = 200 };

// How long a goal waits for its first answer before it says so.
enum { PATIENCE_SECONDS = 5 };

void active_goal_stop_searching(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  planning_free(active->planning);
  if (active->watching) {
    note_watch(thinker, thought, active->tag, NULL);
    note_watch(thinker, thought, active->tag + 1, NULL);
  }
  active->planning = NULL;
  active->standing = STANDING_OPEN;
  active->searching = active->watching = active->changed = active->ignores_backoffs = false;
  active->is_overdue = false;
  active->pause = 0;
  active->patience = 0;
}

void active_goal_pursue(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  Mind *mind = thought->mind;
  plan_drop(thinker, thought);
  if (mind->pursued == active->tag)
    return;
  ActiveGoal *displaced = mind_goal(mind, mind->pursued);
  if (displaced && displaced->priority < active->priority) {
    displaced->was_displaced = true;
    active->is_contested |= active->was_displaced;
  }
  mind->is_committed = false;
  ranking_note_outranked(thinker->sim, mind);
  mind->pursued = active->tag;
}

static bool adopt_plan(Thinker *thinker, Thought *thought, ActiveGoal *active, Steps steps, bool fresh) {
  Mind *mind = thought->mind;
  // Checking uses the planner, which holds the steps.
  thinker->draft.count = 0;
  EACH(step, steps)
    ARRAY_PUSH(thinker->draft, *step);
  if (!fresh) {
    PlanRequest request = active_goal_request(thinker->sim, mind, active);
    if (!plan_check(thinker->planner, &request, (Steps){thinker->draft.items, steps.count}, false, NULL)
             .valid) {
      active->changed = true;
      return false;
    }
  }
  active_goal_stop_searching(thinker, thought, active);
  active->reported = false;
  active_goal_pursue(thinker, thought, active);
  ARRAY_FIT(mind->plan, thinker->draft.count);
  EACH(step, thinker->draft)
    ARRAY_PUSH(mind->plan, *step);
  plan_put_in_order(thinker, mind, active);
  mind->planned = mind->must_check = true;
  thought->plans++;
  return plan_monitor(thinker, thought, active, fresh);
}

static uint64_t all_work(const PlanResult *result) {
  return result->work + result->overrun;
}

static uint64_t longest_pause(const Sim *sim, const PlanResult *result, bool fresh) {
  if (!fresh || result->status == PLAN_TOO_HARD)
    return LONGEST_PAUSE_IF_HARD;
  uint64_t entities = state_count(sim->state, sim->world->schema->kinds.items[ROOT_KIND]);
  uint64_t fair = all_work(result) * entities / RETRY_WORK_PER_TICK;
  return LESSER(fair, all_work(result) <= QUICK_WORK ? LONGEST_PAUSE : LONGEST_PAUSE_IF_HARD);
}

// What the host said of the step that the plan waits for, or NULL if it gave no reason.
static const char *host_objection(Thinker *thinker, const Mind *mind, Steps plan) {
  EACH(step, plan) {
    EACH(backoff, mind->backoffs) {
      if (!backoff->reason || backoff->until <= thinker->sim->tick || !steps_equal(step, &backoff->step))
        continue;
      Buffer label = {0};
      bindings_show(&label, thinker->sim, &step->action->is, step->arguments);
      const char *text = arena_format(&thinker->notes, "%s failed: %s", label.data, backoff->reason);
      buffer_free(&label);
      return text;
    }
  }
  return NULL;
}

static void give_up(Thinker *thinker, Thought *thought, ActiveGoal *active, const PlanResult *result,
                    bool fresh) {
  bool waits = result->status == PLAN_FOUND;
  uint64_t longest = longest_pause(thinker->sim, result, fresh);
  active->standing = waits ? STANDING_WAITING : STANDING_STUCK;
  active->release = backoffs_release(thinker->sim, thought->mind);
  active->pause = (uint16_t)LESSER(active->pause * 2U + 1, longest);
  active->not_before = thinker->sim->tick + active->pause;
  active->ignores_backoffs = false;
  // A costly try at a goal that had no plan must not hold up the goals that have one.
  if (!waits && active->lane == LANE_SLOW)
    active->lane = LANE_LONG;
  const char *reason = waits ? host_objection(thinker, thought->mind, result->steps) : result->reason;
  if ((waits && !reason) || active->reported)
    return;
  active->reported = true;
  note_event(thinker, thought, EVENT_STUCK, active, reason);
}

// A goal whose `nearest` lies behind a door that cannot be opened takes the next nearest that has a plan. All
// are tried in one turn, so that a change at any of them is watched for.
static PlanResult try_further_off(Thinker *thinker, Thought *thought, ActiveGoal *active, PlanRequest request,
                                  PlanResult first) {
  first.reason = arena_string(&thinker->notes, first.reason);
  Scope scope = active_goal_scope(thinker->sim, thought->mind, active);
  scope.reads = &thinker->reads;
  request.arguments = &scope.variables[1];
  while (goal_bind_next(&scope, active->goal)) {
    PlanResult next = plan_begin(thinker->planner, &request,
                                 thought->turn - LESSER(first.work, thought->turn), scope.reads);
    planning_free(next.planning);
    first.work = next.work += first.work;
    first.overrun = next.overrun += first.overrun;
    if (next.status == PLAN_FOUND) {
      active_goal_rebind(thinker, thought, active, request.arguments);
      return next;
    }
    if (next.status == PLAN_UNFINISHED && active->lane == LANE_QUICK)
      return (PlanResult){PLAN_UNFINISHED, .work = first.work, .overrun = first.overrun};
    if (next.status == PLAN_UNFINISHED)
      return (PlanResult){PLAN_TOO_HARD, .work = first.work, .overrun = first.overrun,
                          .reason = "too many of the nearest are out of reach to try them all"};
  }
  return first;
}

static PlanResult take_turn(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  PlanRequest request = active_goal_request(thinker->sim, thought->mind, active);
  if (!active->ignores_backoffs)
    request.set_aside = backoffs_steps(thinker, thought->mind);
  if (!active->ignores_backoffs && !active->planning)
    active->changed = active->restricted = false;
  active->restricted |= request.set_aside.count;
  thinker->reads.count = 0;
  PlanResult result =
      active->planning
          ? plan_continue(thinker->planner, &request, active->planning, thought->turn, &thinker->reads)
          : plan_begin(thinker->planner, &request, thought->turn, &thinker->reads);
  if (result.is_barred && !active->ignores_backoffs && nearest_variables(active->goal->is.parameters))
    result = try_further_off(thinker, thought, active, request, result);
  if (result.status != PLAN_FOUND) {
    note_watch(thinker, thought, active->tag + active->ignores_backoffs, &thinker->reads);
    active->watching = true;
  }
  return result;
}

bool active_goal_wants_search(const Sim *sim, const ActiveGoal *active) {
  return active->standing == STANDING_OPEN || active->searching || active->ignores_backoffs ||
         (active->changed && sim->tick >= active->not_before);
}

void active_goal_wait_for_turn(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  const Sim *sim = thinker->sim;
  if (active->lane == LANE_QUICK && !(thought->wanted_lanes >> LANE_QUICK & 1))
    thought->wanted_goal = active->goal->is.index;
  thought->wanted_lanes |= (uint8_t)(1U << active->lane);
  if (active->standing != STANDING_OPEN || active->is_overdue)
    return;
  if (!active->patience)
    active->patience = sim->tick + PATIENCE_SECONDS * TICKS_PER_SECOND;
  thought_set_alarm(sim, thought, active->patience);
  active->is_overdue = sim->tick >= active->patience;
  if (active->is_overdue)
    note_event(
        thinker, thought, EVENT_STUCK, active,
        arena_format(&thinker->notes,
                     "it has waited %d s for a plan, as more actors are planning than there is time for",
                     PATIENCE_SECONDS));
}

bool active_goal_search(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  while (active_goal_wants_search(thinker->sim, active) && active->lane == thought->lane &&
         thought->spent < thought->turn) {
    bool fresh = !active->planning;
    PlanResult result = take_turn(thinker, thought, active);
    thought->spent += (uint32_t)all_work(&result) + WORK_OF_ACTING;
    active->searching = result.status == PLAN_UNFINISHED;
    active->planning = result.planning;
    if (active->searching) {
      active->lane = LESSER(active->lane + 1, LANE_LONG);
      break;
    }
    // Its next search is likely to be as hard.
    active->lane = fresh && all_work(&result) <= QUICK_WORK ? LANE_QUICK : LANE_SLOW;
    thought->has_answer = true;
    if (result.status == PLAN_FOUND && !active->ignores_backoffs) {
      if (adopt_plan(thinker, thought, active, result.steps, fresh))
        return true;
    } else if (active->restricted && !active->ignores_backoffs) {
      active->ignores_backoffs = true;
    } else {
      give_up(thinker, thought, active, &result, fresh);
    }
  }
  return false;
}
