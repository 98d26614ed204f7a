// After PIBT (priority inheritance with backtracking; Okumura and others, 2019) and its rule for swapping in
// dead ends (Okumura, 2023). There, all agents move in lockstep. Here each steps when it is ready, so what
// cannot be done yet is tried again in the next tick.
//
// Walkers take their turns oldest journey first. One whose next tile is taken does the first of these that it
// can:
//  1. It walks round, if that is a small detour.
//  2. It waits for one who is going its way, who has the right of way, or who is using the place that it
//  wants.
//  3. It pushes the other, who pushes those behind, as far as a free tile.
//  4. Where that would shut the other in a dead end, it backs out, and the other comes after it.
//  5. The two change places.
// One who has got no further for a long while has the first turn and goes straight to the last of these, and
// so everyone arrives in the end.
#include "server/space/crowds.h"

#include "server/space/pushing.h"

enum {
  PATIENT_STEPS = 64,
  PATIENT_TICKS = 10 * TICKS_PER_SECOND,
  LONGEST_SCAN = 64, // tiles of a corridor, or walkers in a ring
  BYPASS = 12,       // steps of its route that a walker finds anew when it is blocked
  LEAST_BYPASS = 4,
  BYPASS_MARGIN = 4,
  // The tiles of detour that it is worth not to be held up by one who is on its way, or to push one who is
  // not.
  WALKING_TOLL = 2,
  STANDING_TOLL = 6,
};

static Point point_ahead(const Sim *sim, const Record *record) {
  return point_step(walker_point(sim, record), walker_heading(sim, record));
}

bool is_desperate(const Sim *sim, const Record *record) {
  const Mover *mover = body_of(sim, record)->mover;
  if (!mover || !mover_has_target(mover) || !mover->route.steps.count ||
      sim->tick - mover->advanced < PATIENT_TICKS)
    return false;
  int32_t speed = speed_of(sim, record);
  return sim->tick - mover->advanced >= PATIENT_STEPS * TICKS_PER_SECOND / GREATER(speed, 1);
}

// Keeping up with a target ranks below any journey.
static Tick seniority(const Mover *mover) {
  return mover && mover->journey == JOURNEY_UNDER_WAY ? mover->set_out : NEVER;
}

bool outranks(const Sim *sim, const Record *a, const Record *b) {
  return pair_key(seniority(body_of(sim, a)->mover), a->id) <
         pair_key(seniority(body_of(sim, b)->mover), b->id);
}

static bool step_if_free(Sim *sim, const Record *record) {
  uint32_t heading = walker_heading(sim, record);
  int32_t speed = speed_of(sim, record);
  if (speed <= 0 || !ground_allows(&sim->space->ground, walker_point(sim, record), heading, ANY_OBSTACLE))
    return false;
  take_route_step(sim, record, speed);
  return true;
}

static int32_t toll_of_walker(const Tolls *tolls, Point point) {
  if (ground_at(&tolls->sim->space->ground, point) != OBSTACLE_WALKER)
    return BARRED;
  const Mover *mover = body_of(tolls->sim, walker_at(tolls->sim, point))->mover;
  return mover && mover->journey == JOURNEY_UNDER_WAY ? WALKING_TOLL : STANDING_TOLL;
}

