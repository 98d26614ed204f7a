// Journeys and the planner's ways against a plain search, on maps of many clusters.
#include "server/space/movement.h"
#include "server/space/paths/door_search.h"
#include "server/systems/systems.h"
#include "tests/support/terrains.h"
#include "tests/support/test.h"

static const char KINDS[] = "kinds:\n"
                            "  thing: {fields: {locked: bool, open: bool}}\n"
                            "  rock: {is: thing, solid: true}\n"
                            "  door: {is: thing, solid: not open}\n"
                            "  wolf: {emits: {danger: {strength: 60, radius: 4, decay: 20}}}\n"
                            "  walker: {speed: 400}\n"
                            "  coward: {is: walker, avoid: tile.danger}\n"
                            "  bat: {speed: 0, roam: {prefer: [{highest: 0}]},\n"
                            "        emits: {dread: {strength: 60, radius: 4, decay: 20}}}\n"
                            "  moth: {is: walker, avoid: tile.dread}\n"
                            "  smuggler: {speed: 20, avoid: 25000 * tile.danger}\n"
                            "  fop: {is: walker, avoid: 2 * tile.danger + 1}\n";

static const int32_t GRAINS[LANDSCAPES][2] = {{12, 38}, {9, 25}, {5, 13}, {1, 3}};

static uint32_t rounds(void) {
  return getenv("TROUPE_SOAK") ? 80 : 2 * LANDSCAPES;
}

static Sim *open_land_of(Random *random, uint32_t round, Point size, int32_t things) {
  Landscape landscape = round % LANDSCAPES;
  Terrain terrain =
      terrain_generate(landscape, random, size.x, size.y, GRAINS[landscape][round / LANDSCAPES % 2]);
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  free(terrain.walls);
  for (int32_t i = 0; i < things; i++) {
    Entity thing = map_spawn(sim, i % 4 ? "door" : "rock", map_random_tile(sim, random));
    map_set_field(sim, thing, "locked", 0, i % 3 == 0);
  }
  map_tick(sim);
  return sim;
}

static Sim *open_land(Random *random, uint32_t round, int32_t things) {
  return open_land_of(random, round, (Point){150, 105}, things);
}

static void stir_things(Sim *sim, Random *random) {
  for (int i = 0; i < 5; i++) {
    map_stir(sim, random, (const char *[]){"rock", "door", NULL});
    map_set_field(sim, map_random_member(sim, random, "door"), "open", 0, random_below(random, 2));
  }
  map_tick(sim);
}

static bool is_unlocked(void *sim, Entity obstacle) {
  return !map_get_field(sim, obstacle, "locked");
}

static bool blocks(const Sim *sim, const Record *thing) {
  return thing->values[FIELD_POS] &&
         (thing->kind == map_kind(sim, "rock") || !map_get_field(sim, thing->id, "open"));
}

// What the query may pass has no toll.
static PlainSearch plain_land(Sim *sim, const WayQuery *query) {
  const Terrain *terrain = &sim->world->schema->terrain;
  PlainSearch plain = plain_search_new(terrain);
  EACH_MEMBER(thing, sim->state, map_kind(sim, "thing")) {
    if (!blocks(sim, thing))
      continue;
    int32_t index = plain_index(terrain, thing->values[FIELD_POS]);
    plain.is_narrow[index] = true;
    if (!query->may_pass || !is_unlocked(sim, thing->id) ||
        (thing->kind == map_kind(sim, "rock") && !query->through_fixed))
      plain.tolls[index] = PLAIN_BLOCKED;
  }
  return plain;
}

