#include "server/space/paths/entrances.h"

enum { FLOOD_WORK = 24, NO_TOLLS = -1 };

// Its costs are kept from one entry into the cluster to the next.
struct TolledCluster {
  TileTolls tolls;
  TolledFlood floods[ENDS];
};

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
      tolled->floods[FROM_ACTOR].has_begun = tolled->floods[FROM_TARGET].has_begun = false;
      known = ++search->tolled.count;
    }
    map_put(&search->tolled_by_cluster, (uint64_t)position_of(corner), known);
  }
  return known == (uint64_t)NO_TOLLS ? NULL : &search->tolled.items[known - 1];
}

void forget_tolls(GraphSearch *search) {
  if (search->tolled_by_cluster.count)
    map_clear(&search->tolled_by_cluster);
  search->tolled.count = 0;
}

// Tiles of one cluster that an end has come to.
typedef struct Entrance {
  const Cluster *cluster;
  Point corner;
  Mask tiles;
  int64_t cost;
  uint32_t parent;
} Entrance;

// The costs of a cluster's tiles from an entry.
typedef struct Spread {
  TolledFlood *tolled;
  uint16_t plain[CLUSTER_TILES];
  int64_t base;
} Spread;

static int64_t spread_cost(Spread *spread, uint32_t offset) {
  if (spread->tolled)
    return tolled_flood_cost(spread->tolled, offset);
  return spread->plain[offset] == UNREACHED ? ENDLESS_COST : spread->base + spread->plain[offset];
}

static void flood_entrance(GraphSearch *search, End end, Entrance entry, Mask wanted, Spread *spread) {
  const Cluster *cluster = entry.cluster;
  TolledCluster *tolled = tolled_cluster(search, cluster, entry.corner);
  Mask sources = entry.tiles;
  mask_subtract(&sources, &cluster->barriers);
  spread->tolled = tolled ? &tolled->floods[end] : NULL;
  spread->base = entry.cost;
  if (tolled) {
    search->work += tolled_flood_spread(spread->tolled, &tolled->tolls, &sources, entry.cost);
    return;
  }
  mask_unite(&wanted, &cluster->node_tiles);
  flood_cluster(&cluster->open, &cluster->barriers, &sources, &wanted, spread->plain);
  search->work += FLOOD_WORK;
}

static void reach_part(GraphSearch *search, End end, const Entrance *entry, Part part, Spread *spread) {
  const Cluster *cluster = entry->cluster;
  int64_t costs[MAX_NODES];
  int64_t least = ENDLESS_COST;
  for (uint32_t i = 0; i < part.count; i++) {
    GraphNode node = cluster->nodes[part.first + i];
    costs[i] = spread_cost(spread, node.offset);
    if (mask_has(&cluster->barriers, node.offset) && node.direction != NO_DIRECTION)
      costs[i] = ENDLESS_COST;
    else if (node.direction == NO_DIRECTION && mask_has(&entry->tiles, node.offset) && !spread->tolled)
      costs[i] = entry->cost;
    least = LESSER(least, costs[i]);
  }
  if (least == ENDLESS_COST)
    return;
  uint32_t index = block_for(search, end, cluster, part);
  for (uint32_t i = 0; i < part.count; i++)
    visit_lower(&block_visits(search, index)[i], costs[i], entry->parent);
  block_rank(search, index);
}

// Reaches the cluster's nodes by a flood from tiles that need not be nodes. The costs of `wanted` are found
// too.
static void spread_from(GraphSearch *search, End end, Entrance entry, Mask wanted, Spread *spread) {
  flood_entrance(search, end, entry, wanted, spread);
  for (uint32_t i = 0; i < entry.cluster->part_count; i++)
    reach_part(search, end, &entry, entry.cluster->parts[i], spread);
}

void enter_warily(GraphSearch *search, End end, const Cluster *cluster, uint32_t node, int64_t cost,
                  uint32_t parent) {
  GraphNode at = cluster->nodes[node];
  Part part = cluster->parts[at.part];
  Entrance entry = {cluster, cluster_corner(point_of(at.tile)), mask_of(at.offset), cost, parent};
  if (part.count == 1 || !tolled_cluster(search, cluster, entry.corner)) {
    block_enter(search, end, cluster, node, cost, parent);
    return;
  }
  Visit *visit = &block_visits(search, block_for(search, end, cluster, part))[node - part.first];
  visit_close(visit);
  if (visit->cost <= cost) // it has been come to from within the cluster, at no more
    return;
  Spread spread;
  flood_entrance(search, end, entry, (Mask){0}, &spread);
  reach_part(search, end, &entry, part, &spread);
}

