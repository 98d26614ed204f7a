// What a mind learns when a step ends. One that fails is set aside, for longer each time.
#include "server/agents/mind.h"

enum {
  FIRST_SETBACK = TICKS_PER_SECOND,
  LONGEST_SETBACK = 16 * TICKS_PER_SECOND,
  REMEMBERED_SETBACKS = 8, // beyond these, the oldest that are over are forgotten
};

Steps setbacks_steps(Thinker *thinker, const Mind *mind) {
  thinker->set_aside.count = 0;
  EACH(setback, mind->setbacks)
    if (thinker->sim->tick < setback->until)
      ARRAY_PUSH(thinker->set_aside, setback->step);
  return (Steps){thinker->set_aside.items, thinker->set_aside.count};
}

Tick setbacks_release(const Sim *sim, const Mind *mind) {
  Tick first = 0;
  EACH(setback, mind->setbacks)
    if (sim->tick < setback->until && (!first || setback->until < first))
      first = setback->until;
  return first ? first : sim->tick + 1;
}

// Returns how long the step was last set aside, or 0.
static Tick forget_setback(Mind *mind, const Step *step) {
  for (uint32_t i = 0; i < mind->setbacks.count; i++) {
    Tick length = mind->setbacks.items[i].length;
    if (steps_equal(&mind->setbacks.items[i].step, step)) {
      ARRAY_REMOVE(mind->setbacks, i);
      return length;
    }
  }
  return 0;
}

static void set_aside(const Sim *sim, Mind *mind, const Step *step) {
  Tick last = forget_setback(mind, step);
  Tick length = last ? LESSER(2 * last, LONGEST_SETBACK) : FIRST_SETBACK;
  while (mind->setbacks.count >= REMEMBERED_SETBACKS && mind->setbacks.items->until <= sim->tick)
    ARRAY_REMOVE(mind->setbacks, 0);
  ARRAY_FIT(mind->setbacks, mind->setbacks.count + 1);
  ARRAY_PUSH(mind->setbacks, (Setback){*step, sim->tick + length, length});
}

// One who has joined in sees the step from the other side, with the leader as its partner.
static bool accomplishes(const Pursuit *pursuit, const Ending *ending) {
  const Goal *goal = pursuit->goal;
  if (goal->form != GOAL_DO || goal->action != ending->step.action)
    return false;
  for (uint32_t i = 0; i < goal->action->is.parameters.count; i++) {
    Value argument = ending->step.arguments[i];
    if (ending->leader && goal->action->is.parameters.items[i].type.base == TYPE_ENTITY &&
        argument == ending->actor)
      argument = ending->leader;
    if (goal->action_arguments[i] != SELF && pursuit->arguments[goal->action_arguments[i] - 1] != argument)
      return false;
  }
  return true;
}

static void learn(Sim *sim, Mind *mind, const Ending *ending) {
  EACH(pursuit, mind->pursuits) {
    if (pursuit->standing == STANDING_ENDED)
      continue;
    if (ending->outcome == OUTCOME_DONE && accomplishes(pursuit, ending)) {
      pursuit->accomplished = true;
      mind_wake(sim, mind->owner, TAG_GOALS);
    }
    // Between steps is the best time to find that a more urgent goal has a plan again.
    if (pursuit->pause <= TICKS_PER_SECOND)
      pursuit->not_before = sim->tick;
  }
  mind_wake(sim, mind->owner, TAG_PLAN);
  if (ending->leader)
    return;
  if (ending->outcome == OUTCOME_FAILED)
    set_aside(sim, mind, &ending->step);
  else if (forget_setback(mind, &ending->step) && !mind->setbacks.count)
    ARRAY_FREE(mind->setbacks);
  if (!mind->plan.count || !steps_equal(mind->plan.items, &ending->step))
    return;
  ARRAY_REMOVE(mind->plan, 0);
  if (ending->outcome == OUTCOME_FAILED)
    mind->plan.count = 0;
  mind->planned = mind->plan.count;
}

uint32_t outcomes_learn(Agents *agents, uint32_t first) {
  Endings endings = actions_endings(agents->sim);
  for (uint32_t i = first; i < endings.count; i++) {
    const Ending *ending = &endings.items[i];
    Mind *mind = mind_of(agents, ending->actor);
    if (!mind)
      continue;
    agents->counts.steps_ended += !ending->leader;
    // An NPC's step stops only by its own mind's choice.
    if (ending->outcome != OUTCOME_STOPPED)
      learn(agents->sim, mind, ending);
  }
  return endings.count;
}
