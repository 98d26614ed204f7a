#include "server/space/movement.h"

#include "server/sim/workers.h"
#include "server/space/crowds.h"
#include "server/space/prefetch.h"
#include "server/space/pushing.h"
#include "server/space/roam.h"

enum {
  DEFAULT_SPEED = 4,
  MAX_STEPS_PER_TICK = 20,
  LOOK_AHEAD = 4,                      // steps of a route that are checked for new danger
  STEADY_STEPS = 3,                    // that it takes after a detour before it considers another
  WORK_PER_TICK = 600000,              // of path finding
  LINE_OF_SIGHT = 128 * STRAIGHT_COST, // within which one that has waypoints looks for a straight way
  MOVES_PER_JOB = 256,
  SEARCHES_WORTH_A_THREAD = 16,
};

void movement_free(Movement *movement) {
  graph_search_free(&movement->long_search);
  ARRAY_FREE(movement->long_searchers);
  ARRAY_FREE(movement->provisional);
  ARRAY_FREE(movement->line);
  ARRAY_FREE(movement->order);
  ARRAY_FREE(movement->spare);
  ARRAY_FREE(movement->moves);
  pool_free(&movement->movers);
  free(movement);
}

Mover *mover_of(Sim *sim, const Record *record) {
  Body *body = body_of(sim, record);
  if (!body->mover) {
    body->mover = pool_take(&sim->space->movement->movers, sizeof(Mover));
    *body->mover = (Mover){.due = NEVER, .asked = NEVER, .journey = JOURNEY_NO_WAY};
  }
  return body->mover;
}

void mover_free(Movement *movement, Mover *mover) {
  if (!mover)
    return;
  route_free(&mover->route);
  pool_give_back(&movement->movers, mover, sizeof *mover);
}

void mover_wake_at(Sim *sim, const Record *record, Tick tick) {
  Mover *mover = mover_of(sim, record);
  tick = GREATER(tick, sim->tick);
  if (mover->due <= tick)
    return;
  mover->due = tick;
  wake_at(sim, INBOX_MOVEMENT, (Sleeper){record->id, 0}, tick);
}

static Mover *existing_mover(const Sim *sim, Entity actor) {
  const Record *record = state_record(sim->state, actor);
  return record ? body_of(sim, record)->mover : NULL;
}

int32_t speed_of(const Sim *sim, const Record *record) {
  const Expr *speed = sim_traits(sim, record)->speed;
  if (!speed || speed->op == EXPR_CONSTANT)
    return speed ? speed->value : DEFAULT_SPEED;
  Scope scope = scope_of(sim, record->id, NULL, 0);
  return evaluate(&scope, speed);
}

static void turn(Sim *sim, const Record *record, uint32_t direction) {
  const Field *facing = sim_traits(sim, record)->facing;
  if (facing && direction != NO_DIRECTION)
    state_set(sim->state, record->id, facing, 0, facing->type.words.items[direction]);
}

// The nearest of the eight directions: a side counts if it is at least 5/12 of the other, which is 22.6°.
void space_face(Sim *sim, Entity actor, Destination target) {
  const Record *record = state_record(sim->state, actor);
  Value here = sim_traits(sim, record)->facing ? body_of(sim, record)->tile : NONE;
  Value there = here ? space_aim(sim, actor, target, NULL) : NONE;
  if (!there)
    return;
  int32_t dx = position_x(there) - position_x(here);
  int32_t dy = position_y(there) - position_y(here);
  turn(sim, record,
       direction_of(12 * abs(dx) >= 5 * abs(dy) ? COMPARE(dx, 0) : 0,
                    12 * abs(dy) >= 5 * abs(dx) ? COMPARE(dy, 0) : 0));
}

void take_step(Sim *sim, const Record *record, uint32_t direction, int32_t speed) {
  Mover *mover = mover_of(sim, record);
  assert(speed > 0 && ground_allows(&sim->space->ground, point_of(body_of(sim, record)->tile), direction,
                                    passage_obstacles(PASSAGE_BARE)));
  speed = LESSER(speed, MAX_STEPS_PER_TICK * TICKS_PER_SECOND);
  int32_t time =
      LESSER(mover->remainder, speed - 1) + step_cost(direction) * TICKS_PER_SECOND / STRAIGHT_COST;
  mover->ready = GREATER(mover->ready, sim->tick) + time / speed;
  mover->remainder = time % speed;
  sim->space->counts.steps++;
  body_stir(sim, record);
  turn(sim, record, direction);
  sim_set_builtin(sim, record->id, FIELD_POS,
                  position_of(point_step(point_of(body_of(sim, record)->tile), direction)));
}

