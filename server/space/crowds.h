// How walkers get past solid walkers.
#pragma once
#include "server/space/movement.h"

// Makes the moves whose movers are `is_in_line`, as far as they can be made.
void crowds_advance(Sim *sim);
// A player's step onto a walker's tile. False if that one cannot be made to give way.
bool crowds_barge(Sim *sim, const Record *player, uint32_t direction);
