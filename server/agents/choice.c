// Which goal an actor pursues: the most urgent one that has a plan.
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"

// Where what a stuck goal reads never rests, its searches are spaced out until it uses no more than one
// entity's share of RETRY_WORK_PER_TICK, but by no more than these pauses.
enum {
  RETRY_WORK_PER_TICK = 100 * 1000,
  LONGEST_PAUSE = TICKS_PER_SECOND,
  LONGEST_PAUSE_IF_HARD = 16 * TICKS_PER_SECOND,
};

// What it takes to act on a search's result, in the planner's units. In a crowd it is more than the search.
enum { WORK_OF_ACTING = 200 };

// Active goals lie in the order in which they began.
static int compare_urgency(const void *a, const void *b) {
  const ActiveGoal *first = *(ActiveGoal *const *)a;
  const ActiveGoal *second = *(ActiveGoal *const *)b;
  return first->priority != second->priority ? COMPARE(second->priority, first->priority)
                                             : COMPARE(first, second);
}

void choice_rank(Thinker *thinker, const Mind *mind) {
  bool sorted = true;
  thinker->ranking.count = 0;
  EACH(active, mind->goals) {
    if (active->standing == STANDING_ENDED)
      continue;
    if (thinker->ranking.count && ARRAY_LAST(thinker->ranking)->priority < active->priority)
      sorted = false;
    ARRAY_PUSH(thinker->ranking, active);
  }
  if (!sorted)
    ARRAY_SORT(thinker->ranking, compare_urgency);
  // The one that it is pursuing wins its ties.
  ActiveGoal **ranking = thinker->ranking.items;
  for (uint32_t i = thinker->ranking.count; i-- > 1;) {
    ActiveGoal *active = ranking[i];
    if (active->tag == mind->pursued && ranking[i - 1]->priority == active->priority) {
      ranking[i] = ranking[i - 1];
      ranking[i - 1] = active;
    }
  }
}

void active_goal_stop_searching(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  if (active->search)
    search_free(active->search);
  if (active->watching) {
    note_watch(thinker, thought, active->tag, NULL);
    note_watch(thinker, thought, active->tag + 1, NULL);
  }
  active->search = NULL;
  active->standing = STANDING_OPEN;
  active->searching = active->watching = active->changed = active->ignores_backoffs = false;
  active->pause = 0;
}

static void pursue(Thinker *thinker, Thought *thought, const ActiveGoal *active) {
  plan_drop(thinker, thought);
  thought->mind->pursued = active->tag;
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
  pursue(thinker, thought, active);
  ARRAY_FIT(mind->plan, thinker->draft.count);
  EACH(step, thinker->draft)
    ARRAY_PUSH(mind->plan, *step);
  plan_put_in_order(thinker, mind, active);
  mind->planned = mind->must_check = true;
  thought->plans++;
  return plan_monitor(thinker, thought, active, fresh);
}

static uint64_t longest_pause(const Sim *sim, const PlanResult *result, bool fresh) {
  if (!fresh || result->status == PLAN_TOO_HARD)
    return LONGEST_PAUSE_IF_HARD;
  uint64_t entities = state_count(sim->state, sim->world->schema->kinds.items[ROOT_KIND]);
  uint64_t fair = result->work * entities / RETRY_WORK_PER_TICK;
  return LESSER(fair, result->work <= QUICK_WORK ? LONGEST_PAUSE : LONGEST_PAUSE_IF_HARD);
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
  if (waits || active->reported)
    return;
  active->reported = true;
  note_event(thinker, thought, EVENT_STUCK, active, result->reason);
}

static PlanResult begin_search(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  PlanRequest request = active_goal_request(thinker->sim, thought->mind, active);
  if (!active->ignores_backoffs) {
    request.set_aside = backoffs_steps(thinker, thought->mind);
    active->changed = false;
    active->restricted = request.set_aside.count;
  }
  thinker->reads.count = 0;
  PlanResult result = plan_begin(thinker->planner, &request, thought->turn, &thinker->reads);
  if (result.status != PLAN_FOUND) {
    note_watch(thinker, thought, active->tag + active->ignores_backoffs, &thinker->reads);
    active->watching = true;
  }
  return result;
}

static bool wants_search(const Sim *sim, const ActiveGoal *active) {
  return active->standing == STANDING_OPEN || active->searching || active->ignores_backoffs ||
         (active->changed && sim->tick >= active->not_before);
}

