// Weighted A* from the actor, guided by the landmarks. Where tolls or barriers can make the target costly or
// impossible to get to, the target's end takes a turn now and then. It finds out what every way must pay on
// top of the estimate, or that the target is shut in, before the actor's end has tried the whole map.
#include "server/space/paths/graph_search.h"

#include "server/space/paths/queue.h"

enum {
  GREED = 20, // estimates are raised by one part in this, which saves most of the work on open ground
  TURNS = 4,  // of which the target's end has one
  INDEX_BITS = 28,
  FIRST_SLOTS = 2048,
  FLOOD_WORK = 24,
  NO_TOLLS = -1,
};

// Its costs are kept from one entry into the cluster to the next.
struct TolledCluster {
  TileCosts tolls;
  TileCosts costs[ENDS];
};

static const Graph *graph_of(const GraphSearch *search) {
  return &search->tolls->sim->space->graph;
}

static inline uint32_t *slot_of(const GraphSearch *search, uint32_t id) {
  uint32_t last = search->slots.count - 1;
  uint32_t slot = (uint32_t)(id * UINT64_C(0x9E3779B97F4A7C15) >> 32) & last;
  while (search->slots.items[slot] && search->visits.items[search->slots.items[slot] - 1].id != id)
    slot = (slot + 1) & last;
  return &search->slots.items[slot];
}

// Makes room for that many visits.
static void hash_visits(GraphSearch *search, uint32_t count) {
  uint32_t size = FIRST_SLOTS;
  while (size < 3 * count)
    size *= 4;
  search->slots.count = 0;
  ARRAY_RESIZE(search->slots, size);
  for (uint32_t i = 0; i < search->visits.count; i++)
    *slot_of(search, search->visits.items[i].id) = i + 1;
}

static inline int32_t estimate_from(const GraphSearch *search, const Cluster *cluster, uint32_t node) {
  int32_t straight = octile_cost(point_of(node_tile(cluster->nodes[node].id)), point_of(search->aim.tile),
                                 search->aim.range);
  if (!cluster->marks)
    return straight;
  int16_t most = 0;
  for (int k = 0; k < LANDMARKS; k++) {
    int16_t mark = cluster->marks[node].from[k];
    int16_t beyond = (int16_t)(search->far.from[k] - mark);
    int16_t before = (int16_t)(mark - search->near.from[k]);
    int16_t apart = (int16_t)GREATER(beyond, before);
    most = (int16_t)GREATER(most, apart);
  }
  return GREATER(straight, most << graph_of(search)->mark_bits);
}

// Of equal keys the newest comes first, which is likely to be further along.
static inline void enqueue(GraphSearch *search, End end, uint32_t index) {
  const Visit *visit = &search->visits.items[index];
  int64_t key =
      visit->costs[end] + (end == FROM_ACTOR ? visit->estimate + visit->estimate / GREED : -visit->estimate);
  key = LESSER(GREATER(key, 0), (INT64_C(1) << (64 - INDEX_BITS)) - 1);
  queue_push(&search->queues[end], (uint64_t)key << INDEX_BITS | (~index & ((1U << INDEX_BITS) - 1)));
}

static uint32_t index_of_item(uint64_t item) {
  return ~(uint32_t)item & ((1U << INDEX_BITS) - 1);
}

void graph_search_reindex(GraphSearch *search) {
  hash_visits(search, search->visits.count);
  for (End end = 0; end < ENDS; end++) {
    search->queues[end].count = 0;
    for (uint32_t i = 0; i < search->visits.count; i++)
      if (search->visits.items[i].costs[end] < ENDLESS_COST && !search->visits.items[i].closed[end])
        enqueue(search, end, i);
  }
}

static bool is_barred(const GraphSearch *search, GraphNode node) {
  Value tile = node_tile(node.id);
  return node.direction == NO_DIRECTION && (!search->tolls->passing || tile == search->from ||
                                            search->tolls->passing(search->tolls, point_of(tile)) == BARRED);
}

// The step across a portal, and the toll of a barrier, are paid on going on from it. They come to the same.
_Static_assert(BARRIER_TOLL == 1, "a barrier costs as much as a step");

