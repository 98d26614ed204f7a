// What one entity can see.
#pragma once
#include "server/lang/sight.h"
#include "server/perception/perception.h"

// All that seeing depends on, on the viewer's side.
typedef struct Viewpoint {
  Entity viewer;
  Entity room;
  Value tile;
  int32_t sight; // from -1 to UNLIMITED_SIGHT
} Viewpoint;

Viewpoint viewpoint_of(const Sim *sim, const Record *viewer, Reads *reads);
bool viewpoint_sees(const Sim *sim, const Viewpoint *viewpoint, Entity target, Reads *reads);

// A viewpoint's part of the map, in the form that is quickest to test.
typedef struct Circle {
  int64_t x;
  int64_t y;
  int64_t reach; // squared
} Circle;

static inline Circle circle_of(const Viewpoint *viewpoint) {
  return (Circle){position_x(viewpoint->tile), position_y(viewpoint->tile),
                  viewpoint->tile ? squared_reach(viewpoint->sight) : -1};
}

// Without a branch: whether a tile is in range is as good as random.
static inline bool circle_holds(Circle circle, Value tile) {
  int64_t dx = position_x(tile) - circle.x;
  int64_t dy = position_y(tile) - circle.y;
  return (dx * dx + dy * dy <= circle.reach) & (tile != NONE);
}

static inline bool viewpoint_covers(const Terrain *terrain, const Viewpoint *viewpoint, Value tile) {
  return circle_holds(circle_of(viewpoint), tile) &&
         (!terrain->walls || line_is_clear(terrain, viewpoint->tile, tile));
}

static inline bool sight_varies(const Traits *traits) {
  return traits->sight && traits->sight->op != EXPR_CONSTANT;
}