// Gives true once the active goal has a plan, which is then the mind's.
static bool search(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  while (wants_search(thinker->sim, active) && active->lane == thought->lane &&
         thought->spent < thought->turn) {
    bool fresh = !active->search;
    PlanResult result = fresh ? begin_search(thinker, thought, active)
                              : plan_continue(thinker->planner, active->search, thought->turn);
    thought->spent += (uint32_t)result.work + WORK_OF_ACTING;
    active->searching = result.status == PLAN_UNFINISHED;
    active->search = active->searching ? result.search : NULL;
    if (active->searching) {
      active->lane = LESSER(active->lane + 1, LANE_LONG);
      break;
    }
    // Its next search is likely to be as hard.
    active->lane = fresh && result.work <= QUICK_WORK ? LANE_QUICK : LANE_SLOW;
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

static void set_alarm(const Sim *sim, Thought *thought, Tick tick) {
  if (tick > sim->tick && (!thought->alarm || tick < thought->alarm))
    thought->alarm = tick;
}

// Gives VERDICT_IDLE if less urgent goals may have their turn.
static GoalVerdict consider(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  const Sim *sim = thinker->sim;
  Mind *mind = thought->mind;
  if (active->holds) {
    active_goal_stop_searching(thinker, thought, active);
    pursue(thinker, thought, active);
    return VERDICT_STAY;
  }
  if (active->tag == mind->pursued && mind->planned && plan_monitor(thinker, thought, active, false))
    return VERDICT_FOLLOW_PLAN;
  if (active->standing == STANDING_WAITING && sim->tick >= active->release)
    active_goal_stop_searching(thinker, thought, active);
  if (search(thinker, thought, active))
    return VERDICT_FOLLOW_PLAN;

  if (wants_search(sim, active))
    thought->wanted_lanes |= (uint8_t)(1U << active->lane);
  else if (active->changed)
    set_alarm(sim, thought, active->not_before);
  if (active->standing != STANDING_WAITING)
    return active->standing == STANDING_OPEN ? VERDICT_UNDECIDED : VERDICT_IDLE;
  set_alarm(sim, thought, active->release);
  pursue(thinker, thought, active);
  return VERDICT_STAY;
}

// While a more urgent goal is being planned, the actor goes on with the plan that it has.
static GoalVerdict meanwhile(Thinker *thinker, Thought *thought) {
  Mind *mind = thought->mind;
  const ActiveGoal *pursued = mind_goal(mind, mind->pursued);
  if (!pursued || (thought->talking && !pursued->goal->pressing))
    return VERDICT_STAY;
  return mind->planned && plan_monitor(thinker, thought, pursued, false) ? VERDICT_FOLLOW_PLAN
                                                                         : VERDICT_UNDECIDED;
}

static GoalVerdict choose(Thinker *thinker, Thought *thought) {
  Mind *mind = thought->mind;
  bool joined = actions_stage(thinker->sim, mind->owner) == STAGE_JOINED && !thought->talking;
  choice_rank(thinker, mind);
  EACH(ranked, thinker->ranking) {
    if (joined && (*ranked)->priority <= mind->urgency)
      break;
    if (thought->talking && !(*ranked)->goal->pressing)
      continue;
    GoalVerdict verdict = consider(thinker, thought, *ranked);
    if (verdict == VERDICT_UNDECIDED)
      return joined ? VERDICT_STAY_JOINED : meanwhile(thinker, thought);
    if (verdict != VERDICT_IDLE)
      return verdict;
  }
  if (joined)
    return VERDICT_STAY_JOINED;
  plan_drop(thinker, thought);
  if (thought->talking)
    return VERDICT_STAY;
  mind->pursued = 0;
  return VERDICT_IDLE;
}

static bool is_talking(const Sim *sim, const Mind *mind) {
  Entity talker = mind->addressed ? dialogue_partner(sim, mind->owner, NULL) : NONE;
  // It may do something together with the one who is talking to it.
  return talker &&
         (actions_stage(sim, mind->owner) != STAGE_JOINED || actions_partner(sim, mind->owner) != talker);
}

// Found out here, in parallel, so that the one thread that acts can pass over most thoughts.
static bool calls_for_action(const Sim *sim, const Thought *thought) {
  const Mind *mind = thought->mind;
  bool follows = thought->verdict == VERDICT_FOLLOW_PLAN && !mind->waits;
  if (follows ? plan_is_running(sim, mind) : !actions_current(sim, mind->owner))
    return false;
  // A step that has run its course is left to end, which wakes the mind again.
  return !actions_is_finishing(sim, mind->owner);
}

void choice_make(Thinker *thinker, Thought *thought) {
  const Sim *sim = thinker->sim;
  thought->talking = is_talking(sim, thought->mind);
  thought->wanted_lanes = 0;
  thought->alarm = 0;
  thought->verdict = (uint8_t)choose(thinker, thought);
  thought->acts = calls_for_action(sim, thought);
  EACH(active, thought->mind->goals)
    if (active->standing == STANDING_ENDED)
      set_alarm(sim, thought, active->not_before);
}
