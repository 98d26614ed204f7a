// A session's origin is its Sim as first populated. The first edit learns from it what was scattered.
#pragma once
#include "server/sim/sim.h"

// For editing this state of that world.
bool origin_is_needed(const World *world, const State *state);
// Takes as long as a first tick. It only reads the world, so any thread may call it.
Sim *origin_new(const World *world, uint64_t seed);
