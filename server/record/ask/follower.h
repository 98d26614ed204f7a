// Simulates a recording again with a Hindsight, which learns what the recording does not hold.
#pragma once
#include "server/record/read/rerun.h"
#include "server/sim/hindsight.h"

// A zeroed one follows nobody.
typedef struct Follower {
  Hindsight *hindsight;
  char *name;       // of its subject as it was asked for, or NULL
  int64_t keyframe; // the id of the one from which it has followed
} Follower;

// Brings the rerun from the keyframe to the tick, or from where it is if the last call was for the same name
// and keyframe. Its session then has the hindsight. The name may be NULL.
bool follower_reach(Follower *follower, Rerun *rerun, Keyframe from, Tick tick, const char *name,
                    Error *error);
// The same for no subject, from the keyframe that leads to the tick. NULL after an error.
const Sim *follower_watch(Follower *follower, Rerun *rerun, Tick tick, Error *error);
// To be called before anything else moves the rerun, or frees it.
void follower_stop(Follower *follower, Rerun *rerun);
