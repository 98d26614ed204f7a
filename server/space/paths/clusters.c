#include "server/space/paths/clusters.h"

#include "proto/base/memory.h"

static void add_node(NodeList *list, Point corner, uint32_t offset, uint32_t direction) {
  list->nodes[list->count++] = (GraphNode){.tile = position_of(point_at_offset(corner, offset)),
                                           .offset = (uint8_t)offset,
                                           .direction = (uint8_t)direction};
}

static void add_gap(NodeList *list, Point corner, uint32_t side, uint32_t first, uint32_t width) {
  if (width > NARROW_GAP) {
    add_node(list, corner, offset_on_side(side, first), 2 * side);
    add_node(list, corner, offset_on_side(side, first + width - 1), 2 * side);
  }
  if (width && (width <= NARROW_GAP || width >= WIDE_GAP))
    add_node(list, corner, offset_on_side(side, first + width / 2), 2 * side);
}

// A place where a barrier stands on either side of the border has a portal to itself.
static void add_portals(NodeList *list, const Ground *ground, Point corner, uint32_t side) {
  uint32_t width = 0;
  for (uint32_t along = 0; along < CLUSTER_SIDE; along++) {
    Point point = point_at_offset(corner, offset_on_side(side, along));
    uint8_t there = ground_at(ground, point) | ground_at(ground, point_step(point, 2 * side));
    if (!(there & passage_obstacles(PASSAGE_NOW))) {
      width++;
      continue;
    }
    add_gap(list, corner, side, along - width, width);
    width = 0;
    if (!(there & passage_obstacles(PASSAGE_CLEARED)))
      add_node(list, corner, offset_on_side(side, along), 2 * side);
  }
  add_gap(list, corner, side, CLUSTER_SIDE - width, width);
}

static bool is_portal_on_barrier(const Cluster *cluster, GraphNode node) {
  return node.direction != NO_DIRECTION && mask_has(&cluster->barriers, node.offset);
}

void node_list_add_part(NodeList *list, uint32_t first, uint32_t end) {
  Part part = {.costs = list->cost_count, .first = (uint16_t)first, .count = (uint16_t)(end - first)};
  for (GraphNode *node = list->nodes + first; node < list->nodes + end; node++) {
    node->part = (uint8_t)list->part_count;
    part.key = part_key(part.key, node->tile, node->direction);
  }
  list->parts[list->part_count++] = part;
  list->cost_count += (uint32_t)part.count * part.count;
}

// Puts the nodes of each part side by side.
static void list_parts(NodeList *list, const Mask *passable) {
  for (uint32_t first = 0, end = 0; first < list->count; first = end) {
    Mask tiles = connected_part(passable, list->nodes[first].offset);
    for (uint32_t i = first; i < list->count; i++) {
      GraphNode node = list->nodes[i];
      if (!mask_has(&tiles, node.offset))
        continue;
      list->nodes[i] = list->nodes[end];
      list->nodes[end++] = node;
    }
    node_list_add_part(list, first, end);
  }
}

// Costs are the same both ways, so each node is measured against those before it.
static void measure_costs(Cluster *cluster, Part part) {
  Mask earlier = {0};
  for (uint32_t i = part.first; i < part.first + part.count; i++) {
    GraphNode from = cluster->nodes[i];
    uint16_t costs[CLUSTER_TILES];
    mask_add(&earlier, from.offset);
    Mask source = mask_of(from.offset);
    flood_cluster(&cluster->open, &cluster->barriers, &source, &earlier, costs);
    for (uint32_t j = part.first; j <= i; j++) {
      GraphNode to = cluster->nodes[j];
      // The only way to or from a portal on a barrier is by that barrier's own node.
      bool is_cut_off = (is_portal_on_barrier(cluster, from) || is_portal_on_barrier(cluster, to)) &&
                        (from.offset != to.offset || from.direction != NO_DIRECTION);
      uint16_t cost = is_cut_off ? UNREACHED : costs[to.offset];
      cluster_costs_from(cluster, i)[j - part.first] = cluster_costs_from(cluster, j)[i - part.first] = cost;
    }
  }
  mask_unite(&cluster->node_tiles, &earlier);
}

Cluster *cluster_allocate(const NodeList *list, bool has_marks) {
  size_t marks = has_marks ? list->count : 0;
  Cluster *cluster =
      allocate(1, sizeof(Cluster) + list->count * sizeof(GraphNode) + list->part_count * sizeof(Part) +
                      list->cost_count * sizeof(uint16_t) + marks * sizeof(Marks));
  cluster->count = list->count;
  cluster->part_count = list->part_count;
  cluster->parts = (Part *)(cluster->nodes + list->count);
  cluster->costs = (uint16_t *)(cluster->parts + list->part_count);
  cluster->marks = marks ? (Marks *)(cluster->costs + list->cost_count) : NULL;
  memcpy(cluster->nodes, list->nodes, list->count * sizeof(GraphNode));
  memcpy(cluster->parts, list->parts, list->part_count * sizeof(Part));
  return cluster;
}

Cluster *cluster_new(const Ground *ground, Point corner) {
  NodeList list;
  list.count = list.part_count = list.cost_count = 0;
  Mask open = ground_mask(ground, corner, PASSAGE_NOW);
  Mask passable = ground_mask(ground, corner, PASSAGE_CLEARED);
  Mask barriers = passable;
  mask_subtract(&barriers, &open);
  for (uint32_t side = 0; side < SIDES; side++)
    add_portals(&list, ground, corner, side);
  for (uint32_t offset = mask_first(&barriers); offset < CLUSTER_TILES; offset++)
    if (mask_has(&barriers, offset))
      add_node(&list, corner, offset, NO_DIRECTION);
  list_parts(&list, &passable);
  Cluster *cluster = cluster_allocate(&list, ground->terrain->walls);
  cluster->open = open;
  cluster->barriers = barriers;
  for (uint32_t i = 0; i < list.part_count; i++)
    measure_costs(cluster, list.parts[i]);
  return cluster;
}
