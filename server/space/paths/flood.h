// Costs of ways that stay within one cluster.
#pragma once
#include "server/space/masks.h"

enum { UNREACHED = UINT16_MAX };

// The cost over open ground of getting within `margin` tiles of `to`.
static inline int32_t octile_cost(Point from, Point to, int32_t margin) {
  int32_t dx = GREATER(abs(from.x - to.x) - margin, 0);
  int32_t dy = GREATER(abs(from.y - to.y) - margin, 0);
  return STRAIGHT_COST * GREATER(dx, dy) + (DIAGONAL_COST - STRAIGHT_COST) * LESSER(dx, dy);
}

// Spreads from the sources over open tiles, and gives the cost of each wanted tile by its offset. A stop can
// be entered by a straight step, but not left.
void flood_cluster(const Mask *open, const Mask *stops, const Mask *sources, const Mask *wanted,
                   uint16_t *costs);

#define ENDLESS_COST (INT64_C(1) << 50)
