// The graph that long ways are searched on (HPA*; Botea, Müller and Schaeffer, 2004). Its nodes are a few
// portals on each border between clusters, and the barriers. A cluster knows the costs between its nodes.
//
// A cluster follows from the present obstacles alone. A change drops it, and the next search that comes there
// makes it anew, so that neither history nor threads can change a result.
#pragma once
#include <stdatomic.h>

#include "server/sim/sim.h"
#include "server/space/ground.h"
#include "server/space/paths/flood.h"

enum { LANDMARKS = 16, MAX_MARK = INT16_MAX / 2 };

// The distance from each landmark on the bare map, in the graph's `mark_bits`.
typedef struct Marks {
  int16_t from[LANDMARKS];
} Marks;

// A portal is a node of both its clusters, with the same id.
typedef struct GraphNode {
  uint32_t id;
  uint8_t offset;
  uint8_t direction; // in which it leads out of the cluster; NO_DIRECTION for a barrier
} GraphNode;

typedef struct Cluster {
  Mask open;
  Mask barriers;
  Mask node_tiles;
  uint32_t count;
  uint16_t *costs; // from each node to each
  Marks *marks;    // by node; NULL on a map without walls
  GraphNode nodes[];
} Cluster;

typedef struct Graph {
  const Ground *ground;
  _Atomic(Cluster *) *clusters; // NULL for one that has yet to be made
  Cluster **bare;               // as they are with only the walls; NULL on a map without any
  int mark_bits;                // a mark counts in units of 2^mark_bits
} Graph;

// The ground must have only its walls yet.
void graph_init(Graph *graph, const Ground *ground, Workers *workers);
void graph_free(Graph *graph);
// After a tile's fixed obstacles or barriers have changed.
void graph_forget(Graph *graph, Point point);
// The one that has the tile. Safe from workers.
const Cluster *graph_cluster(const Graph *graph, Point point);
// Fills in the marks of the bare clusters.
void landmarks_place(Graph *graph);

// A barrier's tile, or the western or northern one of a portal's two.
static inline Value node_tile(uint32_t id) {
  return (Value)(id >> 2) + 1;
}

// Its index, or the cluster's count if it has no such node.
static inline uint32_t cluster_find(const Cluster *cluster, uint32_t id) {
  uint32_t index = 0;
  while (index < cluster->count && cluster->nodes[index].id != id)
    index++;
  return index;
}
