// A real client that plays at random: one command at a time, with a pause before each.
#pragma once
#include <troupe/client.h>

#include "proto/base/arena.h"
#include "proto/base/array.h"
#include "proto/base/error.h"

typedef ARRAY(uint32_t) Latencies; // in microseconds

// Totals for all bots.
typedef struct BotStats {
  Latencies joins;
  Latencies one_tick; // commands that take no time in the world
  Latencies others;
  uint32_t refused;
  uint32_t reconnections;
  uint32_t ended;
  Error problem; // of the first that ended
} BotStats;

typedef struct Bot {
  TroupeClient *client;
  uint64_t random;
  int64_t pause_us; // on average
  bool joined;
  int64_t acts_at;  // in microseconds; INT64_MAX while it waits for an answer
  int64_t since;    // when it began to wait
  Latencies *timed; // where the command under way will count; NULL if there is none
  ARRAY(const char *) possible;
  Arena arena;
  uint32_t picks_left; // before it asks again what is possible
} Bot;

void bot_start(Bot *bot, const TroupeOptions *options, uint64_t seed, int64_t pause_us);
// Takes in what has arrived, and sends its next command if it is time and `may_act`.
void bot_poll(Bot *bot, bool may_act, BotStats *stats);
void bot_free(Bot *bot);
