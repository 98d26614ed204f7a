#include "tests/support/maps.h"

#include "server/effects/effects.h"
#include "server/load/load.h"
#include "server/perception/perception.h"
#include "server/session/save_transfer.h"
#include "server/sim/aggregates.h"
#include "server/sim/presence.h"
#include "server/space/space.h"
#include "server/systems/systems.h"
#include "tests/support/test.h"

Sim *map_open(const char *yaml, uint64_t seed, uint32_t threads) {
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){&(Source){"world.yaml", yaml, strlen(yaml)}, 1}, &diagnostics);
  Buffer report = {0};
  EACH(diagnostic, diagnostics.all)
    diagnostic_describe(&report, diagnostic);
  if (!world)
    fail_msg("%s", report.data);
  buffer_free(&report);
  diagnostics_free(&diagnostics);
  Sim *sim = sim_new(world, seed, threads);
  sim->tick = 0;
  sim_populate(sim);
  space_advance(sim);
  aggregates_refresh(sim);
  return sim;
}

Sim *map_open_random(const char *yaml, Random *random, int32_t width, int32_t height, int32_t per_cent) {
  Buffer text = {0};
  buffer_format(&text, "%s\nmap:\n  legend: {\".\": floor, \"#\": wall}\n  rows:\n", yaml);
  for (int32_t y = 0; y < height; y++) {
    buffer_add(&text, "    - \"");
    for (int32_t x = 0; x < width; x++)
      buffer_add(&text, (x || y) && random_below(random, 100) < per_cent ? "#" : ".");
    buffer_add(&text, "\"\n");
  }
  Sim *sim = map_open(text.data, 1, 1);
  buffer_free(&text);
  return sim;
}

Sim *map_resume(const Sim *sim, uint32_t threads) {
  Buffer saved = {0};
  Buffer entries = {0};
  size_t count = 0;
  for (uint32_t system = 0; system < systems_count(); system++) {
    size_t before = entries.size;
    systems_save_one(sim, system, false, NULL, &entries);
    count += entries.size > before;
  }
  pack_map(&saved, count);
  buffer_append(&saved, entries.data, entries.size);
  buffer_free(&entries);
  msgpack_unpacked parts;
  Error error = {0};
  assert_true(unpack(saved.data, saved.size, &parts, &error));
  Sim *resumed = sim_new(sim->world, sim->seed, threads);
  resumed->tick = sim->tick;
  transfer_entities(sim->state, resumed->state);
  sim_find_named(resumed);
  transfer_cells(sim->state, resumed->state);
  systems_restore(resumed, &parts.data, NULL);
  msgpack_unpacked_destroy(&parts);
  buffer_free(&saved);
  return resumed;
}

void map_close(Sim *sim) {
  World *world = (World *)sim->world;
  sim_free(sim);
  world_free(world);
}

void map_tick(Sim *sim) {
  aggregates_refresh(sim);
  presence_advance(sim);
  perception_advance(sim);
  state_settle(sim->state);
  events_clear(&sim->events);
  sim->tick++;
  wakeups_begin_tick(sim);
  space_advance(sim);
}

const Kind *map_kind(const Sim *sim, const char *name) {
  const Kind *kind = schema_kind(sim->world->schema, name);
  assert_non_null(kind);
  return kind;
}

Entity map_spawn(Sim *sim, const char *kind, Value position) {
  Entity entity = sim_create(sim, &(Blueprint){.kind = map_kind(sim, kind)}, NULL);
  sim_set_builtin(sim, entity, FIELD_POS, position);
  return entity;
}

Value map_position(const Sim *sim, Entity entity) {
  return state_builtin(sim->state, entity, FIELD_POS);
}

static const Field *field_of(const Sim *sim, Entity entity, const char *name) {
  const Field *field = kind_field(state_record(sim->state, entity)->kind, name);
  assert_non_null(field);
  return field;
}

Value map_get_field(const Sim *sim, Entity entity, const char *field) {
  return state_get(sim->state, entity, field_of(sim, entity, field), 0);
}

void map_set_field(Sim *sim, Entity entity, const char *field, Value key, Value value) {
  if (entity)
    sim_write(sim, entity, field_of(sim, entity, field), key, value);
}

Value map_random_tile(const Sim *sim, Random *random) {
  const Terrain *terrain = &sim->world->schema->terrain;
  for (;;) {
    int32_t index = random_below(random, terrain->width * terrain->height);
    if (!terrain->walls || !terrain->walls[index])
      return position_at(index % terrain->width, index / terrain->width);
  }
}

Entity map_random_member(const Sim *sim, Random *random, const char *kind) {
  int32_t count = (int32_t)state_count(sim->state, map_kind(sim, kind));
  int32_t skipped = count ? random_below(random, count) : 0;
  EACH_MEMBER(record, sim->state, map_kind(sim, kind))
    if (skipped-- == 0)
      return record->id;
  return NONE;
}

static void step_at_random(Sim *sim, Random *random, Entity entity) {
  const Terrain *terrain = &sim->world->schema->terrain;
  int32_t x = position_x(map_position(sim, entity)) + random_below(random, 3) - 1;
  int32_t y = position_y(map_position(sim, entity)) + random_below(random, 3) - 1;
  if (map_position(sim, entity) && x >= 0 && y >= 0 && x < terrain->width && y < terrain->height &&
      !(terrain->walls && terrain->walls[y * terrain->width + x]))
    sim_set_builtin(sim, entity, FIELD_POS, position_at(x, y));
}

void map_stir(Sim *sim, Random *random, const char *const *kinds) {
  int32_t count = 0;
  while (kinds[count])
    count++;
  const char *kind = kinds[random_below(random, count)];
  Entity entity = map_random_member(sim, random, kind);
  int32_t choice = random_below(random, 20);
  if (!entity || choice < 2)
    map_spawn(sim, kind, map_random_tile(sim, random));
  else if (choice < 4)
    effects_remove(sim, entity);
  else if (choice < 7)
    sim_set_builtin(sim, entity, FIELD_POS, map_random_tile(sim, random));
  else if (choice < 9)
    sim_set_builtin(sim, entity, FIELD_AT,
                    map_random_member(sim, random, kinds[random_below(random, count)]));
  else
    step_at_random(sim, random, entity);
}

void map_watch(Sim *sim, uint32_t number, const Reads *reads) {
  wake_on(sim, INBOX_DIALOGUE, (Sleeper){WORLD_ENTITY, number}, reads);
}

uint64_t map_woken(Sim *sim) {
  Sleepers woken = {0};
  uint64_t numbers = 0;
  wakeups_take(sim, INBOX_DIALOGUE, &woken);
  EACH(sleeper, woken)
    numbers |= (uint64_t)1 << sleeper->tag;
  ARRAY_FREE(woken);
  return numbers;
}
