// A script for `run`: lines of `TICK WHO COMMAND`.
#pragma once
#include "proto/base/buffer.h"
#include "server/session/session.h"

enum { MAX_SCRIPT_BYTES = 64 << 20 };

typedef struct ScriptLine {
  Tick tick;
  Command command; // its id is the line's number
} ScriptLine;

// A zeroed one is empty.
typedef struct CommandScript {
  ARRAY(ScriptLine) lines; // by tick, then as written
  Arena arena;
} CommandScript;

// `path` only names the script in an error.
bool script_parse(CommandScript *script, const char *path, const char *text, size_t size, Error *error);
void script_free(CommandScript *script);