void take_route_step(Sim *sim, const Record *record, int32_t speed) {
  Mover *mover = body_of(sim, record)->mover;
  RouteSteps *steps = &mover->route.steps;
  take_step(sim, record, route_direction(steps->items[--steps->count]), speed);
  mover->route.start = record->values[FIELD_POS];
  if (mover->steady)
    mover->steady--;
  if (steps->count < mover->least) {
    mover->least = steps->count;
    mover->advanced = sim->tick;
  }
  mover_wake_at(sim, record, mover->ready - (!steps->count && !mover->route.waypoints.count));
}

Tick space_step(Sim *sim, Entity actor, int32_t dx, int32_t dy) {
  const Record *record = state_record(sim->state, actor);
  uint32_t direction = direction_of(COMPARE(dx, 0), COMPARE(dy, 0));
  if (!record || !body_of(sim, record)->tile || direction == NO_DIRECTION)
    return -1;
  doors_settle(sim);
  int32_t speed = speed_of(sim, record);
  if (speed <= 0)
    return -1;
  if (ground_allows(&sim->space->ground, walker_point(sim, record), direction, ANY_OBSTACLE))
    take_step(sim, record, direction, speed);
  else if (!crowds_barge(sim, record, direction))
    return -1;
  return mover_of(sim, record)->ready - sim->tick;
}

Journey space_go(Sim *sim, Entity actor, Destination target, Value reach) {
  const Record *record = state_record(sim->state, actor);
  if (!record)
    return JOURNEY_NO_WAY;
  doors_settle(sim);
  space_halt(sim, actor);
  Mover *mover = mover_of(sim, record);
  mover->target = target;
  mover->reach = reach;
  mover->asked = NEVER;
  mover->set_out = sim->tick;
  mover->steady = 0;
  route_begin_journey(&mover->route);
  if (space_within_reach(sim, actor, target, reach, NULL)) {
    mover->journey = JOURNEY_ARRIVED;
  } else if (space_way(sim, &(WayQuery){.actor = actor, .target = target, .reach = reach}, NULL, NULL)
                 .exists) {
    mover->journey = JOURNEY_UNDER_WAY;
    mover_wake_at(sim, record, mover->ready);
  }
  return mover->journey;
}

// Sleeps until it or its target moves or, if it is cut off, until a way may have opened.
static void keep_watch(Sim *sim, Entity actor, const Mover *mover) {
  Reads *reads = &sim->space->reads;
  reads->count = 0;
  if (!space_within_reach(sim, actor, mover->target, mover->reach, reads))
    space_way(sim, &(WayQuery){.actor = actor, .target = mover->target, .reach = mover->reach}, NULL, reads);
  wake_on(sim, INBOX_MOVEMENT, (Sleeper){actor, 0}, reads);
}

void space_follow(Sim *sim, Entity actor) {
  Mover *mover = existing_mover(sim, actor);
  if (!mover || !mover->target || !sim->space->terrain->width)
    return;
  mover->journey = JOURNEY_ARRIVED;
  mover->following = true;
  keep_watch(sim, actor, mover);
  if (!space_within_reach(sim, actor, mover->target, mover->reach, NULL))
    mover_wake_at(sim, state_record(sim->state, actor), mover->ready);
}

bool space_is_displaced(const Sim *sim, Entity actor) {
  const Mover *mover = existing_mover(sim, actor);
  return mover && mover->is_displaced;
}

Journey space_journey(const Sim *sim, Entity actor) {
  const Mover *mover = existing_mover(sim, actor);
  return mover ? mover->journey : JOURNEY_NO_WAY;
}

void space_halt(Sim *sim, Entity actor) {
  Mover *mover = existing_mover(sim, actor);
  if (!mover)
    return;
  if (mover->following)
    wake_on(sim, INBOX_MOVEMENT, (Sleeper){actor, 0}, NULL);
  mover->following = mover->is_displaced = false;
  mover->journey = JOURNEY_NO_WAY;
  mover->long_search = LONG_SEARCH_NONE;
  route_clear(&mover->route);
}