// Returns what the steps cost, each of which must be allowed, or PLAIN_UNREACHED.
static int32_t travel(Sim *sim, const PlainSearch *plain, Entity walker, Aim aim) {
  int32_t cost = 0;
  Point here = point_of(map_position(sim, walker));
  for (space_go(sim, walker, -aim.tile, aim.range); space_journey(sim, walker) == JOURNEY_UNDER_WAY;) {
    map_tick(sim);
    EACH(change, sim->state->changes) {
      Point next = point_of(change->after);
      assert_true(change->entity == walker && next_to(position_of(here), change->after));
      int32_t toll = plain->tolls[plain_index(plain->terrain, change->after)];
      assert_int_not_equal(toll, PLAIN_BLOCKED);
      if (next.x != here.x && next.y != here.y) {
        assert_int_not_equal(plain->tolls[plain_index(plain->terrain, position_at(here.x, next.y))],
                             PLAIN_BLOCKED);
        assert_int_not_equal(plain->tolls[plain_index(plain->terrain, position_at(next.x, here.y))],
                             PLAIN_BLOCKED);
      }
      cost += step_cost(direction_of(next.x - here.x, next.y - here.y)) + STRAIGHT_COST * toll;
      here = next;
    }
    assert_in_range(cost, 0, 10000000);
  }
  return space_within_reach(sim, walker, -aim.tile, aim.range, NULL) ? cost : PLAIN_UNREACHED;
}

static Aim random_aim(const Sim *sim, Random *random) {
  Value tile = map_random_tile(sim, random);
  return (Aim){tile, random_below(random, 3) ? 1 : 2 + random_below(random, 9)};
}

typedef struct Totals {
  int64_t found;
  int64_t least;
} Totals;

static void compare_journeys(Sim *sim, Random *random, const char *kind, int32_t per_cent, Totals *totals) {
  const Terrain *terrain = &sim->world->schema->terrain;
  Value from = map_random_tile(sim, random);
  Entity walker = map_spawn(sim, kind, from);
  PlainSearch plain = plain_land(sim, &(WayQuery){0});
  const Expr *avoid = sim_traits(sim, state_record(sim->state, walker))->avoid;
  for (int32_t i = 0; avoid && i < terrain->width * terrain->height; i++) {
    Scope scope = scope_of(sim, walker, &(Value){position_at(i % terrain->width, i / terrain->width)}, 1);
    plain.tolls[i] = plain.tolls[i] ? PLAIN_BLOCKED : evaluate(&scope, avoid);
  }
  plain_search_from(&plain, from);
  for (int trip = 0; trip < 6; trip++) {
    sim_set_builtin(sim, walker, FIELD_POS, from);
    Aim aim = random_aim(sim, random);
    int32_t least = plain_search_cost(&plain, aim);
    int32_t cost = travel(sim, &plain, walker, aim);
    assert_int_equal(cost == PLAIN_UNREACHED, least == PLAIN_UNREACHED);
    if (least == PLAIN_UNREACHED)
      continue;
    assert_in_range(cost, least, least + least * per_cent / 100);
    totals->found += cost;
    totals->least += least;
  }
  plain_search_free(&plain);
}

static void journeys_are_nearly_the_shortest_as_the_map_changes(void **unused) {
  Random random = {1};
  Totals totals = {0};
  for (uint32_t round = 0; round < rounds(); round++) {
    Sim *sim = open_land(&random, round, round % LANDSCAPES == LANDSCAPE_MAZE ? 4 : 200);
    for (int i = 0; i < 10; i++) {
      stir_things(sim, &random);
      compare_journeys(sim, &random, "walker", 10, &totals);
    }
    map_close(sim);
  }
  assert_in_range(totals.found, 10000, totals.least * 102 / 100);
}

static void journeys_are_nearly_the_cheapest_among_dangers(void **unused) {
  Random random = {2};
  Totals totals = {0};
  for (uint32_t round = 0; round < rounds(); round++) {
    Sim *sim = open_land(&random, round, 0);
    for (int i = 0; i < 6; i++) {
      for (int wolves = 0; wolves < 6; wolves++)
        map_spawn(sim, "wolf", map_random_tile(sim, &random));
      compare_journeys(sim, &random, i % 3 ? "coward" : "fop", 100, &totals);
    }
    map_close(sim);
  }
  assert_in_range(totals.found, 10000, totals.least * 102 / 100);
}

