// Short ways among dangers that roam. They spoil the best way within a few steps, so a good one will do.
#pragma once
#include "proto/base/sort.h"
#include "server/space/paths/steps.h"

typedef struct GreedyNode {
  Point point;
  int64_t cost;
} GreedyNode;

// The tiles that an end has come to and not gone on from, as items of a queue.
typedef struct Frontier {
  uint64_t least;
  Numbers others;
} Frontier;

// Scratch memory for one thread. A zeroed one is ready.
typedef struct GreedySearch {
  Tolls *tolls;
  TileQuery query;
  const Bitmap *bitmap;
  int32_t width;
  int32_t offsets[DIRECTIONS]; // of a tile's neighbours in `arrivals`
  ARRAY(uint8_t) arrivals;     // by tile of the window and its rim: how each end came there
  ARRAY(GreedyNode) nodes;
  Frontier frontiers[ENDS];
  uint32_t work; // adds up over searches
} GreedySearch;

// Replaces the steps and returns their cost, or returns -1.
int64_t greedy_search(GreedySearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps);
void greedy_search_free(GreedySearch *search);
