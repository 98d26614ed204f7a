// Which players are there. One who leaves stays in the state, but from the end of that tick is absent:
// unseen, off the map, and passed over by whatever asks only for those who are not `away`.
#pragma once

#include "server/sim/sim.h"

// Sets `away`. The player lingers until presence_advance, so that `on: leave` still finds them in place.
void presence_leave(Sim *sim, Entity player);

// The players who are not absent, in order of creation.
const Entities *presence_players(const Sim *sim);
// The player, absent or not, whose name differs from this one at most in the case of ASCII letters; or NONE.
Entity presence_namesake(const Sim *sim, const char *name);
// Like state_next_member, without the absent. A run of them is skipped in logarithmic time.
const Record *presence_next_member(const Sim *sim, const Kind *kind, uint32_t *cursor);

void presence_open(Sim *sim);
void presence_close(Sim *sim);
void presence_notice(Sim *sim, const Record *record, const Change *change);
// Makes those who left in this tick absent.
void presence_advance(Sim *sim);
