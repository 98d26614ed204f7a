#include "server/space/paths/routes.h"

enum {
  NEAR = 40 * STRAIGHT_COST, // as the crow flies. Up to here, ways are searched tile by tile
  NEAR_MARGIN = 20,          // tiles around both ends that such a way may use
  NEAR_DETOUR = 2 * NEAR_MARGIN * STRAIGHT_COST, // that it may make
  LEG = 14 * STRAIGHT_COST,
  WARY_LEG = 2 * LEG,            // with `avoid`, as a portal may lie in a danger that can be walked round
  MOST_DROPPED = 24,             // of a leg's steps, and no more than half
  SAME_PLACE = 24,               // tiles between two turns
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
  finder->jumps.work = finder->greedy.work = finder->tiles.work = finder->graph.work = 0;
  return finder;
}

uint32_t pathfinder_give_back(const Sim *sim, Pathfinder *finder) {
  uint32_t work = finder->jumps.work + finder->greedy.work + finder->tiles.work + finder->graph.work;
  uint32_t worker = finder->borrower;
  for (uint32_t i = 0; finder && i < sim->space->finders.count; i++)
    finder = swap_finder(sim, worker + i, finder);
  pathfinder_free(finder);
  return work;
}

void pathfinder_free(Pathfinder *finder) {
  if (!finder)
    return;
  jump_search_free(&finder->jumps);
  greedy_search_free(&finder->greedy);
  tile_search_free(&finder->tiles);
  graph_search_free(&finder->graph);
  route_free(&finder->route);
  free(finder);
}

void route_free(Route *route) {
  ARRAY_FREE(route->steps);
  ARRAY_FREE(route->waypoints);
}

static int32_t distance_left(const Route *route) {
  return octile_cost(point_of(route->start), point_of(route->aim.tile), 0);
}

static bool is_near(const Route *route) {
  return distance_left(route) <= NEAR;
}

void route_drop_steps(Route *route) {
  RouteSteps *steps = &route->steps;
  if (!route->waypoints.count && !is_near(route)) {
    ARRAY_RESIZE(route->waypoints, (steps->count + CLUSTER_SIDE - 1) / CLUSTER_SIDE);
    Point point = point_of(route->start);
    for (uint32_t i = steps->count; i-- > 0;) {
      point = point_step(point, route_direction(steps->items[i]));
      Waypoint *next = &route->waypoints.items[i / CLUSTER_SIDE];
      *next = (Waypoint){position_of(point), next->cost + step_cost(route_direction(steps->items[i]))};
    }
  }
  steps->count = 0;
}

// Both ends, and a margin around them.
static TileQuery query_with_margin(const Tolls *tolls, const Route *route, int32_t margin, uint32_t work) {
  const Terrain *terrain = tolls->sim->space->terrain;
  Box window = box_union(box_around(terrain, route->start, margin),
                         box_around(terrain, route->aim.tile, route->aim.range + margin));
  return (TileQuery){route->start, route->aim, window, true, work};
}

static SearchOutcome search_tiles(Pathfinder *finder, Tolls *tolls, TileQuery query, RouteSteps *steps,
                                  Box *enclosure) {
  TileSearch *search = &finder->tiles;
  SearchOutcome outcome = tile_search(search, tolls, query, steps);
  if (enclosure)
    *enclosure = search->expanded[search->queues[FROM_TARGET].count ? FROM_ACTOR : FROM_TARGET];
  return outcome;
}

static bool has_toll_at_an_end(Tolls *tolls, TileQuery query) {
  return toll_at(tolls, point_of(query.from)) || toll_at(tolls, point_of(query.aim.tile));
}

// No other way would spare it the danger that it is in, or that its target is in.
static bool is_danger_inevitable(Tolls *tolls, TileQuery query) {
  return tolls->are_fleeting && has_toll_at_an_end(tolls, query);
}

// Returns the cost, or -1. The shortest way is quickest to find, and is the cheapest if it has no toll. There
// is taken to be no way if even that one would cost more than `tolerable`.
static int64_t search_steps(Pathfinder *finder, Tolls *tolls, TileQuery query, int32_t tolerable,
                            RouteSteps *steps) {
  if (!tolls->passing && !has_toll_at_an_end(tolls, query)) {
    int32_t cost = jump_search(&finder->jumps, tolls->sim->space, query, tolerable, steps);
    if (cost < 0 || !steps_have_tolls(steps, tolls, query.from))
      return cost;
    steps->count = 0;
  }
  if (tolls->are_fleeting)
    return greedy_search(&finder->greedy, tolls, query, steps);
  return tile_search(&finder->tiles, tolls, query, steps) == SEARCH_FOUND ? (int64_t)finder->tiles.cost : -1;
}

static SearchOutcome search_near(Pathfinder *finder, Tolls *tolls, Route *route, Box *enclosure) {
  TileQuery query = query_with_margin(tolls, route, NEAR_MARGIN, 0);
  if (tolls->passing)
    return search_tiles(finder, tolls, query, &route->steps, enclosure);
  query.is_careful = !is_danger_inevitable(tolls, query);
  int64_t cost = search_steps(finder, tolls, query, distance_left(route) + NEAR_DETOUR, &route->steps);
  return cost < 0 ? SEARCH_UNFINISHED : SEARCH_FOUND;
}

