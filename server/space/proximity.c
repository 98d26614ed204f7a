#include "server/space/proximity.h"

#include "server/space/internal.h"

enum { LONGEST_VIGIL = 8 };

static Value fixed_reach(Conditions conditions, uint32_t variable) {
  Value least = INT32_MAX;
  EACH(condition, conditions) {
    Value reach = space_reach(NULL, condition->expr, variable, 0);
    least = LESSER(least, reach);
  }
  return least;
}

static void add_proximity(ProximityTriggers *proximities, ProximityTrigger proximity) {
  EACH(known, *proximities)
    if (known->watcher == proximity.watcher && known->sought == proximity.sought &&
        known->range == proximity.range)
      return;
  if (proximities->count < MAX_PROXIMITY_TRIGGERS)
    ARRAY_PUSH(*proximities, proximity);
}

void proximity_find_triggers(ProximityTriggers *proximities, const World *world) {
  if (world->shuns_fast_paths)
    return;
  EACH(goal, world->goals) {
    EACH(parameter, goal->is.parameters) {
      const Loop *loop = parameter->nearest ? parameter->nearest->loop : NULL;
      if (!loop || !loop->kind)
        continue;
      Value to_begin = fixed_reach(goal->when, loop->variable);
      Value to_last = fixed_reach(goal->during, loop->variable);
      Value to_qualify = loop->filter ? space_reach(NULL, loop->filter, loop->variable, 0) : INT32_MAX;
      Value range = LESSER(LESSER(to_begin, to_last), to_qualify);
      if (range <= LONGEST_VIGIL)
        add_proximity(proximities, (ProximityTrigger){goal->is.subject.kind, loop->kind, range});
    }
  }
}

static Topic company_topic(const Space *space, const ProximityTrigger *proximity, Entity watcher) {
  return topic_of(CHANNEL_PROXIMITY + (uint32_t)(proximity - space->proximities.items), watcher);
}

Topic proximity_topic(const Sim *sim, Entity entity, const Kind *sought, int32_t range) {
  const Record *record = state_record(sim->state, entity);
  EACH(proximity, sim->space->proximities)
    if (proximity->sought == sought && proximity->range >= range && record &&
        kind_is(record->kind, proximity->watcher))
      return company_topic(sim->space, proximity, entity);
  return 0;
}

// Looks round the mover for the other party.
static void look_round(const Space *space, const ProximityTrigger *proximity, Entity mover, bool is_watcher,
                       Value tile, Reads *news) {
  const Kind *other = is_watcher ? proximity->sought : proximity->watcher;
  Box box = box_around(space->terrain, tile, proximity->range);
  for (Sweep sweep = sweep_begin(&space->grid, box, other);
       sweep_next_around(&sweep, tile, proximity->range);) {
    const Spot *spot = sweep.spot;
    if (spot->entity == mover || squared_distance(tile, spot->tile) > squared_reach(proximity->range))
      continue;
    reads_add(news, company_topic(space, proximity, is_watcher ? mover : spot->entity));
    if (is_watcher)
      return;
  }
}

void proximity_notice_arrival(const Sim *sim, Entity mover, const Kind *kind, Value tile, Reads *news) {
  EACH(proximity, sim->space->proximities) {
    if (kind_is(kind, proximity->watcher))
      look_round(sim->space, proximity, mover, true, tile, news);
    if (kind_is(kind, proximity->sought))
      look_round(sim->space, proximity, mover, false, tile, news);
  }
}
