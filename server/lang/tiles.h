// The geometry of the map.
#pragma once
#include <math.h>

#include "proto/model/schema.h"

// Anything kept per tile is stored in upright strips this wide. A neighbourhood is then a few runs of
// adjacent memory however wide the map is, and a strip's row is one vector.
enum { STRIP_BITS = 3, STRIP = 1 << STRIP_BITS };

// In fifths of a tile.
enum { STRAIGHT_COST = 5, DIAGONAL_COST = 7 };

// Clockwise from north, so the odd ones are diagonal and opposites differ by 4.
enum { DIRECTIONS = 8, NO_DIRECTION = DIRECTIONS };

typedef struct Point {
  int32_t x;
  int32_t y;
} Point;

static inline Point point_of(Value position) {
  return (Point){position_x(position), position_y(position)};
}

static inline Value position_of(Point point) {
  return position_at(point.x, point.y);
}

static inline Point point_step(Point from, uint32_t direction) {
  static const Point offsets[DIRECTIONS] = {{0, -1}, {1, -1}, {1, 0},  {1, 1},
                                            {0, 1},  {-1, 1}, {-1, 0}, {-1, -1}};
  return (Point){from.x + offsets[direction].x, from.y + offsets[direction].y};
}

// Both are -1, 0 or 1.
static inline uint32_t direction_of(int32_t dx, int32_t dy) {
  static const uint8_t directions[3][3] = {{7, 0, 1}, {6, NO_DIRECTION, 2}, {5, 4, 3}};
  return directions[dy + 1][dx + 1];
}

static inline uint32_t direction_back(uint32_t direction) {
  return direction ^ DIRECTIONS / 2;
}

static inline int32_t step_cost(uint32_t direction) {
  return direction % 2 ? DIAGONAL_COST : STRAIGHT_COST;
}

static inline bool on_map(const Terrain *terrain, Point point) {
  return (uint32_t)point.x < (uint32_t)terrain->width && (uint32_t)point.y < (uint32_t)terrain->height;
}

static inline size_t tile_count(const Terrain *terrain) {
  return (size_t)((terrain->width + STRIP - 1) & -STRIP) * (size_t)terrain->height;
}

static inline size_t tile_index(const Terrain *terrain, Point point) {
  int32_t index = (point.x & -STRIP) * terrain->height + point.y * STRIP + (point.x & (STRIP - 1));
  return (uint32_t)index;
}

static inline int64_t squared_distance(Value from, Value to) {
  int64_t dx = position_x(from) - position_x(to);
  int64_t dy = position_y(from) - position_y(to);
  return dx * dx + dy * dy;
}

// In whole tiles; INT32_MAX if either is NONE.
static inline Value tile_distance(Value from, Value to) {
  // A square root of an integer is never near enough to a half for rounding to differ between machines.
  return from && to ? (Value)(sqrt((double)(4 * squared_distance(from, to))) + 1) / 2 : INT32_MAX;
}

// The greatest squared distance that rounds to `radius` or less.
static inline int64_t squared_reach(int64_t radius) {
  return radius < 0 ? -1 : radius * radius + radius;
}

// Tiles from `low` to `high`, both included.
typedef struct Box {
  Point low;
  Point high;
} Box;

// The squares of 2^bits tiles a side that the box touches.
static inline Box box_coarse(Box box, int bits) {
  return (Box){{box.low.x >> bits, box.low.y >> bits}, {box.high.x >> bits, box.high.y >> bits}};
}

// What is on the map of the square around a position. `radius` is at least 0. In the host's space it takes in
// whole columns of points, and is without the fine bits, as the indexes are.
static inline Box box_around(const Terrain *terrain, Value centre, int32_t radius) {
  Point middle = point_of(centre);
  radius = LESSER(radius, MAX_MAP_SIDE) + terrain->lattice.spread;
  Box box = {{GREATER(middle.x - radius, 0), GREATER(middle.y - radius, 0)},
             {LESSER(middle.x + radius, terrain->width - 1), LESSER(middle.y + radius, terrain->height - 1)}};
  return box_coarse(box, terrain->fine_bits);
}

static inline Box box_union(Box a, Box b) {
  return (Box){{LESSER(a.low.x, b.low.x), LESSER(a.low.y, b.low.y)},
               {GREATER(a.high.x, b.high.x), GREATER(a.high.y, b.high.y)}};
}

// Its `low` is beyond its `high` if it is empty.
static inline Box box_intersection(Box a, Box b) {
  return (Box){{GREATER(a.low.x, b.low.x), GREATER(a.low.y, b.low.y)},
               {LESSER(a.high.x, b.high.x), LESSER(a.high.y, b.high.y)}};
}

static inline int64_t box_size(Box box) {
  return (int64_t)(box.high.x - box.low.x + 1) * (box.high.y - box.low.y + 1);
}

static inline bool next_to(Value a, Value b) {
  return squared_distance(a, b) <= squared_reach(1);
}