// Replaces the first steps of the route by the cheapest way among the walkers as they stand.
static void walk_round(Sim *sim, const Record *record) {
  const Terrain *terrain = sim->space->terrain;
  Route *route = &body_of(sim, record)->mover->route;
  Point point = point_of(route->start);
  Box window = box_around(terrain, route->start, BYPASS_MARGIN);
  uint32_t kept = route->steps.count - LESSER(route->steps.count, BYPASS);
  for (uint32_t i = route->steps.count; i-- > kept;) {
    point = point_step(point, route_direction(route->steps.items[i]));
    if (!on_map(terrain, point))
      return;
    window = box_union(window, box_around(terrain, position_of(point), BYPASS_MARGIN));
  }
  Aim aim = kept ? (Aim){position_of(point), 0} : route->aim;
  bool ends_early = !kept && route->waypoints.count;
  if (ends_early) {
    aim = (Aim){ARRAY_LAST(route->waypoints).tile, 1};
    window = box_union(window, box_around(terrain, aim.tile, BYPASS_MARGIN));
  }
  Tolls tolls;
  tolls_init(&tolls, sim, record);
  tolls.obstacles = ANY_OBSTACLE;
  tolls.passing = toll_of_walker;
  Pathfinder *finder = pathfinder_borrow(sim, 0);
  RouteSteps *bypass = &finder->route.steps;
  if (tile_search(&finder->tiles, &tolls, (TileQuery){route->start, aim, window, false, 0}, bypass) ==
          SEARCH_FOUND &&
      bypass->count) {
    uint32_t taken =
        ends_early ? LESSER(bypass->count, GREATER(route->steps.count, LEAST_BYPASS)) : bypass->count;
    route->steps.count = kept;
    for (uint32_t i = bypass->count - taken; i < bypass->count; i++)
      ARRAY_PUSH(route->steps, bypass->items[i]);
  }
  sim->space->counts.tiles_searched += pathfinder_give_back(sim, finder);
}

// Makes two straight steps of a diagonal one: by the safer corner, or else by the free one.
static void straighten(Sim *sim, const Record *record) {
  RouteSteps *steps = &body_of(sim, record)->mover->route.steps;
  uint32_t diagonal = walker_heading(sim, record);
  uint32_t danger = ARRAY_LAST(*steps) - diagonal;
  uint32_t first = diagonal - 1;
  uint32_t second = (diagonal + 1) % DIRECTIONS;
  Point corner = point_step(walker_point(sim, record), first);
  int order = COMPARE(walker_danger_at(sim, record, corner),
                      walker_danger_at(sim, record, point_step(walker_point(sim, record), second)));
  bool turns = order ? order > 0 : ground_at(&sim->space->ground, corner);
  ARRAY_LAST(*steps) = (RouteStep)(danger | (turns ? first : second));
  ARRAY_PUSH(*steps, (RouteStep)(danger | (turns ? second : first)));
}

// Walkers who each want the next one's tile all step at once.
static bool turn_ring(Sim *sim, const Record *first) {
  const Record *ring[LONGEST_SCAN];
  uint32_t count = 0;
  for (const Record *member = first; !count || member != first;
       member = walker_at(sim, point_ahead(sim, member))) {
    if (!member || count == LONGEST_SCAN || !walker_is_ready(sim, member) ||
        walker_heading(sim, member) == NO_DIRECTION || walker_heading(sim, member) % 2)
      return false;
    ring[count++] = member;
  }
  for (uint32_t i = 0; i < count; i++)
    walker_shift(sim, ring[i], walker_heading(sim, ring[i]));
  return true;
}

// The tiles from a walker onwards, up to the first at which there is a choice of ways.
typedef struct Corridor {
  uint32_t length;
  uint32_t walkers;
  bool is_dead_end;
} Corridor;

static Corridor corridor_from(const Sim *sim, Point point, uint32_t direction) {
  const Ground *ground = &sim->space->ground;
  Corridor corridor = {0};
  while (corridor.length < LONGEST_SCAN) {
    uint32_t exits = ground_open_around(ground, point, passage_obstacles(PASSAGE_NOW)) & uncut_steps(0) &
                     ~(1U << direction_back(direction));
    if (exits & (exits - 1))
      break;
    corridor.length++;
    corridor.walkers += ground_at(ground, point) != 0;
    corridor.is_dead_end = !exits;
    if (!exits)
      break;
    direction = (uint32_t)__builtin_ctz(exits);
    point = point_step(point, direction);
  }
  return corridor;
}

// Two walkers face to face, or one behind another who stands.
typedef struct Encounter {
  const Record *walker;
  const Record *other;
  uint32_t direction;
  bool is_head_on;
  Corridor ahead;  // from the other
  Corridor behind; // from the walker
} Encounter;

