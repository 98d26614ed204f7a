// Tries three ways, the most faithful first. Under the same world and engine, simulating from the last
// keyframe gives the exact session. Under an edited world or another engine, that session is then carried
// over as in a reload. If simulating does not reproduce the recording, the recorded state alone is carried
// over, and running steps, timers and queues are listed as lost.
#include "server/record/read/restore.h"

#include "proto/base/unicode.h"
#include "server/actions/actions.h"
#include "server/record/read/rerun.h"
#include "server/session/reload.h"

// Safe for a terminal.
static void write_lines(const char *text, const char *prefix, Log *log) {
  char *lines = string_copy(text);
  Buffer shown = {0};
  char *rest = NULL;
  for (char *line = strtok_r(lines, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
    buffer_truncate(&shown, 0);
    unicode_printable(&shown, line);
    log_format(log, "%s%s", prefix, buffer_string(&shown));
  }
  buffer_free(&shown);
  free(lines);
}

// Stores the result of carrying a session over, which is NULL if that was refused. Frees `losses`.
static bool take_carried(Session *session, Buffer *losses, RestoredSession *out, Error *error) {
  out->session = session;
  if (session) {
    buffer_add(&out->losses, buffer_string(losses));
  } else if (error->status == STATUS_NO) {
    buffer_add(&out->refused_losses, buffer_string(losses));
    error_set(
        error, STATUS_BAD_INPUT,
        "this world would lose the played data above. Mark what was renamed with `was: OLD_NAME`, or go on "
        "without that data with --accept-losses");
  }
  buffer_free(losses);
  return session;
}

// Ends the `takes: host` steps that were running, so that a game engine does not wait on them. They are found
// from the keyframe and the events since.
static bool end_host_steps(Rerun *rerun, Keyframe keyframe, Sim *sim, Error *error) {
  Replay *replay = rerun->replay;
  if (!replay_load(replay, keyframe, error))
    return false;
  Unpacked parts = {0};
  actions_recall_keyframe(sim,
                          packed_get(keyframe_parts(rerun->recording->database, keyframe, &parts), "actions"),
                          replay->state);
  unpacked_free(&parts);
  while (replay->frame.tick < sim->tick) {
    if (!replay_next(replay, error))
      return false;
    actions_follow_recording(sim, &replay->events, replay->state);
  }
  return true;
}

// Carries the recorded state over without simulating. Plans, timers and queues survive only if the tick is a
// keyframe's.
static bool carry_recorded(Rerun *rerun, Keyframe keyframe, Tick tick, Edit edit, RestoredSession *out,
                           Error *error) {
  const Recording *recording = rerun->recording;
  Replay *replay = rerun->replay;
  bool at_keyframe = keyframe.tick == tick;
  if (!(at_keyframe ? replay_load(replay, keyframe, error) : replay_seek(replay, tick, error)))
    return false;
  Unpacked parts = {0};
  Moment moment = {replay->state, tick, recording->seed,
                   at_keyframe ? keyframe_parts(recording->database, keyframe, &parts) : NULL,
                   .world = rerun->world};
  if (database_ok(recording->database, error)) {
    Buffer losses = {0};
    Session *session =
        session_carry_over(&moment, edit.world, edit.accepts_losses, rerun->threads, &losses, error);
    take_carried(session, &losses, out, error);
  }
  unpacked_free(&parts);
  return out->session && (at_keyframe || end_host_steps(rerun, keyframe, out->session->sim, error));
}

static bool make_session(Rerun *rerun, Tick tick, Edit edit, RestoredSession *out, Error *error) {
  const World *edited = edit.world;
  Keyframe keyframe = keyframe_up_to(rerun->recording, tick);
  if (!rerun_load_world(rerun, keyframe.segment, error) && (error->status != STATUS_NO || !edited)) {
    Error cause = *error;
    return cause.status == STATUS_NO &&
           error_set(error, STATUS_BAD_INPUT, "%s; name a corrected world to go on under", cause.message);
  }
  bool same_engine = keyframe.engine == ENGINE_VERSION;
  bool same_world = rerun->world && (!edited || worlds_are_same(rerun->world, edited));
  // If the world is the same, any loss comes from a new engine. The user cannot avoid that, so it is
  // accepted.
  edit = (Edit){edited ? edit.world : rerun->world, edit.accepts_losses || same_world};
  if (!same_engine)
    buffer_format(&out->losses,
                  "plans are made anew: the session was recorded by engine %lld, and this is engine %d\n",
                  (long long)keyframe.engine, ENGINE_VERSION);
  if (keyframe.tick == tick && !(same_engine && same_world))
    return carry_recorded(rerun, keyframe, tick, edit, out, error);

  if (!rerun_reach(rerun, keyframe, tick, error)) {
    if (error->status != STATUS_NO)
      return false;
    buffer_format(&out->losses, "running steps, timers, and queued dialogue and commands are dropped: %s\n",
                  error->message);
    return carry_recorded(rerun, keyframe, tick, edit, out, error);
  }
  out->exact = same_engine && same_world;
  if (out->exact) {
    out->session = rerun->session;
    rerun->session = NULL;
    return true;
  }
  Buffer losses = {0};
  Session *session = session_reload(rerun->session, NULL, edit.world, edit.accepts_losses, &losses, error);
  return take_carried(session, &losses, out, error);
}

bool recording_restore(const Recording *recording, Tick tick, Edit edit, uint32_t threads, Log *log,
                       RestoredSession *out, Error *error) {
  World *edited = edit.world;
  *out = (RestoredSession){0};
  Rerun *rerun = rerun_new(recording, threads);
  bool made = make_session(rerun, tick, edit, out, error);
  if (edited && !out->exact) {
    out->world = edited;
  } else {
    world_free(edited);
    out->world = rerun->world;
    rerun->world = NULL;
  }
  rerun_free(rerun);
  if (log)
    write_lines(buffer_string(made ? &out->losses : &out->refused_losses), made ? "warning: " : "", log);
  if (!made)
    restored_session_free(out);
  return made;
}

void restored_session_free(RestoredSession *restored) {
  session_free(restored->session);
  world_free(restored->world);
  buffer_free(&restored->losses);
  buffer_free(&restored->refused_losses);
}
