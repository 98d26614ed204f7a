// Cheapest ways over the graph of clusters, for long distances. A search can pause, and be saved meanwhile.
#pragma once
#include "server/space/paths/scratch_map.h"
#include "server/space/paths/tolls.h"

typedef struct Waypoint {
  Value tile;
  int32_t cost; // of getting there from the one before
} Waypoint;
typedef ARRAY(Waypoint) Waypoints; // the last item is the next

// What one end of a search knows of a node.
typedef struct Visit {
  int64_t cost; // from that end to the node's tile
  int64_t bias; // see rank_of
  GraphNode node;
  uint32_t parent; // an index plus one, or 0
} Visit;

// One end's visits to the nodes of one part, which are side by side.
typedef struct VisitBlock {
  uint32_t first;
  uint16_t count;
  uint8_t end;
  int64_t best; // the least of their ranks when they were last ranked
} VisitBlock;

// What the target's marks are at least and at most, as seen from any node.
typedef struct MarkBounds {
  Marks near;
  Marks far;
} MarkBounds;

typedef struct TolledCluster TolledCluster;

// A zeroed one is ready.
typedef struct GraphSearch {
  Value from;
  Aim aim;
  MarkBounds bounds;
  ARRAY(Visit) visits;
  ARRAY(VisitBlock) blocks;
  int64_t cost;           // of the cheapest way so far
  uint32_t meeting[ENDS]; // the visits of the node where its halves meet: an index plus one, or 0 for none
  uint32_t turn;

  // These follow from the above, or last for one call.
  Tolls *tolls;
  bool is_paused;
  ScratchMap blocks_by_key; // an index plus one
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
// To be called when the visits and blocks have been restored.
void graph_search_reindex(GraphSearch *search);
// Appends one value.
void graph_search_save(const GraphSearch *search, Buffer *out);
// `saved` may be NULL, or damaged.
void graph_search_restore(GraphSearch *search, const Terrain *terrain, const Packed *saved);
void graph_search_free(GraphSearch *search);