void space_set_idle(Sim *sim, Entity actor, bool idle) {
  const Record *record = state_record(sim->state, actor);
  if (!record || !sim_traits(sim, record)->roam || record->values[FIELD_IS_PLAYER])
    return;
  Mover *mover = mover_of(sim, record);
  if (idle && !mover->idle)
    mover_wake_at(sim, record, mover->ready);
  mover->idle = idle;
}

static bool danger_has_grown(const Route *route, Tolls *tolls) {
  Point point = point_of(route->start);
  for (uint32_t i = 1; i <= LESSER(route->steps.count, LOOK_AHEAD); i++) {
    RouteStep step = route->steps.items[route->steps.count - i];
    point = point_step(point, route_direction(step));
    uint32_t expected = step >> DIRECTION_BITS;
    if (on_map(tolls->sim->space->terrain, point) &&
        danger_of(toll_at(tolls, point)) > expected + (expected > 0))
      return true;
  }
  return false;
}

// The further off a target is, the further it may stray before the route is worth finding anew.
static bool has_strayed(const Route *route, Aim aim) {
  if (aim.tile == route->aim.tile)
    return false;
  int64_t left = route->steps.count;
  if (route->waypoints.count)
    left = GREATER(route->waypoints.count, (uint32_t)tile_distance(route->start, aim.tile));
  return 16 * squared_distance(aim.tile, route->aim.tile) > squared_reach(left);
}

// Drops what no longer serves of the route.
static void review_route(Mover *mover, Tolls *tolls, Value here, Aim aim) {
  Route *route = &mover->route;
  if (route->start != here || has_strayed(route, aim))
    route_clear(route);
  if (!route->steps.count)
    return;
  if (!ground_allows(&tolls->sim->space->ground, point_of(here), route_direction(ARRAY_LAST(route->steps)),
                     tolls->obstacles)) {
    route->steps.count = 0;
  } else if (tolls->avoid && !mover->steady && route->detours < MAX_DETOURS &&
             danger_has_grown(route, tolls)) {
    route->detours++;
    mover->steady = STEADY_STEPS;
    route_drop_steps(route);
  }
}

static Decision find_steps(Route *route, Tolls *tolls, Value here, Aim aim) {
  route->start = here;
  bool looks = !route->waypoints.count || octile_cost(point_of(here), point_of(aim.tile), 0) <= LINE_OF_SIGHT;
  if (looks && straight_way(tolls, here, aim, &route->steps) >= 0)
    route_forget_waypoints(route);
  if (!route->waypoints.count)
    route->aim = aim;
  if (route->steps.count)
    return DECIDED_TO_STEP;
  return ground_has_way(&tolls->sim->space->ground, PASSAGE_NOW, here, aim) ? DECIDED_TO_SEARCH
                                                                            : DECIDED_NO_WAY;
}

// A position is not blocked by one who is only passing over it.
static Aim journey_aim(const Sim *sim, Entity actor, const Mover *mover, Value here) {
  Aim aim = aim_of(sim, actor, mover->target, mover->reach, NULL);
  if (mover->target > 0 || mover->reach || !aim.range || !here || !aim.tile)
    return aim;
  const Record *other = walker_at(sim, point_of(aim.tile));
  const Mover *theirs = other ? body_of(sim, other)->mover : NULL;
  bool is_passing = theirs && theirs->journey == JOURNEY_UNDER_WAY && theirs->target != mover->target &&
                    ground_has_way(&sim->space->ground, PASSAGE_NOW, here, (Aim){aim.tile, 0});
  return (Aim){aim.tile, !is_passing};
}