__attribute__((always_inline)) static inline void offer(GraphSearch *search, End end, const Cluster *cluster,
                                                        uint32_t node, int64_t cost, uint32_t parent) {
  uint32_t *slot = slot_of(search, cluster->nodes[node].id);
  if (!*slot) {
    bool barred = is_barred(search, cluster->nodes[node]);
    ARRAY_PUSH(search->visits, (Visit){.costs = {ENDLESS_COST, ENDLESS_COST},
                                       .id = cluster->nodes[node].id,
                                       .estimate = estimate_from(search, cluster, node),
                                       .closed = {barred, barred}});
    *slot = search->visits.count;
  }
  Visit *visit = &search->visits.items[*slot - 1];
  if (visit->closed[end] || cost >= visit->costs[end])
    return;
  visit->costs[end] = cost;
  visit->parents[end] = parent;
  visit->directions[end] = cluster->nodes[node].direction;
  enqueue(search, end, *slot - 1);
  if (cost + visit->costs[!end] + STRAIGHT_COST < search->cost) {
    search->cost = cost + visit->costs[!end] + STRAIGHT_COST;
    search->meeting = *slot;
  }
}

// To be called before a cluster's nodes are offered.
static void make_room(GraphSearch *search, const Cluster *cluster) {
  if (3 * (search->visits.count + cluster->count) > search->slots.count)
    hash_visits(search, search->visits.count + cluster->count);
  search->work += 1 + cluster->count / 4;
}

// NULL if no tile of it has a toll.
static TolledCluster *tolled_cluster(GraphSearch *search, const Cluster *cluster, Point corner) {
  if (!search->tolls->avoid)
    return NULL;
  uint64_t known = map_get(&search->tolled_by_cluster, (uint64_t)position_of(corner));
  if (!known) {
    ARRAY_RESERVE(search->tolled, search->tolled.count + 1);
    TolledCluster *tolled = &search->tolled.items[search->tolled.count];
    known = (uint64_t)NO_TOLLS;
    if (tolls_of_cluster(search->tolls, corner, &cluster->open, &tolled->tolls, &search->work)) {
      tile_costs_clear(&tolled->costs[FROM_ACTOR]);
      tile_costs_clear(&tolled->costs[FROM_TARGET]);
      known = ++search->tolled.count;
    }
    map_put(&search->tolled_by_cluster, (uint64_t)position_of(corner), known);
  }
  return known == (uint64_t)NO_TOLLS ? NULL : &search->tolled.items[known - 1];
}

// Tiles of one cluster that an end has come to.
typedef struct Entrance {
  Point corner;
  Mask tiles;
  int64_t cost;
  uint32_t parent;
} Entrance;

// The costs of a cluster's tiles from an entry.
typedef struct Spread {
  TileCosts *tolled;
  uint16_t plain[CLUSTER_TILES];
  int64_t base;
} Spread;

static int64_t spread_cost(Spread *spread, uint32_t offset) {
  if (spread->tolled)
    return *tile_cost(spread->tolled, offset);
  return spread->plain[offset] == UNREACHED ? ENDLESS_COST : spread->base + spread->plain[offset];
}

// Offers the cluster's nodes by a flood from tiles that need not be nodes. The costs of `wanted` are found
// too.
static void spread_from(GraphSearch *search, End end, Entrance entry, Mask wanted, Spread *spread) {
  const Cluster *cluster = graph_cluster(graph_of(search), entry.corner);
  TolledCluster *tolled = tolled_cluster(search, cluster, entry.corner);
  Mask sources = entry.tiles;
  mask_subtract(&sources, &cluster->barriers);
  mask_unite(&wanted, &cluster->node_tiles);
  spread->tolled = tolled ? &tolled->costs[end] : NULL;
  spread->base = entry.cost;
  if (tolled) {
    search->work += flood_with_tolls(&tolled->tolls, &sources, entry.cost, spread->tolled);
  } else {
    flood_cluster(&cluster->open, &cluster->barriers, &sources, &wanted, spread->plain);
    search->work += FLOOD_WORK;
  }
  make_room(search, cluster);
  for (uint32_t i = 0; i < cluster->count; i++) {
    GraphNode node = cluster->nodes[i];
    int64_t cost =
        mask_has(&entry.tiles, node.offset) && !tolled ? entry.cost : spread_cost(spread, node.offset);
    if (cost < ENDLESS_COST && (node.direction == NO_DIRECTION || !mask_has(&cluster->barriers, node.offset)))
      offer(search, end, cluster, i, cost, entry.parent);
  }
}

static void expand(GraphSearch *search, End end) {
  uint32_t index = index_of_item(queue_pop(&search->queues[end]));
  Visit *visit = &search->visits.items[index];
  visit->closed[end] = true;
  int64_t cost = visit->costs[end] + STRAIGHT_COST;
  Point point = tile_beyond(visit, end);
  const Cluster *cluster = graph_cluster(graph_of(search), point);
  uint32_t node = cluster_find(cluster, visit->id);
  if (node == cluster->count || tolled_cluster(search, cluster, cluster_corner(point))) {
    Spread spread;
    spread_from(search, end, (Entrance){cluster_corner(point), mask_of(offset_of(point)), cost, index + 1},
                (Mask){0}, &spread);
    return;
  }
  make_room(search, cluster);
  const uint16_t *row = cluster->costs + (size_t)node * cluster->count;
  for (uint32_t i = 0; i < cluster->count; i++)
    if (row[i] != UNREACHED && i != node)
      offer(search, end, cluster, i, cost + row[i], index + 1);
}

