// The three ways in which a step ends: done, failed and stopped.
#include "server/actions/activity.h"
#include "server/actions/secrets.h"
#include "server/effects/effects.h"
#include "server/sim/system.h"
#include "server/space/space.h"

// Makes the actor idle, but for its `doing`.
static void vacate(Sim *sim, Entity actor, Activity *activity) {
  if (activity->stage != STAGE_JOINED && activity->step.action->destination)
    space_halt(sim, actor);
  if (activity->stage == STAGE_INVITING)
    together_withdraw(sim, actor);
  if (activity->host_id)
    map_put(&sim->actions->by_host_id, (uint64_t)activity->host_id, 0);
  claims_release(sim, actor, activity);
  wake_on(sim, INBOX_ACTIONS, (Sleeper){actor, 0}, NULL);
  activity_release(sim, actor);
}

static void record_ending(Sim *sim, Ending ending) {
  activity_show(sim, ending.actor, NULL);
  ARRAY_PUSH(sim->actions->endings, ending);
}

// The players who see a step end: those who perceive its actor just before or just after the effects.
static void gather_onlookers(Sim *sim, Entity actor, const Step *step) {
  Actions *actions = sim->actions;
  if (state_record(sim->state, actor))
    report_find_audience(sim, actor, step, &actions->onlookers, &actions->audience);
}

void activity_complete(Sim *sim, Entity actor, Activity *activity) {
  Actions *actions = sim->actions;
  assert(activity->stage == STAGE_RUNNING && !activity->awaiting && !activity->expecting);
  Step step = activity->step;
  Entity partner = activity->partner;
  uint32_t done = report_step(sim, EVENT_DONE, actor, activity, NULL);
  vacate(sim, actor, activity);
  Activity *joined = activity_of(sim, partner);
  if (joined) {
    report_publish(sim, report_step(sim, EVENT_DONE, partner, joined, NULL), partner, &step, NULL);
    vacate(sim, partner, joined);
  }

  actions->onlookers.count = actions->audience.count = 0;
  witnesses_before_effects(sim, actor, &step);
  gather_onlookers(sim, actor, &step);
  uint32_t hidden = hidden_variables(sim, actor, &step);
  uint32_t first_change = sim->state->changes.count;
  Scope scope = step_scope(sim, actor, &step);
  effects_apply(sim, &scope, step.action->effects);
  witnesses_after_effects(sim, actor, joined ? partner : NONE, &step);
  gather_onlookers(sim, actor, &step);
  if (hidden)
    hidden &= hidden_variables(sim, actor, &step);

  report_address(sim, done, &actions->audience, !hidden);
  report_tell(sim, actor, &step, &actions->onlookers, first_change);
  record_ending(sim, (Ending){.actor = actor, .step = step, .outcome = OUTCOME_DONE});
  if (joined)
    record_ending(sim, (Ending){.actor = partner, .leader = actor, .step = step, .outcome = OUTCOME_DONE});
  sim->everyone->step_ended(sim, actor, &step, &actions->witnesses);
}

// Ends one actor's part without effects.
static void abandon(Sim *sim, Entity actor, Activity *activity, Outcome outcome, Failure failure) {
  Arena *arena = &sim->events.arena;
  Stage stage = activity->stage;
  Entity leader = stage == STAGE_JOINED ? activity->partner : NONE;
  Scope scope = step_scope(sim, actor, &activity->step);
  scope.view = failure.is_believed ? sim_view(sim, actor) : scope.view;
  host_walk_end(sim, activity, EVENT_STOP, NULL);
  if (outcome == OUTCOME_FAILED) {
    if (hindsight_follows(sim, actor))
      activity_remember_failure(sim, actor, activity, failure);
    uint32_t event = report_step(sim, EVENT_FAIL, actor, activity, failure_for_host(&scope, failure, arena));
    report_publish(sim, event, actor, &activity->step, failure.need);
  } else if (stage >= STAGE_RUNNING) {
    report_publish(sim, report_step(sim, EVENT_STOP, actor, activity, NULL), actor, &activity->step, NULL);
  }
  vacate(sim, actor, activity);
  record_ending(sim,
                (Ending){actor, leader, activity->step, outcome, failure_for_players(&scope, failure, arena),
                         failure.is_passing, failure.is_hosts ? failure.reason : NULL});
  if (stage == STAGE_RUNNING)
    sim->everyone->step_ended(sim, actor, &activity->step, NULL);
}

// A step that two are doing together fails for the one who is left.
static void end_early(Sim *sim, Entity actor, Activity *activity, Outcome outcome, Failure failure) {
  Entity other = activity->stage >= STAGE_RUNNING ? activity->partner : NONE;
  abandon(sim, actor, activity, outcome, failure);
  Activity *left = activity_of(sim, other);
  if (left)
    abandon(sim, other, left, OUTCOME_FAILED, (Failure){.reason = "The other has broken off."});
}

void activity_fail(Sim *sim, Entity actor, Activity *activity, Failure failure) {
  end_early(sim, actor, activity, OUTCOME_FAILED, failure);
}

void actions_stop(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  if (activity)
    end_early(sim, actor, activity, OUTCOME_STOPPED, (Failure){.reason = "You stopped."});
}
