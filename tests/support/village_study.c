#include "tests/support/village_study.h"

#include "server/actions/actions.h"
#include "server/load/load.h"
#include "server/session/session.h"
#include "server/space/space.h"
#include "tests/support/maps.h"
#include "tests/support/test.h"

enum { FULL_STORE = 40, LOAD = 3 };

typedef struct Watch {
  VillageStudy *study;
  Sim *sim;
  Entity hall;
  uint32_t enemy; // these two are layers
  uint32_t farmers;
  ARRAY(Tick) idleness; // by entity
  bool grown;
} Watch;

// Edits the compiled world, which nothing has used yet.
static World *open_village(VillageVariant variant) {
  Error error;
  World *world = world_open(TROUPE_SOURCE_DIR "/worlds/village", &error);
  assert_non_null(world);
  if (variant == VILLAGE_WITHOUT_AVOID)
    world->traits[schema_kind(world->schema, "farmer")->index].avoid = NULL;
  for (uint32_t i = 0; variant == VILLAGE_WITHOUT_COUNTS_ON && i < world->goals.count; i++)
    ((Goal *)&world->goals.items[i])->counts_on.count = 0;
  return world;
}

static uint32_t layer_named(const Schema *schema, const char *name) {
  uint32_t layer = 0;
  while (strcmp(schema->layers.items[layer], name) != 0)
    layer++;
  return layer;
}

static bool is_to_be_had(const Watch *watch, Entity farmer, const char *kind, const char *goods) {
  const Sim *sim = watch->sim;
  EACH_MEMBER(source, sim->state, map_kind(sim, kind))
    if (map_get_field(sim, source->id, goods) >= LOAD && !actions_claimed(sim, source->id, farmer, NULL) &&
        !space_influence(sim, watch->enemy, source->values[FIELD_POS], NULL))
      return true;
  return false;
}

static bool could_help(const Watch *watch, Entity farmer) {
  const Sim *sim = watch->sim;
  bool needs_food = map_get_field(sim, watch->hall, "food") < FULL_STORE;
  bool needs_wood = map_get_field(sim, watch->hall, "wood") < FULL_STORE;
  return (needs_food &&
          (map_get_field(sim, farmer, "food") || is_to_be_had(watch, farmer, "sheep", "meat"))) ||
         (needs_wood && (map_get_field(sim, farmer, "wood") || is_to_be_had(watch, farmer, "tree", "wood")));
}

static void watch_farmers(Watch *watch) {
  const Sim *sim = watch->sim;
  VillageStudy *study = watch->study;
  ARRAY_RESIZE(watch->idleness, (uint32_t)sim->state->last_id + 1);
  EACH_MEMBER(farmer, sim->state, map_kind(sim, "farmer")) {
    Tick *idleness = &watch->idleness.items[farmer->id];
    *idleness = !actions_current(sim, farmer->id) && could_help(watch, farmer->id) ? *idleness + 1 : 0;
    study->longest_idleness = GREATER(study->longest_idleness, *idleness);
    study->farmer_ticks++;
    study->farmer_influence += space_influence(sim, watch->farmers, farmer->values[FIELD_POS], NULL);
  }
  EACH(record, sim->state->removed)
    study->farmers_lost += (*record)->kind == map_kind(sim, "farmer");
}

static void watch_growth(Watch *watch) {
  const Sim *sim = watch->sim;
  if (watch->grown || state_count(sim->state, map_kind(sim, "farmer")) < 8 ||
      state_count(sim->state, map_kind(sim, "soldier")) < 5 ||
      state_count(sim->state, map_kind(sim, "house")) < 3)
    return;
  watch->grown = true;
  watch->study->grown++;
  watch->study->ticks_to_grow += sim->tick;
  watch->study->spare_goods +=
      map_get_field(sim, watch->hall, "food") + map_get_field(sim, watch->hall, "wood");
  EACH_MEMBER(farmer, sim->state, map_kind(sim, "farmer"))
    watch->study->spare_goods +=
        map_get_field(sim, farmer->id, "food") + map_get_field(sim, farmer->id, "wood");
}

static Value distance_to_goblins(const Sim *sim, Value tile) {
  Value least = INT32_MAX;
  EACH_MEMBER(goblin, sim->state, map_kind(sim, "goblin"))
    least = LESSER(least, tile_distance(tile, goblin->values[FIELD_POS]));
  return least;
}

static void watch_soldiers(Watch *watch) {
  const Sim *sim = watch->sim;
  const Kind *kind = map_kind(sim, "soldier");
  VillageStudy *study = watch->study;
  EACH_MEMBER(soldier, sim->state, kind) {
    Value tile = soldier->values[FIELD_POS];
    if (!space_influence(sim, watch->enemy, tile, NULL) && state_count(sim->state, map_kind(sim, "farmer"))) {
      study->calm_ticks++;
      study->calm_influence += space_influence(sim, watch->farmers, tile, NULL);
    }
    EACH_MEMBER(other, sim->state, kind)
      study->shared_tiles += other->id < soldier->id && other->values[FIELD_POS] == tile;
  }
  EACH(change, sim->state->changes) {
    if (change->field != FIELD_POS || !change->before ||
        state_remains(sim->state, change->entity)->kind != kind)
      continue;
    study->soldier_steps++;
    Value before = distance_to_goblins(sim, change->before);
    if (before > 1 && space_influence(sim, watch->enemy, change->before, NULL)) {
      study->alert_steps++;
      study->closing_steps += distance_to_goblins(sim, change->after) < before;
    }
  }
}

void village_study(VillageStudy *study, VillageVariant variant, uint64_t seed, Tick ticks) {
  World *world = open_village(variant);
  Session *session = session_new(world, seed, 1);
  Watch watch = {.study = study,
                 .sim = session->sim,
                 .enemy = layer_named(world->schema, "enemy"),
                 .farmers = layer_named(world->schema, "farmers")};
  study->runs++;
  while (session->sim->tick < ticks) {
    session_tick(session, NULL, 0);
    watch.hall = state_find(session->sim->state, "hall");
    watch_farmers(&watch);
    watch_growth(&watch);
    watch_soldiers(&watch);
  }
  ARRAY_FREE(watch.idleness);
  session_free(session);
  world_free(world);
}
