#include "server/record/verify.h"

#include "server/record/read/rerun.h"
#include "server/session/save.h"

// Seeks start from keyframes, so each must hold what playing up to it gives.
static bool check_keyframe(const Replay *played, Keyframe keyframe, Error *error) {
  Database *database = played->recording->database;
  State *state = keyframe_state(database, keyframe, played->schema);
  if (state && state->hash != played->state->hash)
    database_damaged(database, "the keyframe at tick %d is not what the ticks before it lead to",
                     keyframe.tick);
  state_free(state);
  Unpacked parts = {0};
  keyframe_parts(database, keyframe, &parts);
  unpacked_free(&parts);
  return database_ok(database, error);
}

static bool verify_from(Rerun *rerun, Keyframe keyframe, Verification *verification, Error *error) {
  Keyframe segment_start = keyframe;
  do {
    if (keyframe.segment != segment_start.segment)
      segment_start = keyframe;
    if (keyframe.engine != ENGINE_VERSION)
      verification->engine = keyframe.engine;
    keyframe = keyframe_after(rerun->recording, keyframe);
    Tick end = keyframe.id ? LESSER(keyframe.tick, verification->to) : verification->to;
    if (!rerun_reach(rerun, segment_start, end, error))
      return false;
    if (keyframe.segment == segment_start.segment && keyframe.tick == end &&
        !check_keyframe(rerun->replay, keyframe, error))
      return false;
    if (verification->progress)
      verification->progress(verification->progress_context, end, verification->to);
  } while (keyframe.id && keyframe.tick < verification->to);
  return database_ok(rerun->recording->database, error);
}

bool recording_verify(const Recording *recording, Verification *verification, Error *error) {
  Rerun *rerun = rerun_new(recording, verification->threads);
  Keyframe keyframe = keyframe_leading_to(recording, verification->from);
  verification->engine = ENGINE_VERSION;
  verification->from = GREATER(keyframe.tick + 1, recording->first);
  verification->from = LESSER(verification->from, verification->to);
  bool same = verify_from(rerun, keyframe, verification, error);
  if (!same && error->status == STATUS_NO) {
    verification->difference = rerun->difference;
    rerun->difference = (Difference){0};
  }
  rerun_free(rerun);
  return same;
}
