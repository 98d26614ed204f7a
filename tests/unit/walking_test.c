// Journeys, roaming and doors.
#include "server/space/space.h"
#include "tests/support/maps.h"
#include "tests/support/test.h"

#define KINDS                                                                            \
  "kinds:\n"                                                                             \
  "  post: {solid: true}\n"                                                              \
  "  door: {fields: {open: bool}, solid: not open}\n"                                    \
  "  wolf: {emits: {danger: {strength: 100, radius: 3, decay: 20}}}\n"                   \
  "  walker: {fields: {pace: {type: int, start: 4}}, speed: pace, avoid: tile.danger}\n" \
  "  guard:\n"                                                                           \
  "    roam:\n"                                                                          \
  "      skip: guard in tile\n"                                                          \
  "      prefer:\n"                                                                      \
  "        - {where: tile.danger > 0, highest: tile.danger}\n"                           \
  "        - {where: count(wolf) > 0, lowest: \"distance(tile, nearest(wolf))\"}\n"

static const char FIELD[] = KINDS "map: {size: [120, 60]}\n";
static const char CELLS[] = KINDS "map:\n"
                                  "  legend: {\".\": floor, \"#\": wall, D: door}\n"
                                  "  rows:\n"
                                  "    - \"...#...#...#.\"\n"
                                  "    - \"...D...D...#.\"\n"
                                  "    - \"...#...#...#.\"\n";

// Returns the ticks until the journey has ended.
static Tick walk(Sim *sim, Entity actor, Journey expected) {
  Tick start = sim->tick;
  while (space_journey(sim, actor) == JOURNEY_UNDER_WAY && sim->tick - start < 5000)
    map_tick(sim);
  assert_int_equal(space_journey(sim, actor), expected);
  return sim->tick - start;
}

static Tick time_to_walk(int32_t pace, int32_t dx, int32_t dy) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(0, 0));
  map_set_field(sim, walker, "pace", 0, pace);
  Entity post = map_spawn(sim, "post", position_at(dx + 1, dy ? dy + 1 : 0));
  assert_int_equal(space_go(sim, walker, post, 0), JOURNEY_UNDER_WAY);
  Tick ticks = walk(sim, walker, JOURNEY_ARRIVED);
  assert_int_equal(map_position(sim, walker), position_at(dx, dy));
  map_close(sim);
  return ticks;
}

static void steps_take_their_time_and_remainders_carry_over(void **unused) {
  assert_int_equal(time_to_walk(4, 10, 0), 50);
  assert_int_equal(time_to_walk(4, 10, 10), 70);
  assert_int_equal(time_to_walk(3, 30, 0), 200);
  assert_int_equal(time_to_walk(3, 30, 30), 280);
  assert_int_equal(time_to_walk(100, 100, 0), 20);
  assert_int_equal(time_to_walk(INT32_MAX, 100, 0), 5);
}

static void a_player_steps_at_once_but_not_across_a_corner(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(0, 0));
  map_spawn(sim, "post", position_at(1, 0));
  assert_int_equal(space_step(sim, walker, -1, 0), -1);
  assert_int_equal(space_step(sim, walker, 1, 0), -1);
  assert_int_equal(space_step(sim, walker, 1, 1), -1);
  assert_int_equal(space_step(sim, walker, 0, 1), 5);
  assert_int_equal(map_position(sim, walker), position_at(0, 1));
  map_close(sim);
}

static void a_walker_without_speed_waits_for_it(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(0, 0));
  map_set_field(sim, walker, "pace", 0, 0);
  space_go(sim, walker, map_spawn(sim, "post", position_at(5, 0)), 0);
  for (int i = 0; i < 30; i++)
    map_tick(sim);
  assert_int_equal(map_position(sim, walker), position_at(0, 0));
  map_set_field(sim, walker, "pace", 0, 4);
  walk(sim, walker, JOURNEY_ARRIVED);
  map_close(sim);
}

static void one_who_is_indoors_steps_out(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity walker = map_spawn(sim, "walker", NONE);
  sim_set_builtin(sim, walker, FIELD_AT, map_spawn(sim, "post", position_at(3, 3)));
  space_go(sim, walker, map_spawn(sim, "post", position_at(9, 3)), 0);
  assert_int_equal(walk(sim, walker, JOURNEY_ARRIVED), 25);
  assert_int_equal(map_position(sim, walker), position_at(8, 3));
  map_close(sim);
}

