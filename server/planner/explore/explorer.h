// Finds the few entities of a large world that an errand involves, so that only those are grounded.
//
// It explores the delete relaxation without grounding it (as in Helmert, 2009), by tabled resolution (Chen
// and Warren, 1996). A subgoal is a cell having a value, or a condition holding. Asking for one starts an
// attempt for each action that could bring it about; an attempt binds parameters and waits for subgoals of
// its own. What is reached comes up cheapest first, so walking spreads out from the actor, and parameters
// range over what it has come upon. The work follows the errand and not the world.
//
// It may reach more than any plan can, but never less: what it cannot reach is out of reach.
#pragma once

#include "server/planner/ground/grounder.h"

typedef struct Explorer Explorer;

// How far to go.
typedef struct Exploration {
  uint32_t quota;      // how many ways to each subgoal are kept
  uint64_t least_work; // it goes on this long, though the goal has been reached
  bool takes_parts;    // each condition of the goal counts by itself
} Exploration;

typedef enum Explored { EXPLORED_IN_PART, EXPLORED_ENOUGH, EXPLORED_ALL, EXPLORING_REFUSED } Explored;

Explorer *explorer_new(const Domain *domain);
void explorer_free(Explorer *explorer);
// The world query through which it reads. It must be begun before explorer_begin, and resumed in a later
// tick.
WorldQuery *explorer_query(Explorer *explorer);
// With its work as `effort`, its `refusal` and its `omissions`.
const Grounder *explorer_grounder(const Explorer *explorer);

void explorer_begin(Explorer *explorer, const Goal *goal, const Horizon *horizon, Exploration exploration);
// Works until it is done, or its work has reached `pause`.
Explored explorer_run(Explorer *explorer, uint64_t pause);

// After EXPLORED_ALL: whether it has shown that there is no plan.
bool explorer_rules_out(const Explorer *explorer);
// Adds to its query's reads the cells that steps may change; all else was added as it was read. For a goal
// that is ruled out, those are left out that could have any value to no avail.
void explorer_watch_cells(Explorer *explorer, bool is_ruled_out);
// Replaces `out` with the entities on the ways to the goal, and `routes` with its ways through barriers.
void explorer_list_relevant(Explorer *explorer, Entities *out, Entities *routes);
// For a goal that is ruled out. Tells whether the chain ends in a circle.
bool explorer_trace(Explorer *explorer, UnmetNeeds *chain);
