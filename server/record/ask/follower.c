#include "server/record/ask/follower.h"

#include "server/record/ask/questions.h"

// Stands between the state and the session's own observer.
typedef struct Eavesdropper {
  Sim *sim;
  const char *name;
  void (*observer)(void *context, const Record *record, const Change *change);
  void *observer_context;
} Eavesdropper;

static void observe(void *context, const Record *record, const Change *change) {
  const Eavesdropper *eavesdropper = context;
  Sim *sim = eavesdropper->sim;
  const char *name = eavesdropper->name;
  // As in actor_named, letter case counts only between two that differ in nothing else.
  if (change->type == CHANGE_ADD && name && !strcasecmp(record->name, name) &&
      (!strcmp(record->name, name) || !state_record(sim->state, sim->hindsight->subject)))
    sim->hindsight->subject = record->id;
  hindsight_notice(sim, record, change);
  eavesdropper->observer(eavesdropper->observer_context, record, change);
}

static void end_phase(void *context, Phase phase) {
  Sim *sim = context;
  sim->hindsight->is_in_commands = phase + 1 == PHASE_COUNT;
  sim->hindsight->last_old = sim->state->last_id;
}

static bool begin(Follower *follower, Rerun *rerun, Keyframe from, const char *name, Error *error) {
  follower_stop(follower, rerun);
  if (!rerun_reach(rerun, from, from.tick, error))
    return false;
  Sim *sim = rerun->session->sim;
  const Record *subject = name ? actor_named(sim->state, sim->tick, name, &(Error){0}) : NULL;
  *follower = (Follower){NEW(Hindsight), name ? string_copy(name) : NULL, from.id};
  *follower->hindsight = (Hindsight){from.tick, .subject = subject ? subject->id : NO_SUBJECT};
  sim->hindsight = follower->hindsight;
  end_phase(sim, PHASE_COUNT - 1);
  return true;
}

bool follower_reach(Follower *follower, Rerun *rerun, Keyframe from, Tick tick, const char *name,
                    Error *error) {
  bool goes_on = rerun->session && follower->keyframe == from.id && rerun->session->sim->tick <= tick &&
                 name && follower->name && !strcmp(follower->name, name);
  if (!goes_on && !begin(follower, rerun, from, name, error))
    return false;
  Session *session = rerun->session;
  State *state = session->sim->state;
  Eavesdropper eavesdropper = {session->sim, name, state->observer, state->observer_context};
  state->observer = observe;
  state->observer_context = &eavesdropper;
  session->phase_ended = end_phase;
  session->phase_context = session->sim;
  bool reached = rerun_reach(rerun, from, tick, error);
  if (rerun->session) {
    state->observer = eavesdropper.observer;
    state->observer_context = eavesdropper.observer_context;
    session->phase_ended = NULL;
  }
  return reached;
}

const Sim *follower_watch(Follower *follower, Rerun *rerun, Tick tick, Error *error) {
  Keyframe from = keyframe_leading_to(rerun->recording, tick);
  return follower_reach(follower, rerun, from, tick, NULL, error) ? rerun->session->sim : NULL;
}

void follower_stop(Follower *follower, Rerun *rerun) {
  if (rerun->session)
    rerun->session->sim->hindsight = NULL;
  hindsight_free(follower->hindsight);
  free(follower->name);
  *follower = (Follower){0};
}
