// A walker's way: waypoints from the graph of clusters, of which only the next leg is worked out tile by
// tile.
#pragma once
#include "server/space/paths/graph_search.h"
#include "server/space/paths/greedy_search.h"
#include "server/space/paths/jump_search.h"
#include "server/space/paths/straight_way.h"
#include "server/space/paths/tile_search.h"

typedef struct Route {
  RouteSteps steps;
  Waypoints waypoints; // that come after the steps
  Value start;         // the tile from which the steps lead
  Aim aim;             // as it was when the route was found
  uint8_t detours;     // taken on this journey because of new danger
} Route;

enum { MAX_DETOURS = 24 }; // after which a walker keeps to its route, so that it is sure to arrive

// Scratch memory for one thread.
struct Pathfinder {
  JumpSearch jumps;
  GreedySearch greedy;
  TileSearch tiles;
  GraphSearch graph;
  Route route;
  uint32_t borrower;
};

// Safe from workers. One that gives its number gets the same one back, which is in its cache; any other gives
// 0.
Pathfinder *pathfinder_borrow(const Sim *sim, uint32_t worker);
// Returns the work that it has done meanwhile, in units of some tens of nanoseconds.
uint32_t pathfinder_give_back(const Sim *sim, Pathfinder *finder);
void pathfinder_free(Pathfinder *finder);

// Finds steps from the route's start if the aim is near, and else waypoints. It gives up after about
// that much work. After a failure, `enclosure` holds all that one of the ends can get to; it may be NULL.
SearchOutcome route_find(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work, Box *enclosure);
// Finds the next steps: along the waypoints while they serve, and else by route_find.
SearchOutcome route_continue(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work);
void route_free(Route *route);

static inline void route_clear(Route *route) {
  route->steps.count = route->waypoints.count = 0;
}
