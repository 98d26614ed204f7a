// Ways in the host's space: the straight line, unless the host has said otherwise in the walker's `way_cost`.
#include "server/space/internal.h"

// 0 if the host has given none, and negative if there is no way.
static Value given_cost(const Sim *sim, Entity actor, Destination target, Reads *reads) {
  const Record *record = state_record(sim->state, actor);
  const Field *costs = record && target > 0 ? sim_traits(sim, record)->way_cost : NULL;
  if (!costs)
    return 0;
  reads_add(reads, field_topic(costs, actor));
  return state_get(sim->state, actor, costs, target);
}

bool space_host_bars(const Sim *sim, Entity actor, Destination target, Reads *reads) {
  return given_cost(sim, actor, target, reads) < 0;
}

Way host_way(const Sim *sim, const WayQuery *query, Reads *reads) {
  const Terrain *terrain = sim->space->terrain;
  Value from = query->from ? query->from : space_tile_of(sim, query->actor, NULL);
  Value to = space_aim(sim, query->actor, query->target, NULL);
  Value cost = given_cost(sim, query->actor, query->target, NULL);
  Way way = {.work = 2};
  if (from && to) {
    Value straight = length_between(terrain, from, to);
    way.exists = cost >= 0 || straight <= query->reach;
    // The planner adds 1 to it.
    way.length = LESSER(length_rounded(terrain, cost > 0 ? cost : straight), INT32_MAX - 1);
  } else {
    way.exists = !from && space_within_reach(sim, query->actor, query->target, query->reach, NULL);
  }
  if (!way.exists) {
    given_cost(sim, query->actor, query->target, reads);
    space_within_reach(sim, query->actor, query->target, query->reach, reads);
  }
  return way;
}
