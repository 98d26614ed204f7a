// A condition such as `world.seconds >= 600` or `world.tick - last_meal > 900` reads the tick, but can
// turn only at a time that can be worked out. It gets an alarm, and is not looked at on every tick.
#pragma once
#include "server/triggers/reactions.h"

// Sets the reaction's `deadlines`, if its `when` reads the tick in no other way.
void deadlines_prepare(Reaction *reaction, Arena *arena);
// Takes the tick out of what the firing's `when` has just read, and sets an alarm in its place.
void deadlines_replace_tick(Sim *sim, const Firing *firing, Reads *reads);
