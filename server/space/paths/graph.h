// The graph that long ways are searched on: a cluster for each square of 16 by 16 tiles.
//
// A cluster follows from the present obstacles alone. A change drops it, and the next search that comes there
// makes it anew, so that neither history nor threads can change a result.
#pragma once
#include <stdatomic.h>

#include "server/sim/sim.h"
#include "server/space/paths/bitmap.h"
#include "server/space/paths/clusters.h"

enum { DISTRICT_BITS = 6, DISTRICT_SIDE = 1 << DISTRICT_BITS };

// A square of several clusters. While nothing but walls is in the way there, a search can cross it at once.
typedef struct District {
  Cluster *bare; // has only portals on the district's border, and no masks. NULL if they would be too many
  uint32_t obstacles; // tiles in it or next to it that entities block
} District;

typedef struct Graph {
  const Ground *ground;
  Bitmap bitmap;
  _Atomic(Cluster *) *clusters; // NULL for one that has yet to be made
  Cluster **bare;               // as they are with only the walls; NULL on a map without any
  District *districts;
  int mark_bits; // a mark counts in units of 2^mark_bits
} Graph;

// The ground must have only its walls yet.
void graph_init(Graph *graph, const Ground *ground, Workers *workers);
void graph_free(Graph *graph);
// After a tile's fixed obstacles or barriers have changed.
void graph_forget(Graph *graph, Point point);
const Cluster *graph_make_cluster(const Graph *graph, Point point);

// The one that has the tile. Safe from workers.
static inline const Cluster *graph_cluster(const Graph *graph, Point point) {
  uint32_t index = cluster_index(graph->ground->terrain, point);
  const Cluster *known = atomic_load_explicit(&graph->clusters[index], memory_order_acquire);
  return known ? known : graph_make_cluster(graph, point);
}

static inline size_t districts_across(int32_t tiles) {
  return (size_t)(tiles + DISTRICT_SIDE - 1) >> DISTRICT_BITS;
}

static inline size_t district_count(const Terrain *terrain) {
  return districts_across(terrain->width) * districts_across(terrain->height);
}

static inline District *graph_district(const Graph *graph, Point point) {
  return &graph->districts[(size_t)(point.y >> DISTRICT_BITS) *
                               districts_across(graph->ground->terrain->width) +
                           (size_t)(point.x >> DISTRICT_BITS)];
}

static inline bool in_one_district(Point a, Point b) {
  return !(((a.x ^ b.x) | (a.y ^ b.y)) >> DISTRICT_BITS);
}
