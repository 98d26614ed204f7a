// What `fire: once` remembers. It is kept in the state, so that it outlives edits and engines.
#pragma once
#include "server/triggers/reactions.h"

bool once_is_spent(const Sim *sim, const Firing *firing);
// Does nothing for a trigger that may fire again.
void once_spend(Sim *sim, const Firing *firing);
