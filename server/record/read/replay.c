// Seeking loads the latest keyframe before the tick and applies the deltas from there, or goes on from the
// current tick if that lies between the two. Events are decoded only for the tick that is sought. The state's
// hash is checked at the end of each block, and crossing into another segment loads its schema and first
// keyframe.
#include "server/record/read/replay.h"

#include "server/session/save.h"

Replay *replay_new(const Recording *recording) {
  Replay *replay = NEW(Replay);
  replay->recording = recording;
  replay->frame.events = &replay->events;
  replay->deltas = (ColumnReader){recording, .column = COLUMN_DELTAS};
  replay->event_reader = (ColumnReader){recording, .column = COLUMN_EVENTS};
  return replay;
}

void replay_free(Replay *replay) {
  if (!replay)
    return;
  state_free(replay->state);
  schema_free(replay->schema);
  events_free(&replay->events);
  column_reader_free(&replay->deltas);
  column_reader_free(&replay->event_reader);
  free(replay);
}

static void find_segment_end(Replay *replay) {
  replay->segment_end = segment_end(replay->recording, replay->keyframe.segment);
  replay->checked_last = replay->recording->last;
}

bool replay_load(Replay *replay, Keyframe keyframe, Error *error) {
  Database *database = replay->recording->database;
  bool same_segment = replay->schema && keyframe.segment == replay->keyframe.segment;
  Schema *schema = same_segment ? replay->schema : segment_schema(database, keyframe.segment);
  State *state = schema ? keyframe_state(database, keyframe, schema) : NULL;
  if (state)
    state_free(replay->state);
  if (!same_segment)
    schema_free(state ? replay->schema : schema);
  if (!state) {
    database_ok(database, error);
    return false;
  }
  replay->schema = schema;
  replay->frame.state = replay->state = state;
  replay->frame.tick = keyframe.tick;
  replay->keyframe = keyframe;
  events_clear(&replay->events);
  column_reader_rewind(&replay->deltas);
  column_reader_rewind(&replay->event_reader);
  find_segment_end(replay);
  return database_ok(database, error);
}

static void apply_delta(Replay *replay, Tick tick) {
  Database *database = replay->recording->database;
  ByteCursor bytes = column_reader_at(&replay->deltas, tick);
  Error error;
  if (bytes.left && !state_decode(bytes.at, bytes.left, replay->state, &error))
    database_damaged(database, "tick %d: %s", tick, error.message);
  // Another engine may hash in another way.
  const ColumnReader *reader = &replay->deltas;
  if (reader->has_hash && reader->unread == (int64_t)tick + 1 && replay->keyframe.engine == ENGINE_VERSION &&
      reader->hash != replay->state->hash)
    database_damaged(database, "the state at tick %d does not match its hash", tick);
}

bool replay_skip(Replay *replay, Error *error) {
  const Recording *recording = replay->recording;
  Tick tick = replay->frame.tick + 1;
  if (replay->checked_last != recording->last)
    find_segment_end(replay);
  if (replay->segment_end == replay->frame.tick &&
      !replay_load(replay, keyframe_up_to(recording, replay->frame.tick), error))
    return false;
  if (replay->frame.tick + 1 != tick)
    database_damaged(recording->database, "a segment has no keyframe");
  state_settle(replay->state);
  events_clear(&replay->events);
  replay->frame.tick = tick;
  apply_delta(replay, tick);
  return database_ok(recording->database, error);
}

bool replay_read_events(Replay *replay, Error *error) {
  Database *database = replay->recording->database;
  ByteCursor bytes = column_reader_at(&replay->event_reader, replay->frame.tick);
  if (bytes.left &&
      !events_decode(bytes.at, bytes.left, replay->state->texts.language_count, &replay->events, error))
    database_damaged(database, "tick %d: %s", replay->frame.tick, error->message);
  return database_ok(database, error);
}

bool replay_next(Replay *replay, Error *error) {
  return replay_skip(replay, error) && replay_read_events(replay, error);
}

bool replay_seek(Replay *replay, Tick tick, Error *error) {
  if (!recording_has_tick(replay->recording, tick, error))
    return false;
  Keyframe keyframe = keyframe_leading_to(replay->recording, tick);
  bool on_the_way = replay->state && keyframe.segment == replay->keyframe.segment &&
                    replay->frame.tick >= keyframe.tick && replay->frame.tick < tick;
  if (!on_the_way && !replay_load(replay, keyframe, error))
    return false;
  while (replay->frame.tick + 1 < tick)
    if (!replay_skip(replay, error))
      return false;
  return replay->frame.tick >= tick || replay_next(replay, error);
}
