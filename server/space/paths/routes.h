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
  Value turned_at[2];  // the last two places on this journey where danger made it look for another way
  uint8_t detours;     // taken on this journey because of new danger
  bool is_provisional; // its waypoints take no heed of `avoid`, and serve until there is time for a search
} Route;

enum { QUICK_WORK_OF_WAY = 8000 }; // what a search may take as soon as it is asked for
enum { MAX_DETOURS = 24 };         // after which a walker keeps to its route, so that it is sure to arrive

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
// Finds the next steps: along the waypoints while they serve, and else by route_find. If that would take
// more work, the route may become provisional.
SearchOutcome route_continue(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work);
// For when danger has come onto them. A long straight way becomes waypoints, so that a leg goes round that.
void route_drop_steps(Route *route);
void route_free(Route *route);

static inline void route_forget_waypoints(Route *route) {
  route->waypoints.count = 0;
  route->is_provisional = false;
}

static inline void route_clear(Route *route) {
  route->steps.count = 0;
  route_forget_waypoints(route);
}

static inline void route_begin_journey(Route *route) {
  route->detours = 0;
  route->turned_at[0] = route->turned_at[1] = NONE;
}
