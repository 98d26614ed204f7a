// Brings a recorded moment back to life, for resuming and forking.
#pragma once
#include <stdio.h>

#include "server/record/file/catalog.h"
#include "server/session/session.h"

typedef struct Revival {
  World *world;
  Session *session;
  bool exact;    // under the same world and engine, with everything as it was
  Buffer losses; // a line each
} Revival;

// The state is always the recorded one. `edited` may be NULL, and is taken over even if this fails.
bool revive(const Recording *recording, Tick tick, World *edited, uint32_t threads, Revival *out,
            Error *error);
// Writes its losses, safe for a terminal. `out` may be NULL.
void revival_report(const Revival *revival, FILE *out);
void revival_free(Revival *revival);
