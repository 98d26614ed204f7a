// What only comes into play when many act in one tick.
#include "server/agents/agents.h"
#include "server/load/load.h"
#include "server/session/reload.h"
#include "server/sim/turns.h"
#include "server/space/space.h"
#include "tests/support/machine.h"
#include "tests/support/test.h"
#include "tests/support/villages.h"
#include "tests/support/worlds.h"

// Enough that every phase is shared among threads.
enum { VILLAGES = 200, TICKS = 40, THREADS = 3 };

static int load_villages(void **state) {
  char folder[] = "/tmp/troupe-scale-XXXXXX";
  Error error;
  bool is_written = mkdtemp(folder) && villages_write(folder, VILLAGES, &error);
  *state = is_written ? world_open(folder, &error) : NULL;
  folder_remove(folder);
  return !*state;
}

static int free_villages(void **state) {
  world_free(*state);
  return 0;
}

static void check_same_course(Session *first, Session *second, Tick ticks) {
  for (Tick tick = 0; tick < ticks; tick++) {
    Frame one = session_tick(first, NULL, 0);
    Frame other = session_tick(second, NULL, 0);
    assert_int_equal(one.state->hash, other.state->hash);
    assert_int_equal(one.events->all.count, other.events->all.count);
  }
  Buffer saved[2] = {0};
  session_save(first, &saved[0]);
  session_save(second, &saved[1]);
  assert_int_equal(saved[0].size, saved[1].size);
  assert_memory_equal(saved[0].data, saved[1].data, saved[0].size);
  buffer_free(&saved[0]);
  buffer_free(&saved[1]);
}

static void reload(Session **session, Groundwork *groundwork) {
  Buffer losses = {0};
  Session *reloaded =
      session_reload(*session, groundwork, (*session)->sim->world, false, &losses, &(Error){0});
  assert_non_null(reloaded);
  assert_int_equal(losses.size, 0);
  session_free(*session);
  *session = reloaded;
}

static void threads_and_groundwork_change_nothing(void **state) {
  const World *world = *state;
  Session *alone = session_new(world, 1, 1);
  Session *shared = session_new(world, 1, THREADS);
  check_same_course(alone, shared, TICKS);
  Groundwork groundwork = groundwork_for(shared);
  groundwork_lay(&groundwork, world);
  check_same_course(alone, shared, 1);
  groundwork_follow(&groundwork, shared);
  reload(&alone, NULL);
  reload(&shared, &groundwork);
  groundwork_free(&groundwork);
  check_same_course(alone, shared, TICKS / 4);
  session_free(alone);
  session_free(shared);
}

static Session *from_keyframe(const Session *session) {
  const Sim *sim = session->sim;
  Buffer saved = {0};
  session_save(session, &saved);
  msgpack_unpacked parts;
  assert_true(unpack(saved.data, saved.size, &parts, &(Error){0}));
  Session *restored =
      session_restore(&(Moment){sim->state, sim->tick, sim->seed, &parts.data, .world = sim->world}, 1);
  msgpack_unpacked_destroy(&parts);
  buffer_free(&saved);
  return restored;
}

// All rest when the edit comes. It breaks the need of the last one's step, whose turn is last.
static void after_an_edit_npcs_think_in_turn_or_when_their_step_ends(void **state) {
  (void)state;
  enum { NPCS = 2 * TURNS_PER_TICK + 10 };
  World *worlds[2];
  for (int edited = 0; edited < 2; edited++) {
    Buffer text = {0};
    buffer_format(&text,
                  "kinds: {cat: {fields: {rested: bool, itchy: bool}}}\n"
                  "entities: {cat: {kind: cat, count: %d}, tom: {kind: cat, itchy: %s}}\n"
                  "goals: {rest: {for: cat, want: rested}}\n"
                  "actions:\n"
                  "  nap: {by: cat, needs: not itchy, effects: rested = true, takes: 1000s}\n"
                  "  scratch: {by: cat, effects: itchy = false}\n",
                  NPCS - 1, edited ? "true" : "false");
    worlds[edited] = world_from_text(text.data);
    buffer_free(&text);
  }
  Session *old = session_new(worlds[0], 1, 1);
  while (agents_counts(old->sim->agents).steps_begun < NPCS)
    session_tick(old, NULL, 0);
  Session *session = session_reload(old, NULL, worlds[1], false, &(Buffer){0}, &(Error){0});
  Session *twin = from_keyframe(session);
  session_tick(session, NULL, 0);
  assert_int_equal(agents_counts(session->sim->agents).thoughts, TURNS_PER_TICK + 1);
  session_tick(twin, NULL, 0);
  while (agents_counts(session->sim->agents).plans < NPCS)
    assert_int_equal(session_tick(session, NULL, 0).state->hash, session_tick(twin, NULL, 0).state->hash);
  session_run(session, 3);
  assert_true(session_holds(session, "all(c.doing = nap for c in cat)"));
  assert_int_equal(agents_counts(session->sim->agents).steps_begun, 2);
  session_free(twin);
  session_free(session);
  session_free(old);
  world_free(worlds[0]);
  world_free(worlds[1]);
}

