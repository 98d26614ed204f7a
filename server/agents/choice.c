// Which goal an actor pursues: the most urgent one that has a plan.
#include "server/agents/mind.h"
#include "server/dialogue/dialogue.h"

// Gives VERDICT_IDLE if less urgent goals may have their turn.
static GoalVerdict consider(Thinker *thinker, Thought *thought, ActiveGoal *active) {
  const Sim *sim = thinker->sim;
  Mind *mind = thought->mind;
  if (active->holds) {
    active_goal_stop_searching(thinker, thought, active);
    active_goal_pursue(thinker, thought, active);
    return VERDICT_STAY;
  }
  if (active->tag == mind->pursued && mind->planned && plan_monitor(thinker, thought, active, false))
    return VERDICT_FOLLOW_PLAN;
  if (active->standing == STANDING_WAITING && sim->tick >= active->release)
    active_goal_stop_searching(thinker, thought, active);
  if (active_goal_search(thinker, thought, active))
    return VERDICT_FOLLOW_PLAN;
  if (active_goal_wants_search(sim, active))
    active_goal_wait_for_turn(thinker, thought, active);
  else if (active->changed)
    thought_set_alarm(sim, thought, active->not_before);
  if (active->standing != STANDING_WAITING)
    return active->standing == STANDING_OPEN ? VERDICT_UNDECIDED : VERDICT_IDLE;
  thought_set_alarm(sim, thought, active->release);
  active_goal_pursue(thinker, thought, active);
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
  ranking_note_outranked(thinker->sim, mind);
  ranking_make(thinker, mind);
  EACH(ranked, thinker->ranking) {
    if (joined ? active_goal_yields_to_joined(mind, *ranked) : thought->talking && !(*ranked)->goal->pressing)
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
      thought_set_alarm(sim, thought, active->not_before);
}
