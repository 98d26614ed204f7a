#include "server/cli/recordings.h"

#include <math.h>

static int seconds_in(const char *unit) {
  static const struct {
    const char *name;
    int seconds;
  } UNITS[] = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}};
  for (size_t index = 0; index < LENGTH_OF(UNITS); index++)
    if (strcmp(unit, UNITS[index].name) == 0)
      return UNITS[index].seconds;
  return 0;
}

bool option_keep(const Invocation *invocation, Tick *ticks, Error *error) {
  enum { MOST_DAYS = 1000 };
  *ticks = 0;
  const char *text = option_text(invocation, "keep", NULL);
  if (!text)
    return true;
  char *unit;
  double seconds = strtod(text, &unit);
  seconds *= seconds_in(unit);
  if (!(seconds >= 1 && seconds <= (double)MOST_DAYS * seconds_in("d")))
    return error_set(error, STATUS_BAD_INPUT,
                     "--keep %s: give a time from 1s to %dd, such as 90s, 30m, 2h or 7d", text, MOST_DAYS);
  *ticks = (Tick)ceil(seconds * TICKS_PER_SECOND);
  return true;
}

bool option_session(const Invocation *invocation, int64_t *number, Error *error) {
  *number = LATEST_SESSION;
  return option_number(invocation, "session", 1, INT32_MAX, number, error);
}

bool option_tick(const Invocation *invocation, const char *name, Tick *tick, Error *error) {
  int64_t number = *tick;
  bool valid = option_number(invocation, name, 0, INT32_MAX, &number, error);
  *tick = (Tick)number;
  return valid;
}

bool open_chosen_recording(const Invocation *invocation, Access access, Recording *out, Error *error) {
  int64_t number;
  return option_session(invocation, &number, error) &&
         recording_open(invocation->arguments.items[0], access, number, out, error);
}
