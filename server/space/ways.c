// Ways for the planner.
#include "server/space/paths/door_search.h"
#include "server/space/paths/routes.h"

enum {
  MEASURING_WORK = 50000, // after which a way gets an estimate for its length
  WATCHED_CLUSTERS = 64,
  WATCHED_PATCHES = 32,
  WATCHING_WORK = 8,
  FIXED_TOLL = 16, // so that a plan goes a good way round before it smashes one thing more
  SHORTCUT = 4,    // waypoints that a straight line is tried across
};

// Where both sides are too large to watch.
static void reads_add_anywhere(const Terrain *terrain, Value from, Aim aim, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_JOINED, NONE));
  reads_add_box(reads, CHANNEL_CLEARED, CLUSTER_BITS, box_around(terrain, from, 0));
  reads_add_box(reads, CHANNEL_CLEARED, CLUSTER_BITS, box_around(terrain, aim.tile, aim.range));
}

static void reads_add_enclosure(const Tolls *tolls, const Route *route, Box enclosure, Reads *reads) {
  if (box_size(box_coarse(enclosure, CLUSTER_BITS)) <= WATCHED_CLUSTERS)
    reads_add_box(reads, CHANNEL_CLEARED, CLUSTER_BITS, enclosure);
  else
    reads_add_anywhere(tolls->sim->space->terrain, route->start, route->aim, reads);
}

void reads_add_openings(const Sim *sim, Passage passage, Value from, Aim aim, Reads *reads) {
  if (!reads)
    return;
  const Regions *regions = sim->space->ground.regions[passage];
  Box enclosure;
  if (regions_enclose(regions, aim, WATCHED_PATCHES, &enclosure) ||
      regions_enclose(regions, regions_outset(regions, from), WATCHED_PATCHES, &enclosure))
    reads_add_box(reads, CHANNEL_CLEARED, CLUSTER_BITS, enclosure);
  else
    reads_add_anywhere(regions->terrain, from, aim, reads);
}

static int32_t toll_of_obstacles(const Tolls *tolls, Point point) {
  const WayQuery *query = tolls->query;
  uint8_t there = ground_at(&tolls->sim->space->ground, point);
  if (there & passage_obstacles(query->through_fixed ? PASSAGE_BARE : PASSAGE_CLEARED))
    return BARRED;
  for (Entity entity = NONE;
       (entity = obstacle_after(tolls->sim, position_of(point), tolls->obstacles, entity));)
    if (!query->may_pass(query->context, entity))
      return BARRED;
  return there & OBSTACLE_FIXED ? FIXED_TOLL : BARRIER_TOLL;
}

static void add_open_doors(const Sim *sim, Value tile, Entities *doors) {
  uint32_t first = doors->count;
  EACH(spot, grid_cell(&sim->space->grid, tile)->spots) {
    const Traits *traits = &sim->world->traits[spot->kind];
    if (spot->tile == tile && spot->standing && !spot->blocks && is_door(traits) && !traits->walks)
      ARRAY_PUSH(*doors, spot->entity);
  }
  entities_order(doors, first);
}

static void add_obstacles(const Tolls *tolls, Value tile, Entities *obstacles) {
  if (tolls->query->lists_open_doors)
    add_open_doors(tolls->sim, tile, obstacles);
  if (!obstacles || !(ground_at(&tolls->sim->space->ground, point_of(tile)) & tolls->obstacles))
    return;
  for (Entity entity = NONE; (entity = obstacle_after(tolls->sim, tile, tolls->obstacles, entity));)
    ARRAY_PUSH(*obstacles, entity);
}

// Moves the route's start to where they end.
static int64_t follow_steps(const Tolls *tolls, Route *route, Entities *obstacles) {
  int64_t cost = 0;
  Point point = point_of(route->start);
  for (uint32_t i = route->steps.count; i-- > 0;) {
    point = point_step(point, route_direction(route->steps.items[i]));
    cost += step_cost(route_direction(route->steps.items[i]));
    add_obstacles(tolls, position_of(point), obstacles);
  }
  route->start = position_of(point);
  return cost;
}

// Tile by tile, as an open door is no waypoint.
static int64_t follow_legs(Pathfinder *finder, Tolls *tolls, Entities *obstacles) {
  Route *route = &finder->route;
  int64_t cost = 0;
  route->detours = MAX_DETOURS;
  while (route->waypoints.count && route_continue(finder, tolls, route, MEASURING_WORK) == SEARCH_FOUND)
    cost += follow_steps(tolls, route, obstacles);
  return cost;
}

// Going from portal to portal zigzags, so straight lines are taken across them where they can be.
static int64_t follow_waypoints(Tolls *tolls, const Route *route, Entities *obstacles, uint32_t *work) {
  const Waypoint *waypoints = route->waypoints.items;
  int64_t cost = 0;
  Value here = route->start;
  for (uint32_t left = route->waypoints.count; left;) {
    uint32_t next = left - LESSER(left, SHORTCUT);
    int32_t line = -1;
    for (; line < 0 && next < left; next++)
      line = straight_way(tolls, here, next ? (Aim){waypoints[next].tile, 0} : route->aim, NULL);
    left = next - 1;
    cost += line < 0 ? waypoints[left].cost : line;
    if (left && waypoints[left].tile != here)
      add_obstacles(tolls, waypoints[left].tile, obstacles);
    here = waypoints[left].tile;
    *work += SHORTCUT;
  }
  return cost;
}

