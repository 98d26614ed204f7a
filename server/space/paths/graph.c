#include "server/space/paths/graph.h"

#include "server/sim/workers.h"
#include "server/space/paths/portal_costs.h"

enum { CLUSTERS_PER_JOB = 64 };

// The marks of any tile follow from those of the bare cluster's portals.
static Marks marks_at(const Graph *graph, const Cluster *bare, GraphNode node) {
  uint32_t same = cluster_find(bare, node.tile, node.direction);
  if (same < bare->count)
    return bare->marks[same];
  uint16_t costs[CLUSTER_TILES];
  Mask source = mask_of(node.offset);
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

// The cost between two tiles over open ground is the greatest of the differences between these.
static void take_bearings(const Graph *graph, Cluster *cluster) {
  enum { MAJOR = STRAIGHT_COST, MINOR = DIAGONAL_COST - STRAIGHT_COST };
  for (uint32_t i = 0; cluster->marks && i < cluster->count; i++) {
    Point point = point_of(cluster->nodes[i].tile);
    int32_t from_south = graph->ground->terrain->height - point.y;
    int32_t bearings[BEARINGS] = {MAJOR * point.x + MINOR * point.y, MINOR * point.x + MAJOR * point.y,
                                  MAJOR * point.x + MINOR * from_south, MINOR * point.x + MAJOR * from_south};
    for (int k = 0; k < BEARINGS; k++)
      cluster->marks[i].from[k] = (int16_t)(bearings[k] >> graph->mark_bits);
  }
}

const Cluster *graph_make_cluster(const Graph *graph, Point point) {
  uint32_t index = cluster_index(graph->ground->terrain, point);
  Cluster *known = NULL;
  Cluster *made = cluster_new(graph->ground, cluster_corner(point));
  for (uint32_t i = 0; made->marks && i < made->count; i++)
    made->marks[i] = marks_at(graph, graph->bare[index], made->nodes[i]);
  take_bearings(graph, made);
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

// A tile on a border has a say in the portals beyond it too.
void graph_forget(Graph *graph, Point point) {
  const Terrain *terrain = graph->ground->terrain;
  bool is_blocked = ground_at(graph->ground, point) & passage_obstacles(PASSAGE_NOW);
  uint32_t change = (uint32_t)(is_blocked - bitmap_blocks(&graph->bitmap, point));
  bitmap_set(&graph->bitmap, point, is_blocked);
  drop_cluster(graph, cluster_index(terrain, point));
  graph_district(graph, point)->obstacles += change;
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    Point beside = point_step(point, side);
    if (!on_map(terrain, beside))
      continue;
    drop_cluster(graph, cluster_index(terrain, beside));
    if (!in_one_district(point, beside))
      graph_district(graph, beside)->obstacles += change;
  }
}

static void make_bare(void *context, uint32_t index, uint32_t worker) {
  (void)worker;
  Graph *graph = context;
  graph->bare[index] = cluster_new(graph->ground, cluster_by_index(graph->ground->terrain, index));
  atomic_init(&graph->clusters[index], graph->bare[index]);
}

static void measure_walls(Graph *graph, Workers *workers) {
  const Terrain *terrain = graph->ground->terrain;
  uint32_t count = cluster_count(terrain);
  while (DIAGONAL_COST * GREATER(terrain->width, terrain->height) >> graph->mark_bits > MAX_MARK)
    graph->mark_bits++;
  graph->bare = NEW_ARRAY(Cluster *, count);
  workers_run(workers, make_bare, graph, count, CLUSTERS_PER_JOB);
  PortalCosts portals;
  portal_costs_init(&portals, graph);
  landmarks_place(graph, &portals);
  for (uint32_t i = 0; i < count; i++)
    take_bearings(graph, graph->bare[i]);
  districts_make(graph, &portals);
  portal_costs_free(&portals);
}

void graph_init(Graph *graph, const Ground *ground, Workers *workers) {
  const Terrain *terrain = ground->terrain;
  *graph = (Graph){.ground = ground,
                   .clusters = allocate(cluster_count(terrain), sizeof *graph->clusters),
                   .districts = NEW_ARRAY(District, district_count(terrain))};
  bitmap_init(&graph->bitmap, terrain);
  if (terrain->walls)
    measure_walls(graph, workers);
}

void graph_free(Graph *graph) {
  for (uint32_t i = 0; i < cluster_count(graph->ground->terrain); i++) {
    drop_cluster(graph, i);
    if (graph->bare)
      free(graph->bare[i]);
  }
  for (size_t i = 0; i < district_count(graph->ground->terrain); i++)
    free(graph->districts[i].bare);
  free(graph->bare);
  free(graph->clusters);
  free(graph->districts);
  bitmap_free(&graph->bitmap);
}
