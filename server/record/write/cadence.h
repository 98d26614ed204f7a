// Decides when to write a keyframe. Nothing that is simulated depends on this, so it may look at a clock.
#pragma once
#include "server/sim/sim.h"

typedef struct Cadence {
  uint32_t ticks; // since the last keyframe, as are the changes
  uint64_t changes;
  int64_t least_ticks;
  int64_t affordable; // the stopwatch's time at which another save is cheap enough
  int64_t due;        // the process's CPU time at which a keyframe is due
} Cadence;

int64_t cadence_stopwatch(void);
// Call after saving the session on this thread. `started` is cadence_stopwatch from before the save.
void cadence_restart(Cadence *cadence, int64_t started);
// Counts the tick just simulated, and says whether one is due. `kept` is as in recorder_keep, or 0.
bool cadence_tick(Cadence *cadence, const Sim *sim, Tick kept);
