// Narrows a walk over a crowd to those on the map who can pass `sees(a, x)` or `distance(a, x) <= n`.
#pragma once
#include "server/sim/wakeups.h"

// False if the condition is of another form, or reaches so far that the index would not help.
bool nearby_begin(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition);
// Only sets the `centre` and `reach`, and the reads, for one who takes the members in another way.
bool nearby_bound(Nearby *nearby, Scope *scope, const Loop *loop, const Expr *condition);
// NONE after the last. The condition still has to be checked.
Entity nearby_next(Nearby *nearby, const Sim *sim, const Kind *kind);