// So few things leave most districts with nothing but walls, and change which those are.
static void journeys_across_districts_are_nearly_the_shortest(void **unused) {
  Random random = {8};
  Totals totals = {0};
  uint32_t bare_districts = 0;
  for (uint32_t round = 0; round < rounds(); round++) {
    Sim *sim = open_land_of(&random, round, (Point){290, 200}, 4);
    for (int i = 0; i < 2; i++) {
      stir_things(sim, &random);
      compare_journeys(sim, &random, "walker", 10, &totals);
      const District *middle = graph_district(&sim->space->graph, (Point){145, 100});
      bare_districts += middle->bare && !middle->obstacles;
    }
    map_close(sim);
  }
  assert_true(bare_districts > 4);
  assert_in_range(totals.found, 10000, totals.least * 101 / 100);
}

// Two corridors cross four districts. Each tile of the shorter is shut in turn, and then opened again.
static void a_door_anywhere_in_a_district_is_walked_round(void **unused) {
  enum { WIDTH = 4 * DISTRICT_SIDE, HEIGHT = 30 };
  Terrain terrain = {WIDTH, HEIGHT, NEW_ARRAY(uint8_t, WIDTH * HEIGHT)};
  for (int32_t y = 1; y < HEIGHT - 1; y++)
    memset(terrain.walls + y * WIDTH + 1, true, WIDTH - 2);
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  Entity walker = map_spawn(sim, "walker", NONE);
  Entity door = map_spawn(sim, "door", NONE);
  PlainSearch plain = plain_search_new(&terrain);
  Aim aim = {position_at(WIDTH - 1, 0), 0};
  for (int32_t x = DISTRICT_SIDE - 2; x < 2 * DISTRICT_SIDE + 2; x++) {
    sim_set_builtin(sim, door, FIELD_POS, position_at(x, 0));
    for (int is_open = 0; is_open < 2; is_open++) {
      map_set_field(sim, door, "open", 0, is_open);
      sim_set_builtin(sim, walker, FIELD_POS, position_at(0, 0));
      map_tick(sim);
      assert_int_equal(travel(sim, &plain, walker, aim),
                       STRAIGHT_COST * (WIDTH - 1 + (is_open ? 0 : 2 * (HEIGHT - 1))));
    }
  }
  assert_int_equal(graph_district(&sim->space->graph, (Point){DISTRICT_SIDE, 0})->obstacles, 0);
  plain_search_free(&plain);
  map_close(sim);
  free(terrain.walls);
}

// The bats could roam, and so are not planned for from afar, but they stay for the plain search's sake.
static void journeys_among_dangers_that_roam_are_good(void **unused) {
  Random random = {9};
  Totals totals = {0};
  for (uint32_t round = 0; round < rounds(); round++) {
    Sim *sim = open_land(&random, round, 0);
    assert_true(sim->space->kinds[map_kind(sim, "moth")->index].avoids_roamers);
    for (int i = 0; i < 4; i++) {
      for (int bats = 0; bats < 8; bats++)
        map_spawn(sim, "bat", map_random_tile(sim, &random));
      compare_journeys(sim, &random, "moth", 200, &totals);
    }
    map_close(sim);
  }
  assert_in_range(totals.found, 10000, totals.least * 103 / 100);
}

// With just those obstacles gone, the way must be open.
static void check_obstacles(Sim *sim, WayQuery query, const Entities *obstacles) {
  Entities tiles = {0};
  EACH(obstacle, *obstacles) {
    assert_true(blocks(sim, state_record(sim->state, *obstacle)) && is_unlocked(sim, *obstacle));
    ARRAY_PUSH(tiles, map_position(sim, *obstacle));
    sim_set_builtin(sim, *obstacle, FIELD_POS, NONE);
  }
  query.may_pass = NULL;
  assert_true(space_way(sim, &query, NULL, NULL).exists);
  for (uint32_t i = 0; i < tiles.count; i++)
    sim_set_builtin(sim, obstacles->items[i], FIELD_POS, tiles.items[i]);
  ARRAY_FREE(tiles);
}

