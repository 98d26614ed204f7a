// The phase of a tick in which steps end, and the news from outside that makes them.
#include "server/actions/activity.h"
#include "server/sim/aggregates.h"
#include "server/space/space.h"

void actions_open(Sim *sim) {
  sim->actions = NEW(Actions);
  witnesses_find_actions(sim);
}

void actions_close(Sim *sim) {
  Actions *actions = sim->actions;
  EACH(activity, actions->activities) {
    ARRAY_FREE(activity->claims);
    if (activity->expectations)
      ARRAY_FREE(*activity->expectations);
    free(activity->expectations);
  }
  ARRAY_FREE(actions->activities);
  ARRAY_FREE(actions->unused);
  ARRAY_FREE(actions->by_slot);
  map_free(&actions->lines);
  ARRAY_FREE(actions->inviters);
  map_free(&actions->by_host_id);
  ARRAY_FREE(actions->cut_steps);
  arena_free(&actions->cut_names);
  ARRAY_FREE(actions->endings);
  ARRAY_FREE(actions->woken);
  ARRAY_FREE(actions->reads);
  ARRAY_FREE(actions->watchers);
  ARRAY_FREE(actions->audience);
  ARRAY_FREE(actions->onlookers);
  ARRAY_FREE(actions->witnesses.seers);
  ARRAY_FREE(actions->witnesses.hearers);
  ARRAY_FREE(actions->deeds);
  ARRAY_FREE(actions->beholders);
  free(actions->is_witnessed);
  free(actions);
}

void actions_begin_tick(Sim *sim) {
  sim->actions->endings.count = 0;
  if (sim->actions->cut_steps.count)
    cut_steps_report(sim);
}

bool actions_report(Sim *sim, int64_t id, bool done, const char *reason) {
  Entity actor = (Entity)map_get(&sim->actions->by_host_id, (uint64_t)id);
  Activity *activity = activity_of(sim, actor);
  if (!activity || activity->awaiting != AWAITING_HOST)
    return false;
  activity->awaiting = AWAITING_NOTHING;
  if (done) {
    activity_wake_at(sim, actor, sim->tick);
    return true;
  }
  Failure failure = {.reason = reason ? reason : "The host says that it failed.", .is_hosts = reason != NULL};
  host_walk_end(sim, activity, EVENT_FAIL, failure.reason);
  activity_fail(sim, actor, activity, failure);
  return true;
}

void actions_dialogue_queued(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  assert(activity && activity->stage == STAGE_RUNNING);
  if (activity->step.action->takes == TAKES_DIALOGUE)
    activity->awaiting = AWAITING_DIALOGUE;
}

void actions_dialogue_ended(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  if (!activity || activity->awaiting != AWAITING_DIALOGUE)
    return;
  activity->awaiting = AWAITING_NOTHING;
  activity_wake_at(sim, actor, sim->tick);
}

static bool is_due(const Sim *sim, const Activity *activity) {
  return activity->stage == STAGE_RUNNING && !activity->awaiting && !activity->expecting &&
         sim->tick >= activity->ends;
}

bool actions_is_finishing(const Sim *sim, Entity actor) {
  const Activity *activity = activity_of(sim, actor);
  if (activity && activity->stage == STAGE_JOINED)
    activity = activity_of(sim, activity->partner);
  return activity && activity->stage == STAGE_RUNNING && !activity->awaiting && sim->tick >= activity->ends &&
         (!activity->expecting || expectations_met(sim, activity, NULL));
}

// Why it has waited too long, or NULL.
static const char *timeout_reason(const Sim *sim, const Activity *activity) {
  if (sim->tick < activity->deadline || activity->stage == STAGE_WALKING)
    return NULL;
  if (activity->stage == STAGE_INVITING)
    return state_builtin(sim->state, activity->partner, FIELD_IS_PLAYER) ? "No answer came in time." : NULL;
  if (activity->awaiting == AWAITING_HOST)
    return "The host did not report it in time.";
  return activity->expecting && !activity->awaiting ? "What it waited for did not happen in time." : NULL;
}

