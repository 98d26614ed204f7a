// In the host's space, the walk to a `goto` is a step of its own, which the host carries out. It leads to a
// fixed place, its aim: where the actor believes its target to be. When the target has strayed from there,
// that step stops and another starts, so the host needs no rule of its own for following, and gives no secret
// away.
//
// While the target stays where it was, nothing but the host's answer wakes the walker.
#include "server/actions/activity.h"
#include "server/lang/lengths.h"
#include "server/sim/bindings.h"

static const Terrain *terrain_of(const Sim *sim) {
  return &sim->world->schema->terrain;
}

static Value target_place(const Sim *sim, const Activity *activity, Reads *reads) {
  return space_aim(sim, activity->actor, activity->destination, reads);
}

static double units_between(const Sim *sim, Value from, Value to) {
  return number_real(length_between(terrain_of(sim), from, to));
}

static bool has_strayed(const Sim *sim, const Activity *activity) {
  Value place = target_place(sim, activity, NULL);
  double left = units_between(sim, space_tile_of(sim, activity->actor, NULL), activity->aim);
  return units_between(sim, place, activity->aim) > fmax(number_real(activity->reach) / 2, left / 4);
}

static Journey judge(const Sim *sim, const Activity *activity) {
  WayQuery query = {activity->actor, .target = activity->destination, .reach = activity->reach};
  bool is_left_to_host = activity->awaiting && activity->aim == target_place(sim, activity, NULL) &&
                         !space_host_bars(sim, activity->actor, activity->destination, NULL);
  if (is_left_to_host)
    return JOURNEY_UNDER_WAY;
  if (space_within_reach(sim, activity->actor, activity->destination, activity->reach, NULL))
    return JOURNEY_ARRIVED;
  return space_way(sim, &query, NULL, NULL).exists ? JOURNEY_UNDER_WAY : JOURNEY_NO_WAY;
}

void host_walk_report(Sim *sim, EventType type, const Activity *activity, const char *reason) {
  Detail with[] = {position_detail(sim, "to", activity->aim),
                   ENTITY_DETAIL("target", GREATER(activity->destination, NONE)),
                   REAL_DETAIL("reach", activity->reach),
                   STRING_DETAIL("then", activity->step.action->is.name)};
  Detail details[] = {
      STRING_DETAIL("action", HOST_WALK),
      {"with", DETAIL_MAP, LENGTH_OF(with), .items = arena_copy(&sim->events.arena, with, sizeof with)},
      NUMBER_DETAIL("id", activity->host_id),
      STRING_DETAIL("reason", reason)};
  events_add(&sim->events, type, activity->actor, details, LENGTH_OF(details) - !reason);
}

void host_walk_end(Sim *sim, Activity *activity, EventType type, const char *reason) {
  if (activity->stage != STAGE_WALKING || !activity->host_id)
    return;
  host_walk_report(sim, type, activity, reason);
  map_put(&sim->actions->by_host_id, (uint64_t)activity->host_id, 0);
  activity->host_id = 0;
  activity->awaiting = AWAITING_NOTHING;
  activity->aim = NONE;
}

static void begin(Sim *sim, Activity *activity) {
  activity->aim = target_place(sim, activity, NULL);
  activity->ends = sim->tick;
  activity_await_host(sim, activity);
  host_walk_report(sim, EVENT_START, activity, NULL);
}

// The host has brought the actor as near as it can, which is then near enough. The margin is for rounding.
static void accept_arrival(Sim *sim, Activity *activity) {
  Value here = space_tile_of(sim, activity->actor, NULL);
  Value place = target_place(sim, activity, NULL);
  if (!here || !place || has_strayed(sim, activity))
    return;
  double margin = lattice_length(&terrain_of(sim)->lattice, 2);
  activity->reach = GREATER(activity->reach, number_of(units_between(sim, here, place) + margin));
}

Journey host_walk_advance(Sim *sim, Activity *activity) {
  if (activity->host_id && !activity->awaiting) {
    Activity answered = *activity;
    accept_arrival(sim, &answered);
    host_walk_end(sim, activity, EVENT_DONE, NULL);
    activity->reach = answered.reach;
  }
  Journey journey = judge(sim, activity);
  if (activity->host_id && (journey != JOURNEY_UNDER_WAY || has_strayed(sim, activity)))
    host_walk_end(sim, activity, journey == JOURNEY_ARRIVED ? EVENT_DONE : EVENT_STOP, NULL);
  if (journey == JOURNEY_UNDER_WAY && !activity->host_id)
    begin(sim, activity);
  return journey;
}

bool host_walk_has_news(const Sim *sim, const Activity *activity) {
  return !activity->awaiting || judge(sim, activity) != JOURNEY_UNDER_WAY || has_strayed(sim, activity);
}

void host_walk_watch(const Sim *sim, const Activity *activity, Reads *reads) {
  bool is_barred = space_host_bars(sim, activity->actor, activity->destination, reads);
  Value place = target_place(sim, activity, reads);
  if (is_barred || (activity->aim && activity->aim != place))
    space_tile_of(sim, activity->actor, reads);
}
