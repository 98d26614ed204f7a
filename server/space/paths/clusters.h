// A square of the map as long ways see it (HPA*; Botea, Müller and Schaeffer, 2004). Its nodes are a few
// portals on each border, and the barriers. It knows the costs between them.
#pragma once
#include "proto/base/hash.h"
#include "server/space/ground.h"
#include "server/space/paths/flood.h"

// The first few landmarks are bearings: they lie infinitely far off and see no walls.
enum { LANDMARKS = 24, BEARINGS = 4, MAX_MARK = INT16_MAX / 2 };

enum {
  NARROW_GAP = 5, // in a border: has one portal, in its middle; a wider one has one at each end
  WIDE_GAP = 12,  // has all three
  MAX_NODES = SIDES * CLUSTER_SIDE + CLUSTER_TILES,
  NODE_BITS = 9, // hold that number
};

// The distance from each landmark on the bare map, in the graph's `mark_bits`.
typedef struct Marks {
  int16_t from[LANDMARKS];
} Marks;

// A portal is a node of both its clusters.
typedef struct GraphNode {
  Value tile;
  uint8_t offset;
  uint8_t direction; // in which it leads out of the cluster; NO_DIRECTION for a barrier
  uint8_t part;
  uint8_t twin; // where the same portal is likely to be among the nodes beyond it
} GraphNode;

// The tile that a way comes to when it goes on from the node.
static inline Point tile_beyond(GraphNode node) {
  Point point = point_of(node.tile);
  return node.direction == NO_DIRECTION ? point : point_step(point, node.direction);
}

// The nodes that ways within a cluster join, if need be through barriers.
typedef struct Part {
  uint64_t key;   // see part_key
  uint32_t costs; // where among the cluster's its own begin: from each of its nodes to each
  uint16_t first;
  uint16_t count;
} Part;

typedef struct Cluster {
  Mask open;
  Mask barriers;
  Mask node_tiles;
  uint32_t count;
  uint32_t part_count;
  Part *parts;
  uint16_t *costs;
  Marks *marks;      // by node; NULL on a map without walls
  GraphNode nodes[]; // part by part
} Cluster;

// The nodes of a cluster that is being made.
typedef struct NodeList {
  uint32_t count;
  uint32_t part_count;
  uint32_t cost_count;
  GraphNode nodes[MAX_NODES];
  Part parts[CLUSTER_TILES / 2];
} NodeList;

// Makes a part of the nodes from `first` up to `end`, which follow those of the part before.
void node_list_add_part(NodeList *list, uint32_t first, uint32_t end);
// Its masks, costs and marks are zero. One call of `free` frees it.
Cluster *cluster_allocate(const NodeList *list, bool has_marks);
// As the ground is now. Its marks are zero.
Cluster *cluster_new(const Ground *ground, Point corner);

// Tells a part from any other, and is the same if its cluster is made anew with the same nodes. It begins as
// 0, and takes in one node after another. The low bits count them.
static inline uint64_t part_key(uint64_t key, Value tile, uint32_t direction) {
  uint64_t count = (key & ((1U << NODE_BITS) - 1)) + 1;
  return hash_combine(key, pair_key(tile, (int32_t)direction)) << NODE_BITS | count;
}

// The costs from a node to each of its part.
static inline uint16_t *cluster_costs_from(const Cluster *cluster, uint32_t node) {
  const Part *part = &cluster->parts[cluster->nodes[node].part];
  return cluster->costs + part->costs + (size_t)(node - part->first) * part->count;
}

// Its index, or the cluster's count if it has no such node.
static inline uint32_t cluster_find(const Cluster *cluster, Value tile, uint32_t direction) {
  uint32_t index = 0;
  while (index < cluster->count &&
         (cluster->nodes[index].tile != tile || cluster->nodes[index].direction != direction))
    index++;
  return index;
}

// The same for the node that a portal leads to.
static inline uint32_t cluster_find_twin(const Cluster *cluster, GraphNode portal) {
  Value tile = position_of(tile_beyond(portal));
  uint32_t direction = portal.direction == NO_DIRECTION ? NO_DIRECTION : direction_back(portal.direction);
  const GraphNode *likely = portal.twin < cluster->count ? &cluster->nodes[portal.twin] : NULL;
  if (likely && likely->tile == tile && likely->direction == direction)
    return portal.twin;
  return cluster_find(cluster, tile, direction);
}
