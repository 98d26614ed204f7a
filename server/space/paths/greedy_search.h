// Short ways among dangers that roam. They spoil the best way within a few steps, so a good one will do.
#pragma once
#include "proto/base/sort.h"
#include "server/space/paths/steps.h"

typedef struct GreedyNode {
  Point point;
  int64_t cost;
} GreedyNode;

// Scratch memory for one thread. A zeroed one is ready.
typedef struct GreedySearch {
  Tolls *tolls;
  TileQuery query;
  int32_t width;
  ARRAY(uint8_t) arrivals; // by tile of the window and its rim: how each end came there
  ARRAY(GreedyNode) nodes;
  Numbers queues[ENDS];
  uint32_t work; // adds up over searches
} GreedySearch;

// Replaces the steps and returns their cost, or returns -1.
int64_t greedy_search(GreedySearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps);
void greedy_search_free(GreedySearch *search);
