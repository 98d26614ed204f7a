#include "server/space/paths/clusters.h"

#include "server/sim/workers.h"

enum {
  MAX_NODES = SIDES * CLUSTER_SIDE + CLUSTER_TILES,
  NARROW_GAP = 5, // has one portal, in its middle; a wider one has one at each end
  WIDE_GAP = 12,  // has all three
  CLUSTERS_PER_JOB = 64,
};

typedef struct NodeList {
  Point corner;
  uint32_t count;
  GraphNode nodes[MAX_NODES];
} NodeList;

static void add_node(NodeList *list, uint32_t offset, uint32_t direction) {
  Point point = point_at_offset(list->corner, offset);
  bool is_barrier = direction == NO_DIRECTION;
  Value tile = position_of(point);
  if (!is_barrier)
    tile = LESSER(tile, position_of(point_step(point, direction)));
  uint32_t sort = is_barrier ? 2 : direction / 2 % 2;
  list->nodes[list->count++] =
      (GraphNode){(uint32_t)(tile - 1) << 2 | sort, (uint8_t)offset, (uint8_t)direction};
}

static void add_gap(NodeList *list, uint32_t side, uint32_t first, uint32_t width) {
  if (width > NARROW_GAP) {
    add_node(list, offset_on_side(side, first), 2 * side);
    add_node(list, offset_on_side(side, first + width - 1), 2 * side);
  }
  if (width && (width <= NARROW_GAP || width >= WIDE_GAP))
    add_node(list, offset_on_side(side, first + width / 2), 2 * side);
}

// A place where a barrier stands on either side of the border has a portal to itself.
static void add_portals(NodeList *list, const Ground *ground, uint32_t side) {
  uint32_t width = 0;
  for (uint32_t along = 0; along < CLUSTER_SIDE; along++) {
    Point point = point_at_offset(list->corner, offset_on_side(side, along));
    uint8_t there = ground_at(ground, point) | ground_at(ground, point_step(point, 2 * side));
    if (!(there & passage_obstacles(PASSAGE_NOW))) {
      width++;
      continue;
    }
    add_gap(list, side, along - width, width);
    width = 0;
    if (!(there & passage_obstacles(PASSAGE_CLEARED)))
      add_node(list, offset_on_side(side, along), 2 * side);
  }
  add_gap(list, side, CLUSTER_SIDE - width, width);
}

static bool is_portal_on_barrier(const Cluster *cluster, GraphNode node) {
  return node.direction != NO_DIRECTION && mask_has(&cluster->barriers, node.offset);
}

// Costs are the same both ways, so each node is measured against those before it.
static void measure_costs(Cluster *cluster) {
  Mask earlier = {0};
  for (uint32_t i = 0; i < cluster->count; i++) {
    GraphNode from = cluster->nodes[i];
    Mask source = mask_of(from.offset);
    uint16_t costs[CLUSTER_TILES];
    mask_unite(&earlier, &source);
    flood_cluster(&cluster->open, &cluster->barriers, &source, &earlier, costs);
    for (uint32_t j = 0; j <= i; j++) {
      GraphNode to = cluster->nodes[j];
      // The only way to or from a portal on a barrier is by that barrier's own node.
      bool is_cut_off = (is_portal_on_barrier(cluster, from) || is_portal_on_barrier(cluster, to)) &&
                        (from.offset != to.offset || from.direction != NO_DIRECTION);
      cluster->costs[i * cluster->count + j] = is_cut_off ? UNREACHED : costs[to.offset];
      cluster->costs[j * cluster->count + i] = cluster->costs[i * cluster->count + j];
    }
  }
  cluster->node_tiles = earlier;
}

