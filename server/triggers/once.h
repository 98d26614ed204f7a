// What `fire: once` remembers. It is kept in the state, so that it outlives edits and engines.
#pragma once
#include "server/triggers/reactions.h"

bool once_is_spent(const Sim *sim, const Firing *firing);
// Does nothing for a trigger that may fire again.
void once_spend(Sim *sim, const Firing *firing);
// A refunded one can fire again, but is still known to have begun.
void once_refund(Sim *sim, const Firing *firing);
bool once_was_refunded(const Sim *sim, const Firing *firing);

// For a choice with `fire: once`.
bool once_was_chosen(const Sim *sim, const Firing *firing, const Choice *choice, Entity chooser);
void once_choose(Sim *sim, const Firing *firing, const Choice *choice, Entity chooser);
