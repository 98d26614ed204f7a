// Weighted A* from the actor, guided by the landmarks. Where tolls or barriers can make the target costly or
// impossible to get to, the target's end takes a turn now and then. It finds out what every way must pay on
// top of the estimate, or that the target is shut in, before the actor's end has tried the whole map.
#include "server/space/paths/graph_search.h"

#include "server/space/paths/entrances.h"

enum {
  TURNS = 4,        // of which the target's end has one
  START_MARGIN = 8, // a district this near to the actor is not crossed at once
};

// Notes the way if the other end has come to the node too.
static inline void meet_at(GraphSearch *search, End end, const Cluster *cluster, uint32_t node, int64_t cost,
                           uint32_t parent) {
  Part part = cluster->parts[cluster->nodes[node].part];
  const Visit *others = visits_of(search, !end, part);
  if (!others || cost + others[node - part.first].cost >= search->cost)
    return;
  search->cost = cost + others[node - part.first].cost;
  search->meeting[end] = parent;
  search->meeting[!end] = (uint32_t)(others - search->visits.items) + node - part.first + 1;
}

static bool is_barred(const GraphSearch *search, const Visit *visit) {
  return visit->node.direction == NO_DIRECTION &&
         (!search->tolls->passing || visit->node.tile == search->from ||
          search->tolls->passing(search->tolls, point_of(visit->node.tile)) == BARRED);
}

// The step across a portal, and the toll of a barrier, are paid on going on from it. They come to the same.
_Static_assert(BARRIER_TOLL == 1, "a barrier costs as much as a step");

static inline bool is_by_district(Point corner, Value tile, int32_t margin) {
  Point point = point_of(tile);
  return point.x + margin >= corner.x && point.x - margin < corner.x + DISTRICT_SIDE &&
         point.y + margin >= corner.y && point.y - margin < corner.y + DISTRICT_SIDE;
}

// NULL unless the step leads into a district that can be crossed at once. The target must be met cluster by
// cluster, and the actor's first leg should be short.
static inline const Cluster *district_entered(const GraphSearch *search, Point from, Point to) {
  if (!search->tolls->crosses_districts || in_one_district(from, to))
    return NULL;
  Point corner = {to.x & -DISTRICT_SIDE, to.y & -DISTRICT_SIDE};
  const District *district = graph_district(graph_of(search), to);
  bool is_at_an_end = is_by_district(corner, search->from, START_MARGIN) ||
                      is_by_district(corner, search->aim.tile, search->aim.range);
  return is_at_an_end || district->obstacles ? NULL : district->bare;
}

// The cluster may have tolls, or have lost the node while the search was paused.
static void enter_cluster(GraphSearch *search, End end, GraphNode portal, Point point, int64_t cost,
                          uint32_t parent) {
  const Cluster *cluster = graph_cluster(graph_of(search), point);
  uint32_t node = cluster_find_twin(cluster, portal);
  if (node == cluster->count) {
    enter_at_tile(search, end, point, cost, parent);
    return;
  }
  meet_at(search, end, cluster, node, cost, parent);
  if (search->tolls->avoid)
    enter_warily(search, end, cluster, node, cost, parent);
  else
    block_enter(search, end, cluster, node, cost, parent);
}

static void expand(GraphSearch *search, End end) {
  Visit *visit = visits_next(search, end);
  visit_close(visit);
  if (is_barred(search, visit))
    return;
  uint32_t parent = (uint32_t)(visit - search->visits.items) + 1;
  int64_t cost = visit->cost + STRAIGHT_COST;
  Point beyond = tile_beyond(visit->node);
  const Cluster *district = district_entered(search, point_of(visit->node.tile), beyond);
  if (!district) {
    enter_cluster(search, end, visit->node, beyond, cost, parent);
    return;
  }
  uint32_t node = cluster_find_twin(district, visit->node);
  if (node < district->count) // else another portal of the same gap serves
    block_enter(search, end, district, node, cost, parent);
}

void graph_search_begin(GraphSearch *search, Tolls *tolls, Value from, Aim aim) {
  search->tolls = tolls;
  search->from = from;
  search->aim = aim;
  search->cost = ENDLESS_COST;
  search->is_paused = false;
  search->visits.count = search->blocks.count = search->turn = 0;
  search->meeting[FROM_ACTOR] = search->meeting[FROM_TARGET] = 0;
  for (int k = 0; k < LANDMARKS; k++) {
    search->bounds.near.from[k] = -MAX_MARK;
    search->bounds.far.from[k] = INT16_MAX;
  }
  visits_unindex(search);
  forget_tolls(search);
  enter_at_ends(search);
}

