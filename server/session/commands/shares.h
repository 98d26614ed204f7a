// Shares the work of reading players' commands, so that none of them can make a tick late. Work is counted,
// not timed, so a session is the same on any machine. A command that has no share left waits for a later
// tick.
#pragma once

#include "server/session/players.h"

// The whole cost of a command that took so much work to read.
uint64_t shares_cost(uint64_t work);
// Whether that is all the work that one tick may spend.
bool shares_are_spent(uint64_t work);
bool shares_allow(const Session *session, const Seat *seat);
void shares_charge(Session *session, Seat *seat, uint64_t work);
// No seat's `paid_off` is higher than this.
int64_t shares_most_paid_off(Tick tick);
// Those who got no turn in this tick go first in the next.
void shares_put_held_first(Players *players);
