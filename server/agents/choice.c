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

// Pursuits lie in the order in which they began.
static int compare_urgency(const void *a, const void *b) {
  const Pursuit *first = *(Pursuit *const *)a;
  const Pursuit *second = *(Pursuit *const *)b;
  return first->priority != second->priority ? COMPARE(second->priority, first->priority)
                                             : COMPARE(first, second);
}

void choice_rank(Thinker *thinker, const Mind *mind) {
  bool sorted = true;
  thinker->ranking.count = 0;
  EACH(pursuit, mind->pursuits) {
    if (pursuit->standing == STANDING_ENDED)
      continue;
    if (thinker->ranking.count && ARRAY_LAST(thinker->ranking)->priority < pursuit->priority)
      sorted = false;
    ARRAY_PUSH(thinker->ranking, pursuit);
  }
  if (!sorted)
    ARRAY_SORT(thinker->ranking, compare_urgency);
  // The one that it is pursuing wins its ties.
  Pursuit **ranking = thinker->ranking.items;
  for (uint32_t i = thinker->ranking.count; i-- > 1;) {
    Pursuit *pursuit = ranking[i];
    if (pursuit->tag == mind->pursued && ranking[i - 1]->priority == pursuit->priority) {
      ranking[i] = ranking[i - 1];
      ranking[i - 1] = pursuit;
    }
  }
}

void pursuit_stop_searching(Thinker *thinker, Thought *thought, Pursuit *pursuit) {
  if (pursuit->search)
    search_free(pursuit->search);
  if (pursuit->watching) {
    note_watch(thinker, thought, pursuit->tag, NULL);
    note_watch(thinker, thought, pursuit->tag + 1, NULL);
  }
  pursuit->search = NULL;
  pursuit->standing = STANDING_OPEN;
  pursuit->searching = pursuit->watching = pursuit->changed = pursuit->probing = false;
  pursuit->pause = 0;
}

static void pursue(Thinker *thinker, Thought *thought, const Pursuit *pursuit) {
  plan_drop(thinker, thought);
  thought->mind->pursued = pursuit->tag;
}

static bool adopt_plan(Thinker *thinker, Thought *thought, Pursuit *pursuit, Steps steps, bool fresh) {
  Mind *mind = thought->mind;
  // Checking uses the planner, which holds the steps.
  thinker->draft.count = 0;
  EACH(step, steps)
    ARRAY_PUSH(thinker->draft, *step);
  if (!fresh) {
    PlanRequest request = pursuit_request(thinker->sim, mind, pursuit);
    if (!plan_check(thinker->planner, &request, (Steps){thinker->draft.items, steps.count}, false, NULL)
             .valid) {
      pursuit->changed = true;
      return false;
    }
  }
  pursuit_stop_searching(thinker, thought, pursuit);
  pursuit->reported = false;
  pursue(thinker, thought, pursuit);
  ARRAY_FIT(mind->plan, thinker->draft.count);
  EACH(step, thinker->draft)
    ARRAY_PUSH(mind->plan, *step);
  plan_put_in_order(thinker, mind, pursuit);
  mind->planned = mind->doubts = true;
  thought->plans++;
  return plan_monitor(thinker, thought, pursuit, fresh);
}

static uint64_t longest_pause(const Sim *sim, const PlanResult *result, bool fresh) {
  if (!fresh || result->status == PLAN_TOO_HARD)
    return LONGEST_PAUSE_IF_HARD;
  uint64_t entities = state_count(sim->state, sim->world->schema->kinds.items[ROOT_KIND]);
  uint64_t fair = result->work * entities / RETRY_WORK_PER_TICK;
  return LESSER(fair, result->work <= QUICK_WORK ? LONGEST_PAUSE : LONGEST_PAUSE_IF_HARD);
}

static void give_up(Thinker *thinker, Thought *thought, Pursuit *pursuit, const PlanResult *result,
                    bool fresh) {
  bool waits = result->status == PLAN_FOUND;
  uint64_t longest = longest_pause(thinker->sim, result, fresh);
  pursuit->standing = waits ? STANDING_WAITING : STANDING_STUCK;
  pursuit->release = setbacks_release(thinker->sim, thought->mind);
  pursuit->pause = (uint16_t)LESSER(pursuit->pause * 2U + 1, longest);
  pursuit->not_before = thinker->sim->tick + pursuit->pause;
  pursuit->probing = false;
  // A costly try at a goal that had no plan must not hold up the goals that have one.
  if (!waits && pursuit->lane == LANE_SLOW)
    pursuit->lane = LANE_LONG;
  if (waits || pursuit->reported)
    return;
  pursuit->reported = true;
  note_event(thinker, thought, EVENT_STUCK, pursuit, result->reason);
}