static bool can_proceed(const Sim *sim, Entity actor, const Activity *activity) {
  if (activity->stage == STAGE_IN_LINE)
    return claims_may_overtake(sim, actor, activity);
  if (activity->stage != STAGE_WALKING)
    return false;
  return host_does_walks(sim) ? host_walk_has_news(sim, activity)
                              : space_journey(sim, actor) != JOURNEY_UNDER_WAY;
}

// Adds those who have been woken meanwhile to those who still have a step. False if there are none.
static bool gather_woken(Sim *sim) {
  aggregates_refresh(sim);
  if (!wakeups_pending(sim, INBOX_ACTIONS))
    return false;
  EACH(sleeper, sim->actions->woken)
    if (activity_of(sim, sleeper->owner))
      wake_now(sim, INBOX_ACTIONS, *sleeper);
  wakeups_take_all(sim, INBOX_ACTIONS, &sim->actions->woken);
  return true;
}

static void visit_woken(Sim *sim, void (*visit)(Sim *sim, Entity actor)) {
  const Sleepers *woken = &sim->actions->woken;
  for (uint32_t i = 0; i < woken->count; i++) {
    if (i % BATCH_SIZE == 0) {
      RecordBatch actors = sleepers_batch(sim, woken, i);
      actions_prefetch_changes(sim, &actors);
    }
    visit(sim, woken->items[i].owner);
  }
}

static void end_if_due(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  if (!activity || !is_due(sim, activity) || !activity_is_possible(sim, actor, activity, NULL))
    return;
  bool needs_reach = !activity->step.action->expects.count;
  // One who has made way for another finishes when it is back.
  if (needs_reach && space_is_displaced(sim, actor) &&
      !space_within_reach(sim, actor, activity->destination, activity->reach, NULL))
    activity_wake_at(sim, actor, activity->ends = sim->tick + 1);
  else if (!needs_reach || activity_is_in_reach(sim, actor, activity))
    activity_complete(sim, actor, activity);
}

static void look_at_expectations(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  if (!activity || !activity->expecting || !expectations_met(sim, activity, NULL))
    return;
  activity->expecting = false;
  end_if_due(sim, actor);
}

static void look_at_needs(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  if (!activity || activity->stage == STAGE_JOINED || !activity_review(sim, actor, activity))
    return;
  const char *timeout = timeout_reason(sim, activity);
  if (timeout)
    activity_fail(sim, actor, activity, (Failure){.reason = timeout});
  else if (can_proceed(sim, actor, activity))
    activity_wake_at(sim, actor, sim->tick);
}

void actions_advance(Sim *sim) {
  Sleepers *woken = &sim->actions->woken;
  woken->count = 0;
  if (!gather_woken(sim))
    return;
  visit_woken(sim, end_if_due);
  gather_woken(sim);
  do {
    EACH(sleeper, *woken)
      look_at_expectations(sim, sleeper->owner);
  } while (gather_woken(sim));
  visit_woken(sim, look_at_needs);
}

static void start_if_ready(Sim *sim, Entity actor) {
  Activity *activity = activity_of(sim, actor);
  if (!activity || activity->stage == STAGE_JOINED)
    return;
  if (can_proceed(sim, actor, activity)) {
    if (activity_review(sim, actor, activity))
      activity_proceed(sim, actor, activity);
    return;
  }
  // A failure's event must name what is gone before this tick forgets it. All else waits for its phase.
  bool expected = activity->expecting && expectations_met(sim, activity, NULL);
  if (expected || !activity_names_gone(sim, activity, NULL) || activity_review(sim, actor, activity))
    activity_wake_at(sim, actor, sim->tick);
}

void actions_start_waiting(Sim *sim) {
  sim->actions->woken.count = 0;
  gather_woken(sim);
  visit_woken(sim, start_if_ready);
}