// The actor's tile or, if that is blocked, those onto which it can step.
typedef struct Outsets {
  Point points[SIDES];
  uint32_t count;
  int64_t cost;
} Outsets;

static Outsets outsets_of(const Ground *ground, Point from) {
  if (!(ground_at(ground, from) & passage_obstacles(PASSAGE_NOW)))
    return (Outsets){{from}, 1, 0};
  Outsets outsets = {.cost = STRAIGHT_COST};
  for (uint32_t side = 0; side < DIRECTIONS; side += 2)
    if (!(ground_at(ground, point_step(from, side)) & passage_obstacles(PASSAGE_CLEARED)))
      outsets.points[outsets.count++] = point_step(from, side);
  return outsets;
}

static Mask covered_tiles(GraphSearch *search, const Cluster *cluster, Point corner) {
  const Terrain *terrain = graph_of(search)->ground->terrain;
  Box box = box_intersection(box_around(terrain, search->aim.tile, search->aim.range),
                             (Box){corner, point_at_offset(corner, CLUSTER_TILES - 1)});
  Mask covered = {0};
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      if ((mask_has(&cluster->open, offset_of(point)) || mask_has(&cluster->barriers, offset_of(point))) &&
          aim_covers(terrain, search->aim, position_of(point)))
        mask_add(&covered, offset_of(point));
  search->work += (uint32_t)box_size(box) / 4;
  return covered;
}

// Every way to the target passes one of the nodes around it, so their marks bound the target's.
static void narrow_marks(GraphSearch *search, const Cluster *cluster) {
  for (uint32_t i = 0; cluster->marks && i < cluster->count; i++) {
    uint32_t slot = *slot_of(search, cluster->nodes[i].id);
    int64_t cost = slot ? search->visits.items[slot - 1].costs[FROM_TARGET] : ENDLESS_COST;
    if (cost == ENDLESS_COST)
      continue;
    int16_t rest = (int16_t)LESSER(cost >> graph_of(search)->mark_bits, MAX_MARK);
    for (int k = 0; k < LANDMARKS; k++) {
      int16_t near = (int16_t)(cluster->marks[i].from[k] - rest);
      int16_t far = (int16_t)(cluster->marks[i].from[k] + rest);
      search->near.from[k] = (int16_t)GREATER(search->near.from[k], near);
      search->far.from[k] = (int16_t)LESSER(search->far.from[k], far);
    }
  }
}

// Also finds a way that stays within the cluster.
static void seed_target(GraphSearch *search, Point corner, const Outsets *outsets) {
  const Cluster *cluster = graph_cluster(graph_of(search), corner);
  Mask wanted = {0};
  for (uint32_t i = 0; i < outsets->count; i++)
    if (position_of(cluster_corner(outsets->points[i])) == position_of(corner))
      mask_add(&wanted, offset_of(outsets->points[i]));
  mask_subtract(&wanted, &cluster->barriers);
  Spread spread;
  spread_from(search, FROM_TARGET, (Entrance){corner, covered_tiles(search, cluster, corner), 0, 0}, wanted,
              &spread);
  for (uint32_t offset = mask_first(&wanted); offset < CLUSTER_TILES; offset++)
    if (mask_has(&wanted, offset))
      search->cost = LESSER(search->cost, outsets->cost + spread_cost(&spread, offset));
  narrow_marks(search, cluster);
}

// The estimates of the target's own nodes were made before its marks were known.
static void estimate_anew(GraphSearch *search) {
  EACH(visit, search->visits) {
    const Cluster *cluster = graph_cluster(graph_of(search), point_of(node_tile(visit->id)));
    visit->estimate = estimate_from(search, cluster, cluster_find(cluster, visit->id));
  }
  graph_search_reindex(search);
}

// Tolls change from tick to tick.
static void forget_tolls(GraphSearch *search) {
  if (search->tolled_by_cluster.count)
    map_clear(&search->tolled_by_cluster);
  search->tolled.count = 0;
}

