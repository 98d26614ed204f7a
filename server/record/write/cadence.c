// A seek plays the deltas since the last keyframe, and `why` simulates those ticks again, so the distance
// between keyframes bounds the time of both. One is due after MOST_TICKS, MOST_CHANGES or MOST_MICROSECONDS
// of CPU time, whichever comes first. Saving a large world is slow, so the last two grow with its size.
#include "server/record/write/cadence.h"

#include <time.h>

enum {
  MOST_TICKS = 20000,
  MOST_CHANGES = 1200000,
  MOST_MICROSECONDS = 400000,
  // A large world waits longer, so that keyframes stay a small part of its file and of its time.
  CHANGES_PER_ENTITY = 25,
  // These count the last keyframe's bytes. Saving them takes about an eighth of the time that they allow.
  BYTES_PER_MICROSECOND = 13,
  BYTES_PER_TICK = 256 << 10,
  // The CPU time allowed for waking up for an idle tick. It is not counted, because simulating again does not
  // spend it, and an idle session would otherwise fill its file with keyframes.
  IDLE_TICK_MICROSECONDS = 40,
  KEYFRAMES_PER_KEPT = 4, // history is dropped at keyframes, so up to a quarter more is kept
  // Reading the CPU clock costs more than an idle tick, so it is read only this often, or after a busy tick.
  TICKS_PER_LOOK = 64,
  CHANGES_WORTH_A_LOOK = 16,
};

static int64_t cpu_microseconds(const Cadence *cadence) {
  if (cadence->nanoseconds)
    return (int64_t)(*cadence->nanoseconds / 1000);
  struct timespec now;
  clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
  return now.tv_sec * 1000000 + now.tv_nsec / 1000;
}

void cadence_count_time(Cadence *cadence, const uint64_t *nanoseconds) {
  cadence->due -= cpu_microseconds(cadence);
  cadence->nanoseconds = nanoseconds;
  cadence->due += cpu_microseconds(cadence);
}

void cadence_restart(Cadence *cadence, size_t bytes) {
  int64_t allowed = (int64_t)GREATER(MOST_MICROSECONDS, bytes / BYTES_PER_MICROSECOND);
  *cadence = (Cadence){
      .nanoseconds = cadence->nanoseconds,
      .least_ticks = (int64_t)(bytes / BYTES_PER_TICK),
      .due = cpu_microseconds(cadence) + allowed,
      .allowed = allowed,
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
  return looks && cadence->ticks >= cadence->least_ticks && cpu_microseconds(cadence) >= cadence->due;
}

bool cadence_is_overdue(const Cadence *cadence) {
  return cpu_microseconds(cadence) >= cadence->due + cadence->allowed;
}
