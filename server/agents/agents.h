// Actors that choose goals, plan, and watch their plans as they carry them out.
#pragma once
#include "server/actions/actions.h"

// Work done since the session began, for metrics and benchmarks.
typedef struct AgentCounts {
  uint64_t thoughts; // times that an actor was woken, or given work
  uint64_t plans;
  uint64_t work; // of planning, in the planner's units
  uint64_t steps_begun;
  uint64_t steps_ended;
} AgentCounts;

void agents_open(Sim *sim);
void agents_close(Sim *sim);
// Notes the goals whose `want` holds now. They are met in this tick, whatever undoes that before
// agents_advance.
void agents_note_met_goals(Agents *agents);
// Learns of new and removed entities from the state.
void agents_advance(Agents *agents);
AgentCounts agents_counts(const Agents *agents);

// For `why` and the inspector. It shows every field, so it is for the host alone. Changes nothing, and takes
// any entity that exists. With a hindsight that follows the actor, it also tells of the past.
//
// It gives {actor, summary, reason, goals, plan, set_aside}, as docs/why.md describes them.
json_t *agents_explain(Agents *agents, Entity actor);

void agents_save(const Sim *sim, Buffer *out);
void agents_save_ahead(const Sim *sim, Buffer *out);
void agents_save_rest(const Sim *sim, const Buffer *ahead, Buffer *out);
void agents_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
void agents_carry(Sim *sim, const Earlier *earlier);