// It goes to the side for which backing out would be more trouble. That stays so while the other backs out.
static bool has_right_of_way(const Sim *sim, const Encounter *encounter) {
  Corridor own = encounter->behind;
  Corridor other = encounter->ahead;
  bool is_on_journey = body_of(sim, encounter->walker)->mover->journey == JOURNEY_UNDER_WAY;
  if (!can_be_pushed(sim, encounter->walker))
    return true;
  if (is_on_journey != (body_of(sim, encounter->other)->mover->journey == JOURNEY_UNDER_WAY))
    return is_on_journey;
  if (own.is_dead_end != other.is_dead_end)
    return own.is_dead_end;
  if (own.length * own.walkers != other.length * other.walkers)
    return own.length * own.walkers > other.length * other.walkers;
  return outranks(sim, encounter->walker, encounter->other);
}

// Whether pushing would drive the other into a dead end that it wants to leave, or that is too short for
// both.
static bool would_corner(const Sim *sim, const Encounter *encounter) {
  const Route *route = &body_of(sim, encounter->walker)->mover->route;
  const Mover *other = body_of(sim, encounter->other)->mover;
  bool is_at_work = other && other->following; // and is not pushed that far
  return walker_fills_tile(sim, encounter->walker) && encounter->ahead.is_dead_end && !is_at_work &&
         (encounter->is_head_on || route->waypoints.count ||
          route->steps.count + encounter->ahead.walkers > encounter->ahead.length);
}

static void force_way(Sim *sim, const Encounter *encounter) {
  const Record *walker = encounter->walker;
  bool is_late = is_desperate(sim, walker);
  Push push = PUSH_NO_ROOM;
  if (!would_corner(sim, encounter)) {
    if (!is_late || !encounter->is_head_on)
      push = push_along(sim, walker, encounter->direction, PUSH_ANYONE);
  } else if (!is_late && can_be_pushed(sim, walker) && !encounter->behind.is_dead_end) {
    push = push_along(sim, encounter->other, direction_back(encounter->direction), PUSH_ANYONE);
  }
  if (push == PUSH_NO_ROOM && walker_is_ready(sim, encounter->other))
    change_places(sim, walker, encounter->direction);
}

// The walker's journey would end on the tile of one who is busy there, and whose step would fail elsewhere.
static bool waits_its_turn(Sim *sim, const Encounter *encounter) {
  Mover *mover = body_of(sim, encounter->walker)->mover;
  const Body *other = body_of(sim, encounter->other);
  if (!other->mover || other->mover->journey != JOURNEY_ARRIVED ||
      other->mover->target == encounter->walker->id || encounter->is_head_on ||
      !aim_covers(sim->space->terrain, mover->route.aim, other->tile))
    return false;
  if (push_along(sim, encounter->walker, encounter->direction, PUSH_WITHIN_REACH) != PUSH_NO_ROOM)
    return true;
  if (other->mover->target == mover->target) // a queue may take as long as it likes
    mover->advanced = sim->tick;
  return !is_desperate(sim, encounter->walker);
}

// Behind one who is going somewhere else than to the walker's tile.
static void fall_in_behind(Sim *sim, const Record *walker, const Record *other, bool tries_hard) {
  // The line is moving, unless the other has only now cut in.
  if (body_of(sim, other)->mover->advanced == sim->tick && walker_is_ready(sim, other))
    body_of(sim, walker)->mover->advanced = sim->tick;
  if (tries_hard && turn_ring(sim, walker))
    return;
  if (is_desperate(sim, walker) && can_be_pushed(sim, other) && walker_is_ready(sim, other) &&
      (!is_desperate(sim, other) || outranks(sim, walker, other)))
    change_places(sim, walker, walker_heading(sim, walker));
}

static void meet(Sim *sim, const Record *walker, bool tries_hard) {
  const Record *other = walker_at(sim, point_ahead(sim, walker));
  Encounter encounter = {walker, other, .direction = walker_heading(sim, walker)};
  const Mover *theirs = body_of(sim, other)->mover;
  uint32_t their_heading = walker_heading(sim, other);
  encounter.is_head_on =
      their_heading == direction_back(encounter.direction) && walker_fills_tile(sim, walker);
  if (!encounter.is_head_on && theirs &&
      (their_heading != NO_DIRECTION || (theirs->journey == JOURNEY_UNDER_WAY && !theirs->long_search))) {
    fall_in_behind(sim, walker, other, tries_hard);
    return;
  }
  if (!can_be_pushed(sim, other) || waits_its_turn(sim, &encounter))
    return;
  encounter.ahead = corridor_from(sim, walker_point(sim, other), encounter.direction);
  encounter.behind = corridor_from(sim, walker_point(sim, walker), direction_back(encounter.direction));
  if (!encounter.is_head_on || is_desperate(sim, walker) || has_right_of_way(sim, &encounter))
    force_way(sim, &encounter);
}

