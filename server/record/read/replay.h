// Plays a recording from its keyframes and deltas. It loads no world and simulates nothing, so a
// recording looks the same under every engine.
#pragma once
#include "proto/model/frame.h"
#include "server/record/file/columns.h"

typedef struct Replay {
  const Recording *recording;
  Frame frame;       // where it stands; `state` is NULL until it has been put somewhere
  Keyframe keyframe; // from which it has played

  Schema *schema;
  State *state;
  Events events;
  Tick segment_end; // as far as was known when the recording ended at `checked_last`
  Tick checked_last;
  ColumnReader deltas;
  ColumnReader event_reader;
} Replay;

// The recording must outlive it, and may be brought up to date meanwhile.
Replay *replay_new(const Recording *recording);
void replay_free(Replay *replay);

// Stands at the keyframe, without changes or events.
bool replay_load(Replay *replay, Keyframe keyframe, Error *error);
// Gives the same frame as playing up to there would.
bool replay_seek(Replay *replay, Tick tick, Error *error);
// The recording must have a further tick. The state and the schema are replaced if that is in another
// segment. Skipping leaves its events unread, which is quicker.
bool replay_next(Replay *replay, Error *error);
bool replay_skip(Replay *replay, Error *error);
bool replay_read_events(Replay *replay, Error *error);
