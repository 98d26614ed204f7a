// Actors that choose goals, plan, and watch their plans as they carry them out.
#pragma once
#include "server/sim/actions.h"

typedef struct Agents Agents;

// Work done since agents_new, for metrics and benchmarks.
typedef struct AgentCounts {
  uint64_t plans;
  uint64_t steps_begun;
  uint64_t steps_ended;
} AgentCounts;

Agents *agents_new(Sim *sim);
void agents_free(Agents *agents);
// Learns of new and removed entities from the state's changes.
void agents_advance(Agents *agents);
AgentCounts agents_counts(const Agents *agents);
// For `why` and the inspector: the actor's goals by priority, each with its state, and its plan.
json_t *agents_explain(Agents *agents, Entity actor);
void agents_save(const Agents *agents, Buffer *out);
void agents_restore(Agents *agents, const Packed *saved, bool same_world);
