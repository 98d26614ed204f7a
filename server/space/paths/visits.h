// What a graph search knows of the nodes, and in which order it goes on from them. As in Block A* (Yap and
// others, 2011), the queue holds a block of visits for each part of a cluster, so that entering one is a loop
// without a branch.
#pragma once
#include "server/space/paths/graph_search.h"
#include "server/space/paths/queue.h"

enum {
  RANK_UNIT = 1 << NODE_BITS, // what a rank grows by with each unit of cost
  INDEX_BITS = 28,            // of a block in a queue, below its key
};

static inline const Graph *graph_of(const GraphSearch *search) {
  return &search->tolls->sim->space->graph;
}

static inline bool has_two_ends(const GraphSearch *search) {
  return search->tolls->avoid || search->tolls->passing;
}

// Orders the visits of a block by cost and estimate. Its low bits are the visit's place in the block.
static inline int64_t rank_of(const Visit *visit) {
  return visit->cost * RANK_UNIT + visit->bias;
}

static inline void visit_close(Visit *visit) {
  visit->bias = ENDLESS_COST * RANK_UNIT;
}

// False for the rank of a visit that is closed, or has not been reached.
static inline bool is_open(int64_t rank) {
  return rank >> NODE_BITS < ENDLESS_COST / 2;
}

// A closed one is lowered too, which shortens the ways through it, but it stays closed.
static inline void visit_lower(Visit *visit, int64_t cost, uint32_t parent) {
  uint32_t gains = -(uint32_t)(cost < visit->cost);
  visit->parent ^= (visit->parent ^ parent) & gains;
  visit->cost = LESSER(visit->cost, cost);
}

static inline Visit *block_visits(const GraphSearch *search, uint32_t block) {
  return &search->visits.items[search->blocks.items[block].first];
}

static inline uint64_t block_key(uint64_t part, End end) {
  return part << 1 | end;
}

// NULL if that end has not come to the part.
static inline Visit *visits_of(const GraphSearch *search, End end, Part part) {
  uint32_t known = scratch_map_get(&search->blocks_by_key, block_key(part.key, end));
  return known ? block_visits(search, known - 1) : NULL;
}

// Its index. It is made if need be, as it is for a part whose nodes have changed while the search was paused.
uint32_t block_for(GraphSearch *search, End end, const Cluster *cluster, Part part);
// Reaches the other nodes of that node's part, at the costs that the cluster knows.
void block_enter(GraphSearch *search, End end, const Cluster *cluster, uint32_t node, int64_t cost,
                 uint32_t parent);
// To be called when its visits have been lowered in any other way.
void block_rank(GraphSearch *search, uint32_t index);
// Empties the queues and the index of blocks.
void visits_unindex(GraphSearch *search);
// After the bounds of the target's marks have changed, while there are only that end's visits.
void visits_estimate_anew(GraphSearch *search);
// The cost and estimate of the end's next visit. ENDLESS_COST if it has nowhere left to go.
int64_t visits_least_key(GraphSearch *search, End end);
// After visits_least_key.
Visit *visits_next(const GraphSearch *search, End end);
