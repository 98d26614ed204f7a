// What a keyframe keeps of the map: journeys in progress, and what was last found to block.
// All the rest follows from the state.
#include "server/sim/columns.h"
#include "server/space/movement.h"

enum { LOOK_AHEAD = 12 };

// A mover is an array of these. One that has no target ends after SAVED_JOURNEY.
// Keyframes outlive the engine that wrote them, so the list only grows at its end.
typedef enum Saved {
  SAVED_ENTITY,
  SAVED_READY,
  SAVED_DUE,
  SAVED_REMAINDER,
  SAVED_IDLE,
  SAVED_JOURNEY,
  SAVED_TARGET,
  SAVED_ASKED,
  SAVED_DETOURS,
  SAVED_STEADY,
  SAVED_ROUTE_START,
  SAVED_ROUTE_AIM,
  SAVED_ROUTE,
  SAVED_RANGE,
  SAVED_REACH,
  SAVED_FOLLOWING,
  SAVED_SET_OUT,
  SAVED_ADVANCED,
  SAVED_LEAST,
  SAVED_LONG_SEARCH,
  SAVED_DISPLACED,
  SAVED_WAYPOINTS,
  SAVED_PROVISIONAL, // most leave this and the rest out
  SAVED_TURNED_AT,
  SAVED_TURNED_BEFORE_AT,
  SAVED_COUNT,
} Saved;

enum { LONGEST_STEP = 60 * TICKS_PER_SECOND };

// Relative to now, which keeps it short.
static void pack_tick(Buffer *out, const Sim *sim, Tick tick) {
  if (tick == NEVER)
    pack_nil(out);
  else
    pack_int(out, tick - sim->tick);
}

static Tick packed_tick(const Sim *sim, const Packed *packed) {
  if (!packed || packed->type == MSGPACK_OBJECT_NIL)
    return NEVER;
  return value_saturate((int64_t)sim->tick + packed_int32(packed));
}

static void save_mover(Buffer *out, const Sim *sim, Entity entity, const Mover *mover) {
  const Route *route = &mover->route;
  bool has_target = mover->journey != JOURNEY_NO_WAY;
  bool has_route = route->steps.count || route->waypoints.count || mover->long_search;
  bool is_wary = route->is_provisional || route->turned_at[0];
  size_t count = is_wary ? SAVED_COUNT : SAVED_PROVISIONAL;
  pack_array(out, has_target ? count : SAVED_JOURNEY + 1);
  pack_int(out, entity);
  pack_tick(out, sim, GREATER(mover->ready, sim->tick));
  pack_tick(out, sim, mover->due);
  pack_int(out, mover->remainder);
  pack_bool(out, mover->idle);
  pack_int(out, mover->journey);
  if (!has_target)
    return;
  pack_int(out, mover->target);
  pack_tick(out, sim, mover->asked);
  pack_int(out, route->detours);
  pack_int(out, mover->steady);
  pack_int(out, has_route ? route->start : NONE);
  pack_int(out, has_route ? route->aim.tile : NONE);
  pack_bytes(out, route->steps.items, route->steps.count);
  pack_int(out, has_route ? route->aim.range : 0);
  pack_int(out, mover->reach);
  pack_bool(out, mover->following);
  pack_int(out, sim->tick - mover->set_out);
  pack_int(out, sim->tick - mover->advanced);
  pack_int(out, mover->least);
  pack_int(out, mover->long_search);
  pack_bool(out, mover->is_displaced);
  pack_array(out, 2 * (size_t)route->waypoints.count);
  EACH(waypoint, route->waypoints) {
    pack_int(out, waypoint->tile);
    pack_int(out, waypoint->cost);
  }
  if (!is_wary)
    return;
  pack_bool(out, route->is_provisional);
  pack_int(out, route->turned_at[0]);
  pack_int(out, route->turned_at[1]);
}

static void add_entity_and_tick(PackedRows *rows, const Sim *sim, Entity entity, Tick tick) {
  pack_int(rows_add(rows), entity);
  pack_tick(rows_add(rows), sim, tick);
}

typedef struct ListedMover {
  const Mover *mover;
  Entity entity;
  bool restless;
} ListedMover;
typedef ARRAY(ListedMover) ListedMovers;

static void save_movers(Buffer *out, const Sim *sim, const ListedMovers *movers) {
  PackedRows restless = {0};
  PackedRows held = {0};
  pack_string(out, "movers");
  pack_array(out, movers->count);
  EACH(listed, *movers) {
    if (listed_end - listed > 2 * LOOK_AHEAD) {
      const Route *route = &listed[LOOK_AHEAD].mover->route;
      prefetch_bytes(listed[2 * LOOK_AHEAD].mover, sizeof(Mover));
      prefetch_bytes(route->steps.items, route->steps.count * sizeof(RouteStep));
      prefetch_bytes(route->waypoints.items, route->waypoints.count * sizeof(Waypoint));
    }
    save_mover(out, sim, listed->entity, listed->mover);
    if (listed->restless)
      add_entity_and_tick(&restless, sim, listed->entity, listed->mover->settles);
    if (listed->mover->held > sim->tick)
      add_entity_and_tick(&held, sim, listed->entity, listed->mover->held);
  }
  rows_finish(out, "restless", &restless);
  rows_finish(out, "held", &held);
}

