#include "server/space/pushing.h"

enum {
  MAX_LINKS = 96,  // tiles that a push looks at
  ROUTE_AHEAD = 8, // steps of the pusher's route that it tries to clear
  // What counts against a push, beside one for each walker who has to move.
  ONTO_ROUTE = 3,
  INTO_DANGER = 2,
  OUT_OF_REACH = 6,
};

void walker_shift(Sim *sim, const Record *record, uint32_t direction) {
  Mover *mover = mover_of(sim, record);
  Route *route = &mover->route;
  int32_t speed = speed_of(sim, record);
  speed = GREATER(speed, 1);
  if (walker_heading(sim, record) == direction) {
    take_route_step(sim, record, speed);
    return;
  }
  bool is_on_route = route->start == body_of(sim, record)->tile;
  mover->is_displaced = mover->following;
  take_step(sim, record, direction, speed);
  if (is_on_route && route->steps.count)
    ARRAY_PUSH(route->steps,
               (RouteStep)(direction_back(direction) |
                           (ARRAY_LAST(route->steps) - route_direction(ARRAY_LAST(route->steps)))));
  if (is_on_route)
    route->start = body_of(sim, record)->tile;
  if (mover_has_target(mover) || mover->idle)
    mover_wake_at(sim, record, mover->ready);
}

uint32_t walker_danger_at(const Sim *sim, const Record *record, Point point) {
  Tolls tolls;
  tolls_init(&tolls, sim, record);
  return danger_of(toll_at(&tolls, point));
}

// A tile in the search for room, and the step onto it from the tile before.
typedef struct PushLink {
  Point point;
  const Record *walker; // who stands there
  uint32_t before;
  uint32_t direction;
  uint32_t penalty;
} PushLink;

typedef struct RoomSearch {
  const Sim *sim;
  const Record *pusher;
  PushRule rule;
  Point route[ROUTE_AHEAD];
  uint32_t route_length;
  PushLink links[MAX_LINKS];
  uint32_t count;
} RoomSearch;

// One who has no route is taken to go straight on.
static void foresee_route(RoomSearch *search, uint32_t direction) {
  const Mover *mover = body_of(search->sim, search->pusher)->mover;
  Point point = walker_point(search->sim, search->pusher);
  if (walker_heading(search->sim, search->pusher) != direction) {
    search->route[search->route_length++] = point_step(search->links[0].point, direction);
    return;
  }
  for (uint32_t i = 0; i < LESSER(mover->route.steps.count, ROUTE_AHEAD); i++) {
    point = point_step(point, route_direction(mover->route.steps.items[mover->route.steps.count - 1 - i]));
    search->route[search->route_length++] = point;
  }
}

static bool is_on_route(const RoomSearch *search, Point point) {
  for (uint32_t i = 0; i < search->route_length; i++)
    if (search->route[i].x == point.x && search->route[i].y == point.y)
      return true;
  return false;
}

static bool leaves_reach(const Sim *sim, const Record *record, Point point) {
  const Mover *mover = body_of(sim, record)->mover;
  if (!mover || mover->journey != JOURNEY_ARRIVED)
    return false;
  Aim aim = aim_of(sim, record->id, mover->target, mover->reach, NULL);
  return aim.tile && !aim_covers(sim->space->terrain, aim, position_of(point));
}

static bool gives_way(const RoomSearch *search, const Record *record) {
  const Sim *sim = search->sim;
  return record != search->pusher && can_be_pushed(sim, record) &&
         (!is_desperate(sim, record) || outranks(sim, search->pusher, record));
}

// Whether the pusher has backed out to let this idler by, so that pushing it ahead would undo that.
static bool was_led_out(const RoomSearch *search, const Record *record) {
  const Mover *own = body_of(search->sim, search->pusher)->mover;
  const Mover *theirs = body_of(search->sim, record)->mover;
  return own && own->route.steps.count > own->least && theirs && !mover_has_target(theirs);
}

