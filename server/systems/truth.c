#include "server/systems/truth.h"

#include "server/actions/actions.h"
#include "server/beliefs/beliefs.h"
#include "server/dialogue/dialogue.h"
#include "server/perception/perception.h"
#include "server/sim/aggregates.h"
#include "server/sim/presence.h"
#include "server/sim/referrers.h"
#include "server/space/space.h"

static Entity member(const View *view, const Kind *kind, uint32_t *cursor, bool skips_absent) {
  const Record *record = skips_absent ? presence_next_member(view->source, kind, cursor)
                                      : state_next_member(view->state, kind, cursor);
  return record ? record->id : NONE;
}

static ReferrerList referrers(const View *view, Entity target, const Field *field, bool absent) {
  return (absent ? referrers_absent : referrers_through)(view->source, target, field);
}

static Entity next_nearby(const View *view, Nearby *nearby, const Kind *kind) {
  return nearby_next(nearby, view->source, kind);
}

static Value tile(const View *view, Entity entity, Reads *reads) {
  return space_tile_of(view->source, entity, reads);
}

static Value influence(const View *view, uint32_t layer, Value position, Reads *reads) {
  return space_influence(view->source, layer, position, reads);
}

static bool occupied(const View *view, const Kind *kind, Value position, Reads *reads) {
  return space_occupied(view->source, kind, position, reads);
}

static bool blocked(const View *view, Value position, Reads *reads) {
  return space_blocked(view->source, position, reads);
}

static Way way(const View *view, const WayQuery *query, Entities *obstacles, Reads *reads) {
  return space_way(view->source, query, obstacles, reads);
}

static bool claimed(const View *view, Entity thing, Entity actor, Reads *reads) {
  return actions_claimed(view->source, thing, actor, reads);
}

View truth_of(const Sim *sim) {
  bool is_fast = !sim->world->shuns_fast_paths;
  View truth = {.state = sim->state,
                .named = sim->named,
                .tick = &sim->tick,
                .seed = sim->seed,
                .source = sim,
                .is_indexed = is_fast,
                .member = member,
                .referrers = referrers,
                .begin_nearby = nearby_begin,
                .next_nearby = next_nearby,
                .total = is_fast ? aggregates_lookup : NULL,
                .call = dialogue_call,
                .nearest = space_nearest,
                .tile = tile,
                .influence = influence,
                .occupied = occupied,
                .blocked = blocked,
                .sees = perception_sees_in,
                .screened = perception_is_screened,
                .blame_senses = perception_blame_senses,
                .way = way,
                .claimed = claimed};
  if (sim->world->minds.by_kind)
    beliefs_extend_truth(&truth);
  return truth;
}
