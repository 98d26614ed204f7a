// Cheapest ways to within reach of a target.
#pragma once
#include "server/space/internal.h"

// A step's direction, and above that how dangerous its tile looked: see danger_of.
typedef uint8_t RouteStep;
typedef ARRAY(RouteStep) Route; // the last item is the next step

enum { DIRECTION_BITS = 3, MAX_TOLL = 1000000, WALKER_TOLL = 8 };

// What ways cost. Those who share this can share a search.
typedef struct Tolls {
  const Ground *ground;
  const Expr *avoid; // may be NULL
  Scope scope;
} Tolls;

// What a tile costs extra, in tiles.
static inline int32_t toll_at(Tolls *tolls, Point point) {
  if (ground_at(tolls->ground, point) & OBSTACLE_WALKER)
    return WALKER_TOLL;
  if (!tolls->avoid)
    return 0;
  Value toll;
  if (tolls->avoid->op == EXPR_INFLUENCE && tolls->avoid->a->op == EXPR_VARIABLE) { // by far the commonest
    toll = influence_at(&scope_sim(&tolls->scope)->space->influence, (uint32_t)tolls->avoid->value, point);
  } else {
    tolls->scope.variables[TILE_VARIABLE] = position_of(point);
    tolls->scope.salt = (uint32_t)position_of(point);
    toll = evaluate(&tolls->scope, tolls->avoid);
  }
  return LESSER(GREATER(toll, 0), MAX_TOLL);
}

// Grows by one as the toll doubles.
static inline uint32_t danger_of(int32_t toll) {
  return toll ? 32 - (uint32_t)__builtin_clz((uint32_t)toll) : 0;
}

static inline uint32_t route_direction(RouteStep step) {
  return step % DIRECTIONS;
}

// The straight line, if nothing on it blocks or costs extra: then no way is cheaper.
bool route_straight(Tolls *tolls, Value from, Aim aim, Route *route);

// Scratch memory for one thread.
typedef struct Pathfinder Pathfinder;

Pathfinder *pathfinder_new(const Terrain *terrain);
void pathfinder_free(Pathfinder *finder);
// The tolls must last until the next call.
void pathfinder_begin(Pathfinder *finder, Tolls *tolls, Aim aim);
// Each call builds on what those since pathfinder_begin have found. `others` is how many more will follow.
bool pathfinder_route(Pathfinder *finder, Value from, uint32_t others, Route *route);
// Tiles expanded since pathfinder_begin.
uint32_t pathfinder_work(const Pathfinder *finder);
