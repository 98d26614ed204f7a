// Stopping and restoring must change nothing: one session runs straight through, and its twin is packed
// and made anew again and again.
#include "server/session/save.h"

#include <glob.h>

#include "proto/wire/recorded.h"
#include "server/load/load.h"
#include "server/record/file/columns.h"
#include "server/record/read/difference.h"
#include "server/session/reload.h"
#include "tests/support/playing.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

// Frees `saved`, which is of the session as it is now.
static Session *restore_from(const Session *session, SavedSession saved) {
  const Sim *sim = session->sim;
  Error error;
  State *state = state_new(sim->world->schema);
  msgpack_unpacked parts;
  assert_true(state_decode(saved.state.data, saved.state.size, state, &error));
  assert_true(unpack(saved.parts.data, saved.parts.size, &parts, &error));
  Session *restored =
      session_restore(&(Moment){state, sim->tick, sim->seed, &parts.data, .world = sim->world}, 1);
  msgpack_unpacked_destroy(&parts);
  state_free(state);
  saved_session_free(&saved);
  return restored;
}

static Session *stop_and_restore(const Session *session) {
  return restore_from(session, session_save_whole(session));
}

typedef struct Trial {
  const World *world;
  uint64_t seed;
  Tick ticks;
  int32_t stop_one_in;
  bool with_reloads;
} Trial;

static void assert_same_tick(const Trial *trial, Session *straight, Session *twin, const Crowd *crowd) {
  Frame expected = session_tick(straight, crowd->commands.items, crowd->commands.count);
  Frame actual = session_tick(twin, crowd->commands.items, crowd->commands.count);
  Difference difference = {0};
  if (events_differ(&expected, &actual, false, &difference) ||
      (expected.state->hash != actual.state->hash &&
       states_differ(expected.state, actual.state, &difference)))
    fail_msg("seed %llu, stopping 1 in %d, reloads %d: at tick %d, %s is %s, but after restoring %s",
             (unsigned long long)trial->seed, trial->stop_one_in, trial->with_reloads, expected.tick,
             difference.field.data, difference.recorded.data, difference.simulated.data);
  assert_int_equal(expected.state->hash, actual.state->hash);
  difference_free(&difference);
}

static void replace(Session **session, Session *with) {
  assert_non_null(with);
  session_free(*session);
  *session = with;
}

static void run_trial(Trial trial) {
  Session *straight = session_new(trial.world, trial.seed, 1);
  Session *twin = session_new(trial.world, trial.seed, 1);
  Crowd crowd = {.random = {trial.seed}};
  Random chance = {trial.seed + 1};
  for (Tick tick = 0; tick < trial.ticks; tick++) {
    crowd_decide(&crowd, straight);
    assert_same_tick(&trial, straight, twin, &crowd);
    if (trial.with_reloads && !random_below(&chance, 100)) {
      Buffer losses = {0};
      Error error;
      replace(&straight, session_reload(straight, NULL, trial.world, true, &losses, &error));
      assert_string_equal(buffer_string(&losses), "");
      replace(&twin, stop_and_restore(straight));
    } else if (!random_below(&chance, trial.stop_one_in)) {
      replace(&twin, stop_and_restore(twin));
    }
  }
  crowd_free(&crowd);
  session_free(straight);
  session_free(twin);
}

static void stopping_changes_nothing(void **name) {
  World *world = sample_world(*name);
  bool is_soak = getenv("TROUPE_SOAK");
  uint64_t seeds = is_soak ? 40 : 1;
  for (uint64_t seed = 1; seed <= seeds; seed++) {
    run_trial((Trial){world, seed, is_soak ? 1500 : 500, .stop_one_in = 1});
    run_trial((Trial){world, seed + 100, 4000, .stop_one_in = 37});
    run_trial((Trial){world, seed + 200, 2000, .stop_one_in = 37, .with_reloads = true});
  }
  world_free(world);
}

static void assert_same_session(Session *first, Session *second) {
  Buffer parts[2] = {{0}};
  session_save(first, &parts[0]);
  session_save(second, &parts[1]);
  assert_int_equal(first->sim->state->hash, second->sim->state->hash);
  assert_int_equal(parts[0].size, parts[1].size);
  assert_memory_equal(parts[0].data, parts[1].data, parts[0].size);
  buffer_free(&parts[0]);
  buffer_free(&parts[1]);
  session_free(first);
  session_free(second);
}

// Two keyframes are under way at any time, so that one ends with every tick.
static void save_every_tick_in_stages(const World *world, Tick ticks) {
  Session *session = session_new(world, 1, 1);
  Crowd crowd = {.random = {1}};
  StatePacker *packer = state_packer_new();
  StagedSession staged[2] = {0};
  Tick compared = 0;
  for (Tick tick = 0; tick < ticks; tick++) {
    if (world->player)
      crowd_decide(&crowd, session);
    session_tick(session, crowd.commands.items, crowd.commands.count);
    for (Tick i = 0; i <= LESSER(tick, 1); i++) {
      SavedSession saved;
      if (!session_save_stage(session, &staged[i], packer, &saved))
        continue;
      assert_same_session(restore_from(session, saved), stop_and_restore(session));
      compared++;
    }
  }
  assert_int_equal(compared, ticks - 1);
  staged_session_free(&staged[0]);
  staged_session_free(&staged[1]);
  state_packer_free(packer);
  crowd_free(&crowd);
  session_free(session);
}

static void saving_in_stages_gives_what_saving_at_once_does(void **unused) {
  glob_t folders;
  const char *pattern = TROUPE_SOURCE_DIR "/{worlds,tests/worlds}/*";
  assert_int_equal(glob(pattern, GLOB_BRACE | GLOB_ONLYDIR, NULL, &folders), 0);
  for (size_t i = 0; i < folders.gl_pathc; i++) {
    Diagnostics diagnostics = {0};
    World *world = world_load(folders.gl_pathv[i], &diagnostics);
    assert_non_null(world);
    save_every_tick_in_stages(world, getenv("TROUPE_SOAK") ? 5000 : 300);
    world_free(world);
    diagnostics_free(&diagnostics);
  }
  globfree(&folders);
}

#define IN_WORLD(name) \
  { "stopping_changes_nothing_in_the_" name, stopping_changes_nothing, .initial_state = (name) }

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(saving_in_stages_gives_what_saving_at_once_does),
                                     IN_WORLD("tower"),
                                     IN_WORLD("factory"),
                                     IN_WORLD("village"),
                                     IN_WORLD("harbour"),
                                     IN_WORLD("../tests/worlds/castle"),
                                     IN_WORLD("../tests/worlds/camp"),
                                     IN_WORLD("../tests/worlds/fair")};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
