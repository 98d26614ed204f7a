// The view of an actor whose goal `counts_on` some effects: another view, as if those had come about.
// Spawns and removals show only in plain counts, since what is not yet made has no fields to read.
#pragma once

#include "server/lang/writes.h"

// A zeroed one is ready for use, and may be used again.
typedef struct Assumption {
  View view;
  const View *base;
  Writes writes;
} Assumption;

// Works the effects out in the scope. The view lasts until the next call, or until the state changes.
const View *assume(Assumption *assumption, Scope *scope, Effects effects);
void assumption_free(Assumption *assumption);
