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
// Learns of new and removed entities from the state.
void agents_advance(Agents *agents);
AgentCounts agents_counts(const Agents *agents);

// For `why` and the inspector. It shows every field, so it is for the host alone. Changes nothing, and takes
// any entity that exists. Each `text` and `summary` is a whole sentence.
//
//   {"actor": "ada",
//    "summary": "ada pursues read_up.",
//    "goals": [{"goal": "read_up", "with": {}, "label": "read_up", "priority": 3, "state": "pursued",
//               "text": "It has a plan of 2 steps."}],
//    "plan": [{"action": "walk", "with": {"to": "archive"}, "label": "walk(archive)",
//              "serves": "self.at = topic.filed_in, for read(the_file)", "effects": ["self.at = to"],
//              "expects": [], "progress": "running until tick 40"}],
//    "set_aside": [{"action": "beckon", "with": {"guest": "ann"}, "label": "beckon(ann)", "until": 380}],
//    "lines": ["All of the above, laid out for a terminal, a line each, not yet escaped."]}
//
// Goals that have begun come first, the most urgent on top. Their `state` is pursued, holding (a `keep`
// that holds), waiting (for a step that was set aside), planning, stuck, outranked or paused (by a
// conversation). That of the others is met, cooling or dormant. Only a plan's first step has `progress`.
json_t *agents_explain(Agents *agents, Entity actor);

void agents_save(const Sim *sim, Buffer *out);
void agents_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
