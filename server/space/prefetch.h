// Fetches what a batch of moves will touch; see server/sim/batches.h.
#pragma once
#include "server/space/movement.h"

// Fills in each move's record and mover from its sleeper, and fetches what deciding will read.
void moves_find(const Sim *sim, const Sleeper *sleepers, Stride *moves, uint32_t count);
// Fetches what making the moves will touch.
void moves_prefetch(const Sim *sim, const Stride *const *moves, uint32_t count);
// Notes what the kind's `avoid` and `roam` read: a bit for each of the first layers, and a field of its own
// that refers to an entity.
void find_consulted(const Traits *traits, KindLayers *out);