static WayQuery query_for(Sim *sim, Entity actor, Aim aim, int mode) {
  return (WayQuery){.actor = actor,
                    .target = -aim.tile,
                    .reach = aim.range,
                    .may_pass = mode ? is_unlocked : NULL,
                    .context = sim,
                    .through_fixed = mode == 2,
                    .measures = true};
}

static void ways_lead_through_what_may_be_passed(void **unused) {
  Random random = {3};
  Totals totals = {0};
  uint32_t passed = 0;
  for (uint32_t round = 0; round < rounds(); round++) {
    Sim *sim = open_land(&random, round, round % LANDSCAPES == LANDSCAPE_MAZE ? 30 : 1500);
    for (int i = 0; i < 12; i++) {
      stir_things(sim, &random);
      Entity actor = map_spawn(sim, "walker", map_random_tile(sim, &random));
      WayQuery query = query_for(sim, actor, (Aim){0}, i % 3);
      PlainSearch plain = plain_land(sim, &query);
      plain_search_from(&plain, map_position(sim, actor));
      for (int trip = 0; trip < 8; trip++) {
        Aim aim = random_aim(sim, &random);
        query = query_for(sim, actor, aim, i % 3);
        Entities obstacles = {0};
        Way way = space_way(sim, &query, &obstacles, NULL);
        int32_t least = plain_search_cost(&plain, aim);
        assert_int_equal(way.exists, least != PLAIN_UNREACHED);
        if (way.exists) {
          check_obstacles(sim, query, &obstacles);
          assert_true(way.length >= least / STRAIGHT_COST - (int32_t)obstacles.count);
          totals.found += query.through_fixed ? 0 : way.length * STRAIGHT_COST;
          totals.least += query.through_fixed ? 0 : least;
        }
        passed += obstacles.count;
        ARRAY_FREE(obstacles);
      }
      plain_search_free(&plain);
    }
    map_close(sim);
  }
  assert_true(passed > 100);
  assert_in_range(totals.found, 10000, totals.least * 105 / 100);
}

static int32_t toll_of_door(const Tolls *tolls, Point point) {
  for (Entity door = NONE; (door = obstacle_after(tolls->sim, position_of(point), ANY_OBSTACLE, door));)
    if (!is_unlocked((Sim *)tolls->sim, door))
      return BARRED;
  return BARRIER_TOLL;
}

// Only a vast map would make the planner's ways come to this.
static void regions_alone_tell_which_doors_to_pass(void **unused) {
  Random random = {7};
  Sim *sim = open_land(&random, LANDSCAPE_ROOMS, 3000);
  Tolls tolls = {.sim = sim, .passing = toll_of_door};
  Numbers tiles = {0};
  uint32_t answers[2] = {0};
  for (int i = 0; i < 200; i++) {
    Entity actor = map_spawn(sim, "walker", map_random_tile(sim, &random));
    Aim aim = random_aim(sim, &random);
    WayQuery query = query_for(sim, actor, aim, 1 + i % 2);
    tolls.query = &query;
    bool exists = door_search(&tolls, map_position(sim, actor), aim, &tiles, &(uint32_t){0});
    assert_int_equal(exists, space_way(sim, &query, NULL, NULL).exists);
    Entities doors = {0};
    EACH(tile, tiles)
      for (Entity door = NONE; (door = obstacle_after(sim, (Value)*tile, ANY_OBSTACLE, door));)
        ARRAY_PUSH(doors, door);
    if (exists)
      check_obstacles(sim, query, &doors);
    answers[exists && doors.count]++;
    ARRAY_FREE(doors);
  }
  assert_true(answers[false] > 10 && answers[true] > 10);
  ARRAY_FREE(tiles);
  map_close(sim);
}