// What a way that has not been found costs at least, by the estimates.
static inline int64_t least_cost(GraphSearch *search) {
  if (has_two_ends(search))
    return visits_least_key(search, FROM_ACTOR) + visits_least_key(search, FROM_TARGET);
  return search->queues[FROM_TARGET].count ? visits_least_key(search, FROM_ACTOR) : ENDLESS_COST;
}

SearchOutcome graph_search_run(GraphSearch *search, Tolls *tolls, uint32_t work) {
  search->tolls = tolls;
  if (search->is_paused) // the target's cluster may have other nodes by now
    enter_at_target(search);
  for (uint32_t before = search->work; least_cost(search) < good_enough(tolls, search->cost);) {
    if (search->work - before >= work) {
      forget_tolls(search);
      search->is_paused = true;
      return SEARCH_UNFINISHED;
    }
    expand(search, has_two_ends(search) && ++search->turn % TURNS == 0 ? FROM_TARGET : FROM_ACTOR);
  }
  return search->cost < ENDLESS_COST ? SEARCH_FOUND : SEARCH_FAILED;
}

int64_t graph_search_bound(const GraphSearch *search) {
  return (int64_t)(search->queues[FROM_ACTOR].items[0] >> INDEX_BITS);
}

Box graph_search_enclosure(const GraphSearch *search) {
  const Terrain *terrain = graph_of(search)->ground->terrain;
  End end = search->queues[FROM_TARGET].count ? FROM_ACTOR : FROM_TARGET;
  Box box = end == FROM_ACTOR ? box_around(terrain, search->from, 1)
                              : box_around(terrain, search->aim.tile, search->aim.range);
  EACH(block, search->blocks)
    for (uint32_t i = block->first; block->end == end && i < block->first + block->count; i++)
      if (search->visits.items[i].cost < ENDLESS_COST)
        box = box_union(box, box_around(terrain, search->visits.items[i].node.tile, 1));
  return (Box){cluster_corner(box.low), point_at_offset(cluster_corner(box.high), CLUSTER_TILES - 1)};
}

// Between the visit's waypoint and its parent's, or that end itself. A barrier's toll is left out.
static int32_t edge_cost(const GraphSearch *search, const Visit *visit, End end) {
  const Visit *parent = visit->parent ? &search->visits.items[visit->parent - 1] : NULL;
  const Visit *first = end == FROM_ACTOR ? parent : visit;
  int64_t within_cluster = visit->cost - (parent ? parent->cost + STRAIGHT_COST : 0);
  return value_saturate(within_cluster +
                        (first && first->node.direction != NO_DIRECTION ? STRAIGHT_COST : 0));
}

// A portal's waypoint is its tile on the actor's side.
void graph_search_trace(const GraphSearch *search, Waypoints *waypoints) {
  const Visit *visits = search->visits.items;
  uint32_t counts[ENDS] = {0};
  for (End end = 0; end < ENDS; end++)
    for (uint32_t at = search->meeting[end]; at && counts[end] < search->visits.count;
         at = visits[at - 1].parent)
      counts[end]++;
  waypoints->count = 0;
  ARRAY_RESIZE(*waypoints, GREATER(counts[FROM_ACTOR] + counts[FROM_TARGET], 1));
  Waypoint *items = waypoints->items;
  items[0] = (Waypoint){search->aim.tile, value_saturate(search->cost)};
  for (End end = ENDS; end-- > 0;) {
    uint32_t place = counts[FROM_TARGET];
    for (uint32_t at = search->meeting[end], left = counts[end]; left; at = visits[at - 1].parent, left--) {
      const Visit *visit = &visits[at - 1];
      items[place].tile = end == FROM_ACTOR ? visit->node.tile : position_of(tile_beyond(visit->node));
      items[end == FROM_ACTOR ? place++ : --place].cost = edge_cost(search, visit, end);
    }
  }
}

void graph_search_free(GraphSearch *search) {
  ARRAY_FREE(search->visits);
  ARRAY_FREE(search->blocks);
  scratch_map_free(&search->blocks_by_key);
  ARRAY_FREE(search->queues[FROM_ACTOR]);
  ARRAY_FREE(search->queues[FROM_TARGET]);
  ARRAY_FREE(search->tolled);
  map_free(&search->tolled_by_cluster);
}
