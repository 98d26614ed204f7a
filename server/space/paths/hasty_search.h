// Short ways among dangers that roam. They spoil the best way within a few steps, so a good one will do.
#pragma once
#include "proto/base/sort.h"
#include "server/space/paths/steps.h"

typedef struct Footing {
  Point point;
  int64_t cost;
} Footing;

// Scratch memory for one thread. A zeroed one is ready.
typedef struct HastySearch {
  Tolls *tolls;
  TileQuery query;
  int32_t width;
  ARRAY(uint8_t) arrivals; // by tile of the window and its rim: how each end came there
  ARRAY(Footing) footings;
  Numbers queues[ENDS];
  uint32_t work; // adds up over searches
} HastySearch;

// Replaces the steps and returns their cost, or returns -1.
int64_t hasty_search(HastySearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps);
void hasty_search_free(HastySearch *search);
