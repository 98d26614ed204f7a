// Simulates a recording again from a keyframe and its commands. The recording is played alongside, and
// every tick is checked against it, so that what this shows is what happened.
#pragma once
#include "server/record/read/difference.h"
#include "server/record/read/replay.h"
#include "server/session/session.h"

typedef struct Rerun {
  const Recording *recording;
  uint32_t threads;
  Replay *replay;
  World *world; // of `world_segment`
  int64_t world_segment;
  Session *session;      // NULL until it has been started, and after a difference
  Difference difference; // its field is empty unless there was one

  // Those of the ticks before `commands_end`.
  ARRAY(Command) commands;
  ARRAY(Tick) command_ticks;
  uint32_t next_command;
  int64_t commands_end;
  Arena command_arena;
  Buffer scratch;
} Rerun;

Rerun *rerun_new(const Recording *recording, uint32_t threads);
void rerun_free(Rerun *rerun);

// These fail with STATUS_NO if this engine cannot do what the recorded one did.
bool rerun_load_world(Rerun *rerun, int64_t segment, Error *error);
// Brings the session to a tick of the keyframe's segment. Goes on from where it is if that is nearer.
bool rerun_reach(Rerun *rerun, Keyframe from, Tick tick, Error *error);
bool rerun_step(Rerun *rerun, Error *error);
