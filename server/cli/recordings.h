// What the commands that work on a recording share.
#pragma once
#include "proto/base/program.h"
#include "server/record/file/catalog.h"

// A row for a command's table of options.
#define SESSION_OPTION \
  { "session", "N", "the session, as `troupe sessions` numbers them (default: the latest)" }

#define KEEP_OPTION \
  { "keep", "DURATION", "drop what is older than this in game time, such as 90s, 30m, 2h or 7d" }

// In ticks; 0 unless --keep is given.
bool option_keep(const Invocation *invocation, Tick *ticks, Error *error);
// LATEST_SESSION unless --session is given.
bool option_session(const Invocation *invocation, int64_t *number, Error *error);
// Leaves `tick` as it is if the option was not given.
bool option_tick(const Invocation *invocation, const char *name, Tick *tick, Error *error);
// The first argument's session. Close `database` when done.
bool open_chosen_recording(const Invocation *invocation, Access access, Recording *out, Error *error);