static void save_shut_doors(Buffer *out, const Sim *sim) {
  Entities shut = {0};
  EACH(kind, sim->world->schema->kinds) {
    if (!is_door(&sim->world->traits[(*kind)->index]))
      continue;
    EACH_MEMBER(record, sim->state, *kind)
      if (record->kind == *kind && body_of(sim, record)->solid)
        ARRAY_PUSH(shut, record->id);
  }
  entities_order(&shut, 0);
  pack_string(out, "shut");
  save_entities(out, &shut);
  ARRAY_FREE(shut);
}

void space_save(const Sim *sim, Buffer *out) {
  const Movement *movement = sim->space->movement;
  ListedMovers movers = {0};
  PackedRows stalled = {0};
  EACH_SLOT(id, slot, sim->state, ROOT_KIND) {
    const Body *body = &sim->space->bodies.items[slot];
    if (body->mover)
      ARRAY_PUSH(movers, (ListedMover){body->mover, *id, body->restless});
    if (body->stalled)
      pack_int(rows_add(&stalled), *id);
  }
  pack_map(out, 8);
  save_movers(out, sim, &movers);
  ARRAY_FREE(movers);
  save_shut_doors(out, sim);
  rows_finish(out, "stalled", &stalled);
  pack_string(out, "searchers");
  save_entities(out, &movement->long_searchers);
  pack_string(out, "provisional");
  save_entities(out, &movement->provisional);
  pack_string(out, "search");
  graph_search_save(&movement->long_search, out);
}

static int32_t saved_number(const Packed *saved, uint32_t index, int32_t most) {
  int64_t number = packed_int(packed_item(saved, index));
  return number >= 0 && number <= most ? (int32_t)number : 0;
}

static Value saved_tile(const Sim *sim, const Packed *saved, uint32_t index) {
  Value tile = saved_number(saved, index, INT32_MAX);
  return tile && on_map(sim->space->terrain, point_of(tile)) ? tile : NONE;
}

static void restore_route(const Sim *sim, const Packed *saved, Mover *mover) {
  Route *route = &mover->route;
  route->detours = (uint8_t)saved_number(saved, SAVED_DETOURS, UINT8_MAX);
  route->turned_at[0] = saved_tile(sim, saved, SAVED_TURNED_AT);
  route->turned_at[1] = saved_tile(sim, saved, SAVED_TURNED_BEFORE_AT);
  route->start = saved_tile(sim, saved, SAVED_ROUTE_START);
  route->aim =
      (Aim){saved_tile(sim, saved, SAVED_ROUTE_AIM), saved_number(saved, SAVED_RANGE, UNLIMITED_SIGHT)};
  if (!route->start || !route->aim.tile || !mover_has_target(mover))
    return;
  mover->long_search = (uint8_t)saved_number(saved, SAVED_LONG_SEARCH, LONG_SEARCH_RUNNING);
  route->is_provisional = packed_bool(packed_item(saved, SAVED_PROVISIONAL));
  const Packed *steps = packed_item(saved, SAVED_ROUTE);
  for (uint32_t i = 0; steps && steps->type == MSGPACK_OBJECT_BIN && i < steps->via.bin.size; i++)
    ARRAY_PUSH(route->steps, (RouteStep)steps->via.bin.ptr[i]);
  const Packed *waypoints = packed_item(saved, SAVED_WAYPOINTS);
  for (uint32_t i = 0; saved_tile(sim, waypoints, i); i += 2)
    ARRAY_PUSH(route->waypoints,
               (Waypoint){saved_tile(sim, waypoints, i), saved_number(waypoints, i + 1, INT32_MAX)});
}

