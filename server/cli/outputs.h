// Keeps what a command writes from replacing what it reads, a recording, or something else that it writes.
#pragma once
#include "proto/base/program.h"
#include "server/world/world.h"

// The files of a command, beside those that --dump, --png, --script, --cert and --cert-key name.
// Any may be NULL.
typedef struct CommandFiles {
  const char *recording; // that it reads or adds to
  const char *world_path;
  const World *world; // as loaded from there
  bool prints_events;
} CommandFiles;

// Call it before opening the recording: it may open and close that file, which would drop SQLite's locks.
bool outputs_check(const Invocation *invocation, CommandFiles files, Error *error);
