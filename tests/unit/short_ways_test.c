// The searches that test many tiles at once, against ones that go tile by tile.
#include "server/space/paths/routes.h"
#include "server/systems/systems.h"
#include "tests/support/terrains.h"
#include "tests/support/test.h"

static const char KINDS[] = "kinds: {rock: {solid: true}}\n";

// The first of each is nearly empty, so that scans run on over several words.
static const int32_t GRAINS[LANDSCAPES][2] = {{0, 25}, {60, 9}, {70, 6}, {66, 2}};

enum { ROUNDS = 2 * LANDSCAPES, ROCKS = 30 };

// `plain` knows the rocks.
static Sim *open_land(Random *random, uint32_t round, PlainSearch *plain) {
  Landscape landscape = round % LANDSCAPES;
  Terrain terrain = terrain_generate(landscape, random, 191 + (int32_t)round % 3, 128 + (int32_t)round % 2,
                                     GRAINS[landscape][round / LANDSCAPES]);
  Sim *sim = map_open_on(KINDS, &terrain, 1);
  free(terrain.walls);
  for (int i = 0; i < ROCKS; i++)
    map_spawn(sim, "rock", map_random_tile(sim, random));
  for (int i = 0; i < ROCKS; i++)
    sim_set_builtin(sim, map_random_member(sim, random, "rock"), FIELD_POS, map_random_tile(sim, random));
  map_tick(sim);
  *plain = plain_search_new(sim->space->terrain);
  EACH_MEMBER(rock, sim->state, map_kind(sim, "rock"))
    plain->tolls[plain_index(plain->terrain, rock->values[FIELD_POS])] = PLAIN_BLOCKED;
  return sim;
}

// Returns their cost.
static int32_t check_steps(const Sim *sim, Value from, Aim aim, const RouteSteps *steps) {
  int32_t cost = 0;
  Point point = point_of(from);
  for (uint32_t i = steps->count; i-- > 0;) {
    assert_true(ground_allows(&sim->space->ground, point, steps->items[i], ANY_OBSTACLE));
    point = point_step(point, steps->items[i]);
    cost += step_cost(steps->items[i]);
  }
  assert_true(aim_covers(sim->space->terrain, aim, position_of(point)));
  return cost;
}

static void jumping_finds_a_way_exactly_if_one_is_cheap_enough(void **unused) {
  Random random = {1};
  JumpSearch search = {0};
  RouteSteps steps = {0};
  uint32_t answers[2] = {0};
  for (uint32_t round = 0; round < ROUNDS; round++) {
    PlainSearch plain;
    Sim *sim = open_land(&random, round, &plain);
    for (int start = 0; start < 3; start++) {
      Value from =
          start ? map_random_tile(sim, &random) : map_position(sim, map_random_member(sim, &random, "rock"));
      plain_search_from(&plain, from);
      for (int trip = 0; trip < 30; trip++) {
        Aim aim = {map_random_tile(sim, &random), trip % 3 < 2 ? trip % 3 : random_below(&random, 12)};
        int32_t least = plain_search_cost(&plain, aim);
        int32_t slack = trip % 4 < 2 ? trip % 4 - 1 : 300;
        int32_t most = least == PLAIN_UNREACHED ? 2000 : GREATER(least + slack, 0);
        int32_t cost =
            jump_search(&search, sim->space, (TileQuery){from, aim, .is_careful = true}, most, &steps);
        assert_int_equal(cost >= 0, least <= most);
        answers[cost >= 0]++;
        if (cost < 0)
          continue;
        assert_int_equal(cost, check_steps(sim, from, aim, &steps));
        assert_in_range(cost, least, LESSER(least * 33 / 32, most));
      }
    }
    plain_search_free(&plain);
    map_close(sim);
  }
  assert_true(answers[false] > 100 && answers[true] > 300);
  ARRAY_FREE(steps);
  jump_search_free(&search);
}

static bool is_line_free(const Sim *sim, Point here, Point there) {
  Point span = {abs(there.x - here.x), abs(there.y - here.y)};
  Point sign = {COMPARE(there.x, here.x), COMPARE(there.y, here.y)};
  int32_t length = GREATER(span.x, span.y);
  uint32_t straight = span.x > span.y ? direction_of(sign.x, 0) : direction_of(0, sign.y);
  for (int32_t left = length, error = length / 2; left; left--) {
    error += LESSER(span.x, span.y);
    uint32_t direction = error >= length ? direction_of(sign.x, sign.y) : straight;
    error %= length;
    if (!ground_allows(&sim->space->ground, here, direction, ANY_OBSTACLE))
      return false;
    here = point_step(here, direction);
  }
  return true;
}

