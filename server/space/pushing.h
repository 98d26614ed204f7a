// Moving solid walkers out of the way.
#pragma once
#include "server/space/movement.h"

typedef enum PushRule {
  PUSH_ANYONE,
  PUSH_WITHIN_REACH, // nobody who is busy leaves the reach of its target
  PUSH_AT_ONCE,      // even those who have not finished their last step
} PushRule;

typedef enum Push { PUSH_DONE, PUSH_NOT_YET, PUSH_NO_ROOM } Push;

// The pusher steps onto the tile of a walker who can be pushed. That one steps on, and so do any in its way.
Push push_along(Sim *sim, const Record *pusher, uint32_t direction, PushRule rule);
// The same where the other gets the walker's tile. False if it cannot stand there.
bool change_places(Sim *sim, const Record *walker, uint32_t direction);
// A step that need not be the next of its route, which then leads back first.
void walker_shift(Sim *sim, const Record *record, uint32_t direction);

// Whether it has got no further for so long that it stops being polite.
bool is_desperate(const Sim *sim, const Record *record);
bool outranks(const Sim *sim, const Record *a, const Record *b);

// The solid walker who stands there, or NULL.
static inline const Record *walker_at(const Sim *sim, Point point) {
  if (!(ground_at(&sim->space->ground, point) & OBSTACLE_WALKER))
    return NULL;
  return state_record(sim->state, obstacle_after(sim, position_of(point), OBSTACLE_WALKER, NONE));
}

static inline Point walker_point(const Sim *sim, const Record *record) {
  return point_of(body_of(sim, record)->tile);
}

static inline bool walker_fills_tile(const Sim *sim, const Record *record) {
  return body_of(sim, record)->solid && body_of(sim, record)->standing;
}

static inline bool walker_is_ready(const Sim *sim, const Record *record) {
  const Mover *mover = body_of(sim, record)->mover;
  return !mover || mover->ready <= sim->tick;
}

// The direction of its next step, or NO_DIRECTION if it has none that only walkers could block.
static inline uint32_t walker_heading(const Sim *sim, const Record *record) {
  const Body *body = body_of(sim, record);
  if (!body->mover || !body->mover->route.steps.count || body->mover->route.start != body->tile)
    return NO_DIRECTION;
  uint32_t direction = route_direction(ARRAY_LAST(body->mover->route.steps));
  return ground_allows(&sim->space->ground, point_of(body->tile), direction, passage_obstacles(PASSAGE_NOW))
             ? direction
             : NO_DIRECTION;
}
// What its `avoid` makes of a tile on the map; see danger_of.
uint32_t walker_danger_at(const Sim *sim, const Record *record, Point point);
