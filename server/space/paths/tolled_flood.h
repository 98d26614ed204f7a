// Costs of ways that stay within one cluster, where entering a tile has a toll.
#pragma once
#include "server/space/paths/flood.h"

enum { MAX_TOLL = 1000000 };

static inline int32_t toll_of_value(Value avoid) {
  return LESSER(GREATER(avoid, 0), MAX_TOLL);
}

// With a border of one tile. They are floats because those have an infinity, and a minimum that every
// processor takes of several at once. They hold whole numbers, which are exact up to 2^24.
typedef struct TileCosts {
  float at[CLUSTER_SIDE + 2][CLUSTER_SIDE + 2];
} TileCosts;

typedef struct TileTolls {
  TileCosts entries; // what a straight step onto each tile costs
  TileCosts bars;    // infinite where a tile is blocked, and else 0
} TileTolls;

// `by_offset` has the value of `avoid` on each open tile. Returns whether any of those has a toll.
bool tile_tolls_fill(TileTolls *tolls, const Mask *open, const Value *by_offset);

// The costs of a cluster's tiles, from all the sources so far.
typedef struct TolledFlood {
  bool has_begun; // the rest is not set until then
  int64_t base;
  TileCosts beyond_base;
} TolledFlood;

// The sources are entered at that cost, and their own tolls. It only lowers costs, so a further call goes no
// further than it gains. Returns the work.
uint32_t tolled_flood_spread(TolledFlood *flood, const TileTolls *tolls, const Mask *sources, int64_t cost);

static inline int64_t tolled_flood_cost(const TolledFlood *flood, uint32_t offset) {
  float cost = flood->beyond_base.at[offset / CLUSTER_SIDE + 1][offset % CLUSTER_SIDE + 1];
  return cost < (float)ENDLESS_COST ? flood->base + (int64_t)cost : ENDLESS_COST;
}
