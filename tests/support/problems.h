// Planning problems of any size. In those that are text, `agent` is to meet the goal `solve`.
#pragma once
#include "proto/base/buffer.h"
#include "server/world/world.h"

// These two have only bools of the agent's own, as simpler planners need.
// Each item is made from the one before. The cheapest plan costs `length`.
void problem_chain(Buffer *out, int length);
// Two hands carry balls from one room to the other.
void problem_hands(Buffer *out, int balls);

// Blocks in random towers are to be put into others.
void problem_blocks(Buffer *out, int blocks, uint64_t seed);
// Parcels go between random towns on a ring of roads, by two vans that hold three each.
void problem_parcels(Buffer *out, int parcels, int towns, uint64_t seed);
// Planks and nails for so many huts are to be gathered and made.
void problem_huts(Buffer *out, int huts);

// The sample tower's rules in 30 floors, with 300 rooms, 50 cards and 200 staff. `ada` needs `locks` cards,
// each behind the door that the one before opens, in order to `read_up`.
World *problem_tall_tower(int locks, uint64_t seed);
