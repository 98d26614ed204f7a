// The one rule of what is within reach, for steps, regions and ways.
#pragma once
#include "server/lang/sight.h"

// The tiles at which a walk may end: with a range of 0 only `tile`, and else those at most that far from it
// with no wall on the line between.
typedef struct Aim {
  Value tile;
  int32_t range;
} Aim;

static inline bool aim_covers(const Terrain *terrain, Aim aim, Value tile) {
  return squared_distance(tile, aim.tile) <= squared_reach(aim.range) &&
         (!terrain->walls || line_is_clear(terrain, tile, aim.tile));
}
