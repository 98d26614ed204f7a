// The clock: calls `tick` 20 times a second, times a speed, and obeys the host's pause, resume, step and
// speed. Each tick is due a fixed time after the last was due, so lateness does not add up.
#pragma once
#include "server/net/server.h"

typedef struct Pacer {
  uv_timer_t timer;
  // Runs a tick. False says that there was none to run: the pacer then sleeps until it is woken.
  bool (*tick)(void *context);
  void *context;
  bool paused;
  double speed;
  uint64_t due;   // of the next tick, in nanoseconds
  bool is_driven; // by pacer_advance, and not by the timer
  double owed;    // then: the part of a tick that has passed since the last
} Pacer;

void pacer_start(Pacer *pacer, uv_loop_t *loop, bool (*tick)(void *context), void *context);
void pacer_wake(Pacer *pacer);
// Runs an overdue tick now, without waiting for the loop.
void pacer_run_due(Pacer *pacer);
// From now on, time passes only in pacer_advance.
void pacer_drive(Pacer *pacer);
// Lets that much time pass, and returns how many ticks that ran.
uint32_t pacer_advance(Pacer *pacer, double seconds);
// Whether pacer_advance would try to run a tick.
bool pacer_is_due(const Pacer *pacer, double seconds);
// For Feed.control. Afterwards, tell the server of `paused` and `speed`.
Verdict pacer_control(Pacer *pacer, const char *verb, const char *argument, Error *error);
// During a tick: when the next one is due, as uv_hrtime counts.
uint64_t pacer_next_due(const Pacer *pacer);
void pacer_close(Pacer *pacer);
