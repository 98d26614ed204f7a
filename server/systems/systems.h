// Puts the systems together into a Sim.
#pragma once

#include "server/sim/system.h"

// An empty one, in which the world's texts have the world's numbers.
State *state_for_world(const World *world);

// Has no entities yet. The world must outlive it. `threads` counts the caller's.
Sim *sim_new(const World *world, uint64_t seed, uint32_t threads);
void sim_free(Sim *sim);
// Makes the world's own entities, then the scattered ones.
void sim_populate(Sim *sim);

uint32_t systems_count(void);
// Appends what that system can save a tick before a keyframe, if anything.
void systems_save_ahead(const Sim *sim, uint32_t index, Buffer *out);
// Appends that system's entry in a keyframe's map, if it saves anything. `ahead` is from the tick before, or
// NULL. Several threads may save at once.
void systems_save_one(const Sim *sim, uint32_t index, bool for_edit, const Buffer *ahead, Buffer *out);
// Once the state is in place. `parts` is that map, or NULL if only the state is known.
void systems_restore(Sim *sim, const Packed *parts, const Earlier *earlier);