static void a_straight_way_is_taken_exactly_if_each_of_its_steps_is_free(void **unused) {
  Random random = {2};
  RouteSteps steps = {0};
  uint32_t answers[2] = {0};
  for (uint32_t round = 0; round < ROUNDS; round++) {
    PlainSearch plain;
    Sim *sim = open_land(&random, round, &plain);
    Tolls tolls;
    tolls_init(&tolls, sim, NULL);
    for (int trip = 0; trip < 2000; trip++) {
      Point from = point_of(map_random_tile(sim, &random));
      Point to = point_of(map_random_tile(sim, &random));
      int32_t shrink = trip % 2 ? 1 : 40; // lines that are short, or nearly level or upright
      to = (Point){from.x + (to.x - from.x) / shrink, from.y + (to.y - from.y) / (trip % 3 ? 1 : 40)};
      Aim aim = {position_of(to), 0};
      int32_t cost = straight_way(&tolls, position_of(from), aim, &steps);
      assert_int_equal(cost >= 0, is_line_free(sim, from, to));
      if (cost >= 0)
        assert_int_equal(check_steps(sim, position_of(from), aim, &steps), octile_cost(from, to, 0));
      answers[cost >= 0]++;
    }
    plain_search_free(&plain);
    map_close(sim);
  }
  assert_true(answers[false] > 1000 && answers[true] > 1000);
  ARRAY_FREE(steps);
}

static void a_flood_gives_the_cost_of_each_tile_of_a_cluster(void **unused) {
  Random random = {3};
  Mask all;
  memset(&all, UINT8_MAX, sizeof all);
  for (int32_t round = 0; round < 600; round++) {
    Terrain terrain = terrain_generate(LANDSCAPE_RUBBLE, &random, CLUSTER_SIDE, CLUSTER_SIDE, round % 40);
    Mask open = {0};
    for (uint32_t offset = 0; offset < CLUSTER_TILES; offset++)
      if (!terrain.walls[offset])
        mask_add(&open, offset);
    uint32_t source = (uint32_t)random_below(&random, CLUSTER_TILES);
    Mask sources = mask_of(source);
    uint16_t costs[CLUSTER_TILES];
    flood_cluster(&open, &(Mask){0}, &sources, &all, costs);
    PlainSearch plain = plain_search_new(&terrain);
    plain_search_from(&plain, position_of(point_at_offset((Point){0, 0}, source)));
    for (uint32_t offset = 0; offset < CLUSTER_TILES; offset++)
      assert_int_equal(costs[offset],
                       plain.costs[offset] == PLAIN_UNREACHED ? UNREACHED : plain.costs[offset]);
    plain_search_free(&plain);
    free(terrain.walls);
  }
}

// Each source is entered at a cost of its own, and the flood keeps the least.
static void a_flood_with_tolls_does_so_from_several_sources(void **unused) {
  Random random = {4};
  for (int32_t round = 0; round < 400; round++) {
    Terrain terrain = terrain_generate(LANDSCAPE_RUBBLE, &random, CLUSTER_SIDE, CLUSTER_SIDE, round % 40);
    PlainSearch plain = plain_search_new(&terrain);
    Mask open = {0};
    Value avoid[CLUSTER_TILES];
    int64_t least[CLUSTER_TILES];
    for (uint32_t offset = 0; offset < CLUSTER_TILES; offset++) {
      avoid[offset] = random_below(&random, round % 3 ? 4 : 10000) - 1;
      least[offset] = ENDLESS_COST;
      if (terrain.walls[offset])
        continue;
      mask_add(&open, offset);
      plain.tolls[offset] = GREATER(avoid[offset], 0);
    }
    TileTolls tolls;
    TolledFlood flood = {0};
    assert_true(tile_tolls_fill(&tolls, &open, avoid));
    for (int i = 0; i < 3; i++) {
      uint32_t source = (uint32_t)random_below(&random, CLUSTER_TILES);
      int64_t cost = (INT64_C(1) << 40) + random_below(&random, 100);
      Mask sources = mask_of(source);
      tolled_flood_spread(&flood, &tolls, &sources, cost);
      plain_search_from(&plain, position_of(point_at_offset((Point){0, 0}, source)));
      for (uint32_t offset = 0; offset < CLUSTER_TILES; offset++) {
        if (!terrain.walls[source] && plain.costs[offset] != PLAIN_UNREACHED)
          least[offset] =
              LESSER(least[offset], cost + STRAIGHT_COST * plain.tolls[source] + plain.costs[offset]);
        assert_int_equal(tolled_flood_cost(&flood, offset), least[offset]);
      }
    }
    plain_search_free(&plain);
    free(terrain.walls);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(jumping_finds_a_way_exactly_if_one_is_cheap_enough),
      cmocka_unit_test(a_straight_way_is_taken_exactly_if_each_of_its_steps_is_free),
      cmocka_unit_test(a_flood_gives_the_cost_of_each_tile_of_a_cluster),
      cmocka_unit_test(a_flood_with_tolls_does_so_from_several_sources),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
