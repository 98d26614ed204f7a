// Puts the systems together into a Sim.
#pragma once

#include "server/sim/system.h"

// Has no entities yet. The world must outlive it. `threads` counts the caller's.
Sim *sim_new(const World *world, uint64_t seed, uint32_t threads);
void sim_free(Sim *sim);
// Makes the world's own entities, then the scattered ones.
void sim_populate(Sim *sim);

// A keyframe has an entry for each system that saves anything.
uint32_t systems_saved_count(void);
void systems_save(const Sim *sim, Buffer *out);
// Once the state is in place. `parts` is that map, or NULL if only the state is known.
void systems_restore(Sim *sim, const Packed *parts, const Earlier *earlier);
