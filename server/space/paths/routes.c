#include "server/space/paths/routes.h"

enum {
  NEAR = 40 * STRAIGHT_COST, // as the crow flies. Up to here, ways are searched tile by tile
  NEAR_MARGIN = 20,          // tiles around both ends that such a way may use
  LEG = 14 * STRAIGHT_COST,
  WARY_LEG = 2 * LEG,            // with `avoid`, as a portal may lie in a danger that can be walked round
  SURPRISE = 12 * STRAIGHT_COST, // what a leg may cost beyond half as much again as was expected
};

static Pathfinder *swap_finder(const Sim *sim, uint32_t place, Pathfinder *finder) {
  return atomic_exchange(&sim->space->finders.items[place % sim->space->finders.count], finder);
}

Pathfinder *pathfinder_borrow(const Sim *sim, uint32_t worker) {
  Pathfinder *finder = NULL;
  for (uint32_t i = 0; !finder && i < sim->space->finders.count; i++)
    finder = swap_finder(sim, worker + i, NULL);
  finder = finder ? finder : NEW(Pathfinder);
  finder->borrower = worker;
  finder->tiles.work = finder->graph.work = 0;
  return finder;
}

uint32_t pathfinder_give_back(const Sim *sim, Pathfinder *finder) {
  uint32_t work = finder->tiles.work + finder->graph.work;
  uint32_t worker = finder->borrower;
  for (uint32_t i = 0; finder && i < sim->space->finders.count; i++)
    finder = swap_finder(sim, worker + i, finder);
  pathfinder_free(finder);
  return work;
}

void pathfinder_free(Pathfinder *finder) {
  if (!finder)
    return;
  tile_search_free(&finder->tiles);
  graph_search_free(&finder->graph);
  route_free(&finder->route);
  free(finder);
}

void route_free(Route *route) {
  ARRAY_FREE(route->steps);
  ARRAY_FREE(route->waypoints);
}

static bool is_near(const Route *route) {
  return octile_cost(point_of(route->start), point_of(route->aim.tile), 0) <= NEAR;
}

static SearchOutcome search_tiles(Pathfinder *finder, Tolls *tolls, Route *route, int32_t margin,
                                  uint32_t work, Box *enclosure) {
  const Terrain *terrain = tolls->sim->space->terrain;
  Box window = box_union(box_around(terrain, route->start, margin),
                         box_around(terrain, route->aim.tile, route->aim.range + margin));
  TileSearch *search = &finder->tiles;
  SearchOutcome outcome =
      tile_search(search, tolls, (TileQuery){route->start, route->aim, window, true, work}, &route->steps);
  if (enclosure)
    *enclosure = search->expanded[search->queues[FROM_TARGET].count ? FROM_ACTOR : FROM_TARGET];
  return outcome;
}

SearchOutcome route_find(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work, Box *enclosure) {
  SearchOutcome outcome = SEARCH_UNFINISHED;
  route_clear(route);
  if (tolls->passing && tolls->query->through_fixed) { // the graph has no way through these
    for (int32_t margin = NEAR_MARGIN; outcome == SEARCH_UNFINISHED && finder->tiles.work <= work;
         margin *= 4)
      outcome = search_tiles(finder, tolls, route, margin, work, enclosure);
    return outcome;
  }
  if (is_near(route))
    outcome = search_tiles(finder, tolls, route, NEAR_MARGIN, 0, enclosure);
  if (outcome != SEARCH_UNFINISHED)
    return outcome;
  graph_search_begin(&finder->graph, tolls, route->start, route->aim);
  outcome = graph_search_run(&finder->graph, tolls, work);
  if (outcome == SEARCH_FOUND)
    graph_search_trace(&finder->graph, &route->waypoints);
  if (outcome == SEARCH_FAILED && enclosure)
    *enclosure = graph_search_enclosure(&finder->graph);
  return outcome;
}

// Walks only the first half of the steps, and returns what that costs. The next leg then cuts the corner that
// the waypoint would make.
static int64_t keep_first_half(Tolls *tolls, Route *route) {
  RouteSteps *steps = &route->steps;
  uint32_t dropped = steps->count / 2;
  steps->count -= dropped;
  memmove(steps->items, steps->items + dropped, steps->count);
  int64_t cost = 0;
  Point point = point_of(route->start);
  for (uint32_t i = steps->count; i-- > 0;) {
    point = point_step(point, route_direction(steps->items[i]));
    cost += step_cost(route_direction(steps->items[i])) + STRAIGHT_COST * toll_at(tolls, point);
  }
  return cost;
}

// Passing at least two waypoints makes sure that each leg ends further on than the one before. One that ended
// in a danger could not go round it.
static bool leg_goes_on(Tolls *tolls, int32_t length, uint32_t passed, Value end) {
  if (passed < 2 || length < (tolls->avoid ? WARY_LEG : LEG))
    return true;
  return length < 2 * WARY_LEG && toll_at(tolls, point_of(end));
}

// Heads for a waypoint some way ahead. False if it cannot be got to, or costs far more than was expected.
static bool find_leg(Pathfinder *finder, Tolls *tolls, Route *route) {
  const Terrain *terrain = tolls->sim->space->terrain;
  Waypoints *waypoints = &route->waypoints;
  Box window = box_around(terrain, route->start, CLUSTER_SIDE);
  Value last = route->start;
  int64_t expected = 0;
  uint32_t passed = 0;
  for (int32_t length = 0; waypoints->count && leg_goes_on(tolls, length, passed, last); passed++) {
    Waypoint next = waypoints->items[--waypoints->count];
    length += tolls->avoid ? octile_cost(point_of(last), point_of(next.tile), 0) : LESSER(next.cost, LEG);
    expected += next.cost;
    window = box_union(window, box_around(terrain, next.tile, CLUSTER_SIDE));
    last = next.tile;
  }
  Aim aim = waypoints->count ? (Aim){last, 0} : route->aim;
  int64_t cost = straight_way(tolls, route->start, aim, &route->steps);
  if (cost < 0) {
    if (tile_search(&finder->tiles, tolls, (TileQuery){route->start, aim, window, false, 0}, &route->steps) !=
        SEARCH_FOUND)
      return false;
    cost = finder->tiles.cost;
  }
  // No other way would spare it the danger that it is in, or that its target is in.
  bool is_inevitable =
      tolls->are_fleeting && (toll_at(tolls, point_of(route->start)) || toll_at(tolls, point_of(aim.tile)));
  if (cost > expected + expected / 2 + SURPRISE && route->detours < MAX_DETOURS && !is_inevitable) {
    route->detours++;
    return false;
  }
  if (waypoints->count && route->steps.count)
    ARRAY_PUSH(*waypoints, (Waypoint){last, value_saturate(cost - keep_first_half(tolls, route))});
  return route->steps.count || (waypoints->count && find_leg(finder, tolls, route));
}

SearchOutcome route_continue(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work) {
  // Legs go round dangers that roam. The whole way does so only once a leg has found no way round.
  if (tolls->are_fleeting && !route->waypoints.count && !is_near(route)) {
    Tolls none;
    tolls_init(&none, tolls->sim, NULL);
    route_find(finder, &none, route, work, NULL);
  }
  if (route->waypoints.count && find_leg(finder, tolls, route))
    return SEARCH_FOUND;
  SearchOutcome outcome = route_find(finder, tolls, route, work, NULL);
  if (outcome == SEARCH_FOUND && route->waypoints.count && !find_leg(finder, tolls, route))
    return SEARCH_UNFINISHED;
  return outcome;
}