static Decision decide_journey(const Sim *sim, Stride *move) {
  Mover *mover = move->mover;
  Value here = move->tile;
  Aim aim = journey_aim(sim, move->record->id, mover, here);
  bool on_the_map = here && aim.tile;
  bool arrived = on_the_map ? aim_covers(sim->space->terrain, aim, here)
                            : space_within_reach(sim, move->record->id, mover->target, mover->reach, NULL);
  // Arriving is told a tick early, as actions hear of it only in the next.
  if ((arrived || !on_the_map) && sim->tick + 1 >= mover->ready)
    return arrived ? DECIDED_ARRIVED : DECIDED_NO_WAY;
  if (sim->tick < mover->ready || move->speed <= 0 || mover->long_search ||
      (sim->tick < mover->held && !is_desperate(sim, move->record)))
    return DECIDED_TO_WAIT;
  Tolls tolls;
  tolls_init(&tolls, sim, move->record);
  review_route(mover, &tolls, here, aim);
  move->rerouted = !mover->route.steps.count;
  Decision decision = move->rerouted ? find_steps(&mover->route, &tolls, here, aim) : DECIDED_TO_STEP;
  if (decision == DECIDED_TO_STEP)
    move->direction = (uint8_t)route_direction(ARRAY_LAST(mover->route.steps));
  return decision;
}

static Decision decide_roaming(const Sim *sim, Stride *move) {
  if (!move->mover->idle || !sim_traits(sim, move->record)->roam)
    return DECIDED_NOTHING;
  if (sim->tick < GREATER(move->mover->ready, move->mover->held) || move->speed <= 0 ||
      !body_of(sim, move->record)->standing)
    return DECIDED_TO_WAIT;
  move->direction = (uint8_t)roam_choose(sim, move->record);
  return move->direction == NO_DIRECTION ? DECIDED_TO_WAIT : DECIDED_TO_STEP;
}

static void decide(const Sim *sim, Stride *move) {
  if (!move->mover || (move->mover->due > sim->tick && !move->mover->following))
    return;
  if (move->mover->due <= sim->tick)
    move->mover->due = NEVER;
  move->speed = speed_of(sim, move->record);
  bool walking = mover_has_target(move->mover);
  move->decision = (uint8_t)(walking ? decide_journey(sim, move) : decide_roaming(sim, move));
  move->needs_search = move->decision == DECIDED_TO_SEARCH;
  move->is_solid = body_of(sim, move->record)->solid;
}

// Writes only to its moves and their movers.
static void decide_share(void *context, uint32_t share, uint32_t worker) {
  (void)worker;
  const Sim *sim = context;
  uint32_t first = share * MOVES_PER_JOB;
  Stride *moves = sim->space->movement->moves.items + first;
  EACH_IN_PIPELINE(at, LESSER(sim->space->movement->moves.count - first, MOVES_PER_JOB), FINDING_STAGES) {
    moves_find(sim, sim->space->woken.items + first, moves, at);
    AT_STAGE(i, at, 0)
      decide(sim, &moves[i]);
  }
}

static bool is_route_open(const Sim *sim, const Stride *move) {
  if (sim->space->movement->changes_ground)
    return walker_heading(sim, move->record) != NO_DIRECTION;
  return move->mover->route.steps.count && move->mover->route.start == body_of(sim, move->record)->tile;
}

static void walk_on(Sim *sim, const Stride *move) {
  Mover *mover = move->mover;
  if (move->rerouted) {
    sim->space->counts.paths++;
    mover->asked = NEVER;
    mover->advanced = sim->tick;
    mover->least = mover->route.steps.count;
  }
  if (sim->space->has_crowds)
    mover->is_in_line = true;
  else if (is_route_open(sim, move))
    take_route_step(sim, move->record, move->speed);
  else
    mover_wake_at(sim, move->record, sim->tick + 1);
}

// Those who moved earlier in this tick may have spoilt the tile that it chose.
static void roam_on(Sim *sim, const Stride *move) {
  Point here = point_of(move->record->values[FIELD_POS]);
  uint32_t direction = move->direction;
  if ((sim->space->movement->changes_ground &&
       !ground_allows(&sim->space->ground, here, direction, ANY_OBSTACLE)) ||
      roam_skips(sim, move->record, position_of(point_step(here, direction))))
    direction = roam_choose(sim, move->record);
  if (direction != NO_DIRECTION)
    take_step(sim, move->record, direction, move->speed);
  mover_wake_at(sim, move->record, direction == NO_DIRECTION ? sim->tick + WAIT_TICKS : move->mover->ready);
}

