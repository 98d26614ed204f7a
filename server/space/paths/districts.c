// The second level of the graph. It is measured once, among the walls alone: making a district anew would
// take as long as hundreds of searches save by it.
#include "server/space/paths/portal_costs.h"

enum { MOST_PORTALS = 64 }; // with more, a district takes longer to cross at once than cluster by cluster

typedef struct Gates {
  uint32_t sites[MOST_PORTALS];
  uint32_t count;
} Gates;

// A portal at a cluster's corner is not needed if its gap goes on past that, and is wide enough to have
// another.
static bool is_spare(const Bitmap *bitmap, GraphNode node) {
  Point point = point_of(node.tile);
  uint32_t along = node.direction / 2 % 2 ? node.offset / CLUSTER_SIDE : node.offset % CLUSTER_SIDE;
  if (along != 0 && along != CLUSTER_SIDE - 1)
    return false;
  Point inwards = node.direction / 2 % 2 ? (Point){0, along ? -1 : 1} : (Point){along ? -1 : 1, 0};
  for (int32_t i = -1; i <= NARROW_GAP; i++) {
    Point beside = {point.x + i * inwards.x, point.y + i * inwards.y};
    if (bitmap_blocks(bitmap, beside) || bitmap_blocks(bitmap, point_step(beside, node.direction)))
      return false;
  }
  return true;
}

// False if they are too many.
static bool list_gates(const Graph *graph, const PortalCosts *portals, Point corner, Gates *gates) {
  const Terrain *terrain = graph->ground->terrain;
  for (Point point = corner; point.y < LESSER(corner.y + DISTRICT_SIDE, terrain->height);
       point.y += CLUSTER_SIDE) {
    for (point.x = corner.x; point.x < LESSER(corner.x + DISTRICT_SIDE, terrain->width);
         point.x += CLUSTER_SIDE) {
      const uint32_t *first = &portals->firsts[cluster_index(terrain, point)];
      for (uint32_t index = first[0]; index < first[1]; index++) {
        Site site = portals->sites.items[index];
        if (!site.leaves_district || is_spare(&graph->bitmap, site.cluster->nodes[site.index]))
          continue;
        if (gates->count == MOST_PORTALS)
          return false;
        gates->sites[gates->count++] = index;
      }
    }
  }
  return true;
}

// Puts the gates of each part side by side too.
static void list_parts(PortalCosts *portals, Gates *gates, NodeList *list) {
  for (uint32_t first = 0; first < gates->count; first = list->count) {
    portal_costs_measure(portals, gates->sites[first], true);
    for (uint32_t i = first; i < gates->count; i++) {
      uint32_t index = gates->sites[i];
      if (portals->costs[index] == UINT32_MAX)
        continue;
      gates->sites[i] = gates->sites[list->count];
      gates->sites[list->count] = index;
      list->nodes[list->count++] =
          portals->sites.items[index].cluster->nodes[portals->sites.items[index].index];
    }
    node_list_add_part(list, first, list->count);
  }
}

static Cluster *district_new(PortalCosts *portals, Gates *gates) {
  NodeList list = {0};
  list_parts(portals, gates, &list);
  Cluster *district = cluster_allocate(&list, true);
  for (uint32_t i = 0; i < gates->count; i++) {
    Site site = portals->sites.items[gates->sites[i]];
    Part part = list.parts[list.nodes[i].part];
    district->marks[i] = site.cluster->marks[site.index];
    portal_costs_measure(portals, gates->sites[i], true);
    for (uint32_t j = 0; j < part.count; j++)
      cluster_costs_from(district, i)[j] = (uint16_t)portals->costs[gates->sites[part.first + j]];
  }
  return district;
}

static void find_twins(const Graph *graph, Cluster *district) {
  for (GraphNode *gate = district->nodes; gate < district->nodes + district->count; gate++) {
    const Cluster *beyond = graph_district(graph, tile_beyond(*gate))->bare;
    if (beyond)
      gate->twin = (uint8_t)cluster_find_twin(beyond, *gate);
  }
}

void districts_make(Graph *graph, PortalCosts *portals) {
  const Terrain *terrain = graph->ground->terrain;
  for (Point corner = {0, 0}; corner.y < terrain->height; corner.y += DISTRICT_SIDE) {
    for (corner.x = 0; corner.x < terrain->width; corner.x += DISTRICT_SIDE) {
      Gates gates = {0};
      if (list_gates(graph, portals, corner, &gates))
        graph_district(graph, corner)->bare = district_new(portals, &gates);
    }
  }
  for (size_t i = 0; i < district_count(terrain); i++)
    if (graph->districts[i].bare)
      find_twins(graph, graph->districts[i].bare);
}
