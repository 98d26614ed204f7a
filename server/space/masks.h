// The map is cut into clusters of 16 by 16 tiles. A mask is a set of one cluster's tiles, a bit for each.
#pragma once
#include "server/lang/tiles.h"

enum { CLUSTER_BITS = 4, CLUSTER_SIDE = 1 << CLUSTER_BITS, CLUSTER_TILES = CLUSTER_SIDE * CLUSTER_SIDE };

// Clockwise from north; twice a side is its direction.
enum { SIDES = 4 };

typedef struct Mask {
  uint16_t rows[CLUSTER_SIDE];
} Mask;

// A cluster is known by its top left tile.
static inline Point cluster_corner(Point point) {
  return (Point){point.x & -CLUSTER_SIDE, point.y & -CLUSTER_SIDE};
}

static inline Point cluster_beside(Point corner, uint32_t side) {
  Point step = point_step((Point){0, 0}, 2 * side);
  return (Point){corner.x + step.x * CLUSTER_SIDE, corner.y + step.y * CLUSTER_SIDE};
}

static inline uint32_t clusters_across(int32_t tiles) {
  return (uint32_t)(tiles + CLUSTER_SIDE - 1) >> CLUSTER_BITS;
}

static inline uint32_t cluster_count(const Terrain *terrain) {
  return clusters_across(terrain->width) * clusters_across(terrain->height);
}

static inline uint32_t cluster_index(const Terrain *terrain, Point point) {
  return (uint32_t)(point.y >> CLUSTER_BITS) * clusters_across(terrain->width) +
         (uint32_t)(point.x >> CLUSTER_BITS);
}

static inline Point cluster_by_index(const Terrain *terrain, uint32_t index) {
  uint32_t columns = clusters_across(terrain->width);
  return (Point){(int32_t)(index % columns) * CLUSTER_SIDE, (int32_t)(index / columns) * CLUSTER_SIDE};
}

// A tile's number within its cluster, row by row.
static inline uint32_t offset_of(Point point) {
  return (uint32_t)((point.y & (CLUSTER_SIDE - 1)) << CLUSTER_BITS | (point.x & (CLUSTER_SIDE - 1)));
}

static inline Point point_at_offset(Point corner, uint32_t offset) {
  return (Point){corner.x + (int32_t)(offset % CLUSTER_SIDE), corner.y + (int32_t)(offset / CLUSTER_SIDE)};
}

static inline bool mask_has(const Mask *mask, uint32_t offset) {
  return mask->rows[offset / CLUSTER_SIDE] >> offset % CLUSTER_SIDE & 1;
}

static inline void mask_add(Mask *mask, uint32_t offset) {
  mask->rows[offset / CLUSTER_SIDE] |= (uint16_t)(1 << offset % CLUSTER_SIDE);
}

static inline Mask mask_of(uint32_t offset) {
  Mask mask = {0};
  mask_add(&mask, offset);
  return mask;
}

static inline void mask_unite(Mask *mask, const Mask *other) {
  for (int y = 0; y < CLUSTER_SIDE; y++)
    mask->rows[y] |= other->rows[y];
}

static inline void mask_subtract(Mask *mask, const Mask *other) {
  for (int y = 0; y < CLUSTER_SIDE; y++)
    mask->rows[y] &= (uint16_t)~other->rows[y];
}

static inline void mask_intersect(Mask *mask, const Mask *other) {
  for (int y = 0; y < CLUSTER_SIDE; y++)
    mask->rows[y] &= other->rows[y];
}

// The least offset, or CLUSTER_TILES if it is empty.
static inline uint32_t mask_first(const Mask *mask) {
  for (uint32_t y = 0; y < CLUSTER_SIDE; y++)
    if (mask->rows[y])
      return y * CLUSTER_SIDE + (uint32_t)__builtin_ctz(mask->rows[y]);
  return CLUSTER_TILES;
}

// The offset of a tile along one side, counted from the west or the north.
static inline uint32_t offset_on_side(uint32_t side, uint32_t along) {
  uint32_t across = side == 1 || side == 2 ? CLUSTER_SIDE - 1 : 0;
  return side % 2 ? along * CLUSTER_SIDE + across : across * CLUSTER_SIDE + along;
}

// A bit for each tile along that side.
static inline uint16_t mask_edge(const Mask *mask, uint32_t side) {
  if (side % 2 == 0)
    return mask->rows[side ? CLUSTER_SIDE - 1 : 0];
  uint32_t edge = 0;
  for (uint32_t along = 0; along < CLUSTER_SIDE; along++)
    edge |= (uint32_t)mask_has(mask, offset_on_side(side, along)) << along;
  return (uint16_t)edge;
}
