// Short ways where tiles have tolls, or may be passed for one.
#pragma once
#include "server/space/paths/steps.h"

typedef struct TileNode TileNode;

// Scratch memory for one thread, and what the last search found. A zeroed one is ready.
typedef struct TileSearch {
  Tolls *tolls;
  TileQuery query;
  int32_t width;
  int width_bits;
  int index_bits; // of a tile in a queue, which are its row and then its column in the window
  TileNode *nodes;
  size_t capacity;
  uint16_t round;
  Numbers queues[ENDS];
  Point meeting;
  uint32_t cost;      // of the cheapest way, which leads through `meeting`
  Box expanded[ENDS]; // holds the tiles that each end has gone on from
  uint32_t work;      // adds up over searches
} TileSearch;

// Replaces the steps if it finds a way.
SearchOutcome tile_search(TileSearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps);
void tile_search_free(TileSearch *search);
