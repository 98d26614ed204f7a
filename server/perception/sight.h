// What one entity can see.
#pragma once
#include "server/lang/sight.h"
#include "server/perception/senses.h"

enum { COSINE_UNIT = 1 << 20 };

// All that seeing depends on, on the viewer's side. It has no padding, so that two can be compared whole.
typedef struct Viewpoint {
  Entity viewer;
  Entity room;
  Value tile;
  int32_t sight;  // from -1 to UNLIMITED_SIGHT
  int32_t cosine; // of half its field of view, in COSINE_UNITs
  uint8_t facing; // a direction, if it has a cone
  bool has_cone;
  bool is_unaware;
  bool remembers;
} Viewpoint;

// The viewer's, as the view has it.
Viewpoint viewpoint_in(const View *view, const Record *viewer, Reads *reads);
bool viewpoint_sees(const Sim *sim, const Viewpoint *viewpoint, Entity target, Reads *reads);
// Whether it would see what the holder holds.
bool viewpoint_sees_into(const Sim *sim, const Viewpoint *viewpoint, Entity holder, Reads *reads);

static inline Viewpoint viewpoint_of(const Sim *sim, const Record *viewer, Reads *reads) {
  return viewpoint_in(&sim->truth, viewer, reads);
}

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

// Whether the tile is a neighbour, or within the field of view.
bool cone_holds(const Viewpoint *viewpoint, Value tile);

// Whether it covers all of its circle. `terrain` is that of the senses, as it is below.
static inline bool viewpoint_is_round(const Terrain *terrain, const Viewpoint *viewpoint) {
  return !terrain->walls && !viewpoint->has_cone;
}

static inline bool viewpoint_covers(const Terrain *terrain, const Viewpoint *viewpoint, Value tile) {
  return circle_holds(circle_of(viewpoint), tile) && (!viewpoint->has_cone || cone_holds(viewpoint, tile)) &&
         (!terrain->walls || line_is_clear(terrain, viewpoint->tile, tile));
}

// Whether a viewpoint can change while its owner stays where it is.
static inline bool sight_varies(const Traits *traits) {
  return (traits->sight && traits->sight->op != EXPR_CONSTANT) || traits->field_of_view || traits->aware;
}
