// Software prefetching. In a large world a move is a dozen cache misses, each of which needs the one before.
// Asking for a whole batch's memory level by level makes them overlap (group prefetching; Chen and others,
// 2004). None of this changes any result.
#pragma once
#include "server/space/movement.h"

// Fills in each move's record and mover from its sleeper, and fetches what deciding will read.
void moves_find(const Sim *sim, const Sleeper *sleepers, Stride *moves, uint32_t count);
// Fetches what making the moves will touch.
void moves_prefetch(const Sim *sim, const Stride *moves, uint32_t count);
// A bit for each of the first layers that the kind's `avoid` or `roam` reads.
uint32_t layers_consulted(const Traits *traits);
