// Making and changing entities by the language's rules.
#include "server/sim/sim.h"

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
    BuiltinField other = is_at ? FIELD_POS : FIELD_AT;
    if (state_builtin(sim->state, entity, other))
      state_set(sim->state, entity, schema_builtin(schema, other), 0, NONE);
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
  assert(!state_find(sim->state, name));
  return state_add(sim->state, sim->state->last_id + 1, kind, name)->id;
}

Entity sim_create(Sim *sim, const Blueprint *blueprint, const char *name) {
  Entity entity = add(sim, blueprint->kind, name ? name : next_name(sim, blueprint->kind->seen_as));
  sim_apply_starts(sim, entity, blueprint, NULL);
  return entity;
}

void sim_create_named(Sim *sim) {
  const World *world = sim->world;
  for (uint32_t i = 0; i < world->entities.count; i++)
    sim->named[i] = add(sim, world->entities.items[i].kind, world->entities.items[i].name);
  for (uint32_t i = 0; i < world->entities.count; i++)
    sim_apply_starts(sim, sim->named[i], &world->entities.items[i], NULL);
}

void sim_find_named(Sim *sim) {
  for (uint32_t i = 0; i < sim->world->entities.count; i++)
    sim->named[i] = state_find(sim->state, sim->world->entities.items[i].name);
}