// The goal makes a proximity trigger, on which the rule's `nearest` then sleeps too.
static const char NEIGHBOURS[] =
    "map: {size: [12, 12]}\n"
    "world: {fields: {meetings: int, partings: int}}\n"
    "kinds:\n"
    "  cat: {speed: 20, roam: {prefer: [{highest: random(100)}]}}\n"
    "  mouse: {speed: 20, fields: {caught: bool}, roam: {prefer: [{highest: random(100)}]}}\n"
    "scatter: [{kind: cat, count: 6}, {kind: mouse, count: 6}]\n"
    "goals:\n"
    "  hunt: {for: cat, with: {prey: nearest mouse}, while: 'distance(self, prey) <= 1', want: prey.caught}\n"
    "rules:\n"
    "  meet: {for: cat, when: 'nearest(m for m in mouse if distance(m, self) <= 1) != none',\n"
    "         effects: world.meetings += 1}\n"
    "  part: {for: cat, when: 'nearest(m for m in mouse if distance(m, self) <= 1) = none',\n"
    "         effects: world.partings += 1}\n";

// Returns the fast one of two sessions that have gone the same way. Free it with its world.
static Session *same_without_fast_paths(const char *text, Tick ticks) {
  World *plain = world_from_text(text);
  plain->shuns_fast_paths = true;
  Session *fast = session_new(world_from_text(text), 1, 1);
  Session *slow = session_new(plain, 1, 1);
  for (Tick tick = 0; tick < ticks; tick++)
    assert_int_equal(session_tick(fast, NULL, 0).state->hash, session_tick(slow, NULL, 0).state->hash);
  session_free(slow);
  world_free(plain);
  return fast;
}

static void free_with_world(Session *session) {
  World *world = (World *)session->sim->world;
  session_free(session);
  world_free(world);
}

static void walkers_who_step_together_notice_every_meeting_and_parting(void **state) {
  (void)state;
  Session *session = same_without_fast_paths(NEIGHBOURS, 400);
  assert_true(session_holds(session, "world.meetings > 100 and world.partings > 100"));
  free_with_world(session);
}

// The scores lie on both sides of what fits in 16 bits, and some overflow.
static const char ROAMERS[] =
    "map: {size: [20, 20]}\n"
    "kinds:\n"
    "  moth:\n"
    "    speed: 20\n"
    "    emits: {glow: {strength: 3000, radius: 4, decay: 40}}\n"
    "    roam:\n"
    "      skip: moth in tile\n"
    "      prefer:\n"
    "        - {where: tile.glow * 5 > 32767, lowest: tile.glow * tile.glow * 30 - random(70000)}\n"
    "        - highest: 0 - 8 * tile.glow + random(40000) - 30000\n"
    "scatter: [{kind: moth, count: 30}]\n";

static void roamers_choose_as_if_each_tile_were_scored_by_itself(void **state) {
  (void)state;
  Session *session = same_without_fast_paths(ROAMERS, 200);
  assert_true(space_counts(session->sim).steps > 4000);
  free_with_world(session);
}

enum { GLEANERS = 200 };

// How many ticks it takes until all have a plan, when the one ripe plant among so many is at that column.
static Tick ticks_to_plan(int column, int plants) {
  Buffer text = {0};
  buffer_format(
      &text,
      "map: {size: [120, 120]}\n"
      "kinds: {plant: {fields: {ripe: bool}}, gleaner: {fields: {fed: bool}}}\n"
      "entities:\n"
      "  fruit: {kind: plant, ripe: true, pos: [%d, 60]}\n"
      "  gleaner: {kind: gleaner, count: %d, pos: [1, 60]}\n"
      "scatter: [{kind: plant, count: %d}]\n"
      "goals: {eat: {for: gleaner, want: fed}}\n"
      "actions:\n"
      "  pick: {by: gleaner, with: {plant: nearest plant if plant.ripe}, goto: plant, effects: fed = true,\n"
      "         takes: 10s}\n",
      column, GLEANERS, plants);
  Session *session = session_new(world_from_text(text.data), 1, 1);
  while (agents_counts(session->sim->agents).plans < GLEANERS && session->sim->tick < TICKS_PER_SECOND)
    session_tick(session, NULL, 0);
  Tick ticks = session->sim->tick + 1;
  free_with_world(session);
  buffer_free(&text);
  return ticks;
}