static PlanResult begin_search(Thinker *thinker, Thought *thought, Pursuit *pursuit) {
  PlanRequest request = pursuit_request(thinker->sim, thought->mind, pursuit);
  if (!pursuit->probing) {
    request.set_aside = setbacks_steps(thinker, thought->mind);
    pursuit->changed = false;
    pursuit->restricted = request.set_aside.count;
  }
  thinker->reads.count = 0;
  PlanResult result = plan_begin(thinker->planner, &request, thought->turn, &thinker->reads);
  if (result.status != PLAN_FOUND) {
    note_watch(thinker, thought, pursuit->tag + pursuit->probing, &thinker->reads);
    pursuit->watching = true;
  }
  return result;
}

static bool wants_search(const Sim *sim, const Pursuit *pursuit) {
  return pursuit->standing == STANDING_OPEN || pursuit->searching || pursuit->probing ||
         (pursuit->changed && sim->tick >= pursuit->not_before);
}

// Gives true once the pursuit has a plan, which is then the mind's.
static bool search(Thinker *thinker, Thought *thought, Pursuit *pursuit) {
  while (wants_search(thinker->sim, pursuit) && pursuit->lane == thought->lane &&
         thought->spent < thought->turn) {
    bool fresh = !pursuit->search;
    PlanResult result = fresh ? begin_search(thinker, thought, pursuit)
                              : plan_continue(thinker->planner, pursuit->search, thought->turn);
    thought->spent += (uint32_t)result.work + WORK_OF_ACTING;
    pursuit->searching = result.status == PLAN_UNFINISHED;
    pursuit->search = pursuit->searching ? result.search : NULL;
    if (pursuit->searching) {
      pursuit->lane = LESSER(pursuit->lane + 1, LANE_LONG);
      break;
    }
    // Its next search is likely to be as hard.
    pursuit->lane = fresh && result.work <= QUICK_WORK ? LANE_QUICK : LANE_SLOW;
    thought->has_answer = true;
    if (result.status == PLAN_FOUND && !pursuit->probing) {
      if (adopt_plan(thinker, thought, pursuit, result.steps, fresh))
        return true;
    } else if (pursuit->restricted && !pursuit->probing) {
      pursuit->probing = true;
    } else {
      give_up(thinker, thought, pursuit, &result, fresh);
    }
  }
  return false;
}

static void set_alarm(const Sim *sim, Thought *thought, Tick tick) {
  if (tick > sim->tick && (!thought->alarm || tick < thought->alarm))
    thought->alarm = tick;
}

// Gives VERDICT_IDLE if less urgent goals may have their turn.
static Verdict consider(Thinker *thinker, Thought *thought, Pursuit *pursuit) {
  const Sim *sim = thinker->sim;
  Mind *mind = thought->mind;
  if (pursuit->holds) {
    pursuit_stop_searching(thinker, thought, pursuit);
    pursue(thinker, thought, pursuit);
    return VERDICT_STAY;
  }
  if (pursuit->tag == mind->pursued && mind->planned && plan_monitor(thinker, thought, pursuit, false))
    return VERDICT_FOLLOW_PLAN;
  if (pursuit->standing == STANDING_WAITING && sim->tick >= pursuit->release)
    pursuit_stop_searching(thinker, thought, pursuit);
  if (search(thinker, thought, pursuit))
    return VERDICT_FOLLOW_PLAN;

  if (wants_search(sim, pursuit))
    thought->wanted_lanes |= (uint8_t)(1U << pursuit->lane);
  else if (pursuit->changed)
    set_alarm(sim, thought, pursuit->not_before);
  if (pursuit->standing != STANDING_WAITING)
    return pursuit->standing == STANDING_OPEN ? VERDICT_UNDECIDED : VERDICT_IDLE;
  set_alarm(sim, thought, pursuit->release);
  pursue(thinker, thought, pursuit);
  return VERDICT_STAY;
}

// While a more urgent goal is being planned, the actor goes on with the plan that it has.
static Verdict meanwhile(Thinker *thinker, Thought *thought) {
  Mind *mind = thought->mind;
  const Pursuit *pursued = mind_pursuit(mind, mind->pursued);
  if (!pursued || (thought->talking && !pursued->goal->pressing))
    return VERDICT_STAY;
  return mind->planned && plan_monitor(thinker, thought, pursued, false) ? VERDICT_FOLLOW_PLAN
                                                                         : VERDICT_UNDECIDED;
}

static Verdict choose(Thinker *thinker, Thought *thought) {
  Mind *mind = thought->mind;
  bool joined = actions_stage(thinker->sim, mind->owner) == STAGE_JOINED && !thought->talking;
  choice_rank(thinker, mind);
  EACH(ranked, thinker->ranking) {
    if (joined && (*ranked)->priority <= mind->urgency)
      break;
    if (thought->talking && !(*ranked)->goal->pressing)
      continue;
    Verdict verdict = consider(thinker, thought, *ranked);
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
  EACH(pursuit, thought->mind->pursuits)
    if (pursuit->standing == STANDING_ENDED)
      set_alarm(sim, thought, pursuit->not_before);
}
