// A `goto` as a step that the host carries out.
#include "tests/support/games.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

static const char WORLD[] = "world: {space: host, bounds: {from: [-60, -5, -60], to: [%d, 15, 60]}}\n"
                            "kinds:\n"
                            "  well: {}\n"
                            "  thief: {fields: {caught: bool}}\n"
                            "  porter: {fields: {thirsty: bool}}\n"
                            "  guard: {sight: host, learns: [thief.pos]}\n"
                            "entities:\n"
                            "  near_well: {kind: well, pos: [10.5, 0, -3.2]}\n"
                            "  far_well: {kind: well, pos: [-30, 2.5, 0]}\n"
                            "  pia: {kind: porter, pos: [0, 0, 0]}\n"
                            "  gus: {kind: guard, pos: [0, 0, 20]}\n"
                            "  tom: {kind: thief, pos: [20, 0, 20]}\n"
                            "actions:\n"
                            "  drink: {by: porter, with: {w: well}, goto: w, effects: thirsty = false}\n"
                            "  arrest: {by: guard, goto: tom, reach: 1.5, effects: tom.caught = true}\n"
                            "goals:\n"
                            "  quench: {for: porter, want: not thirsty}\n"
                            "  catch: {for: guard, when: tom.pos != none, want: tom.caught}\n";

typedef struct Game {
  Stage stage;
  TroupeClient *host;
  int64_t step;
  TroupeWalk walk;
} Game;

static TroupeClient *host_with_bounds(int east, TroupeHostOptions options) {
  Buffer yaml = {0};
  buffer_format(&yaml, WORLD, east);
  TroupeClient *host = game_host(yaml.data, options);
  buffer_free(&yaml);
  return host;
}

static int begin(void **state) {
  Game *game = *state = NEW(Game);
  game->stage = stage_new();
  game->host = host_with_bounds(60, (TroupeHostOptions){.seed = 1, .recording = game->stage.db});
  game_run(game->host, 2);
  return 0;
}

static int verify_and_end(void **state) {
  Game *game = *state;
  troupe_close(game->host);
  Buffer verdict = program_output("replay %s --verify", game->stage.db);
  assert_non_null(strstr(verdict.data, "are the same when simulated again"));
  buffer_free(&verdict);
  stage_remove(&game->stage);
  free(game);
  return 0;
}

static TroupeEntity named(const Game *game, const char *name) {
  return troupe_find(game->host, name);
}

static void put(const Game *game, const char *name, TroupeVector position) {
  troupe_set(game->host, named(game, name), troupe_field_id(game->host, "pos"),
             &(TroupeInput){TROUPE_POSITION, .position = position});
}

static void expect_walk(Game *game, const char *target, TroupeVector to) {
  const TroupeEvent *start = game_await(game->host, game->host, TROUPE_START, NULL);
  assert_true(troupe_event_walk(start, &game->walk));
  assert_string_equal(troupe_event_string(start, "with.target"), target);
  assert_memory_equal(&game->walk.to, &to, sizeof to);
  game->step = start->id;
}

// Gives the reason.
static const char *expect_finish(const Game *game, const char *outcome, const char *action) {
  const TroupeEvent *finish = game_await(game->host, game->host, TROUPE_FINISH, NULL);
  assert_string_equal(finish->name, outcome);
  assert_string_equal(troupe_event_string(finish, "action"), action);
  assert_int_equal(finish->id, strcmp(action, "goto") == 0 ? game->step : 0);
  return troupe_event_string(finish, "reason");
}

static void make_thirsty(const Game *game) {
  troupe_command(game->host, "set pia.thirsty = true");
}

static const TroupeVector NEAR_WELL = {10.5F, 0, -3.2F};
static const TroupeVector FAR_WELL = {-30, 2.5F, 0};

static void the_host_says_when_a_walker_is_near_enough(void **state) {
  Game *game = *state;
  make_thirsty(game);
  expect_walk(game, "near_well", NEAR_WELL);
  assert_true(game->walk.reach == 1);
  put(game, "pia", (TroupeVector){8, 0, -3});
  game_run(game->host, 700); // past the `timeout` of a step
  assert_true(troupe_get(game->host, named(game, "pia"), "thirsty").number);
  troupe_finish_step(game->host, game->step, true);
  expect_finish(game, "done", "goto");
  expect_finish(game, "done", "drink");
}

static void a_failed_walk_fails_its_action(void **state) {
  Game *game = *state;
  make_thirsty(game);
  expect_walk(game, "near_well", NEAR_WELL);
  troupe_fail_step(game->host, game->step, "the bridge is up");
  assert_string_equal(expect_finish(game, "fail", "goto"), "the bridge is up");
  assert_string_equal(expect_finish(game, "fail", "drink"), "the bridge is up");
}

static void plans_go_by_the_hosts_costs(void **state) {
  Game *game = *state;
  TroupeEntity pia = named(game, "pia");
  troupe_set_way_cost(game->host, pia, named(game, "far_well"), 4.5F);
  make_thirsty(game);
  expect_walk(game, "far_well", FAR_WELL);
  troupe_set_way_cost(game->host, pia, named(game, "far_well"), -1);
  expect_finish(game, "stop", "goto");
  expect_walk(game, "near_well", NEAR_WELL);
  troupe_set_way_cost(game->host, pia, named(game, "near_well"), -1);
  game_await(game->host, game->host, TROUPE_OTHER, "stuck");
  troupe_set_way_cost(game->host, pia, named(game, "far_well"), 0);
  expect_walk(game, "far_well", FAR_WELL);
}