static Value whole_tiles(int64_t cost) {
  return value_saturate((cost + STRAIGHT_COST / 2) / STRAIGHT_COST);
}

// For a way that is too long to measure in a tick.
static Way estimate_way(const Tolls *tolls, const Pathfinder *finder, Entities *obstacles, Reads *reads) {
  const Route *route = &finder->route;
  bool through_fixed = tolls->passing && tolls->query->through_fixed;
  int64_t cost = through_fixed
                     ? octile_cost(point_of(route->start), point_of(route->aim.tile), route->aim.range)
                     : graph_search_bound(&finder->graph);
  Way way = {.exists = true, .length = whole_tiles(cost)};
  if (!tolls->passing)
    return way;
  Numbers tiles = {0};
  way.exists = door_search(tolls, route->start, route->aim, &tiles, &way.work);
  while (tiles.count)
    add_obstacles(tolls, (Value)tiles.items[--tiles.count], obstacles);
  ARRAY_FREE(tiles);
  if (!way.exists)
    reads_add_anywhere(tolls->sim->space->terrain, route->start, route->aim, reads);
  return way;
}

static Way search_way(const Sim *sim, const WayQuery *query, Value from, Aim aim, Entities *obstacles,
                      Reads *reads) {
  Tolls tolls;
  tolls_init(&tolls, sim, NULL);
  int64_t cost = query->lists_open_doors ? -1 : straight_way(&tolls, from, aim, NULL);
  if (cost >= 0)
    return (Way){true, whole_tiles(cost), 2 + (uint32_t)whole_tiles(cost) / 8};
  tolls.passing = query->may_pass ? toll_of_obstacles : NULL;
  tolls.query = query;
  Pathfinder *finder = pathfinder_borrow(sim, 0);
  Route *route = &finder->route;
  route->start = from;
  route->aim = aim;
  Box enclosure;
  SearchOutcome outcome = route_find(finder, &tolls, route, MEASURING_WORK, &enclosure);
  Way way = {.exists = outcome != SEARCH_FAILED};
  if (outcome == SEARCH_FAILED)
    reads_add_enclosure(&tolls, route, enclosure, reads);
  else if (outcome == SEARCH_UNFINISHED)
    way = estimate_way(&tolls, finder, obstacles, reads);
  else if (route->waypoints.count && query->lists_open_doors)
    way.length = whole_tiles(follow_legs(finder, &tolls, obstacles));
  else if (route->waypoints.count)
    way.length = whole_tiles(follow_waypoints(&tolls, route, obstacles, &way.work));
  else
    way.length = whole_tiles(follow_steps(&tolls, route, obstacles));
  way.work += pathfinder_give_back(sim, finder);
  return way;
}

static bool passes_any(void *context, Entity obstacle) {
  (void)context, (void)obstacle;
  return true;
}

Value space_doorstep(const Sim *sim, Entity door, WayQuery onward) {
  const Record *record = state_record(sim->state, door);
  if (!record || !is_door(sim_traits(sim, record)) || is_walker(sim, record) ||
      !body_of(sim, record)->standing || body_of(sim, record)->solid)
    return NONE;
  Value best = NONE;
  Value least = INT32_MAX;
  onward.may_pass = passes_any;
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    Point point = point_step(point_of(body_of(sim, record)->tile), side);
    if (ground_at(&sim->space->ground, point) & passage_obstacles(PASSAGE_NOW))
      continue;
    onward.from = position_of(point);
    Way way = space_way(sim, &onward, NULL, NULL);
    if (way.exists && way.length < least) {
      best = onward.from;
      least = way.length;
    }
  }
  return best;
}

Way space_way(const Sim *sim, const WayQuery *query, Entities *obstacles, Reads *reads) {
  if (terrain_is_hosts(sim->space->terrain))
    return host_way(sim, query, reads);
  Value from = query->from ? query->from : space_tile_of(sim, query->actor, NULL);
  Aim aim = aim_of(sim, query->actor, query->target, query->reach, NULL);
  Passage passage = PASSAGE_NOW;
  if (query->may_pass)
    passage = query->through_fixed ? PASSAGE_BARE : PASSAGE_CLEARED;
  Way way = {.work = 2};
  if (!from || !aim.tile) {
    way.exists = !from && space_within_reach(sim, query->actor, query->target, query->reach, NULL);
  } else if (is_rooted(sim_traits(sim, state_record(sim->state, query->actor)))) {
    way.exists = aim_covers(sim->space->terrain, aim, from);
  } else if (!ground_has_way(&sim->space->ground, passage, from, aim)) {
    reads_add_openings(sim, passage, from, aim, reads);
    way.work = WATCHING_WORK;
  } else if (query->may_pass || query->measures) {
    way = search_way(sim, query, from, aim, obstacles, reads);
  } else {
    way.exists = true;
  }
  if (!way.exists) // either of the two may move
    space_within_reach(sim, query->actor, query->target, query->reach, reads);
  return way;
}
