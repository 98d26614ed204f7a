#include "server/net/pacer.h"

#include <math.h>

#define MIN_SPEED 0.05
#define MAX_SPEED 1000.0

enum {
  MILLISECOND = 1000000,
  TICK_NANOSECONDS = 1000 * MILLISECOND / TICKS_PER_SECOND,
  // If ticks are later than this, the lost time is skipped and not made up.
  MAX_CATCH_UP = 250 * MILLISECOND,
  // Ticks that are overdue run back to back for this long, and then the sockets get a turn.
  MAX_BURST = 10 * MILLISECOND,
  MAX_STEPS = 1000,
};

static void on_time(uv_timer_t *timer);

static void schedule(Pacer *pacer) {
  uv_update_time(pacer->timer.loop);
  uint64_t now = uv_hrtime();
  uint64_t wait = pacer->due > now ? pacer->due - now : 0;
  // Never 0: libuv would run such a timer again before it looks at any socket.
  uv_timer_start(&pacer->timer, on_time, wait / MILLISECOND + 1, 0);
}

static void on_time(uv_timer_t *timer) {
  Pacer *pacer = timer->data;
  uint64_t start = uv_hrtime();
  if (pacer->due + MAX_CATCH_UP < start)
    pacer->due = start;
  uint64_t now;
  do {
    if (!pacer->tick(pacer->context) || pacer->paused)
      return;
    pacer->due = pacer_next_due(pacer);
    now = uv_hrtime();
  } while (pacer->due <= now && now - start < MAX_BURST);
  schedule(pacer);
}

void pacer_start(Pacer *pacer, uv_loop_t *loop, bool (*tick)(void *context), void *context) {
  *pacer = (Pacer){.tick = tick, .context = context, .speed = 1};
  uv_timer_init(loop, &pacer->timer);
  pacer->timer.data = pacer;
  pacer_wake(pacer);
}

void pacer_wake(Pacer *pacer) {
  uv_handle_t *timer = (uv_handle_t *)&pacer->timer;
  if (pacer->paused || pacer->is_driven || uv_is_active(timer) || uv_is_closing(timer))
    return;
  pacer->due = GREATER(pacer->due, uv_hrtime());
  schedule(pacer);
}

void pacer_run_due(Pacer *pacer) {
  if (!uv_is_active((uv_handle_t *)&pacer->timer) || pacer->due > uv_hrtime())
    return;
  uv_timer_stop(&pacer->timer);
  on_time(&pacer->timer);
}

uint64_t pacer_next_due(const Pacer *pacer) {
  return pacer->due + (uint64_t)(TICK_NANOSECONDS / pacer->speed);
}

void pacer_drive(Pacer *pacer) {
  pacer->is_driven = true;
  uv_timer_stop(&pacer->timer);
}

static double owed_after(const Pacer *pacer, double seconds) {
  return pacer->owed + (seconds > 0 && isfinite(seconds) ? seconds * TICKS_PER_SECOND * pacer->speed : 0);
}

// Three frames of 1.0F / 60 must make a tick, however they were rounded.
bool pacer_is_due(const Pacer *pacer, double seconds) {
  return !pacer->paused && owed_after(pacer, seconds) >= 1 - 1e-6;
}

uint32_t pacer_advance(Pacer *pacer, double seconds) {
  if (pacer->paused)
    return 0;
  pacer->owed = owed_after(pacer, seconds);
  uint32_t ticks = 0;
  for (; pacer_is_due(pacer, 0) && pacer->tick(pacer->context); ticks++)
    pacer->owed = GREATER(pacer->owed - 1, 0);
  pacer->owed = LESSER(pacer->owed, 1); // time in which there was no tick to run is not made up
  return ticks;
}

static bool read_number(const char *text, double least, double most, double *number) {
  char *end;
  *number = strtod(text, &end);
  return end != text && !*end && *number >= least && *number <= most;
}

static void pause_ticks(Pacer *pacer) {
  pacer->paused = true;
  uv_timer_stop(&pacer->timer);
}

static bool step(Pacer *pacer, const char *argument, Error *error) {
  double count = 1;
  if (*argument && !read_number(argument, 1, MAX_STEPS, &count))
    return error_set(error, STATUS_BAD_INPUT, "`step` takes a number of ticks from 1 to %d.", MAX_STEPS);
  pause_ticks(pacer);
  for (int left = (int)count; left > 0 && pacer->tick(pacer->context);)
    left--;
  return true;
}

static bool set_speed(Pacer *pacer, const char *argument, Error *error) {
  double speed;
  if (!read_number(argument, MIN_SPEED, MAX_SPEED, &speed))
    return error_set(error, STATUS_BAD_INPUT, "`speed` takes a number from %g to %g.", MIN_SPEED, MAX_SPEED);
  pacer->speed = speed;
  pacer->due = LESSER(pacer->due, uv_hrtime() + (uint64_t)(TICK_NANOSECONDS / speed));
  uv_timer_stop(&pacer->timer);
  return true;
}

Verdict pacer_control(Pacer *pacer, const char *verb, const char *argument, Error *error) {
  bool done = true;
  if (strcmp(verb, "pause") == 0)
    pause_ticks(pacer);
  else if (strcmp(verb, "resume") == 0)
    pacer->paused = false;
  else if (strcmp(verb, "step") == 0)
    done = step(pacer, argument, error);
  else if (strcmp(verb, "speed") == 0)
    done = set_speed(pacer, argument, error);
  else
    return VERDICT_NOT_MINE;
  pacer_wake(pacer);
  return done ? VERDICT_DONE : VERDICT_REFUSED;
}

void pacer_close(Pacer *pacer) {
  uv_close((uv_handle_t *)&pacer->timer, NULL);
}
