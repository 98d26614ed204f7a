// What one entity can see.
#pragma once
#include "server/lang/lengths.h"
#include "server/lang/sight.h"
#include "server/perception/senses.h"
#include "server/sim/referrers.h"

enum { COSINE_UNIT = 1 << 20, HOSTS_SIGHT = -2 };

// All that seeing depends on, on the viewer's side. It has no padding, so that two can be compared whole.
typedef struct Viewpoint {
  Entity viewer;
  Entity room;
  Value tile;
  int32_t sight; // a radius from -1 to UNLIMITED_SIGHT, or HOSTS_SIGHT
  union {
    int32_t cosine; // on a map: of half its field of view, in COSINE_UNITs
    Value range;    // in the host's space: its `sight`
  };
  uint8_t facing;   // a direction, if it has a cone
  bool is_narrowed; // to less than its circle: on a map to a cone, and in the host's space to a ball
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

// For one that is narrowed: whether the tile is within its ball, or else is a neighbour or within its cone.
bool narrowing_holds(const Terrain *terrain, const Viewpoint *viewpoint, Value tile);

// Whether this is the cell in which the host says that its holder sees something.
static inline bool is_hosts_sighting(const Sim *sim, Referrer referrer) {
  const Record *viewer = state_record(sim->state, referrer.entity);
  const Field *in_sight = viewer ? sim_traits(sim, viewer)->in_sight : NULL;
  return in_sight && in_sight->index == referrer.field;
}

// Declares `viewer` as each Referrer whom the host says to see the entity.
#define EACH_HOSTS_VIEWER(viewer, sim, entity)                                                 \
  for (ReferrerList viewer##_list = (sim)->senses->has_hosts_sight ? referrers_of(sim, entity) \
                                                                   : (ReferrerList){0};        \
       viewer##_list.count; viewer##_list.count = 0)                                           \
    EACH(viewer, viewer##_list)                                                                \
      if (is_hosts_sighting(sim, *(viewer)))

// Those whom the host says that the viewer sees, as keys. Empty unless it has `sight: host`.
static inline const Pairs *hosts_sightings(const Sim *sim, const Record *viewer) {
  static const Pairs none;
  const Field *in_sight = sim_traits(sim, viewer)->in_sight;
  return in_sight ? record_pairs(sim->state, viewer, in_sight) : &none;
}

// Whether it covers all of its circle. `terrain` is that of the senses, as it is below.
static inline bool viewpoint_is_round(const Terrain *terrain, const Viewpoint *viewpoint) {
  return !terrain->walls && !viewpoint->is_narrowed;
}

static inline bool viewpoint_covers(const Terrain *terrain, const Viewpoint *viewpoint, Value tile) {
  return circle_holds(circle_of(viewpoint), tile) &&
         (!viewpoint->is_narrowed || narrowing_holds(terrain, viewpoint, tile)) &&
         (!terrain->walls || line_is_clear(terrain, viewpoint->tile, tile));
}

// Whether a viewpoint can change while its owner stays where it is.
static inline bool sight_varies(const Traits *traits) {
  return (traits->sight && traits->sight->op != EXPR_CONSTANT) || traits->field_of_view || traits->aware;
}
