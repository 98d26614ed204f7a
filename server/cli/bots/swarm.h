// Many bots on one thread: they join a few at a time, then all play for a while.
#pragma once
#include "server/cli/bots/bot.h"

typedef struct SwarmPlan {
  const char *link;
  const char *prefix; // of their names
  int64_t count;
  int64_t seconds;
  int64_t pause_ms;
  int64_t seed;
  bool mirrors;
} SwarmPlan;

// All but the joins are of the time in which they played.
typedef struct SwarmResult {
  BotStats stats;
  uint32_t unanswered;
  double seconds;
  double cpu_seconds;
  uint64_t bytes_received;
  uint64_t bytes_sent;
} SwarmResult;

// Fails if a bot cannot join. Ctrl-C ends the play early. Free the result whatever the outcome.
bool swarm_run(const SwarmPlan *plan, SwarmResult *result, Error *error);
void swarm_result_free(SwarmResult *result);
