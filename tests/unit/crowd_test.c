// Solid walkers among each other.
#include "server/space/space.h"
#include "server/systems/systems.h"
#include "tests/support/terrains.h"
#include "tests/support/test.h"

#define KINDS                                                                  \
  "kinds:\n"                                                                   \
  "  well: {solid: true}\n"                                                    \
  "  unit: {fields: {pace: {type: int, start: 4}, done: bool}, speed: pace}\n" \
  "  porter: {is: unit, solid: true}\n"                                        \
  "  sentry: {is: porter, yields: false}\n"                                    \
  "  hen: {solid: true, roam: {}}\n"                                           \
  "actions: {go: {by: unit, with: {to: well}, goto: to, effects: done = true}}\n"

#define LEGEND KINDS "map:\n  legend: {p: porter, s: sentry, W: well, h: hen, u: unit}\n  rows:\n"

// Before this, nobody has lost patience.
enum { PROMPTLY = 300 };

static Entity named(const Sim *sim, const char *kind, int number) {
  char name[32];
  snprintf(name, sizeof name, "%s_%d", kind, number);
  return state_find(sim->state, name);
}

// Returns how many pairs have changed places.
static uint32_t checked_tick(Sim *sim) {
  map_tick(sim);
  Map taken = {0};
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND]) {
    if (!sim_traits(sim, record)->solid)
      continue;
    assert_false(map_get(&taken, (uint64_t)record->values[FIELD_POS]));
    map_put(&taken, (uint64_t)record->values[FIELD_POS], true);
  }
  map_free(&taken);
  uint32_t exchanges = 0;
  EACH(first, sim->state->changes)
    EACH(second, sim->state->changes)
      exchanges += first < second && first->entity != second->entity && first->before == second->after &&
                   first->after == second->before;
  return exchanges;
}

// Those who arrive fall idle. Returns how many are still under way.
static uint32_t halt_arrivals(Sim *sim) {
  uint32_t under_way = 0;
  EACH_MEMBER(unit, sim->state, map_kind(sim, "unit")) {
    under_way += space_journey(sim, unit->id) == JOURNEY_UNDER_WAY;
    if (space_journey(sim, unit->id) == JOURNEY_ARRIVED) {
      map_set_field(sim, unit->id, "done", 0, true);
      space_halt(sim, unit->id);
    }
  }
  return under_way;
}

typedef struct Scene {
  const char *world;
  int32_t targets[6][2]; // of the first porters; {0, 0} for one who is idle
  bool needs_exchange;
} Scene;

#define ROW(tiles) "    - \"" tiles "\"\n"

static const Scene SCENES[] = {
    {LEGEND ROW("...#########...") ROW("..p.........p..") ROW("...#########..."), {{14, 1}, {0, 1}}, false},
    {LEGEND ROW("...#########...") ROW("...ppp...ppp...") ROW("...#########..."),
     {{14, 0}, {14, 1}, {14, 2}, {0, 1}, {0, 2}, {1, 0}},
     false},
    {LEGEND ROW("ppp#ppp") ROW(".......") ROW("...#..."),
     {{6, 0}, {6, 1}, {6, 2}, {0, 1}, {0, 2}, {1, 0}},
     false},
    {LEGEND ROW("...#...") ROW("p..p...") ROW("...#..."), {{6, 1}}, false},
    {LEGEND ROW("...#####") ROW("p......p") ROW("...#####"), {{7, 1}}, false},
    {LEGEND ROW("...#####") ROW("..pp..pp") ROW("...#####"), {{6, 1}, {7, 1}, {0, 1}, {0, 2}}, false},
    {LEGEND ROW("p.....p") ROW("###.###"), {{6, 0}, {1, 0}}, false},
    {LEGEND ROW("###") ROW("#pp") ROW("#pp"), {{2, 1}, {2, 2}, {1, 1}, {1, 2}}, false},
    {LEGEND ROW("...#####") ROW("p......h") ROW("...#####"), {{7, 1}}, false},
    {LEGEND ROW(".p...p."), {{6, 0}, {1, 0}}, true},
};

// Positions are sought with a reach of 0, which would settle for the tile next to one that is taken.
static void play_scene(const Scene *scene, int32_t second_pace) {
  Sim *sim = map_open(scene->world, 1, 1);
  space_set_idle(sim, named(sim, "hen", 1), true);
  map_set_field(sim, named(sim, "porter", 2), "pace", 0, second_pace);
  for (int i = 0; i < 6; i++)
    if (scene->targets[i][0] || scene->targets[i][1])
      space_go(sim, named(sim, "porter", i + 1), -position_at(scene->targets[i][0], scene->targets[i][1]), 0);
  uint32_t exchanges = 0;
  while (halt_arrivals(sim) && sim->tick < PROMPTLY)
    exchanges += checked_tick(sim);
  for (int i = 0; i < 6; i++)
    if ((scene->targets[i][0] || scene->targets[i][1]) &&
        !map_get_field(sim, named(sim, "porter", i + 1), "done"))
      fail_msg("porter %d does not arrive in\n%s", i + 1, strstr(scene->world, "rows"));
  if ((exchanges > 0) != scene->needs_exchange)
    fail_msg("%u exchanges in\n%s", exchanges, strstr(scene->world, "rows"));
  map_close(sim);
}