SearchOutcome route_find(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work, Box *enclosure) {
  SearchOutcome outcome = SEARCH_UNFINISHED;
  route_clear(route);
  if (tolls->passing && tolls->query->through_fixed) { // the graph has no way through these
    for (int32_t margin = NEAR_MARGIN; outcome == SEARCH_UNFINISHED && finder->tiles.work <= work;
         margin *= 4)
      outcome = search_tiles(finder, tolls, query_with_margin(tolls, route, margin, work), &route->steps,
                             enclosure);
    return outcome;
  }
  if (is_near(route))
    outcome = search_near(finder, tolls, route, enclosure);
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

// Drops the last of the steps, and returns what the others cost. The next leg then cuts the corner that
// the waypoint would make.
static int64_t cut_leg_short(Tolls *tolls, Route *route) {
  RouteSteps *steps = &route->steps;
  uint32_t dropped = LESSER(steps->count / 2, MOST_DROPPED);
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

static bool is_by(const Route *route, Value tile) {
  return tile && tile_distance(route->start, tile) <= SAME_PLACE;
}

// One that is back at the place where it turned before the last goes on, or dangers that come and go at two
// passes would send it to and fro.
static bool take_detour(Route *route) {
  Value *turned_at = route->turned_at;
  bool has_moved_on = !is_by(route, turned_at[0]);
  if (route->detours >= MAX_DETOURS || (has_moved_on && is_by(route, turned_at[1])))
    return false;
  route->detours++;
  if (has_moved_on) {
    turned_at[1] = turned_at[0];
    turned_at[0] = route->start;
  }
  return true;
}

// Heads for a waypoint some way ahead. False if it cannot be got to, or costs far more than was expected.
static bool find_leg(Pathfinder *finder, Tolls *tolls, Route *route) {
  const Terrain *terrain = tolls->sim->space->terrain;
  Waypoints *waypoints = &route->waypoints;
  int32_t margin = tolls->crosses_districts ? DISTRICT_SIDE : CLUSTER_SIDE;
  Box window = box_around(terrain, route->start, margin);
  Value last = route->start;
  int64_t expected = 0;
  uint32_t passed = 0;
  for (int32_t length = 0; waypoints->count && leg_goes_on(tolls, length, passed, last); passed++) {
    Waypoint next = waypoints->items[--waypoints->count];
    length += tolls->avoid ? octile_cost(point_of(last), point_of(next.tile), 0) : LESSER(next.cost, LEG);
    expected += next.cost;
    window = box_union(window, box_around(terrain, next.tile, margin));
    last = next.tile;
  }
  Aim aim = waypoints->count ? (Aim){last, 0} : route->aim;
  int32_t tolerable = value_saturate(expected + expected / 2 + SURPRISE);
  TileQuery query = {route->start, aim, window, false, 0};
  int64_t cost = straight_way(tolls, route->start, aim, &route->steps);
  if (cost < 0)
    cost = search_steps(finder, tolls, query, tolerable, &route->steps);
  if (cost < 0)
    return false;
  if (cost > tolerable && !is_danger_inevitable(tolls, query) && take_detour(route))
    return false;
  if (waypoints->count && route->steps.count)
    ARRAY_PUSH(*waypoints, (Waypoint){last, value_saturate(cost - cut_leg_short(tolls, route))});
  return route->steps.count || (waypoints->count && find_leg(finder, tolls, route));
}

// Gives it waypoints as if there were no danger, which only its legs will go round. False if that is not
// quick.
static bool find_heedless_way(Pathfinder *finder, const Tolls *tolls, Route *route) {
  Tolls none;
  tolls_init(&none, tolls->sim, NULL);
  return route_find(finder, &none, route, QUICK_WORK_OF_WAY, NULL) == SEARCH_FOUND;
}

SearchOutcome route_continue(Pathfinder *finder, Tolls *tolls, Route *route, uint32_t work) {
  bool is_setting_out = !route->waypoints.count && !is_near(route);
  // The whole way goes round dangers that roam only once a leg has found no way round.
  if (is_setting_out && tolls->are_fleeting)
    find_heedless_way(finder, tolls, route);
  if (route->waypoints.count && find_leg(finder, tolls, route))
    return SEARCH_FOUND;
  SearchOutcome outcome = route_find(finder, tolls, route, work, NULL);
  if (outcome == SEARCH_UNFINISHED && is_setting_out && tolls->avoid && !tolls->are_fleeting &&
      find_heedless_way(finder, tolls, route)) {
    route->is_provisional = true;
    outcome = SEARCH_FOUND;
  }
  if (outcome == SEARCH_FOUND && route->waypoints.count && !find_leg(finder, tolls, route))
    return SEARCH_UNFINISHED;
  return outcome;
}
