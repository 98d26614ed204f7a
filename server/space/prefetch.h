// Fetches what the coming moves will touch; see server/sim/batches.h.
#pragma once
#include "server/space/movement.h"

enum { FINDING_STAGES = 6, MOVING_STAGES = 5 }; // of the two pipelines

// Fills in each move's record and mover from its sleeper, and fetches what deciding will read.
void moves_find(const Sim *sim, const Sleeper *sleepers, Stride *moves, Pipeline at);
// Fetches what making the moves will touch.
void moves_prefetch(const Sim *sim, const Stride *const *moves, Pipeline at);
// Notes what the kind's `avoid` and `roam` read: a bit for each of the first layers, and a field of its own
// that refers to an entity.
void find_consulted(const Traits *traits, KindLayers *out);
// Fetches the influence that an expression reads, where each of those stands.
void prefetch_influence(const Sim *sim, const Expr *expr, const RecordBatch *records);
