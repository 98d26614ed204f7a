// Entities that come and go in play, and who learns of that.
#include "server/effects/deeds.h"
#include "server/effects/effects.h"
#include "server/perception/perception.h"
#include "server/sim/referrers.h"
#include "server/sim/system.h"

static void report(Sim *sim, EventType type, const Record *record) {
  Event *event = EVENTS_ADD(&sim->events, type, NONE, ENTITY_DETAIL("entity", record->id),
                            STRING_DETAIL("kind", record->kind->name));
  event->for_spectators = !state_is_concealed(sim->state, record->id);
  Entities watchers = {0};
  perception_watching_players(sim, record->id, &watchers);
  event_set_listeners(&sim->events, event, watchers.items, watchers.count);
  ARRAY_FREE(watchers);
}

Entity effects_spawn(Sim *sim, const Kind *kind) {
  if (state_count(sim->state, kind->lineage[0]) < MAX_LIVING_ENTITIES &&
      sim->state->last_id < INT32_MAX - MAX_LIVING_ENTITIES) {
    Entity entity = sim_create(sim, &(Blueprint){.kind = kind}, NULL);
    if (minds_is_deed(&sim->world->minds, kind))
      deed_date(sim, state_record(sim->state, entity));
    return entity;
  }
  const char *text = "nothing more can be spawned: the session has as many entities as it may";
  bool is_repeat = sim->events.all.count && ARRAY_LAST(sim->events.all).type == EVENT_WARNING;
  if (!is_repeat)
    EVENTS_ADD(&sim->events, EVENT_WARNING, NONE, STRING_DETAIL("text", text));
  return NONE;
}

void effects_report_spawn(Sim *sim, Entity entity) {
  if (!entity)
    return;
  deed_entitle(sim, state_remains(sim->state, entity));
  report(sim, EVENT_SPAWN, state_remains(sim->state, entity));
}

static void clear_reference(Sim *sim, Referrer referrer, Entity target) {
  const Field *field = referrer_field(sim->world->schema, referrer);
  if (field->shape == SHAPE_SINGLE || field->key.base == TYPE_ENTITY)
    state_set(sim->state, referrer.entity, field, field->shape == SHAPE_SINGLE ? 0 : target, NONE);
  if (field->shape != SHAPE_TABLE || field->type.base != TYPE_ENTITY)
    return;
  for (uint32_t i = state_pairs(sim->state, referrer.entity, field)->count; i-- > 0;) {
    Pair pair = state_pairs(sim->state, referrer.entity, field)->items[i];
    if (pair.value == target)
      state_set(sim->state, referrer.entity, field, pair.key, NONE);
  }
}

void effects_remove(Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  if (!record || entity == WORLD_ENTITY)
    return;
  sim->everyone->removing(sim, entity);
  if (record->removed) // by an effect that this set off
    return;
  report(sim, EVENT_REMOVE, record);
  for (ReferrerList left; (left = referrers_of(sim, entity)).count;)
    clear_reference(sim, ARRAY_LAST(left), entity);
  const Blueprint *blueprint = names_get(&sim->world->entities_by_name, record->name);
  if (blueprint)
    sim->named[blueprint - sim->world->entities.items] = NONE;
  state_remove(sim->state, entity);
}