static void whoever_found_no_way_is_woken_when_there_is_one(void **unused) {
  Random random = {4};
  Reads reads = {0};
  uint32_t opened = 0;
  for (uint32_t round = 0; round < rounds(); round++) {
    Sim *sim = open_land(&random, round % 2 ? LANDSCAPE_MAZE : LANDSCAPE_ROOMS, round % 2 ? 60 : 900);
    for (int i = 0; i < 6; i++) {
      EACH_MEMBER(thing, sim->state, map_kind(sim, "thing"))
        sim_set_builtin(sim, thing->id, FIELD_POS, map_random_tile(sim, &random));
      Entity actor = map_spawn(sim, "walker", map_random_tile(sim, &random));
      WayQuery query = query_for(sim, actor, random_aim(sim, &random), i % 3);
      reads.count = 0;
      bool exists = space_way(sim, &query, NULL, &reads).exists;
      assert_int_equal(exists, !reads.count);
      map_watch(sim, 0, &reads);
      for (int tries = 0; !exists && tries < 300; tries++) {
        map_woken(sim);
        sim_set_builtin(sim, map_random_member(sim, &random, "thing"), FIELD_POS, NONE);
        reads.count = 0;
        exists = space_way(sim, &query, NULL, &reads).exists;
        bool is_woken = map_woken(sim);
        assert_true(is_woken || !exists);
        if (is_woken)
          map_watch(sim, 0, &reads);
        opened += exists;
      }
    }
    map_close(sim);
  }
  assert_true(opened > 3);
  ARRAY_FREE(reads);
}

static void a_door_elsewhere_does_not_wake_one_who_is_shut_in(void **unused) {
  Sim *sim = map_open(
      "map: {size: [400, 400]}\nkinds: {door: {fields: {open: bool}, solid: not open}, cow: {}}\n", 1, 1);
  Entity cow = map_spawn(sim, "cow", position_at(0, 0));
  Entity own = map_spawn(sim, "door", position_at(0, 1));
  Entity other = map_spawn(sim, "door", position_at(399, 1));
  map_spawn(sim, "door", position_at(1, 0));
  map_spawn(sim, "door", position_at(398, 0));
  map_tick(sim);
  Reads reads = {0};
  assert_false(
      space_way(sim, &(WayQuery){.actor = cow, .target = -position_at(200, 200)}, NULL, &reads).exists);
  map_watch(sim, 0, &reads);
  map_set_field(sim, other, "open", 0, true);
  map_tick(sim);
  assert_false(map_woken(sim));
  map_set_field(sim, own, "open", 0, true);
  map_tick(sim);
  assert_true(map_woken(sim));
  ARRAY_FREE(reads);
  map_close(sim);
}

static void ways_and_their_work_do_not_depend_on_history(void **unused) {
  Random random = {5};
  for (uint32_t round = 0; round < LANDSCAPES; round++) {
    Sim *sim = open_land(&random, round, 300);
    Entity actor = map_spawn(sim, "walker", map_random_tile(sim, &random));
    for (int i = 0; i < 60; i++) {
      stir_things(sim, &random);
      WayQuery query = query_for(sim, actor, random_aim(sim, &random), 1);
      space_way(sim, &query, NULL, NULL);
    }
    Sim *resumed = map_resume(sim, 1);
    for (int i = 0; i < 60; i++) {
      WayQuery query = query_for(sim, actor, random_aim(sim, &random), i % 3);
      Way first = space_way(sim, &query, NULL, NULL);
      Way second = space_way(resumed, &query, NULL, NULL);
      assert_true(first.exists == second.exists && first.length == second.length &&
                  first.work == second.work);
    }
    sim_free(resumed);
    map_close(sim);
  }
}

// Tolls everywhere make these searches long.
static void long_searches_are_spread_over_ticks_and_survive_a_keyframe(void **unused) {
  Random random = {6};
  Terrain terrain = terrain_generate(LANDSCAPE_RUBBLE, &random, 600, 600, 10);
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  for (int32_t i = 0; i < 2; i++)
    space_go(sim, map_spawn(sim, "fop", space_near(sim, position_at(i, 0))), -position_at(590, 400), 3);
  map_tick(sim);
  map_tick(sim);
  assert_true(sim->space->movement->long_search.blocks.count > 0);
  Sim *resumed = map_resume(sim, 3);
  for (int tick = 0; tick < 100; tick++) {
    uint64_t before = space_counts(sim).tiles_searched;
    Value tile = map_random_tile(sim, &random);
    map_spawn(sim, "rock", tile);
    map_spawn(resumed, "rock", tile);
    map_tick(sim);
    map_tick(resumed);
    assert_in_range(space_counts(sim).tiles_searched - before, 0, 250000);
    assert_int_equal(sim->state->hash, resumed->state->hash);
  }
  EACH_MEMBER(fop, sim->state, map_kind(sim, "fop"))
    assert_int_equal(space_journey(sim, fop->id), JOURNEY_ARRIVED);
  sim_free(resumed);
  map_close(sim);
  free(terrain.walls);
}