static void restore_mover(Sim *sim, const Packed *saved, bool same_world) {
  const Record *record = state_record(sim->state, saved_number(saved, SAVED_ENTITY, INT32_MAX));
  if (!record)
    return;
  Mover *mover = mover_of(sim, record);
  mover->ready = sim->tick + saved_number(saved, SAVED_READY, LONGEST_STEP);
  mover->remainder = saved_number(saved, SAVED_REMAINDER, INT32_MAX);
  mover->idle = packed_bool(packed_item(saved, SAVED_IDLE));
  mover->journey = (uint8_t)saved_number(saved, SAVED_JOURNEY, JOURNEY_NO_WAY);
  mover->target = packed_int32(packed_item(saved, SAVED_TARGET));
  mover->reach = saved_number(saved, SAVED_REACH, INT32_MAX);
  mover->following = packed_bool(packed_item(saved, SAVED_FOLLOWING));
  mover->set_out = sim->tick - saved_number(saved, SAVED_SET_OUT, sim->tick);
  if (!same_world) {
    mover_wake_at(sim, record, mover->ready);
    return;
  }
  mover->is_displaced = packed_bool(packed_item(saved, SAVED_DISPLACED));
  mover->due = packed_tick(sim, packed_item(saved, SAVED_DUE));
  mover->asked = packed_tick(sim, packed_item(saved, SAVED_ASKED));
  mover->steady = (uint8_t)saved_number(saved, SAVED_STEADY, UINT8_MAX);
  mover->advanced = sim->tick - saved_number(saved, SAVED_ADVANCED, sim->tick);
  mover->least = (uint32_t)saved_number(saved, SAVED_LEAST, INT32_MAX);
  restore_route(sim, saved, mover);
}

static const Record *saved_record(const Sim *sim, const Packed *list, uint32_t index) {
  return state_record(sim->state, saved_number(list, index, INT32_MAX));
}

static void restore_bodies(Sim *sim, const Packed *saved) {
  const Packed *shut = packed_get(saved, "shut");
  const Packed *stalled = packed_get(saved, "stalled");
  const Packed *restless = packed_get(saved, "restless");
  sim->space->restoring = true;
  for (uint32_t i = 0; i < packed_count(shut); i++) {
    const Record *record = saved_record(sim, shut, i);
    if (record && is_door(sim_traits(sim, record))) {
      body_of(sim, record)->solid = true;
      body_reclassify(sim, record);
    }
  }
  for (uint32_t i = 0; i < packed_count(stalled); i++) {
    const Record *record = saved_record(sim, stalled, i);
    if (record) {
      body_of(sim, record)->stalled = true;
      body_reclassify(sim, record);
    }
  }
  for (uint32_t i = 0; i < packed_count(restless); i += 2) {
    const Record *record = saved_record(sim, restless, i);
    if (record) {
      mover_of(sim, record)->settles = packed_tick(sim, packed_item(restless, i + 1));
      body_of(sim, record)->restless = true;
      body_reclassify(sim, record);
    }
  }
  sim->space->restoring = false;
}

static void restore_entities(const Packed *saved, Entities *out) {
  for (uint32_t i = 0; i < packed_count(saved); i++)
    ARRAY_PUSH(*out, saved_number(saved, i, INT32_MAX));
}

static void restore_waiting(Sim *sim, const Packed *saved) {
  Movement *movement = sim->space->movement;
  const Packed *held = packed_get(saved, "held");
  for (uint32_t i = 0; i < packed_count(held); i += 2)
    if (saved_record(sim, held, i))
      mover_of(sim, saved_record(sim, held, i))->held = packed_tick(sim, packed_item(held, i + 1));
  restore_entities(packed_get(saved, "searchers"), &movement->long_searchers);
  restore_entities(packed_get(saved, "provisional"), &movement->provisional);
  graph_search_restore(&movement->long_search, sim->space->terrain, packed_get(saved, "search"));
}

void space_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  bool same_world = !earlier;
  // Before an edit, the world may have had a map to walk on.
  const Packed *movers = terrain_is_hosts(sim->space->terrain) ? NULL : packed_get(saved, "movers");
  for (uint32_t i = 0; i < packed_count(movers); i++)
    restore_mover(sim, packed_item(movers, i), same_world);
  if (same_world) {
    restore_bodies(sim, saved);
    restore_waiting(sim, saved);
  } else {
    doors_settle(sim);
  }
}

static void carry_mover(Sim *sim, const Record *record, const Mover *old) {
  Mover *mover = mover_of(sim, record);
  mover->ready = old->ready - sim->tick > LONGEST_STEP ? sim->tick : GREATER(old->ready, sim->tick);
  mover->remainder = old->remainder;
  mover->idle = old->idle;
  mover->journey = old->journey;
  mover->set_out = sim->tick;
  if (old->journey != JOURNEY_NO_WAY) {
    mover->target = old->target;
    mover->reach = old->reach;
    mover->following = old->following;
    mover->set_out = old->set_out;
  }
  mover_wake_at(sim, record, mover->ready);
}

void space_carry(Sim *sim, const Earlier *earlier) {
  EACH_MEMBER(old, earlier->state, earlier->state->schema->kinds.items[ROOT_KIND]) {
    const Mover *mover = terrain_is_hosts(sim->space->terrain) ? NULL : body_of(earlier->live, old)->mover;
    const Record *record = mover ? state_record(sim->state, old->id) : NULL;
    if (record)
      carry_mover(sim, record, mover);
  }
  doors_settle(sim);
}
