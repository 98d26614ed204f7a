// Narrows a walk over a crowd to those on the map who can pass `sees(a, x)` or `distance(a, x) <= n`.
#pragma once
#include "server/sim/wakeups.h"

struct Scope;

enum { NEARBY_BATCH = 24 };

// Those within reach are taken in order of creation, a batch at a time, so that nothing is allocated.
typedef struct Nearby {
  Value centre;
  int32_t reach;
  Entity last; // that was taken
  uint32_t count;
  uint32_t taken;
  Entity batch[NEARBY_BATCH];
} Nearby;

// False if the condition is of another form, or reaches so far that the index would not help.
bool nearby_begin(Nearby *nearby, struct Scope *scope, const Loop *loop, const Expr *condition);
// NONE after the last. The condition still has to be checked.
Entity nearby_next(Nearby *nearby, const Sim *sim, const Kind *kind);