static void a_long_search_ends_though_the_ground_at_its_target_keeps_changing(void **unused) {
  Random random = {10};
  Terrain terrain = terrain_generate(LANDSCAPE_RUBBLE, &random, 1434, 1112, 0);
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  Entity fop = map_spawn(sim, "fop", position_at(0, 0));
  space_go(sim, fop, -position_at(1412, 1028), 0);
  map_tick(sim);
  for (int32_t tick = 0; sim->space->movement->long_searchers.count; tick++) {
    map_spawn(sim, "door", position_at(1416 + tick % 8, 1032 + tick / 8));
    map_tick(sim);
    assert_in_range(tick, 0, 60);
  }
  assert_true(sim->tick > 2 && mover_of(sim, state_record(sim->state, fop))->route.waypoints.count);
  map_close(sim);
  free(terrain.walls);
}

enum { FIRST_PASS = 20, SECOND_PASS = 100 };

// Open ground, with a wall down the middle that has two passes.
static Sim *open_borderland(const char *kinds, int32_t width, int32_t height) {
  Terrain terrain = {.width = width, .height = height, .walls = NEW_ARRAY(uint8_t, (size_t)(width * height))};
  for (int32_t y = 0; y < height; y++)
    terrain.walls[y * width + width / 2] = abs(y - FIRST_PASS) > 1 && abs(y - SECOND_PASS) > 1;
  Sim *sim = map_open_on(kinds, &terrain, 1);
  free(terrain.walls);
  return sim;
}

static uint32_t count_under_way(const Sim *sim, const char *kind) {
  uint32_t count = 0;
  EACH_MEMBER(walker, sim->state, map_kind(sim, kind))
    count += space_journey(sim, walker->id) == JOURNEY_UNDER_WAY;
  return count;
}

// The pass on their shortest way is watched, and wolves all over make each search long.
static void a_crowd_sets_out_before_its_long_searches_and_still_keeps_out_of_danger(void **unused) {
  enum { WIDTH = 400, HEIGHT = 400, SMUGGLERS = 200 };
  Random random = {11};
  Sim *sim = open_borderland(KINDS, WIDTH, HEIGHT);
  map_spawn(sim, "wolf", position_at(WIDTH / 2, SECOND_PASS));
  for (int32_t x = 24; x < WIDTH - 20; x += 21)
    for (int32_t y = 40; y < HEIGHT; y += 17)
      map_spawn(sim, "wolf", position_at(x, y));
  for (int i = 0; i < SMUGGLERS; i++) {
    Entity smuggler = map_spawn(sim, "smuggler", position_at(0, 300 + random_below(&random, 40)));
    space_go(sim, smuggler, -position_at(WIDTH - 1, 300 + random_below(&random, 40)), 0);
  }
  for (int i = 0; i < 4; i++)
    map_tick(sim);
  assert_true(sim->space->movement->provisional.count > 0);
  EACH_MEMBER(smuggler, sim->state, map_kind(sim, "smuggler"))
    assert_true(mover_of(sim, smuggler)->ready > 0); // it has taken a step
  Sim *resumed = map_resume(sim, 3);
  while (count_under_way(sim, "smuggler")) {
    map_tick(sim);
    map_tick(resumed);
    assert_int_equal(sim->state->hash, resumed->state->hash);
    EACH(change, sim->state->changes)
      assert_int_equal(space_influence(sim, 0, change->after, NULL), 0);
    assert_in_range(sim->tick, 0, 1500);
  }
  EACH_MEMBER(smuggler, sim->state, map_kind(sim, "smuggler"))
    assert_int_equal(space_journey(sim, smuggler->id), JOURNEY_ARRIVED);
  sim_free(resumed);
  map_close(sim);
}