static void add_link(RoomSearch *search, uint32_t before, uint32_t direction) {
  const Sim *sim = search->sim;
  const PushLink *from = &search->links[before];
  Point point = point_step(from->point, direction);
  if (search->count == MAX_LINKS || ground_at(&sim->space->ground, point) & passage_obstacles(PASSAGE_NOW))
    return;
  for (uint32_t i = 0; i < search->count; i++)
    if (position_of(search->links[i].point) == position_of(point))
      return;
  const Record *walker = walker_at(sim, point);
  bool is_disturbed = leaves_reach(sim, from->walker, point);
  if ((walker && !gives_way(search, walker)) || (is_disturbed && search->rule == PUSH_WITHIN_REACH))
    return;
  // One who is at work would be driven on and on, and then have to come back against the stream.
  if (is_on_route(search, point) && (is_disturbed || was_led_out(search, from->walker)))
    return;
  uint32_t penalty = 1U + (is_disturbed ? OUT_OF_REACH : 0U) + (is_on_route(search, point) ? ONTO_ROUTE : 0U);
  penalty += INTO_DANGER * walker_danger_at(sim, from->walker, point);
  search->links[search->count++] = (PushLink){point, walker, before, direction, from->penalty + penalty};
}

// Breadth first through the crowd. Returns the link of the best free tile, or 0.
static uint32_t find_room(RoomSearch *search) {
  uint32_t best = 0;
  for (uint32_t i = 0; i < search->count; i++) {
    if (best && search->links[i].penalty >= search->links[best].penalty)
      continue;
    if (!search->links[i].walker)
      best = i;
    for (uint32_t side = 0; search->links[i].walker && side < DIRECTIONS; side += 2)
      add_link(search, i, side);
  }
  return best;
}

Push push_along(Sim *sim, const Record *pusher, uint32_t direction, PushRule rule) {
  Point first = point_step(walker_point(sim, pusher), direction);
  RoomSearch search = {.sim = sim,
                       .pusher = pusher,
                       .rule = rule,
                       .links = {{.point = first, .walker = walker_at(sim, first)}},
                       .count = 1};
  const PushLink *links = search.links;
  foresee_route(&search, direction);
  uint32_t room = gives_way(&search, links->walker) ? find_room(&search) : 0;
  if (!room)
    return PUSH_NO_ROOM;
  bool all_are_ready = walker_is_ready(sim, pusher);
  for (uint32_t link = room; link; link = links[link].before)
    all_are_ready &= walker_is_ready(sim, links[links[link].before].walker);
  if (!all_are_ready && rule != PUSH_AT_ONCE)
    return PUSH_NOT_YET;
  // A tile stays taken where an effect has put two on it.
  for (uint32_t link = room; link && !walker_at(sim, links[link].point); link = links[link].before)
    walker_shift(sim, links[links[link].before].walker, links[link].direction);
  if (walker_at(sim, first))
    return PUSH_NOT_YET;
  bool is_pulled = walker_heading(sim, pusher) != direction;
  walker_shift(sim, pusher, direction);
  // None undoes this before the slower of the two can follow it up.
  Tick held = GREATER(mover_of(sim, pusher)->ready, is_pulled ? mover_of(sim, links->walker)->ready : 0) + 1;
  for (uint32_t link = room; link; link = links[link].before)
    mover_of(sim, links[links[link].before].walker)->held = held;
  if (is_pulled) {
    mover_of(sim, pusher)->held = held;
    mover_of(sim, links->walker)->held = 0;
  }
  return PUSH_DONE;
}

static bool stands_alone(const Sim *sim, const Record *record) {
  Value tile = body_of(sim, record)->tile;
  return !(ground_at(&sim->space->ground, point_of(tile)) & OBSTACLE_WALL) &&
         obstacle_after(sim, tile, ANY_OBSTACLE, NONE) == record->id &&
         !obstacle_after(sim, tile, ANY_OBSTACLE, record->id);
}

// One who is not solid just slips past.
bool change_places(Sim *sim, const Record *walker, uint32_t direction) {
  const Record *other = walker_at(sim, point_step(walker_point(sim, walker), direction));
  if (body_of(sim, walker)->solid) {
    if (!stands_alone(sim, walker) || !stands_alone(sim, other))
      return false;
    bool leaves_room = walker_heading(sim, other) != direction_back(direction);
    walker_shift(sim, walker, direction);
    walker_shift(sim, other, direction_back(direction));
    mover_of(sim, other)->held = leaves_room ? mover_of(sim, walker)->ready + 1 : 0;
  } else {
    walker_shift(sim, walker, direction);
  }
  return true;
}
