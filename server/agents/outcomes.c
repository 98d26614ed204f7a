// What a mind learns when a step ends. One that fails is set aside, for longer each time.
#include "server/agents/mind.h"

enum {
  FIRST_BACKOFF = TICKS_PER_SECOND,
  LONGEST_BACKOFF = 16 * TICKS_PER_SECOND,
  REMEMBERED_BACKOFFS = 8, // beyond these, the oldest that are over are forgotten
};

Steps backoffs_steps(Thinker *thinker, const Mind *mind) {
  thinker->set_aside.count = 0;
  EACH(backoff, mind->backoffs)
    if (thinker->sim->tick < backoff->until)
      ARRAY_PUSH(thinker->set_aside, backoff->step);
  return (Steps){thinker->set_aside.items, thinker->set_aside.count};
}

Tick backoffs_release(const Sim *sim, const Mind *mind) {
  Tick first = 0;
  EACH(backoff, mind->backoffs)
    if (sim->tick < backoff->until && (!first || backoff->until < first))
      first = backoff->until;
  return first ? first : sim->tick + 1;
}

static void remove_backoff(Mind *mind, uint32_t index) {
  free(mind->backoffs.items[index].reason);
  ARRAY_REMOVE(mind->backoffs, index);
}

// Returns how long the step was last set aside, or 0.
static Tick forget_backoff(Mind *mind, const Step *step) {
  for (uint32_t i = 0; i < mind->backoffs.count; i++) {
    Tick length = mind->backoffs.items[i].length;
    if (steps_equal(&mind->backoffs.items[i].step, step)) {
      remove_backoff(mind, i);
      return length;
    }
  }
  return 0;
}

static void set_aside(const Sim *sim, Mind *mind, const Step *step, const char *reason) {
  Tick last = forget_backoff(mind, step);
  Tick length = last ? LESSER(2 * last, LONGEST_BACKOFF) : FIRST_BACKOFF;
  while (mind->backoffs.count >= REMEMBERED_BACKOFFS && mind->backoffs.items->until <= sim->tick)
    remove_backoff(mind, 0);
  ARRAY_FIT(mind->backoffs, mind->backoffs.count + 1);
  ARRAY_PUSH(mind->backoffs,
             (Backoff){*step, sim->tick + length, length, reason ? string_copy(reason) : NULL});
}

// One who has joined in sees the step from the other side, with the leader as its partner.
static bool accomplishes(const ActiveGoal *active, const Ending *ending) {
  const Goal *goal = active->goal;
  if (goal->form != GOAL_DO || goal->action != ending->step.action)
    return false;
  for (uint32_t i = 0; i < goal->action->is.parameters.count; i++) {
    Value argument = ending->step.arguments[i];
    if (ending->leader && goal->action->is.parameters.items[i].type.base == TYPE_ENTITY &&
        argument == ending->actor)
      argument = ending->leader;
    if (goal->action_arguments[i] != SELF && active->arguments[goal->action_arguments[i] - 1] != argument)
      return false;
  }
  return true;
}

bool action_moves_actor(const Action *action) {
  EACH(effect, action->effects) {
    const Field *field = effect_field(effect);
    if (field && (field->index == FIELD_AT || field->index == FIELD_POS) &&
        expr_is_variable(effect->target->a, SELF))
      return true;
  }
  return false;
}

// Two goals that keep overtaking each other would have the actor walk to and fro between rooms for ever. So
// one that has won the actor back keeps it until the walk has led somewhere.
static bool stays_committed(const Mind *mind, const Ending *ending) {
  const ActiveGoal *pursued = mind_goal(mind, mind->pursued);
  if (!pursued || !pursued->is_contested)
    return false;
  return ending->outcome == OUTCOME_DONE ? action_moves_actor(ending->step.action) : ending->is_passing;
}

static void learn(Sim *sim, Mind *mind, const Ending *ending) {
  mind->is_committed &= stays_committed(mind, ending);
  EACH(active, mind->goals) {
    if (active->standing == STANDING_ENDED)
      continue;
    if (ending->outcome == OUTCOME_DONE && accomplishes(active, ending)) {
      active->accomplished = true;
      mind_wake(sim, mind->owner, TAG_GOALS);
    }
    // Between steps is the best time to find that a more urgent goal has a plan again.
    if (active->pause <= TICKS_PER_SECOND)
      active->not_before = sim->tick;
  }
  mind_wake(sim, mind->owner, TAG_PLAN);
  if (ending->leader)
    return;
  if (ending->outcome == OUTCOME_FAILED && hindsight_follows(sim, mind->owner))
    goal_remember_failure(sim, mind);
  // One that has not thought since an edit might have given the step up in time.
  if (ending->outcome == OUTCOME_FAILED && !ending->is_passing && !mind->awaits_review)
    set_aside(sim, mind, &ending->step, ending->host_reason);
  else if (ending->outcome == OUTCOME_DONE && forget_backoff(mind, &ending->step) && !mind->backoffs.count)
    ARRAY_FREE(mind->backoffs);
  if (!mind->plan.count || !steps_equal(mind->plan.items, &ending->step))
    return;
  ARRAY_REMOVE(mind->plan, 0);
  if (ending->outcome == OUTCOME_FAILED)
    mind->plan.count = 0;
  mind->planned = mind->plan.count;
}

static void prefetch_learners(const Agents *agents, Endings endings, uint32_t first) {
  RecordBatch actors;
  actors.count = 0;
  for (uint32_t i = first; i < batch_end(first, endings.count); i++)
    record_batch_add(&actors, agents->sim->state, endings.items[i].actor);
  minds_prefetch(agents, &actors, true);
}

uint32_t outcomes_learn(Agents *agents, uint32_t first) {
  Endings endings = actions_endings(agents->sim);
  for (uint32_t i = first; i < endings.count; i++) {
    if ((i - first) % BATCH_SIZE == 0)
      prefetch_learners(agents, endings, i);
    const Ending *ending = &endings.items[i];
    Mind *mind = mind_of(agents, ending->actor);
    if (!mind)
      continue;
    agents->counts.steps_ended += !ending->leader;
    // An NPC's step stops only by its own mind's choice.
    if (ending->outcome == OUTCOME_STOPPED)
      continue;
    ARRAY_PUSH(agents->changed, mind->owner);
    learn(agents->sim, mind, ending);
  }
  return endings.count;
}