static void a_moving_target_is_followed(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity hunter = map_spawn(sim, "walker", position_at(0, 50));
  Entity quarry = map_spawn(sim, "walker", position_at(30, 0));
  map_set_field(sim, hunter, "pace", 0, 8);
  space_go(sim, quarry, map_spawn(sim, "post", position_at(119, 0)), 0);
  space_go(sim, hunter, quarry, 0);
  walk(sim, hunter, JOURNEY_ARRIVED);
  assert_int_equal(space_journey(sim, quarry), JOURNEY_UNDER_WAY);
  assert_in_range(tile_distance(map_position(sim, hunter), map_position(sim, quarry)), 0, 2);
  map_close(sim);
}

static void danger_that_turns_up_is_walked_round(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(0, 30));
  space_go(sim, walker, map_spawn(sim, "post", position_at(40, 30)), 0);
  map_tick(sim);
  map_spawn(sim, "wolf", position_at(20, 30));
  while (space_journey(sim, walker) == JOURNEY_UNDER_WAY) {
    map_tick(sim);
    assert_int_equal(space_influence(sim, 0, map_position(sim, walker), NULL), 0);
  }
  assert_int_equal(space_journey(sim, walker), JOURNEY_ARRIVED);
  map_close(sim);
}

static void danger_that_always_gets_in_the_way_only_delays(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(0, 30));
  Entity wolf = map_spawn(sim, "wolf", position_at(20, 30));
  space_go(sim, walker, map_spawn(sim, "post", position_at(40, 30)), 0);
  while (space_journey(sim, walker) == JOURNEY_UNDER_WAY && sim->tick < 3000) {
    sim_set_builtin(sim, wolf, FIELD_POS, position_at(20, position_y(map_position(sim, walker))));
    map_tick(sim);
  }
  assert_int_equal(space_journey(sim, walker), JOURNEY_ARRIVED);
  map_close(sim);
}

static void danger_at_both_ends_does_not_flood_the_map(void **unused) {
  Sim *sim = map_open(KINDS "map: {size: [1000, 1000]}\n", 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(480, 500));
  map_spawn(sim, "wolf", position_at(480, 500));
  space_go(sim, walker, map_spawn(sim, "wolf", position_at(520, 500)), 0);
  walk(sim, walker, JOURNEY_ARRIVED);
  assert_in_range(space_counts(sim).tiles_searched, 1, 5000);
  map_close(sim);
}

static bool passes_all(void *context, Entity obstacle) {
  return true;
}

static Entity first_barrier(const Sim *sim, Entity walker, Entity target, Reads *reads) {
  WayQuery query = {.actor = walker, .target = target};
  if (space_way(sim, &query, NULL, reads).exists)
    return NONE;
  Entities barriers = {0};
  query.may_pass = passes_all;
  space_way(sim, &query, &barriers, NULL);
  Entity first = barriers.count ? barriers.items[0] : NONE;
  ARRAY_FREE(barriers);
  return first;
}

static void doors_bar_the_way_one_after_another(void **unused) {
  Sim *sim = map_open(CELLS, 1, 1);
  Entity walker = map_spawn(sim, "walker", position_at(0, 0));
  Entity post = map_spawn(sim, "post", position_at(9, 2));
  Entity doors[] = {state_find(sim->state, "door_1"), state_find(sim->state, "door_2")};
  Reads reads = {0};
  for (size_t i = 0; i < LENGTH_OF(doors); i++) {
    assert_int_equal(space_go(sim, walker, post, 0), JOURNEY_NO_WAY);
    assert_int_equal(first_barrier(sim, walker, post, &reads), doors[i]);
    assert_int_equal(first_barrier(sim, walker, doors[i], NULL), NONE);
    map_watch(sim, 0, &reads);
    map_set_field(sim, doors[i], "open", 0, true);
    map_tick(sim);
    assert_true(map_woken(sim));
  }
  assert_int_equal(first_barrier(sim, walker, post, NULL), NONE);
  assert_int_equal(first_barrier(sim, walker, map_spawn(sim, "post", position_at(12, 1)), NULL), NONE);
  assert_int_equal(space_counts(sim).tiles_searched, 0);
  assert_int_equal(space_go(sim, walker, post, 0), JOURNEY_UNDER_WAY);
  map_tick(sim);
  map_set_field(sim, doors[1], "open", 0, false);
  walk(sim, walker, JOURNEY_NO_WAY);
  ARRAY_FREE(reads);
  map_close(sim);
}