static void looking_far_for_the_nearest_counts_against_a_ticks_planning(void **state) {
  (void)state;
  assert_int_equal(ticks_to_plan(5, 600), 1);
  assert_in_range(ticks_to_plan(118, 600), 2, 4);
  assert_in_range(ticks_to_plan(118, 2400), 8, 14);
}

// How many ticks a medic takes to answer an alarm, while a crowd looks for food where there is none.
static Tick ticks_to_answer(const char *filter, uint64_t *most_work) {
  Buffer text = {0};
  buffer_format(&text,
                "map: {size: [200, 200]}\n"
                "kinds: {crate: {fields: {food: int}}, looter: {fields: {fed: bool}},\n"
                "        medic: {fields: {done: bool}}}\n"
                "scatter: [{kind: crate, count: 3000}, {kind: looter, count: 300}, {kind: medic, count: 5}]\n"
                "goals: {eat: {for: looter, want: fed}, aid: {for: medic, want: done}}\n"
                "actions:\n"
                "  loot: {by: looter, with: {c: 'nearest crate if %s'}, goto: c, effects: fed = true}\n"
                "  help: {by: medic, effects: done = true}\n",
                filter);
  Session *session = session_new(world_from_text(text.data), 1, 1);
  *most_work = 0;
  do {
    uint64_t before = agents_counts(session->sim->agents).work;
    session_tick(session, NULL, 0);
    *most_work = GREATER(*most_work, agents_counts(session->sim->agents).work - before);
  } while (!session_holds(session, "all(m.done for m in medic)") && session->sim->tick < TICKS_PER_SECOND);
  Session *twin = from_keyframe(session);
  Tick ticks = session->sim->tick;
  check_same_course(session, twin, 2);
  session_free(twin);
  free_with_world(session);
  buffer_free(&text);
  return ticks;
}

static void a_crowd_that_looks_in_vain_holds_up_no_other_goal_and_keeps_to_the_budget(void **state) {
  (void)state;
  uint64_t most_work;
  assert_int_equal(ticks_to_answer("c.food > 0", &most_work), 2);
  assert_in_range(most_work, 500000, 750000);
  assert_int_equal(ticks_to_answer("c.food > 0 and distance(self, c) <= 10", &most_work), 1);
}

// So many that some share the 32 bits by which the index knows them.
static void every_name_finds_its_entity_as_others_come_and_go(void **state) {
  (void)state;
  enum { NAMES = 200000 };
  Schema *schema = schema_new();
  State *named = state_new(schema);
  char name[16];
  for (Entity id = 1; id <= NAMES; id++) {
    snprintf(name, sizeof name, "n%d", id);
    state_add(named, id, schema->kinds.items[ROOT_KIND], name);
    if (id % 3 == 0)
      state_remove(named, id / 3 * 2);
  }
  state_settle(named);
  for (Entity id = 1; id <= NAMES; id++) {
    snprintf(name, sizeof name, "n%d", id);
    assert_int_equal(state_find(named, name), id % 2 == 0 && id <= NAMES / 3 * 2 ? NONE : id);
  }
  state_free(named);
  schema_free(schema);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test_setup_teardown(threads_and_groundwork_change_nothing, load_villages, free_villages),
      cmocka_unit_test(after_an_edit_npcs_think_in_turn_or_when_their_step_ends),
      cmocka_unit_test(roamers_choose_as_if_each_tile_were_scored_by_itself),
      cmocka_unit_test(walkers_who_step_together_notice_every_meeting_and_parting),
      cmocka_unit_test(looking_far_for_the_nearest_counts_against_a_ticks_planning),
      cmocka_unit_test(a_crowd_that_looks_in_vain_holds_up_no_other_goal_and_keeps_to_the_budget),
      cmocka_unit_test(every_name_finds_its_entity_as_others_come_and_go),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
