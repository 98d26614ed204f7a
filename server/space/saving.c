// What a keyframe keeps of the map: journeys in progress, and what was last found to block.
// All the rest follows from the state.
#include "server/sim/columns.h"
#include "server/space/movement.h"

// A mover is an array of these. One that is not on a journey ends after SAVED_JOURNEY.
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
  SAVED_COUNT,
} Saved;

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
  bool walking = mover->journey != JOURNEY_NO_WAY;
  pack_array(out, walking ? SAVED_COUNT : SAVED_JOURNEY + 1);
  pack_int(out, entity);
  pack_tick(out, sim, GREATER(mover->ready, sim->tick));
  pack_tick(out, sim, mover->due);
  pack_int(out, mover->remainder);
  pack_bool(out, mover->idle);
  pack_int(out, mover->journey);
  if (!walking)
    return;
  pack_int(out, mover->target);
  pack_tick(out, sim, mover->asked);
  pack_int(out, mover->detours);
  pack_int(out, mover->steady);
  pack_int(out, mover->route.count ? mover->route_start : NONE);
  pack_int(out, mover->route.count ? mover->route_aim.tile : NONE);
  pack_bytes(out, mover->route.items, mover->route.count);
  pack_int(out, mover->route.count ? mover->route_aim.range : 0);
  pack_int(out, mover->reach);
  pack_bool(out, mover->following);
}

void space_save(const Sim *sim, Buffer *out) {
  PackedRows movers = {0};
  PackedRows shut = {0};
  PackedRows stalled = {0};
  PackedRows restless = {0};
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND]) {
    const Body *body = body_of(sim, record);
    if (body->mover)
      save_mover(rows_add(&movers), sim, record->id, body->mover);
    if (body->solid && is_door(sim_traits(sim, record)))
      pack_int(rows_add(&shut), record->id);
    if (body->stalled)
      pack_int(rows_add(&stalled), record->id);
    if (body->restless) {
      pack_int(rows_add(&restless), record->id);
      pack_tick(rows_add(&restless), sim, body->mover->settles);
    }
  }
  pack_map(out, 4);
  rows_finish(out, "movers", &movers);
  rows_finish(out, "shut", &shut);
  rows_finish(out, "stalled", &stalled);
  rows_finish(out, "restless", &restless);
}

static int32_t saved_number(const Packed *saved, uint32_t index, int32_t most) {
  int64_t number = packed_int(packed_item(saved, index));
  return number >= 0 && number <= most ? (int32_t)number : 0;
}

static void restore_mover(Sim *sim, const Packed *saved, bool same_world) {
  const Record *record = state_record(sim->state, saved_number(saved, SAVED_ENTITY, INT32_MAX));
  if (!record)
    return;
  Mover *mover = mover_of(sim, record);
  mover->ready = sim->tick + saved_number(saved, SAVED_READY, 60 * TICKS_PER_SECOND);
  mover->remainder = saved_number(saved, SAVED_REMAINDER, INT32_MAX);
  mover->idle = packed_bool(packed_item(saved, SAVED_IDLE));
  mover->journey = (uint8_t)saved_number(saved, SAVED_JOURNEY, JOURNEY_NO_WAY);
  mover->target = packed_int32(packed_item(saved, SAVED_TARGET));
  mover->reach = saved_number(saved, SAVED_REACH, INT32_MAX);
  mover->following = packed_bool(packed_item(saved, SAVED_FOLLOWING));
  if (!same_world) {
    mover_wake_at(sim, record, mover->ready);
    return;
  }
  mover->due = packed_tick(sim, packed_item(saved, SAVED_DUE));
  mover->asked = packed_tick(sim, packed_item(saved, SAVED_ASKED));
  mover->detours = (uint8_t)saved_number(saved, SAVED_DETOURS, UINT8_MAX);
  mover->steady = (uint8_t)saved_number(saved, SAVED_STEADY, UINT8_MAX);
  mover->route_start = saved_number(saved, SAVED_ROUTE_START, INT32_MAX);
  mover->route_aim = (Aim){saved_number(saved, SAVED_ROUTE_AIM, INT32_MAX),
                           saved_number(saved, SAVED_RANGE, UNLIMITED_SIGHT)};
  const Packed *route = packed_item(saved, SAVED_ROUTE);
  for (uint32_t i = 0; route && route->type == MSGPACK_OBJECT_BIN && i < route->via.bin.size; i++)
    ARRAY_PUSH(mover->route, (RouteStep)route->via.bin.ptr[i]);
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

void space_restore(Sim *sim, const Packed *saved, const Earlier *earlier) {
  bool same_world = !earlier;
  const Packed *movers = packed_get(saved, "movers");
  for (uint32_t i = 0; i < packed_count(movers); i++)
    restore_mover(sim, packed_item(movers, i), same_world);
  if (same_world)
    restore_bodies(sim, saved);
  else
    doors_settle(sim);
}