static Cluster *cluster_new(const Ground *ground, Point corner) {
  NodeList list;
  list.corner = corner;
  list.count = 0;
  Mask open = ground_mask(ground, corner, PASSAGE_NOW);
  Mask barriers = ground_mask(ground, corner, PASSAGE_CLEARED);
  mask_subtract(&barriers, &open);
  for (uint32_t side = 0; side < SIDES; side++)
    add_portals(&list, ground, side);
  for (uint32_t offset = mask_first(&barriers); offset < CLUSTER_TILES; offset++)
    if (mask_has(&barriers, offset))
      add_node(&list, offset, NO_DIRECTION);
  size_t count = list.count;
  size_t marks = ground->terrain->walls ? count : 0;
  Cluster *cluster = allocate(1, sizeof(Cluster) + count * sizeof(GraphNode) +
                                     count * count * sizeof(uint16_t) + marks * sizeof(Marks));
  cluster->open = open;
  cluster->barriers = barriers;
  cluster->count = list.count;
  memcpy(cluster->nodes, list.nodes, count * sizeof(GraphNode));
  cluster->costs = (uint16_t *)(cluster->nodes + count);
  cluster->marks = marks ? (Marks *)(cluster->costs + count * count) : NULL;
  measure_costs(cluster);
  return cluster;
}

// The marks of any tile follow from those of the bare cluster's portals.
static Marks marks_at(const Graph *graph, const Cluster *bare, GraphNode node) {
  uint32_t same = cluster_find(bare, node.id);
  if (same < bare->count)
    return bare->marks[same];
  Mask source = mask_of(node.offset);
  uint16_t costs[CLUSTER_TILES];
  flood_cluster(&bare->open, &bare->barriers, &source, &bare->node_tiles, costs);
  Marks marks;
  for (int k = 0; k < LANDMARKS; k++)
    marks.from[k] = MAX_MARK;
  for (uint32_t i = 0; i < bare->count; i++) {
    uint16_t cost = costs[bare->nodes[i].offset];
    for (int k = 0; cost != UNREACHED && k < LANDMARKS; k++)
      marks.from[k] = (int16_t)LESSER(marks.from[k], bare->marks[i].from[k] + (cost >> graph->mark_bits));
  }
  return marks;
}

const Cluster *graph_cluster(const Graph *graph, Point point) {
  uint32_t index = cluster_index(graph->ground->terrain, point);
  Cluster *known = atomic_load_explicit(&graph->clusters[index], memory_order_acquire);
  if (known)
    return known;
  Cluster *made = cluster_new(graph->ground, cluster_corner(point));
  for (uint32_t i = 0; made->marks && i < made->count; i++)
    made->marks[i] = marks_at(graph, graph->bare[index], made->nodes[i]);
  if (atomic_compare_exchange_strong(&graph->clusters[index], &known, made))
    return made;
  free(made); // another thread has made the same
  return known;
}

static void drop_cluster(Graph *graph, uint32_t index) {
  Cluster *cluster = atomic_load_explicit(&graph->clusters[index], memory_order_relaxed);
  atomic_store_explicit(&graph->clusters[index], NULL, memory_order_relaxed);
  if (!graph->bare || cluster != graph->bare[index])
    free(cluster);
}

// A tile on a border has a say in the portals of the next cluster too.
void graph_forget(Graph *graph, Point point) {
  const Terrain *terrain = graph->ground->terrain;
  drop_cluster(graph, cluster_index(terrain, point));
  for (uint32_t side = 0; side < DIRECTIONS; side += 2)
    if (on_map(terrain, point_step(point, side)))
      drop_cluster(graph, cluster_index(terrain, point_step(point, side)));
}

static void make_bare(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  Graph *graph = context;
  graph->bare[index] = cluster_new(graph->ground, cluster_by_index(graph->ground->terrain, index));
  atomic_init(&graph->clusters[index], graph->bare[index]);
}

void graph_init(Graph *graph, const Ground *ground, Workers *workers) {
  uint32_t count = cluster_count(ground->terrain);
  *graph = (Graph){.ground = ground, .clusters = allocate(count, sizeof *graph->clusters)};
  if (!ground->terrain->walls)
    return;
  graph->bare = NEW_ARRAY(Cluster *, count);
  workers_run(workers, make_bare, graph, count, CLUSTERS_PER_JOB);
  landmarks_place(graph);
}

void graph_free(Graph *graph) {
  for (uint32_t i = 0; i < cluster_count(graph->ground->terrain); i++) {
    drop_cluster(graph, i);
    if (graph->bare)
      free(graph->bare[i]);
  }
  free(graph->bare);
  free(graph->clusters);
}