static void a_follower_stays_next_to_a_slower_target(void **unused) {
  Sim *sim = map_open(FIELD, 1, 1);
  Entity dog = map_spawn(sim, "walker", position_at(0, 0));
  Entity man = map_spawn(sim, "walker", position_at(1, 1));
  map_set_field(sim, dog, "pace", 0, 8);
  assert_int_equal(space_go(sim, dog, man, 0), JOURNEY_ARRIVED);
  space_follow(sim, dog);
  space_go(sim, man, -position_at(40, 17), 0);
  while (space_journey(sim, man) == JOURNEY_UNDER_WAY) {
    map_tick(sim);
    assert_true(space_within_reach(sim, dog, man, 0, NULL));
  }
  assert_int_equal(map_position(sim, man), position_at(40, 17));
  space_halt(sim, dog);
  space_go(sim, man, -position_at(0, 0), 0);
  walk(sim, man, JOURNEY_ARRIVED);
  assert_false(space_within_reach(sim, dog, man, 30, NULL));
  map_close(sim);
}

static void an_archer_shoots_over_a_gate_but_not_through_a_wall(void **unused) {
  Sim *sim = map_open(CELLS, 1, 1);
  Entity archer = map_spawn(sim, "walker", position_at(0, 0));
  assert_int_equal(space_go(sim, archer, -position_at(4, 0), 1), JOURNEY_NO_WAY);
  assert_int_equal(space_go(sim, archer, -position_at(12, 1), 20), JOURNEY_NO_WAY);
  assert_int_equal(space_go(sim, archer, -position_at(6, 1), 4), JOURNEY_UNDER_WAY);
  walk(sim, archer, JOURNEY_ARRIVED);
  assert_int_equal(tile_distance(map_position(sim, archer), position_at(6, 1)), 4);
  map_close(sim);
}

static void roamers_close_in_without_treading_on_each_other(void **unused) {
  Sim *sim = map_open(FIELD, 1, 2);
  Entity wolf = map_spawn(sim, "wolf", position_at(60, 30));
  Entity still = map_spawn(sim, "guard", position_at(119, 59));
  for (int32_t i = 0; i < 200; i++)
    space_set_idle(sim, map_spawn(sim, "guard", position_at(i % 20, i / 20)), true);
  for (int tick = 0; tick < 600; tick++) {
    map_tick(sim);
    bool taken[60][120] = {0};
    EACH_MEMBER(guard, sim->state, map_kind(sim, "guard")) {
      bool *tile = &taken[position_y(guard->values[FIELD_POS])][position_x(guard->values[FIELD_POS])];
      assert_false(*tile);
      *tile = true;
    }
  }
  EACH_MEMBER(guard, sim->state, map_kind(sim, "guard"))
    assert_true(guard->id == still || tile_distance(guard->values[FIELD_POS], map_position(sim, wolf)) <= 12);
  assert_int_equal(map_position(sim, still), position_at(119, 59));
  map_close(sim);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(steps_take_their_time_and_remainders_carry_over),
      cmocka_unit_test(a_player_steps_at_once_but_not_across_a_corner),
      cmocka_unit_test(a_walker_without_speed_waits_for_it),
      cmocka_unit_test(one_who_is_indoors_steps_out),
      cmocka_unit_test(a_moving_target_is_followed),
      cmocka_unit_test(danger_that_turns_up_is_walked_round),
      cmocka_unit_test(danger_that_always_gets_in_the_way_only_delays),
      cmocka_unit_test(danger_at_both_ends_does_not_flood_the_map),
      cmocka_unit_test(doors_bar_the_way_one_after_another),
      cmocka_unit_test(a_follower_stays_next_to_a_slower_target),
      cmocka_unit_test(an_archer_shoots_over_a_gate_but_not_through_a_wall),
      cmocka_unit_test(roamers_close_in_without_treading_on_each_other),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
