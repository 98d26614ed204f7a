// Counts of what is too frequent to have a row each: `rule` events, and refusals that are not stored.
#pragma once
#include "server/record/file/catalog.h"

// These are for the caller's transaction.
void count_rules(Database *database, int64_t session, Tick tick, uint32_t count);
void count_refusal(Database *database, int64_t session, Tick tick, const char *who);
// A row that also covers later ticks is kept.
void counts_delete_up_to(const Recording *recording, int64_t tick);

// The first tick from this one on that may have a counted rule event, or INT32_MAX.
int64_t next_counted_rule(const Recording *recording, Tick from);

typedef struct RuleCount {
  Tick first;
  int64_t count;
} RuleCount;

// Counts are by the second, so all of a second's events are taken to be at the tick of its first.
RuleCount rules_counted(const Recording *recording, Tick from, Tick to);
