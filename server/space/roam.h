// Where an actor with nothing to do steps next.
#pragma once
#include "server/space/internal.h"

// A direction, or NO_DIRECTION if every neighbour is blocked or skipped. Safe from workers.
uint32_t roam_choose(const Sim *sim, const Record *record);
// Whether `skip` rules the tile out.
bool roam_skips(const Sim *sim, const Record *record, Value tile);
