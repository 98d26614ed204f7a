#include "server/space/vigils.h"

#include "server/space/parts.h"

enum { LONGEST_VIGIL = 8 };

static Value fixed_reach(Conditions conditions, uint32_t variable) {
  Value least = INT32_MAX;
  EACH(condition, conditions) {
    Value reach = space_reach(NULL, condition->expr, variable, 0);
    least = LESSER(least, reach);
  }
  return least;
}

static void add_vigil(Vigils *vigils, Vigil vigil) {
  EACH(known, *vigils)
    if (known->watcher == vigil.watcher && known->sought == vigil.sought && known->range == vigil.range)
      return;
  if (vigils->count < MAX_VIGILS)
    ARRAY_PUSH(*vigils, vigil);
}

void vigils_survey(Vigils *vigils, const World *world) {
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
        add_vigil(vigils, (Vigil){goal->is.subject.kind, loop->kind, range});
    }
  }
}

static Topic company_topic(const Space *space, const Vigil *vigil, Entity watcher) {
  return topic_of(CHANNEL_VIGILS + (uint32_t)(vigil - space->vigils.items), watcher);
}

Topic vigil_topic(const Sim *sim, Entity entity, const Kind *sought, int32_t range) {
  const Record *record = state_record(sim->state, entity);
  EACH(vigil, sim->space->vigils)
    if (vigil->sought == sought && vigil->range >= range && record && kind_is(record->kind, vigil->watcher))
      return company_topic(sim->space, vigil, entity);
  return 0;
}

// Looks round the mover for the other party.
static void look_round(Sim *sim, const Vigil *vigil, Entity mover, bool is_watcher, Value from, Value to) {
  const Space *space = sim->space;
  const Kind *other = is_watcher ? vigil->sought : vigil->watcher;
  Box box =
      box_union(box_around(space->terrain, from, vigil->range), box_around(space->terrain, to, vigil->range));
  for (Sweep sweep = sweep_begin(&space->grid, box, other); sweep_next(&sweep);) {
    const Spot *spot = sweep.spot;
    if (spot->entity == mover || (squared_distance(from, spot->tile) > squared_reach(vigil->range) &&
                                  squared_distance(to, spot->tile) > squared_reach(vigil->range)))
      continue;
    reads_add(&sim->space->news, company_topic(space, vigil, is_watcher ? mover : spot->entity));
    if (is_watcher)
      return;
  }
}

void vigils_notice_move(Sim *sim, const Record *record, Value from, Value to) {
  EACH(vigil, sim->space->vigils) {
    if (kind_is(record->kind, vigil->watcher))
      look_round(sim, vigil, record->id, true, from, to);
    if (kind_is(record->kind, vigil->sought))
      look_round(sim, vigil, record->id, false, from, to);
  }
}
