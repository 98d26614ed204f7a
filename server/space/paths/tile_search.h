// Cheapest ways from tile to tile, for short distances.
#pragma once
#include "server/space/paths/tolls.h"

// A step's direction, and above that how dangerous its tile looked: see danger_of.
typedef uint8_t RouteStep;
typedef ARRAY(RouteStep) RouteSteps; // the last item is the next step

enum { DIRECTION_BITS = 3 };

// Grows by one as the toll doubles.
static inline uint32_t danger_of(int32_t toll) {
  return toll ? 32 - (uint32_t)__builtin_clz((uint32_t)toll) : 0;
}

static inline uint32_t route_direction(RouteStep step) {
  return step % DIRECTIONS;
}

typedef struct TileQuery {
  Value from;
  Aim aim;
  Box window;         // has `from`. No way leaves it
  bool is_careful;    // the search is left unfinished as soon as a way outside the window might be cheaper
  uint32_t most_work; // if set, it is also left unfinished once the TileSearch has done so much
} TileQuery;

typedef struct TileNode TileNode;

// Scratch memory for one thread, and what the last search found. A zeroed one is ready.
typedef struct TileSearch {
  Tolls *tolls;
  TileQuery query;
  bool has_two_ends;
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
// The straight line, if nothing on it blocks or costs extra: then no way is cheaper. `steps` may be NULL, and
// is left empty otherwise. Returns its cost, or -1.
int32_t straight_way(Tolls *tolls, Value from, Aim aim, RouteSteps *steps);