static void walkers_get_past_each_other_without_passing_through(void **unused) {
  for (size_t i = 0; i < LENGTH_OF(SCENES); i++)
    for (int32_t pace = 2; pace <= 16; pace *= 2)
      play_scene(&SCENES[i], pace);
}

// The stream has set out first, and so gets the crossing whenever that is free.
static void one_who_crosses_a_stream_loses_patience(void **unused) {
  enum { STREAM = 150, WIDTH = 2 * STREAM + 40, CROSSING = STREAM + 1 };
  Buffer world = {0};
  buffer_add(&world, LEGEND);
  for (int y = 0; y < 5; y++) {
    buffer_add(&world, "    - '");
    for (int x = 0; x < WIDTH; x++)
      buffer_add(&world, y == 2 || x == CROSSING ? "." : "#");
    buffer_add(&world, "'\n");
  }
  Sim *sim = map_open(world.data, 1, 1);
  for (int x = STREAM; x > 0; x--)
    space_go(sim, map_spawn(sim, "porter", position_at(x, 2)), -position_at(x + STREAM + 30, 2), 0);
  checked_tick(sim);
  Entity crosser = map_spawn(sim, "porter", position_at(CROSSING, 0));
  space_go(sim, crosser, -position_at(CROSSING, 4), 0);
  while (space_journey(sim, crosser) == JOURNEY_UNDER_WAY && sim->tick < 4 * PROMPTLY)
    checked_tick(sim);
  assert_in_range(sim->tick, 0, PROMPTLY + 100);
  map_close(sim);
  buffer_free(&world);
}

static void those_who_want_one_place_take_turns(void **unused) {
  Sim *sim = map_open(LEGEND ROW("pp.#####") ROW("pp.....W") ROW("pp.#####"), 1, 1);
  Entity well = named(sim, "well", 1);
  EACH_MEMBER(porter, sim->state, map_kind(sim, "porter"))
    space_go(sim, porter->id, well, 0);
  for (int turn = 0; turn < 6; turn++) {
    Entity drawing = NONE;
    for (Tick began = sim->tick; !drawing; checked_tick(sim)) {
      assert_in_range(sim->tick - began, 0, PROMPTLY);
      EACH_MEMBER(porter, sim->state, map_kind(sim, "porter"))
        drawing = space_journey(sim, porter->id) == JOURNEY_ARRIVED ? porter->id : drawing;
    }
    space_follow(sim, drawing);
    for (int tick = 0; tick < 2 * PROMPTLY; tick++) {
      checked_tick(sim);
      assert_true(space_within_reach(sim, drawing, well, 0, NULL));
    }
    space_halt(sim, drawing);
  }
  map_close(sim);
}

static void one_who_is_busy_in_a_doorway_makes_way_and_returns(void **unused) {
  Sim *sim = map_open(LEGEND ROW("...#...") ROW("p..p...") ROW("...#..."), 1, 1);
  Entity busy = named(sim, "porter", 2);
  space_go(sim, busy, -position_at(3, 1), 0);
  space_follow(sim, busy);
  space_go(sim, named(sim, "porter", 1), -position_at(6, 1), 0);
  for (int tick = 0; tick < 80; tick++)
    assert_int_equal(checked_tick(sim), 0);
  assert_int_equal(map_position(sim, named(sim, "porter", 1)), position_at(6, 1));
  assert_int_equal(map_position(sim, busy), position_at(3, 1));
  map_close(sim);
}

static bool has_way(const Sim *sim, Entity actor, Value tile) {
  return space_way(sim, &(WayQuery){.actor = actor, .target = -tile}, NULL, NULL).exists;
}

static void one_who_cannot_be_pushed_is_a_barrier_only_while_standing(void **unused) {
  Sim *sim = map_open(LEGEND ROW("...###...") ROW("p..s.....") ROW("...###..."), 1, 1);
  Entity porter = named(sim, "porter", 1);
  Entity sentry = named(sim, "sentry", 1);
  assert_false(has_way(sim, porter, position_at(8, 1)));
  space_go(sim, sentry, -position_at(5, 1), 0);
  checked_tick(sim);
  assert_int_equal(space_go(sim, porter, -position_at(8, 1), 0), JOURNEY_UNDER_WAY);
  for (int tick = 0; tick < 40; tick++)
    checked_tick(sim);
  assert_int_equal(space_journey(sim, porter), JOURNEY_NO_WAY);
  assert_int_equal(map_position(sim, sentry), position_at(5, 1));
  map_close(sim);
}

