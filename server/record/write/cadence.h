// Decides when to write a keyframe. Nothing that is simulated depends on this, so it may look at a clock.
#pragma once
#include "server/sim/sim.h"

typedef struct Cadence {
  uint32_t ticks; // since the last keyframe, as are the changes
  uint64_t changes;
  int64_t least_ticks;
  int64_t due;                 // the process's CPU time at which a keyframe is due
  int64_t allowed;             // from the last one until then
  const uint64_t *nanoseconds; // if set, the time that counts in place of that
} Cadence;

void cadence_count_time(Cadence *cadence, const uint64_t *nanoseconds);

// Call after saving a keyframe of that size.
void cadence_restart(Cadence *cadence, size_t bytes);
// Counts the tick just simulated, and says whether one is due. `kept` is as in recorder_keep, or 0.
bool cadence_tick(Cadence *cadence, const Sim *sim, Tick kept);
// Whether twice the CPU time has passed after which one is due.
bool cadence_is_overdue(const Cadence *cadence);
