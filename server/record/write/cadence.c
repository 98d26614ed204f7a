// A seek plays the deltas since the last keyframe, and `why` simulates those ticks again, so the distance
// between keyframes bounds the time of both. One is due after MOST_TICKS, MOST_CHANGES or MOST_MICROSECONDS
// of CPU time, whichever comes first. Saving a large world is slow, so the last two limits grow with its size
// and with the time that the last save took.
#include "server/record/write/cadence.h"

#include <time.h>

enum {
  MOST_TICKS = 20000,
  MOST_CHANGES = 1200000,
  MOST_MICROSECONDS = 400000,
  // A large world waits longer, so that keyframes stay a small part of its file and of its time.
  CHANGES_PER_ENTITY = 25,
  TIME_PER_TIME_SAVING = 50,
  SAVING_PER_TICK = 300, // microseconds; so a save that makes its tick late comes in under 1% of ticks
  // The CPU time allowed for waking up for an idle tick. It is not counted, because simulating again does not
  // spend it, and an idle session would otherwise fill its file with keyframes.
  IDLE_TICK_MICROSECONDS = 40,
  KEYFRAMES_PER_KEPT = 4, // history is dropped at keyframes, so up to a quarter more is kept
  // Reading the CPU clock costs more than an idle tick, so it is read only this often, or after a busy tick.
  TICKS_PER_LOOK = 64,
  CHANGES_WORTH_A_LOOK = 16,
};

static int64_t microseconds(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

int64_t cadence_stopwatch(void) {
  return microseconds(CLOCK_THREAD_CPUTIME_ID);
}

void cadence_restart(Cadence *cadence, int64_t started) {
  int64_t now = cadence_stopwatch();
  int64_t saving = now - started;
  *cadence = (Cadence){
      .least_ticks = saving / SAVING_PER_TICK,
      .affordable = now + saving * TIME_PER_TIME_SAVING,
      .due = microseconds(CLOCK_PROCESS_CPUTIME_ID) + MOST_MICROSECONDS,
  };
}

bool cadence_tick(Cadence *cadence, const Sim *sim, Tick kept) {
  const State *state = sim->state;
  uint64_t entities = state_count(state, state->schema->kinds.items[ROOT_KIND]);
  cadence->ticks++;
  cadence->changes += state->changes.count;
  cadence->due += state->changes.count ? 0 : IDLE_TICK_MICROSECONDS;
  if (cadence->ticks >= MOST_TICKS ||
      cadence->changes >= GREATER(MOST_CHANGES, CHANGES_PER_ENTITY * entities))
    return true;
  if (kept && cadence->ticks >= GREATER(kept / KEYFRAMES_PER_KEPT, cadence->least_ticks) &&
      cadence->ticks >= TICKS_PER_SECOND)
    return true;
  bool looks = cadence->ticks % TICKS_PER_LOOK == 0 || state->changes.count >= CHANGES_WORTH_A_LOOK;
  return looks && cadence->ticks >= cadence->least_ticks &&
         microseconds(CLOCK_PROCESS_CPUTIME_ID) >= cadence->due && cadence_stopwatch() >= cadence->affordable;
}
