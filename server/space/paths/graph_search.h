// Cheapest ways over the graph of clusters, for long distances. A search can pause, and be saved meanwhile.
#pragma once
#include "server/space/paths/tolls.h"

typedef struct Waypoint {
  Value tile;
  int32_t cost; // of getting there from the one before
} Waypoint;
typedef ARRAY(Waypoint) Waypoints; // the last item is the next

// What a search knows of a node.
typedef struct Visit {
  int64_t costs[ENDS];    // from each end to the node's tile on that end's side
  uint32_t parents[ENDS]; // an index plus one, or 0
  uint32_t id;
  int32_t estimate;         // of the cost to the target
  uint8_t directions[ENDS]; // in which each end goes on
  bool closed[ENDS];
} Visit;

// The tile that an end comes to when it goes on from the node.
static inline Point tile_beyond(const Visit *visit, End end) {
  enum { EAST = 2, SOUTH = 4 };
  Point point = point_of(node_tile(visit->id));
  uint32_t direction = visit->directions[end];
  return direction == EAST || direction == SOUTH ? point_step(point, direction) : point;
}

typedef struct TolledCluster TolledCluster;

// A zeroed one is ready.
typedef struct GraphSearch {
  Value from;
  Aim aim;
  Marks near; // what the target's marks are at least and at most, as seen from any node
  Marks far;
  ARRAY(Visit) visits;
  int64_t cost;     // of the cheapest way so far
  uint32_t meeting; // where its two halves meet: an index plus one, or 0 if it passes no node
  uint32_t turn;

  // These follow from the above, or last for one call.
  Tolls *tolls;
  ARRAY(uint32_t) slots; // a hash table of the visits
  Numbers queues[ENDS];
  Map tolled_by_cluster;
  ARRAY(TolledCluster) tolled;
  uint32_t work; // adds up over searches
} GraphSearch;

void graph_search_begin(GraphSearch *search, Tolls *tolls, Value from, Aim aim);
// Goes on for about that much work. The ground may have changed since the last call; then the way that it
// finds may be out of date, and it may fail though there is one.
SearchOutcome graph_search_run(GraphSearch *search, Tolls *tolls, uint32_t work);
// Of one that has found a way. The first item is the target.
void graph_search_trace(const GraphSearch *search, Waypoints *waypoints);
// Of an unfinished one: about what the way costs at least.
int64_t graph_search_bound(const GraphSearch *search);
// Of one that has failed: a box that holds all that one of the ends can get to.
Box graph_search_enclosure(const GraphSearch *search);
// To be called when the visits have been restored.
void graph_search_reindex(GraphSearch *search);
// Appends one value.
void graph_search_save(const GraphSearch *search, Buffer *out);
// `saved` may be NULL, or damaged.
void graph_search_restore(GraphSearch *search, const Terrain *terrain, const Packed *saved);
void graph_search_free(GraphSearch *search);
