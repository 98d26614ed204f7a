// Players who come, go and type at random, for tests that need a busy session.
#pragma once
#include "server/session/session.h"
#include "tests/support/random.h"

// Start with {.random = {seed}}.
typedef struct Crowd {
  Random random;
  int64_t last_id;
  ARRAY(Command) commands; // for the next tick
  Arena arena;
} Crowd;

// Chooses the next tick's commands from what the session suggests.
void crowd_decide(Crowd *crowd, const Session *session);
void crowd_free(Crowd *crowd);