static void end_journey(Sim *sim, const Stride *move, Journey journey) {
  route_clear(&move->mover->route);
  ARRAY_FREE(move->mover->route.waypoints); // most journeys need none
  move->mover->long_search = LONG_SEARCH_NONE;
  if (move->mover->following) {
    route_begin_journey(&move->mover->route);
    move->mover->is_displaced = false;
    keep_watch(sim, move->record->id, move->mover);
    return;
  }
  move->mover->journey = (uint8_t)journey;
  wake_now(sim, INBOX_ACTIONS, (Sleeper){move->record->id, 0});
  if (move->mover->idle)
    mover_wake_at(sim, move->record, sim->tick + 1);
}

static void wait_until_ready(Sim *sim, const Stride *move) {
  const Mover *mover = move->mover;
  Tick until = mover->ready > sim->tick ? mover->ready : mover->held;
  mover_wake_at(sim, move->record, until > sim->tick ? until : sim->tick + WAIT_TICKS);
}

static void make_move(Sim *sim, const Stride *move) {
  Mover *mover = move->mover;
  switch ((Decision)move->decision) {
  case DECIDED_NOTHING:
    break;
  case DECIDED_TO_WAIT:
    wait_until_ready(sim, move);
    break;
  case DECIDED_TO_STEP:
    if (mover_has_target(mover))
      walk_on(sim, move);
    else
      roam_on(sim, move);
    break;
  case DECIDED_TO_SEARCH:
    mover_wake_at(sim, move->record, sim->tick + 1);
    break;
  case DECIDED_TO_SEARCH_LONG:
    routing_queue(sim, move->record);
    wait_until_ready(sim, move);
    break;
  case DECIDED_ARRIVED:
    end_journey(sim, move, JOURNEY_ARRIVED);
    break;
  case DECIDED_NO_WAY:
    end_journey(sim, move, JOURNEY_NO_WAY);
    break;
  }
}

// Either those that have needed a search, or the others.
static void make_moves(Sim *sim, bool after_search) {
  const Strides *moves = &sim->space->movement->moves;
  for (const Stride *next = moves->items, *end = next + moves->count; next < end;) {
    const Stride *batch[MOVES_PER_JOB];
    uint32_t count = 0;
    for (; next < end && count < MOVES_PER_JOB; next++)
      if (next->needs_search == after_search)
        batch[count++] = next;
    EACH_IN_PIPELINE(at, count, MOVING_STAGES) {
      moves_prefetch(sim, batch, at);
      AT_STAGE(i, at, 0)
        make_move(sim, batch[i]);
    }
  }
}

static void make_plain_moves(void *sim, uint32_t index, uint32_t worker) {
  (void)index, (void)worker;
  make_moves(sim, false);
}

// Influence is held while moves are made. If the ground stays as it is too, searches that read nothing else
// find the same whether they run before the other moves or beside them.
static void search_and_move(Sim *sim, int64_t *budget) {
  Movement *movement = sim->space->movement;
  space_hold(sim);
  movement->changes_ground = false;
  EACH(move, movement->moves)
    movement->changes_ground |= move->is_solid;
  bool is_independent = routing_gather(sim) && !movement->changes_ground;
  if (is_independent && movement->order.count >= SEARCHES_WORTH_A_THREAD) {
    workers_start(sim->workers, make_plain_moves, sim, 1);
    routing_serve(sim, budget);
    workers_finish(sim->workers);
  } else {
    routing_serve(sim, budget);
    make_moves(sim, false);
  }
  make_moves(sim, true);
  if (sim->space->has_crowds)
    crowds_advance(sim);
  space_catch_up(sim);
}

void space_advance(Sim *sim) {
  Strides *moves = &sim->space->movement->moves;
  int64_t budget = WORK_PER_TICK;
  doors_settle(sim);
  // One that is faster than a tile a tick is due again at once.
  while (wakeups_pending(sim, INBOX_MOVEMENT)) {
    wakeups_take_all(sim, INBOX_MOVEMENT, &sim->space->woken);
    ARRAY_RESERVE(*moves, sim->space->woken.count);
    moves->count = sim->space->woken.count;
    workers_run(sim->workers, decide_share, sim, (moves->count + MOVES_PER_JOB - 1) / MOVES_PER_JOB, 1);
    search_and_move(sim, &budget);
    ARRAY_EMPTY(*moves);
  }
  routing_search_on(sim, budget);
}