void graph_search_begin(GraphSearch *search, Tolls *tolls, Value from, Aim aim) {
  const Ground *ground = &tolls->sim->space->ground;
  search->tolls = tolls;
  search->from = from;
  search->aim = aim;
  search->cost = ENDLESS_COST;
  search->visits.count = search->meeting = search->turn = 0;
  for (int k = 0; k < LANDMARKS; k++) {
    search->near.from[k] = -MAX_MARK;
    search->far.from[k] = INT16_MAX;
  }
  search->queues[FROM_TARGET].count = 0;
  hash_visits(search, 0);
  forget_tolls(search);
  Outsets outsets = outsets_of(ground, point_of(from));
  Box box = box_around(ground->terrain, aim.tile, aim.range);
  for (Point corner = cluster_corner(box.low); corner.y <= box.high.y; corner.y += CLUSTER_SIDE)
    for (corner.x = cluster_corner(box.low).x; corner.x <= box.high.x; corner.x += CLUSTER_SIDE)
      seed_target(search, corner, &outsets);
  estimate_anew(search);
  for (const Point *outset = outsets.points; outset < outsets.points + outsets.count; outset++) {
    Spread spread;
    spread_from(search, FROM_ACTOR,
                (Entrance){cluster_corner(*outset), mask_of(offset_of(*outset)), outsets.cost, 0}, (Mask){0},
                &spread);
  }
}

// ENDLESS_COST if that end has nowhere left to go.
static inline int64_t least_key(GraphSearch *search, End end) {
  Numbers *queue = &search->queues[end];
  while (queue->count && search->visits.items[index_of_item(queue->items[0])].closed[end])
    queue_pop(queue);
  return queue->count ? (int64_t)(queue->items[0] >> INDEX_BITS) : ENDLESS_COST;
}

SearchOutcome graph_search_run(GraphSearch *search, Tolls *tolls, uint32_t work) {
  search->tolls = tolls;
  bool has_two_ends = tolls->avoid || tolls->passing;
  for (uint32_t before = search->work;
       least_key(search, FROM_ACTOR) + least_key(search, FROM_TARGET) < good_enough(tolls, search->cost);) {
    if (search->work - before >= work) {
      forget_tolls(search);
      return SEARCH_UNFINISHED;
    }
    expand(search, has_two_ends && ++search->turn % TURNS == 0 ? FROM_TARGET : FROM_ACTOR);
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
  EACH(visit, search->visits)
    if (visit->costs[end] < ENDLESS_COST)
      box = box_union(box, box_around(terrain, node_tile(visit->id), 1));
  return (Box){cluster_corner(box.low), point_at_offset(cluster_corner(box.high), CLUSTER_TILES - 1)};
}

// A portal's waypoint is its tile on the actor's side.
static Value waypoint_tile(const Visit *visit, End end) {
  Point beyond = tile_beyond(visit, end);
  uint32_t direction = visit->directions[end];
  return position_of(end == FROM_TARGET || direction == NO_DIRECTION
                         ? beyond
                         : point_step(beyond, direction_back(direction)));
}

// Between the visit's waypoint and its parent's, or that end itself. A barrier's toll is left out.
static int32_t edge_cost(const GraphSearch *search, const Visit *visit, End end) {
  const Visit *parent = visit->parents[end] ? &search->visits.items[visit->parents[end] - 1] : NULL;
  const Visit *first = end == FROM_ACTOR ? parent : visit;
  int64_t within_cluster = visit->costs[end] - (parent ? parent->costs[end] + STRAIGHT_COST : 0);
  return value_saturate(within_cluster +
                        (first && first->directions[end] != NO_DIRECTION ? STRAIGHT_COST : 0));
}

void graph_search_trace(const GraphSearch *search, Waypoints *waypoints) {
  const Visit *visits = search->visits.items;
  uint32_t counts[ENDS] = {0};
  for (End end = 0; end < ENDS; end++)
    for (uint32_t at = search->meeting; at && counts[end] < search->visits.count;
         at = visits[at - 1].parents[end])
      counts[end]++;
  waypoints->count = 0;
  ARRAY_RESIZE(*waypoints, search->meeting ? counts[FROM_ACTOR] + counts[FROM_TARGET] : 1);
  Waypoint *items = waypoints->items;
  items[0] = (Waypoint){search->aim.tile, value_saturate(search->cost)};
  for (End end = ENDS; end-- > 0;) {
    uint32_t place = counts[FROM_TARGET];
    for (uint32_t at = search->meeting, left = counts[end]; left; at = visits[at - 1].parents[end], left--) {
      const Visit *visit = &visits[at - 1];
      items[place].tile = waypoint_tile(visit, end);
      items[end == FROM_ACTOR ? place++ : --place].cost = edge_cost(search, visit, end);
    }
  }
}

void graph_search_free(GraphSearch *search) {
  ARRAY_FREE(search->visits);
  ARRAY_FREE(search->slots);
  ARRAY_FREE(search->queues[FROM_ACTOR]);
  ARRAY_FREE(search->queues[FROM_TARGET]);
  ARRAY_FREE(search->tolled);
  map_free(&search->tolled_by_cluster);
}
