// After an edit everyone has to look again. In a large world they take turns, so that no tick is long.
#pragma once
#include "server/sim/sim.h"

enum { TURNS_PER_TICK = 4096 };

// When to wake the one who has that many before it. The first are woken now, and so in the next tick.
static inline Tick turn_after_edit(const Sim *sim, uint32_t rank) {
  Tick wait = (Tick)(rank / TURNS_PER_TICK);
  return wait ? ticks_after(sim->tick, 1 + wait) : sim->tick;
}