static void sight_tom(Game *game) {
  troupe_set_sight(game->host, named(game, "gus"), named(game, "tom"), true);
  expect_walk(game, "tom", (TroupeVector){20, 0, 20});
}

static void a_walk_follows_a_target_in_sight(void **state) {
  Game *game = *state;
  sight_tom(game);
  put(game, "tom", (TroupeVector){20, 0, 21});
  game_run(game->host, 3);
  put(game, "tom", (TroupeVector){20, 4, 30});
  expect_finish(game, "stop", "goto");
  expect_walk(game, "tom", (TroupeVector){20, 4, 30});
  put(game, "tom", (TroupeVector){1, 0, 20});
  expect_finish(game, "done", "goto");
  expect_finish(game, "done", "arrest");
}

static void a_walk_leads_to_where_the_target_was_last_seen(void **state) {
  Game *game = *state;
  sight_tom(game);
  troupe_set_sight(game->host, named(game, "gus"), named(game, "tom"), false);
  put(game, "tom", (TroupeVector){-40, 0, -40});
  game_run(game->host, 3);
  put(game, "gus", (TroupeVector){19, 0, 20});
  troupe_finish_step(game->host, game->step, true);
  expect_finish(game, "done", "goto");
  assert_string_equal(expect_finish(game, "fail", "arrest"), "It is no longer there.");
}

static void a_walk_goes_on_after_loading(void **state) {
  Game *game = *state;
  sight_tom(game);
  int64_t step = game->step;
  Buffer save = game_save(game->host);
  troupe_fail_step(game->host, step, "stuck");
  expect_finish(game, "fail", "goto");
  troupe_load(game->host, save.data, save.size, false);
  game_await(game->host, game->host, TROUPE_LOADED, NULL);
  expect_walk(game, "tom", (TroupeVector){20, 0, 20});
  assert_int_equal(game->step, step);
  troupe_finish_step(game->host, step, true);
  expect_finish(game, "done", "goto");
  expect_finish(game, "done", "arrest");
  buffer_free(&save);
}

static void positions_and_beliefs_outlast_new_bounds(void **state) {
  Game *game = *state;
  sight_tom(game);
  troupe_set_sight(game->host, named(game, "gus"), named(game, "tom"), false);
  put(game, "tom", (TroupeVector){-40.6F, 1, -40});
  game_run(game->host, 2);
  Buffer save = game_save(game->host);
  Game wider = {.host = host_with_bounds(300, (TroupeHostOptions){0}), .step = game->step};
  troupe_load(wider.host, save.data, save.size, false);
  expect_finish(&wider, "stop", "goto");
  expect_walk(&wider, "tom", (TroupeVector){20, 0, 20});
  TroupeVector tom;
  troupe_get_positions(wider.host, troupe_field_id(wider.host, "pos"), &(TroupeEntity){named(&wider, "tom")},
                       &tom, 1);
  assert_memory_equal(&tom, (&(TroupeVector){-40.6F, 1, -40}), sizeof tom);
  troupe_close(wider.host);
  buffer_free(&save);
}

static void walkers_on_a_map_become_the_hosts(void **unused) {
  (void)unused;
#define WALKERS                                                        \
  "kinds: {well: {}, porter: {}}\n"                                    \
  "entities: {well: {kind: well, pos: [2, 1]}, pia: {kind: porter, pos: [1, 1]}}\n" \
  "actions: {drink: {by: porter, goto: well, takes: 2s}}\n"            \
  "goals: {quench: {for: porter, do: drink, cooldown: 0s}}\n"
  TroupeClient *before = game_host("map: {size: [9, 9]}\n" WALKERS, (TroupeHostOptions){0});
  game_run(before, 5);
  Buffer save = game_save(before);
  Game after = {.host = game_host("world: {space: host}\n" WALKERS, (TroupeHostOptions){0})};
  game_carry_out(after.host, troupe_load(after.host, save.data, save.size, true));
  put(&after, "pia", (TroupeVector){-20, 0, 0});
  assert_string_equal(expect_finish(&after, "fail", "drink"), "It is out of reach.");
  expect_walk(&after, "well", (TroupeVector){2, 1, 0});
  troupe_close(before);
  troupe_close(after.host);
  buffer_free(&save);
}

static void a_position_past_the_bounds_is_refused(void **state) {
  Game *game = *state;
  put(game, "tom", (TroupeVector){20, -7.5F, 20});
  assert_non_null(
      strstr(game_await(game->host, game->host, TROUPE_OTHER, "warning")->text,
             "[20, -7.5, 20] is outside `world.bounds`, which reach from [-60, -5, -60] to [60, 15, 60]"));
}

#define GAME_TEST(test) cmocka_unit_test_setup_teardown(test, begin, verify_and_end)

int main(void) {
  const struct CMUnitTest tests[] = {
      GAME_TEST(the_host_says_when_a_walker_is_near_enough),
      GAME_TEST(a_failed_walk_fails_its_action),
      GAME_TEST(plans_go_by_the_hosts_costs),
      GAME_TEST(a_walk_follows_a_target_in_sight),
      GAME_TEST(a_walk_leads_to_where_the_target_was_last_seen),
      GAME_TEST(a_walk_goes_on_after_loading),
      GAME_TEST(positions_and_beliefs_outlast_new_bounds),
      cmocka_unit_test(walkers_on_a_map_become_the_hosts),
      GAME_TEST(a_position_past_the_bounds_is_refused),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