// The wolf is always at the pass that the smuggler comes to.
static void a_walker_does_not_go_to_and_fro_between_two_passes(void **unused) {
  enum { SIDE = 120 };
  Sim *sim = open_borderland(KINDS, SIDE, SIDE);
  Entity wolf = map_spawn(sim, "wolf", position_at(0, 0));
  Entity smuggler = map_spawn(sim, "smuggler", position_at(0, FIRST_PASS));
  space_go(sim, smuggler, -position_at(SIDE - 1, FIRST_PASS), 0);
  uint32_t meetings = 0;
  while (space_journey(sim, smuggler) == JOURNEY_UNDER_WAY) {
    map_tick(sim);
    Value here = map_position(sim, smuggler);
    Value pass = position_at(SIDE / 2, position_y(here) < SIDE / 2 ? FIRST_PASS : SECOND_PASS);
    if (tile_distance(here, pass) <= 12 && map_position(sim, wolf) != pass) {
      sim_set_builtin(sim, wolf, FIELD_POS, pass);
      meetings++;
    }
    if (meetings == 1 && abs(position_y(here) - SIDE / 2) < 20) {
      Buffer cause = {0};
      assert_string_equal(space_explain_walk(&cause, sim, smuggler), "takes a detour on its way to");
      buffer_free(&cause);
    }
  }
  assert_int_equal(space_journey(sim, smuggler), JOURNEY_ARRIVED);
  assert_int_equal(meetings, 3);
  map_close(sim);
}

static void a_solid_crowd_does_not_jostle_anyone_into_a_danger_beside_its_way(void **unused) {
  Random random = {12};
  Sim *sim = open_borderland("kinds:\n"
                             "  wolf: {emits: {danger: {strength: 60, radius: 6}}}\n"
                             "  porter: {speed: 10, solid: true, avoid: 25000 * tile.danger}\n",
                             120, 120);
  map_spawn(sim, "wolf", position_at(30, 60));
  for (int32_t i = 0; i < 60; i++) {
    Entity porter = map_spawn(sim, "porter", position_at(i % 6, 55 + i / 6));
    space_go(sim, porter, -position_at(52 + i % 6, 50 + random_below(&random, 20)), 3);
  }
  while (count_under_way(sim, "porter")) {
    map_tick(sim);
    EACH(change, sim->state->changes)
      assert_int_equal(space_influence(sim, 0, change->after, NULL), 0);
    assert_in_range(sim->tick, 0, 600);
  }
  map_close(sim);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(journeys_are_nearly_the_shortest_as_the_map_changes),
      cmocka_unit_test(journeys_are_nearly_the_cheapest_among_dangers),
      cmocka_unit_test(journeys_across_districts_are_nearly_the_shortest),
      cmocka_unit_test(a_door_anywhere_in_a_district_is_walked_round),
      cmocka_unit_test(journeys_among_dangers_that_roam_are_good),
      cmocka_unit_test(ways_lead_through_what_may_be_passed),
      cmocka_unit_test(regions_alone_tell_which_doors_to_pass),
      cmocka_unit_test(whoever_found_no_way_is_woken_when_there_is_one),
      cmocka_unit_test(a_door_elsewhere_does_not_wake_one_who_is_shut_in),
      cmocka_unit_test(ways_and_their_work_do_not_depend_on_history),
      cmocka_unit_test(long_searches_are_spread_over_ticks_and_survive_a_keyframe),
      cmocka_unit_test(a_long_search_ends_though_the_ground_at_its_target_keeps_changing),
      cmocka_unit_test(a_crowd_sets_out_before_its_long_searches_and_still_keeps_out_of_danger),
      cmocka_unit_test(a_walker_does_not_go_to_and_fro_between_two_passes),
      cmocka_unit_test(a_solid_crowd_does_not_jostle_anyone_into_a_danger_beside_its_way),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
