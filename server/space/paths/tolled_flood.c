// Sweeps down and up until nothing changes, each time from only the rows that have. The loops over a row
// become a few vector instructions, except in spread_along.
#include "server/space/paths/tolled_flood.h"

#include <math.h>

static inline float least(float a, float b) {
  return a < b ? a : b;
}

static void fill_with_infinity(TileCosts *costs) {
  enum { COUNT = sizeof(TileCosts) / sizeof(float) };
  float *all = (float *)costs;
#pragma GCC unroll 9
  for (int i = 0; i < COUNT; i++)
    all[i] = INFINITY;
}

bool tile_tolls_fill(TileTolls *restrict tolls, const Mask *open, const Value *restrict by_offset) {
  // Shifts would not be vectorised.
  static const uint32_t BITS[CLUSTER_SIDE] = {0x1,   0x2,   0x4,   0x8,   0x10,   0x20,   0x40,   0x80,
                                              0x100, 0x200, 0x400, 0x800, 0x1000, 0x2000, 0x4000, 0x8000};
  fill_with_infinity(&tolls->bars);
  fill_with_infinity(&tolls->entries);
  int32_t any = 0;
  for (int y = 0; y < CLUSTER_SIDE; y++) {
    uint32_t row = open->rows[y];
#pragma GCC unroll 4
    for (int x = 0; x < CLUSTER_SIDE; x++) {
      bool is_open = row & BITS[x];
      Value toll = toll_of_value(by_offset[y * CLUSTER_SIDE + x]) & -(int32_t)is_open;
      float bar = is_open ? 0 : INFINITY;
      tolls->bars.at[y + 1][x + 1] = bar;
      tolls->entries.at[y + 1][x + 1] = (float)(STRAIGHT_COST * (toll + 1)) + bar;
      any |= toll;
    }
  }
  return any;
}

static inline bool gains_along(const float *restrict row, const float *restrict entries) {
  int32_t gains = 0;
#pragma GCC unroll 4
  for (int x = 1; x <= CLUSTER_SIDE; x++)
    gains |= -(least(row[x - 1], row[x + 1]) + entries[x] < row[x]);
  return gains;
}

// Most rows have nothing to gain by it, as a diagonal step from the row before does as well.
static void spread_along(float *restrict row, const float *restrict entries) {
  if (!gains_along(row, entries))
    return;
#pragma GCC unroll 16
  for (int x = 2; x <= CLUSTER_SIDE; x++)
    row[x] = least(row[x - 1] + entries[x], row[x]);
#pragma GCC unroll 16
  for (int x = CLUSTER_SIDE - 1; x > 0; x--)
    row[x] = least(row[x + 1] + entries[x], row[x]);
}

// Lowers a row's costs by steps from a neighbouring one. Returns whether any fell.
static inline bool step_across(float *restrict row, const float *restrict before,
                               const TileTolls *restrict tolls, int y, int from) {
  const float *bars = tolls->bars.at[y];
  int32_t gains = 0;
#pragma GCC unroll 4
  for (int x = 1; x <= CLUSTER_SIDE; x++) {
    float beside = least(before[x - 1] + bars[x - 1], before[x + 1] + bars[x + 1]);
    float diagonal = beside + tolls->bars.at[from][x] + (DIAGONAL_COST - STRAIGHT_COST);
    float cost = least(before[x], diagonal) + tolls->entries.at[y][x];
    gains |= -(cost < row[x]);
    row[x] = least(cost, row[x]);
  }
  return gains;
}

static bool sweep_row(TileCosts *costs, const TileTolls *tolls, int y, int from) {
  if (!step_across(costs->at[y], costs->at[from], tolls, y, from))
    return false;
  spread_along(costs->at[y], tolls->entries.at[y]);
  return true;
}

// So that no tile comes to cost less than the way into the cluster.
static float rounded_up(int64_t cost) {
  float rounded = (float)cost;
  return (int64_t)rounded < cost ? nextafterf(rounded, INFINITY) : rounded;
}

// Returns a bit for each row of the TileCosts that has changed.
static uint32_t enter_sources(TileCosts *costs, const TileTolls *tolls, const Mask *sources, float cost) {
  uint32_t changed = 0;
  for (int y = 1; y <= CLUSTER_SIDE; y++) {
    for (uint32_t bits = sources->rows[y - 1]; bits; bits &= bits - 1) {
      int x = __builtin_ctz(bits) + 1;
      float paid = cost + (tolls->entries.at[y][x] - STRAIGHT_COST);
      changed |= (uint32_t)(paid < costs->at[y][x]) << y;
      costs->at[y][x] = least(paid, costs->at[y][x]);
    }
    if (changed >> y & 1)
      spread_along(costs->at[y], tolls->entries.at[y]);
  }
  return changed;
}

uint32_t tolled_flood_spread(TolledFlood *flood, const TileTolls *tolls, const Mask *sources, int64_t cost) {
  TileCosts *costs = &flood->beyond_base;
  if (!flood->has_begun) {
    flood->has_begun = true;
    flood->base = cost;
    fill_with_infinity(costs);
  }
  uint32_t rows = 0;
  uint32_t upwards = enter_sources(costs, tolls, sources, rounded_up(cost - flood->base));
  for (uint32_t downwards = upwards; downwards | upwards; upwards = 0) {
    for (int y = 2; y <= CLUSTER_SIDE; y++) {
      bool is_due = downwards >> (y - 1) & 1;
      uint32_t changed = (uint32_t)(is_due && sweep_row(costs, tolls, y, y - 1)) << y;
      rows += is_due;
      downwards |= changed;
      upwards |= changed;
    }
    downwards = 0;
    for (int y = CLUSTER_SIDE - 1; y > 0; y--) {
      bool is_due = upwards >> (y + 1) & 1;
      uint32_t changed = (uint32_t)(is_due && sweep_row(costs, tolls, y, y + 1)) << y;
      rows += is_due;
      downwards |= changed;
      upwards |= changed;
    }
  }
  return rows;
}
