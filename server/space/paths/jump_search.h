// Short ways where no tile has a toll.
#pragma once
#include "proto/base/sort.h"
#include "server/space/paths/scratch_map.h"
#include "server/space/paths/steps.h"

// A tile at which a way may have to turn. It is reached from its parent by diagonal steps, then straight
// ones.
typedef struct JumpPoint {
  Point point;
  int32_t cost;
  uint32_t parent; // an index
  uint32_t arrival;
} JumpPoint;

// Scratch memory for one thread. A zeroed one is ready.
typedef struct JumpSearch {
  const Bitmap *bitmap;
  Aim aim;
  Box goal; // holds the tiles that the aim covers
  Box window;
  int32_t most_cost;
  ARRAY(JumpPoint) points;
  ScratchMap cheapest; // by tile: an index plus one
  Numbers queue;
  uint32_t work; // adds up over searches
} JumpSearch;

// Replaces the steps and returns their cost, or returns -1 if no way costs `most_cost` or less. A careful
// search is bounded by that cost alone, and not by its window.
int32_t jump_search(JumpSearch *search, const Space *space, TileQuery query, int32_t most_cost,
                    RouteSteps *steps);
void jump_search_free(JumpSearch *search);
