// Which players are there. One who leaves stays in the state, but from the end of that tick is absent:
// unseen, off the map, and passed over by whatever asks only for those who are not `away`.
#pragma once

#include "server/sim/sim.h"

// Sets `away`. The player lingers until presence_advance, so that `on: leave` still finds them in place.
void presence_leave(Sim *sim, Entity player);
void presence_return(Sim *sim, Entity player);

// The players who are not absent, in order of creation.
const Entities *presence_players(const Sim *sim);
// The player, absent or not, whose name differs from this one at most in the case of ASCII letters; or NONE.
Entity presence_namesake(const Sim *sim, const char *name);
// Like state_next_member, without the absent. A run of them is skipped in logarithmic time.
const Record *presence_next_member(const Sim *sim, const Kind *kind, uint32_t *cursor);

// Whether players are of this kind.
static inline bool kind_has_players(const Schema *schema, const Kind *kind) {
  return schema->player_kind && kind_is(schema->player_kind, kind);
}

// Whether the condition is, or has as a part joined by `and`, `not VARIABLE.away`.
bool rules_out_away(const Expr *condition, uint32_t variable);

Presence *presence_new(void);
void presence_free(Presence *presence);
void presence_notice(Sim *sim, const Record *record, const Change *change);
// Makes those who left in this tick absent.
void presence_advance(Sim *sim);
