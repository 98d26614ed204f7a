#include "server/record/read/revive.h"

#include "proto/base/unicode.h"
#include "server/record/read/rerun.h"
#include "server/session/reload.h"

// Without simulating. Only a keyframe knows more than the state.
static bool carry_recorded(Rerun *rerun, Keyframe keyframe, Tick tick, const World *world, Revival *out,
                           Error *error) {
  const Recording *recording = rerun->recording;
  Replay *replay = rerun->replay;
  bool at_keyframe = keyframe.tick == tick;
  if (!(at_keyframe ? replay_load(replay, keyframe, error) : replay_seek(replay, tick, error)))
    return false;
  Unpacked parts = {0};
  Moment moment = {replay->state, tick, recording->seed,
                   at_keyframe ? keyframe_parts(recording->database, keyframe, &parts) : NULL, rerun->world};
  if (database_ok(recording->database, error))
    out->session = session_carry_over(&moment, world, rerun->threads, &out->losses, error);
  unpacked_free(&parts);
  return out->session;
}

static bool make_session(Rerun *rerun, Tick tick, const World *edited, Revival *out, Error *error) {
  Keyframe keyframe = keyframe_up_to(rerun->recording, tick);
  if (!rerun_load_world(rerun, keyframe.segment, error) && (error->status != STATUS_NO || !edited)) {
    Error cause = *error;
    return cause.status == STATUS_NO &&
           error_set(error, STATUS_BAD_INPUT, "%s; name a corrected world to go on under", cause.message);
  }
  bool same_engine = keyframe.engine == ENGINE_VERSION;
  bool same_world = rerun->world && (!edited || worlds_are_same(rerun->world, edited));
  const World *world = edited ? edited : rerun->world;
  if (!same_engine)
    buffer_format(&out->losses,
                  "plans are made anew: the session was recorded by engine %lld, and this is engine %d\n",
                  (long long)keyframe.engine, ENGINE_VERSION);
  if (keyframe.tick == tick && !(same_engine && same_world))
    return carry_recorded(rerun, keyframe, tick, world, out, error);

  if (!rerun_reach(rerun, keyframe, tick, error)) {
    if (error->status != STATUS_NO)
      return false;
    buffer_format(&out->losses, "running steps, timers, and queued dialogue and commands are dropped: %s\n",
                  error->message);
    return carry_recorded(rerun, keyframe, tick, world, out, error);
  }
  out->exact = same_engine && same_world;
  out->session = out->exact ? rerun->session : session_reload(rerun->session, world, &out->losses, error);
  if (out->exact)
    rerun->session = NULL;
  return out->session;
}

bool revive(const Recording *recording, Tick tick, Edit edit, uint32_t threads, Revival *out, Error *error) {
  World *edited = edit.world;
  *out = (Revival){0};
  Rerun *rerun = rerun_new(recording, threads);
  bool made = make_session(rerun, tick, edited, out, error);
  if (edited && !out->exact) {
    out->world = edited;
  } else {
    world_free(edited);
    out->world = rerun->world;
    rerun->world = NULL;
  }
  rerun_free(rerun);
  if (!made)
    revival_free(out);
  return made;
}

void revival_report(const Revival *revival, FILE *out) {
  char *lines = string_copy(buffer_string(&revival->losses));
  Buffer shown = {0};
  char *rest = NULL;
  for (char *line = strtok_r(lines, "\n", &rest); line && out; line = strtok_r(NULL, "\n", &rest)) {
    buffer_truncate(&shown, 0);
    unicode_printable(&shown, line);
    fprintf(out, "warning: %s\n", buffer_string(&shown));
  }
  buffer_free(&shown);
  free(lines);
}

void revival_free(Revival *revival) {
  session_free(revival->session);
  world_free(revival->world);
  buffer_free(&revival->losses);
}
