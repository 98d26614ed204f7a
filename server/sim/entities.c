// Making, changing and removing entities by the language's rules.
#include "server/sim/actions.h"
#include "server/sim/perception.h"
#include "server/sim/referrers.h"
#include "server/sim/space.h"
#include "server/sim/story.h"

static bool is_of_type(const Sim *sim, Type type, Value value) {
  if (type.base != TYPE_ENTITY)
    return true;
  const Record *record = state_record(sim->state, value);
  return record && kind_is(record->kind, type.kind);
}

static bool is_within(const State *state, Entity entity, Entity container) {
  while (entity && entity != container)
    entity = state_builtin(state, entity, FIELD_AT);
  return entity != NONE;
}

static bool is_on_map(const Terrain *terrain, Value position) {
  return position > 0 && position_x(position) < terrain->width && position_y(position) < terrain->height;
}

bool sim_write(Sim *sim, Entity entity, const Field *field, Value key, Value value) {
  const Schema *schema = sim->world->schema;
  if (field->shape != SHAPE_SINGLE && value && (!key || !is_of_type(sim, field->key, key)))
    return true;
  if (!is_of_type(sim, field->type, value))
    value = NONE;
  if (value && (field->index == FIELD_AT || field->index == FIELD_POS)) {
    bool is_at = field->index == FIELD_AT;
    if (is_at ? is_within(sim->state, value, entity) : !is_on_map(&schema->terrain, value))
      return false;
    state_set(sim->state, entity, schema_builtin(schema, is_at ? FIELD_POS : FIELD_AT), 0, NONE);
  }
  state_set(sim->state, entity, field, key, value);
  return true;
}

static Value start_value(const Sim *sim, ValueType type, Value value) {
  return type == TYPE_ENTITY && value ? sim->named[value - 1] : value;
}

static void apply_start(Sim *sim, Entity entity, const Start *start) {
  const Field *field = start->field;
  sim_write(sim, entity, field, start_value(sim, field->key.base, start->key),
            start_value(sim, field->type.base, start->value));
}

static bool starts_field(Starts starts, const Field *field) {
  EACH(start, starts)
    if (start->field == field)
      return true;
  return false;
}

void sim_apply_starts(Sim *sim, Entity entity, const Blueprint *blueprint, const Field *only) {
  EACH(start, sim->world->traits[blueprint->kind->index].starts)
    if ((!only || start->field == only) && !starts_field(blueprint->starts, start->field))
      apply_start(sim, entity, start);
  EACH(start, blueprint->starts)
    if (!only || start->field == only)
      apply_start(sim, entity, start);
}

static const char *next_name(Sim *sim, const Kind *kind) {
  Arena *arena = &sim->events.arena;
  const Field *marks = schema_builtin(sim->world->schema, FIELD_MARKS);
  Value counter = texts_add_plain(&sim->state->texts, arena_format(arena, "spawned %s", kind->name));
  Value number = state_get(sim->state, WORLD_ENTITY, marks, counter);
  const char *name;
  do
    name = arena_format(arena, "%s_%d", kind->name, ++number);
  while (state_find(sim->state, name) || names_get(&sim->world->entities_by_name, name));
  state_set(sim->state, WORLD_ENTITY, marks, counter, number);
  return name;
}

static Entity add(Sim *sim, const Kind *kind, const char *name) {
  return state_add(sim->state, sim->state->last_id + 1, kind, name)->id;
}

Entity sim_create(Sim *sim, const Blueprint *blueprint, const char *name) {
  Entity entity = add(sim, blueprint->kind, name ? name : next_name(sim, blueprint->kind->seen_as));
  sim_apply_starts(sim, entity, blueprint, NULL);
  return entity;
}

void sim_populate(Sim *sim) {
  const World *world = sim->world;
  for (uint32_t i = 0; i < world->entities.count; i++)
    sim->named[i] = add(sim, world->entities.items[i].kind, world->entities.items[i].name);
  for (uint32_t i = 0; i < world->entities.count; i++)
    sim_apply_starts(sim, sim->named[i], &world->entities.items[i], NULL);
  space_scatter(sim);
}

void sim_find_named(Sim *sim) {
  for (uint32_t i = 0; i < sim->world->entities.count; i++)
    sim->named[i] = state_find(sim->state, sim->world->entities.items[i].name);
}

static void report(Sim *sim, EventType type, const Record *record) {
  Event *event = EVENTS_ADD(&sim->events, type, NONE, ENTITY_DETAIL("entity", record->id),
                            STRING_DETAIL("kind", record->kind->name));
  event->for_spectators = !state_is_concealed(sim->state, record->id);
  Entities watchers = {0};
  perception_watching_players(sim, record->id, &watchers);
  event_set_listeners(&sim->events, event, watchers.items, watchers.count);
  ARRAY_FREE(watchers);
}

Entity sim_spawn(Sim *sim, const Kind *kind) {
  if (state_count(sim->state, kind->lineage[0]) < MAX_LIVING_ENTITIES &&
      sim->state->last_id < INT32_MAX - MAX_LIVING_ENTITIES)
    return sim_create(sim, &(Blueprint){.kind = kind}, NULL);
  const char *text = "nothing more can be spawned: the session has as many entities as it may";
  bool is_repeat = sim->events.all.count && ARRAY_LAST(sim->events.all).type == EVENT_WARNING;
  if (!is_repeat)
    EVENTS_ADD(&sim->events, EVENT_WARNING, NONE, STRING_DETAIL("text", text));
  return NONE;
}

void sim_report_spawn(Sim *sim, Entity entity) {
  if (entity)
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

void sim_remove(Sim *sim, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  if (!record || entity == WORLD_ENTITY)
    return;
  actions_forget(sim, entity);
  story_forget(sim, entity);
  if (record->removed) // by an effect that those set off
    return;
  report(sim, EVENT_REMOVE, record);
  for (ReferrerList left; (left = referrers_of(sim, entity)).count;)
    clear_reference(sim, ARRAY_LAST(left), entity);
  const Blueprint *blueprint = names_get(&sim->world->entities_by_name, record->name);
  if (blueprint)
    sim->named[blueprint - sim->world->entities.items] = NONE;
  state_remove(sim->state, entity);
}