void enter_at_tile(GraphSearch *search, End end, Point point, int64_t cost, uint32_t parent) {
  Entrance entry = {graph_cluster(graph_of(search), point), cluster_corner(point), mask_of(offset_of(point)),
                    cost, parent};
  Spread spread;
  spread_from(search, end, entry, (Mask){0}, &spread);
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

static Mask covered_tiles(GraphSearch *search, Aim aim, const Cluster *cluster, Point corner) {
  const Terrain *terrain = graph_of(search)->ground->terrain;
  Box box = box_intersection(box_around(terrain, aim.tile, aim.range),
                             (Box){corner, point_at_offset(corner, CLUSTER_TILES - 1)});
  Mask covered = {0};
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      if ((mask_has(&cluster->open, offset_of(point)) || mask_has(&cluster->barriers, offset_of(point))) &&
          aim_covers(terrain, aim, position_of(point)))
        mask_add(&covered, offset_of(point));
  search->work += (uint32_t)box_size(box) / 4;
  return covered;
}

// Every way to the target passes one of the nodes around it, so their marks bound the target's.
static void narrow_marks(GraphSearch *search, const Cluster *cluster, Part part) {
  const Visit *visits = visits_of(search, FROM_TARGET, part);
  for (uint32_t i = 0; visits && i < part.count; i++) {
    if (visits[i].cost == ENDLESS_COST)
      continue;
    int16_t rest = (int16_t)LESSER(visits[i].cost >> graph_of(search)->mark_bits, MAX_MARK);
    Marks marks = cluster->marks[part.first + i];
    for (int k = 0; k < LANDMARKS; k++) {
      int16_t near = (int16_t)(marks.from[k] - rest);
      int16_t far = (int16_t)(marks.from[k] + rest);
      search->bounds.near.from[k] = (int16_t)GREATER(search->bounds.near.from[k], near);
      search->bounds.far.from[k] = (int16_t)LESSER(search->bounds.far.from[k], far);
    }
  }
}

// Also finds a way that stays within the cluster.
static void seed_cluster(GraphSearch *search, Aim aim, Point corner, const Outsets *outsets) {
  const Cluster *cluster = graph_cluster(graph_of(search), corner);
  Mask wanted = {0};
  for (uint32_t i = 0; i < outsets->count; i++)
    if (position_of(cluster_corner(outsets->points[i])) == position_of(corner))
      mask_add(&wanted, offset_of(outsets->points[i]));
  mask_subtract(&wanted, &cluster->barriers);
  Spread spread;
  spread_from(search, FROM_TARGET,
              (Entrance){cluster, corner, covered_tiles(search, aim, cluster, corner), 0, 0}, wanted,
              &spread);
  for (uint32_t offset = mask_first(&wanted); offset < CLUSTER_TILES; offset++)
    if (mask_has(&wanted, offset))
      search->cost = LESSER(search->cost, outsets->cost + spread_cost(&spread, offset));
  for (uint32_t i = 0; cluster->marks && i < cluster->part_count; i++)
    narrow_marks(search, cluster, cluster->parts[i]);
}

// Whoever can get next to a target that has nothing but walls around it can get onto it, and the best way is
// all but the same. A flood from one tile is quicker.
static Aim aim_to_seed(const GraphSearch *search) {
  const Ground *ground = graph_of(search)->ground;
  Point point = point_of(search->aim.tile);
  uint8_t obstacles = passage_obstacles(PASSAGE_NOW);
  bool is_in_the_open =
      search->aim.range == 1 && !search->tolls->avoid && !(ground_at(ground, point) & obstacles) &&
      ground_open_around(ground, point, obstacles) == ground_open_around(ground, point, OBSTACLE_WALL);
  return is_in_the_open ? (Aim){search->aim.tile, 0} : search->aim;
}

static void seed_target(GraphSearch *search, const Outsets *outsets) {
  Aim aim = aim_to_seed(search);
  Box box = box_around(graph_of(search)->ground->terrain, aim.tile, aim.range);
  for (Point corner = cluster_corner(box.low); corner.y <= box.high.y; corner.y += CLUSTER_SIDE)
    for (corner.x = cluster_corner(box.low).x; corner.x <= box.high.x; corner.x += CLUSTER_SIDE)
      seed_cluster(search, aim, corner, outsets);
}

void enter_at_target(GraphSearch *search) {
  seed_target(search, &(Outsets){0});
}

void enter_at_ends(GraphSearch *search) {
  Outsets outsets = outsets_of(graph_of(search)->ground, point_of(search->from));
  seed_target(search, &outsets);
  if (has_two_ends(search))
    visits_estimate_anew(search);
  for (uint32_t i = 0; i < outsets.count; i++)
    enter_at_tile(search, FROM_ACTOR, outsets.points[i], outsets.cost, 0);
}