static void take_turn(Sim *sim, const Record *walker) {
  const Mover *mover = body_of(sim, walker)->mover;
  if (!walker_is_ready(sim, walker) || walker_heading(sim, walker) == NO_DIRECTION ||
      step_if_free(sim, walker))
    return;
  if (sim->tick < mover->held && !is_desperate(sim, walker))
    return;
  bool tries_hard =
      mover->ready == sim->tick || mover->held == sim->tick || (sim->tick + walker->id) % WAIT_TICKS == 0;
  if (tries_hard && !is_desperate(sim, walker))
    walk_round(sim, walker);
  uint32_t heading = walker_heading(sim, walker);
  if (heading % 2 && !ground_allows(&sim->space->ground, walker_point(sim, walker), heading, ANY_OBSTACLE))
    straighten(sim, walker);
  if (!step_if_free(sim, walker) && walker_at(sim, point_ahead(sim, walker)))
    meet(sim, walker, tries_hard);
}

static const Record *next_in_line(const Sim *sim, const Record *record) {
  if (walker_heading(sim, record) == NO_DIRECTION)
    return NULL;
  const Record *other = walker_at(sim, point_ahead(sim, record));
  bool is_head_on = other && walker_heading(sim, other) == direction_back(walker_heading(sim, record));
  return is_head_on ? NULL : other;
}

// Those ahead of a walker inherit its turn, so that a whole line moves up in one tick.
static void advance_line(Sim *sim, const Record *last) {
  Entities *line = &sim->space->movement->line;
  for (const Record *record = last;
       record && body_of(sim, record)->mover && body_of(sim, record)->mover->is_in_line;
       record = next_in_line(sim, record)) {
    body_of(sim, record)->mover->is_in_line = false;
    ARRAY_PUSH(*line, record->id);
  }
  while (line->count) {
    const Record *record = state_record(sim->state, line->items[--line->count]);
    const Mover *mover = body_of(sim, record)->mover;
    Value before = body_of(sim, record)->tile;
    take_turn(sim, record);
    if (body_of(sim, record)->tile == before)
      mover_wake_at(sim, record, GREATER(mover->ready, sim->tick + 1));
  }
}

// The desperate come before all others, so that they get a tile that a stream of older journeys frees.
static uint64_t turn_of(const Sim *sim, const Stride *move, int32_t index) {
  if (is_desperate(sim, move->record))
    return pair_key(move->mover->advanced, index);
  return UINT64_C(1) << 63 | pair_key(seniority(move->mover), index);
}

void crowds_advance(Sim *sim) {
  Movement *movement = sim->space->movement;
  movement->order.count = 0;
  EACH(move, movement->moves)
    if (move->mover && move->mover->is_in_line)
      ARRAY_PUSH(movement->order, turn_of(sim, move, (int32_t)(move - movement->moves.items)));
  numbers_sort_unique(&movement->order, &movement->spare);
  EACH(turn, movement->order)
    advance_line(sim, movement->moves.items[(uint32_t)*turn].record);
}

bool crowds_barge(Sim *sim, const Record *player, uint32_t direction) {
  const Ground *ground = &sim->space->ground;
  Point here = walker_point(sim, player);
  if (!ground_allows(ground, here, direction, passage_obstacles(PASSAGE_NOW)) ||
      !(uncut_steps(ground_open_around(ground, here, ANY_OBSTACLE)) >> direction & 1) ||
      !can_be_pushed(sim, walker_at(sim, point_step(here, direction))))
    return false;
  return push_along(sim, player, direction, PUSH_AT_ONCE) == PUSH_DONE ||
         change_places(sim, player, direction);
}
