// A way from tile to tile.
#pragma once
#include "server/space/paths/tolls.h"

// A step's direction, and above that how dangerous its tile looked: see danger_of.
typedef uint8_t RouteStep;
typedef ARRAY(RouteStep) RouteSteps; // the last item is the next step

enum { DIRECTION_BITS = 3 };
enum { USUAL_STEPS = 24 }; // which the least allocation has room for anyway

// Grows by one as the toll doubles.
static inline uint32_t danger_of(int32_t toll) {
  return toll ? 32 - (uint32_t)__builtin_clz((uint32_t)toll) : 0;
}

static inline uint32_t route_direction(RouteStep step) {
  return step % DIRECTIONS;
}

static inline RouteStep route_step(uint32_t direction, int32_t toll) {
  return (RouteStep)(danger_of(toll) << DIRECTION_BITS | direction);
}

static inline void steps_reverse(RouteSteps *steps) {
  for (uint32_t i = 0; i < steps->count / 2; i++) {
    RouteStep step = steps->items[i];
    steps->items[i] = steps->items[steps->count - 1 - i];
    steps->items[steps->count - 1 - i] = step;
  }
}

// Whether any tile that they lead onto has one.
static inline bool steps_have_tolls(const RouteSteps *steps, Tolls *tolls, Value start) {
  Point point = point_of(start);
  for (uint32_t i = tolls->avoid ? steps->count : 0; i-- > 0;) {
    point = point_step(point, route_direction(steps->items[i]));
    if (toll_at(tolls, point))
      return true;
  }
  return false;
}

// Puts so many steps in one direction before the others.
static inline void steps_prepend(RouteSteps *steps, uint32_t direction, int32_t count) {
  ARRAY_RESERVE(*steps, GREATER(steps->count + (uint32_t)count, USUAL_STEPS));
  memset(steps->items + steps->count, (int)direction, (size_t)count);
  steps->count += (uint32_t)count;
}

typedef struct TileQuery {
  Value from;
  Aim aim;
  Box window;         // has `from`. No way leaves it
  bool is_careful;    // the search is left unfinished as soon as a way outside the window might be cheaper
  uint32_t most_work; // if set, it is also left unfinished once the TileSearch has done so much
} TileQuery;

// A bit for each direction.
static inline uint32_t steps_out_of(Box window, Point point) {
  enum { NORTHWARD = 0x83, EASTWARD = 0x0E, SOUTHWARD = 0x38, WESTWARD = 0xE0 };
  return (point.y == window.low.y ? NORTHWARD : 0U) | (point.x == window.high.x ? EASTWARD : 0U) |
         (point.y == window.high.y ? SOUTHWARD : 0U) | (point.x == window.low.x ? WESTWARD : 0U);
}
