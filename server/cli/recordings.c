#include "server/cli/recordings.h"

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
