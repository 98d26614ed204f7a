// A Sim on its own, without actions or goals, for testing the map, perception and aggregates.
#pragma once
#include "server/sim/wakeups.h"
#include "tests/support/random.h"

// At the end of tick 0. Fails the test if the world does not load.
Sim *map_open(const char *yaml, uint64_t seed, uint32_t threads);
// The same on a map on which about `per_cent` of the tiles, but not the first, are walls.
Sim *map_open_random(const char *yaml, Random *random, int32_t width, int32_t height, int32_t per_cent);
// Another Sim of the same world, made from a keyframe. Free it with sim_free.
Sim *map_resume(const Sim *sim, uint32_t threads);
void map_close(Sim *sim);
// Ends this tick, and runs the next as far as movement.
void map_tick(Sim *sim);

const Kind *map_kind(const Sim *sim, const char *name);
Entity map_spawn(Sim *sim, const char *kind, Value position);
Value map_position(const Sim *sim, Entity entity);
Value map_get_field(const Sim *sim, Entity entity, const char *field);
void map_set_field(Sim *sim, Entity entity, const char *field, Value key, Value value);
Value map_random_tile(const Sim *sim, Random *random);
// NONE if there is none of that kind.
Entity map_random_member(const Sim *sim, Random *random, const char *kind);
// Spawns one of the kinds, or removes, steps, teleports or picks up an entity of one. The list ends in NULL.
void map_stir(Sim *sim, Random *random, const char *const *kinds);

// For checking that whatever changes an answer wakes those who asked. `number` tells watches apart.
void map_watch(Sim *sim, uint32_t number, const Reads *reads);
// A bit for each watch that was woken since the last call.
uint64_t map_woken(Sim *sim);
