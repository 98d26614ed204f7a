// When a keyframe is due: before playing, or simulating again, all that came after the last would take long.
// Nothing that is simulated depends on it, so it may look at a clock.
#pragma once
#include "server/sim/sim.h"

typedef struct Cadence {
  uint32_t ticks; // since the last keyframe, as are the changes
  uint64_t changes;
  int64_t least_ticks;
  int64_t affordable; // on the stopwatch
  int64_t due;        // in the CPU time of all threads
} Cadence;

int64_t cadence_stopwatch(void);
// This thread has saved the session, beginning when the stopwatch showed `started`.
void cadence_restart(Cadence *cadence, int64_t started);
// Counts the tick just simulated, and says whether one is due. `kept` is as in recorder_keep, or 0.
bool cadence_tick(Cadence *cadence, const Sim *sim, Tick kept);