static void nobody_pushes_a_player_or_one_without_speed(void **unused) {
  Sim *sim = map_open(LEGEND ROW("p.p.."), 1, 1);
  Entity porter = named(sim, "porter", 1);
  Entity other = named(sim, "porter", 2);
  assert_true(has_way(sim, porter, position_at(4, 0)));
  map_set_field(sim, other, "pace", 0, 0);
  checked_tick(sim);
  assert_false(has_way(sim, porter, position_at(4, 0)));
  map_set_field(sim, other, "pace", 0, 4);
  checked_tick(sim);
  assert_true(has_way(sim, porter, position_at(4, 0)));
  sim_set_builtin(sim, other, FIELD_IS_PLAYER, true);
  assert_false(has_way(sim, porter, position_at(4, 0)));
  map_close(sim);
}

static void a_players_step_pushes_a_porter_but_not_a_sentry(void **unused) {
  Sim *sim = map_open(LEGEND ROW("pp.s"), 1, 1);
  Entity player = named(sim, "porter", 1);
  sim_set_builtin(sim, player, FIELD_IS_PLAYER, true);
  assert_int_equal(space_step(sim, player, 1, 0), 5);
  assert_int_equal(map_position(sim, named(sim, "porter", 2)), position_at(2, 0));
  assert_true(space_step(sim, player, 1, 0) > 0);
  assert_int_equal(map_position(sim, named(sim, "porter", 2)), position_at(1, 0));
  assert_int_equal(space_step(sim, player, 1, 0), -1);
  map_close(sim);
}

static Sim *random_crowd(Random *random, uint32_t round, uint32_t *travellers) {
  static const int32_t GRAINS[LANDSCAPES] = {40, 4, 3, 1};
  Terrain terrain =
      terrain_generate(round % LANDSCAPES, random, round % 3 ? 19 : 70, 13, GRAINS[round % LANDSCAPES]);
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  free(terrain.walls);
  for (int32_t i = 5 + random_below(random, 70); i > 0; i--) {
    const char *kind = i % 10 == 0 ? "hen" : "porter";
    Entity walker = map_spawn(sim, i % 13 ? kind : "unit", space_near(sim, map_random_tile(sim, random)));
    space_set_idle(sim, walker, true);
  }
  Value popular = map_random_tile(sim, random);
  EACH_MEMBER(unit, sim->state, map_kind(sim, "unit")) {
    map_set_field(sim, unit->id, "pace", 0, 3 + random_below(random, round % 2 ? 30 : 3));
    Value tile = random_below(random, 4) ? map_random_tile(sim, random) : popular;
    if (random_below(random, 5))
      *travellers += space_go(sim, unit->id, -tile, 1) != JOURNEY_NO_WAY;
  }
  return sim;
}

static void everyone_who_has_a_way_arrives_and_the_same_after_a_keyframe(void **unused) {
  Random random = {1};
  for (uint32_t round = 0; round < (getenv("TROUPE_SOAK") ? 600 : 36); round++) {
    uint32_t travellers = 0;
    Sim *sim = random_crowd(&random, round, &travellers);
    Sim *resumed = NULL;
    while (halt_arrivals(sim)) {
      assert_in_range(sim->tick, 0, 20000);
      if (sim->tick % 97 == 30) {
        sim_free(resumed);
        resumed = map_resume(sim, 2);
      }
      checked_tick(sim);
      if (resumed) {
        halt_arrivals(resumed);
        map_tick(resumed);
        assert_int_equal(sim->state->hash, resumed->state->hash);
      }
    }
    EACH_MEMBER(unit, sim->state, map_kind(sim, "unit"))
      travellers -= (uint32_t)map_get_field(sim, unit->id, "done");
    assert_int_equal(travellers, 0);
    sim_free(resumed);
    map_close(sim);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(walkers_get_past_each_other_without_passing_through),
      cmocka_unit_test(one_who_crosses_a_stream_loses_patience),
      cmocka_unit_test(those_who_want_one_place_take_turns),
      cmocka_unit_test(one_who_is_busy_in_a_doorway_makes_way_and_returns),
      cmocka_unit_test(one_who_cannot_be_pushed_is_a_barrier_only_while_standing),
      cmocka_unit_test(nobody_pushes_a_player_or_one_without_speed),
      cmocka_unit_test(a_players_step_pushes_a_porter_but_not_a_sentry),
      cmocka_unit_test(everyone_who_has_a_way_arrives_and_the_same_after_a_keyframe),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
