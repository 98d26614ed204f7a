#include "server/agents/agents.h"

#include "server/planner/planner.h"
#include "server/session/reload.h"
#include "server/session/save.h"
#include "tests/support/random.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

// Has a use for every stage of a step and every standing of a goal.
static const char WORKSHOP[] =
    "world:\n"
    "  player: {kind: worker, pos: [1, 1]}\n"
    "  fields: {open: {type: bool, start: true}, bell: bool, stock: int, promised: int}\n"
    "map: {size: [16, 8]}\n"
    "kinds:\n"
    "  tree: {fields: {wood: {type: int, start: 40}}}\n"
    "  bench: {}\n"
    "  worker:\n"
    "    speed: 10\n"
    "    roam: {}\n"
    "    fields: {wood: int, chairs: int, joy: int, paid: int, zeal: int, friend: worker}\n"
    "entities:\n"
    "  oak: {kind: tree, pos: [12, 1]}\n"
    "  elm: {kind: tree, pos: [14, 6]}\n"
    "  ash: {kind: tree, pos: [15, 0]}\n"
    "  bench: {kind: bench, pos: [3, 4]}\n"
    "  a: {kind: worker, pos: [5, 5], friend: b}\n"
    "  b: {kind: worker, pos: [6, 5], friend: c}\n"
    "  c: {kind: worker, pos: [7, 5], friend: a}\n"
    "actions:\n"
    "  chop: {by: worker, with: {tree: nearest tree}, needs: [world.open, tree.wood > 0], goto: tree,\n"
    "         claims: tree, effects: [wood += 1, tree.wood -= 1], takes: (3 + random(9)) ticks}\n"
    "  build: {by: worker, needs: wood >= 2, goto: bench, claims: bench,\n"
    "          effects: [wood -= 2, chairs += 1], takes: 1s}\n"
    "  dance: {by: worker, together: friend, effects: joy += 1, takes: 1s, timeout: 1s}\n"
    "  dun: {by: worker, expects: paid += 1, timeout: 0.5s}\n"
    "  hush: {by: worker, takes: host, timeout: 0.5s, effects: world.bell = false}\n"
    "  draw: {by: worker, needs: world.stock > 0, effects: [world.stock -= 1, joy -= 1]}\n"
    "goals:\n"
    "  furnish: {for: worker, when: zeal > 0, while: zeal < 4, want: chairs >= 1, priority: zeal}\n"
    "  party: {for: worker, when: zeal = 0, do: dance, cooldown: 3s, priority: 1}\n"
    "  earn: {for: a, when: zeal = 4, while: zeal = 4, want: paid >= 1, priority: 2}\n"
    "  quiet: {for: b, want: not world.bell, priority: 2, pressing: true}\n"
    "  supply: {for: c, do: draw, cooldown: 2s, search: shallow, counts_on: world.stock += world.promised}\n"
    "  idle: {for: c, when: zeal = 4, keep: wood >= 1, priority: 3}\n";

static const char *const WORKERS[] = {"a", "b", "c"};

// What the host or the player does next, at random.
static Command disturbance(Random *random, Buffer *text) {
  const char *worker = WORKERS[random_below(random, LENGTH_OF(WORKERS))];
  int32_t number = random_below(random, 5);
  const char *who = "host";
  buffer_truncate(text, 0);
  switch (random_below(random, 12)) {
  case 0:
  case 1:
    buffer_format(text, "set %s.zeal = %d", worker, number);
    break;
  case 2:
  case 3:
    buffer_format(text, "set %s.%s = 0", worker, number ? "chairs" : "wood");
    break;
  case 4:
    buffer_format(text, "set world.open = %s", number > 1 ? "true" : "false");
    break;
  case 5:
    buffer_format(text, "set world.bell = %s", number > 2 ? "true" : "false");
    break;
  case 6:
    buffer_format(text, "set world.%s = %d", number % 2 ? "stock" : "promised", number / 2);
    break;
  case 7:
    buffer_format(text, "set a.paid = %d", number / 3);
    break;
  case 8:
    buffer_format(text, "done %d", 1 + random_below(random, 9));
    break;
  case 9:
    buffer_format(text, "set %s.friend = %s", worker, number < 3 ? WORKERS[number] : "ann");
    break;
  default:
    who = "ann";
    buffer_add(text, (const char *const[]){"yes", "no", "talk to b", "bye", "do build {}"}[number]);
  }
  return (Command){.who = who, .text = text->data, .trusted = true};
}

static void assert_same_frame(Frame a, Frame b) {
  assert_int_equal(a.state->hash, b.state->hash);
  assert_int_equal(a.events->all.count, b.events->all.count);
  for (uint32_t i = 0; i < a.events->all.count; i++) {
    json_t *first = event_json(&a.events->all.items[i], a.state, a.tick, 0);
    json_t *second = event_json(&b.events->all.items[i], b.state, b.tick, 0);
    assert_true(json_equal(first, second));
    json_decref(first);
    json_decref(second);
  }
}

static Session *restored(const Session *session, const Buffer *saved) {
  const Sim *sim = session->sim;
  msgpack_unpacked parts;
  Error error;
  bool readable = unpack(saved->data, saved->size, &parts, &error);
  Moment moment = {sim->state, sim->tick, sim->seed, readable ? &parts.data : NULL, sim->world};
  Session *copy = session_restore(&moment, 1);
  msgpack_unpacked_destroy(&parts);
  return copy;
}

static void stop_and_restore(Session **session) {
  Buffer saved = {0};
  session_save(*session, &saved);
  Session *copy = restored(*session, &saved);
  session_free(*session);
  *session = copy;
  buffer_free(&saved);
}

static void restoring_at_every_tick_changes_nothing(void **unused) {
  World *world = world_from_text(WORKSHOP);
  Buffer text = {0};
  for (uint64_t seed = 1; seed <= (getenv("TROUPE_SOAK") ? 200 : 4); seed++) {
    Random random = {seed};
    Session *steady = session_new(world, seed, 1);
    Session *stopping = session_new(world, seed, 1);
    assert_same_frame(session_command(steady, "ann", "join"), session_command(stopping, "ann", "join"));
    for (Tick tick = 1; tick < 700; tick++) {
      stop_and_restore(&stopping);
      Command command = disturbance(&random, &text);
      uint32_t count = random_below(&random, 4) == 0;
      assert_same_frame(session_tick(steady, &command, count), session_tick(stopping, &command, count));
    }
    assert_true(agents_counts(steady->sim->agents).steps_ended > 10);
    session_free(steady);
    session_free(stopping);
  }
  buffer_free(&text);
  world_free(world);
}

// A string of the goal's entry in the actor's explanation. The caller frees it.
static char *goal_detail(Session *session, const char *actor, const char *goal, const char *key) {
  json_t *explanation = agents_explain(session->sim->agents, state_find(session->sim->state, actor));
  const json_t *goals = json_object_get(explanation, "goals");
  char *found = NULL;
  for (size_t i = 0; !found && i < json_array_size(goals); i++)
    if (!strcmp(json_string_value(json_object_get(json_array_get(goals, i), "goal")), goal))
      found = string_copy(json_string_value(json_object_get(json_array_get(goals, i), key)));
  json_decref(explanation);
  assert_non_null(found);
  return found;
}

static bool goal_says(Session *session, const char *actor, const char *goal, const char *key,
                      const char *part) {
  char *detail = goal_detail(session, actor, goal, key);
  bool says = strstr(detail, part);
  free(detail);
  return says;
}

static bool holds_of(const Session *session, const char *worker, const char *condition) {
  Buffer text = {0};
  buffer_format(&text, "%s.%s", worker, condition);
  bool holds = session_holds(session, text.data);
  buffer_free(&text);
  return holds;
}

// The reference looks at every condition in every tick, where the engine sleeps until it is woken.
static void sleeping_actors_miss_nothing(void **unused) {
  World *world = world_from_text(WORKSHOP);
  Buffer text = {0};
  for (uint64_t seed = 1; seed <= (getenv("TROUPE_SOAK") ? 200 : 4); seed++) {
    Random random = {seed};
    Session *session = session_new(world, seed, 1);
    session_command(session, "ann", "join");
    bool begun[LENGTH_OF(WORKERS)] = {0};
    Tick wrongly_stuck[LENGTH_OF(WORKERS)] = {0};
    Tick behind[LENGTH_OF(WORKERS)] = {0};
    for (Tick tick = 1; tick < 700; tick++) {
      Command command = disturbance(&random, &text);
      session_tick(session, &command, random_below(&random, 4) == 0);
      for (size_t i = 0; i < LENGTH_OF(WORKERS); i++) {
        const char *worker = WORKERS[i];
        begun[i] = (begun[i] || holds_of(session, worker, "zeal > 0")) &&
                   holds_of(session, worker, "zeal < 4") && holds_of(session, worker, "chairs < 1");
        bool resting = goal_says(session, worker, "furnish", "state", "dormant") ||
                       goal_says(session, worker, "furnish", "state", "met");
        assert_int_equal(begun[i], !resting);
        bool possible = session_holds(session, "world.open") || holds_of(session, worker, "wood >= 2");
        bool idle = actions_stage(session->sim, state_find(session->sim->state, worker)) == STAGE_IDLE;
        bool stuck = goal_says(session, worker, "furnish", "state", "stuck");
        bool pursued = goal_says(session, worker, "furnish", "state", "pursued");
        wrongly_stuck[i] = stuck && possible && idle ? wrongly_stuck[i] + 1 : 0;
        assert_true(wrongly_stuck[i] <= TICKS_PER_SECOND);
        // A step that another actor's choice ends is followed up in the next tick.
        behind[i] = pursued && (idle || !possible) ? behind[i] + 1 : 0;
        assert_true(behind[i] <= 1);
      }
    }
    session_free(session);
  }
  buffer_free(&text);
  world_free(world);
}

static void damaged_saves_do_no_harm(void **unused) {
  World *world = world_from_text(WORKSHOP);
  Random random = {7};
  Buffer text = {0};
  Session *session = session_new(world, 1, 1);
  session_command(session, "ann", "join");
  for (Tick tick = 1; tick < (getenv("TROUPE_SOAK") ? 50000 : 600); tick++) {
    Command command = disturbance(&random, &text);
    session_tick(session, &command, random_below(&random, 4) == 0);
    Buffer saved = {0};
    pack_map(&saved, 2);
    pack_string(&saved, "actions");
    actions_save(session->sim, &saved);
    pack_string(&saved, "agents");
    agents_save(session->sim, &saved);
    char *byte = &saved.data[random_below(&random, (int32_t)saved.size)];
    *byte = (char)(*byte >= 0 ? random_below(&random, 12) : *byte);
    Session *copy = restored(session, &saved);
    for (int i = 0; i < 4; i++) {
      command = disturbance(&random, &text);
      assert_int_equal(session_tick(copy, &command, 1).tick, tick + i + 1);
    }
    session_free(copy);
    buffer_free(&saved);
  }
  session_free(session);
  buffer_free(&text);
  world_free(world);
}

// One actor has a long search, which ends without a plan. A crowd has many short ones.
static const char THINKERS[] =
    "world: {fields: {noise: int, key: bool}}\n"
    "kinds:\n"
    "  thinker: {fields: {x: int, y: int, z: int}}\n"
    "  hand: {fields: {wood: int, chairs: int}}\n"
    "  bench: {}\n"
    "entities:\n"
    "  sage: {kind: thinker}\n"
    "  bench: {kind: bench}\n"
    "  hand: {kind: hand, count: 600}\n"
    "actions:\n"
    "  left: {by: thinker, effects: [x += 2, y += 1]}\n"
    "  right: {by: thinker, effects: [x += 4, z += 1]}\n"
    "  chop: {by: hand, effects: wood += 1, takes: (1 + random(5)) ticks}\n"
    "  build: {by: hand, needs: wood >= 3, claims: bench if chairs = 1 else none, effects: [wood -= 3, "
    "chairs += 1]}\n"
    "goals:\n"
    "  ponder: {for: thinker, want: x * x + y * z * 0 = 2 * x + 1 + 2 * y * z, search: optimal}\n"
    "  furnish: {for: hand, do: build}\n";

static void threads_change_nothing(void **unused) {
  World *world = world_from_text(THINKERS);
  Session *sessions[] = {session_new(world, 3, 1), session_new(world, 3, 2), session_new(world, 3, 8)};
  for (Tick tick = 0; tick < 25; tick++) {
    Frame alone = session_tick(sessions[0], NULL, 0);
    assert_same_frame(alone, session_tick(sessions[1], NULL, 0));
    assert_same_frame(alone, session_tick(sessions[2], NULL, 0));
    assert_int_equal(agents_counts(sessions[0]->sim->agents).work,
                     agents_counts(sessions[2]->sim->agents).work);
  }
  assert_true(agents_counts(sessions[0]->sim->agents).plans > 1000);
  for (size_t i = 0; i < LENGTH_OF(sessions); i++)
    session_free(sessions[i]);
  world_free(world);
}

static void a_hard_search_spans_ticks_and_holds_nobody_up(void **unused) {
  World *world = world_from_text(THINKERS);
  Session *session = session_new(world, 3, 1);
  uint64_t work = 0;
  for (Tick tick = 0; tick < 10; tick++) {
    session_tick(session, NULL, 0);
    uint64_t spent = agents_counts(session->sim->agents).work - work;
    assert_in_range(spent, 1, PLAN_WORK_LIMIT / 5);
    work += spent;
  }
  assert_true(goal_says(session, "sage", "ponder", "state", "planning"));
  assert_true(session_holds(session, "all(h.wood + h.chairs > 0 for h in hand)"));
  session_free(session);
  world_free(world);
}

static void restoring_in_the_middle_of_a_search_changes_nothing(void **unused) {
  World *world = world_from_text(THINKERS);
  Session *steady = session_new(world, 3, 1);
  Session *stopping = session_new(world, 3, 1);
  for (Tick tick = 0; tick < 8; tick++) {
    assert_same_frame(session_tick(steady, NULL, 0), session_tick(stopping, NULL, 0));
    if (tick % 3 == 0)
      stop_and_restore(&stopping);
  }
  Buffer saved[2] = {{0}, {0}};
  agents_save(steady->sim, &saved[0]);
  agents_save(stopping->sim, &saved[1]);
  assert_int_equal(saved[0].size, saved[1].size);
  assert_memory_equal(saved[0].data, saved[1].data, saved[0].size);
  assert_true(goal_says(stopping, "sage", "ponder", "state", "planning"));
  buffer_free(&saved[0]);
  buffer_free(&saved[1]);
  session_free(steady);
  session_free(stopping);
  world_free(world);
}

// A ring of streets with a hundred homes each, one bakery, and its customers on the far side.
static World *vast_town(void) {
  enum { STREETS = 300, HOMES = 100 };
  Buffer text = {0};
  buffer_add(&text, "kinds:\n"
                    "  room: {fields: {exits: set of room, loaves: int}}\n"
                    "  person: {fields: {fed: bool}}\n"
                    "actions:\n"
                    "  walk: {by: person, with: {to: room}, needs: to in at.exits, effects: at = to}\n"
                    "  eat: {by: person, needs: at.loaves > 0, effects: [at.loaves -= 1, fed = true]}\n"
                    "goals: {dine: {for: person, want: fed}}\n"
                    "entities:\n"
                    "  person: {kind: person, count: 6, at: s150}\n");
  for (int street = 0; street < STREETS; street++) {
    buffer_format(&text, "  h%d: {kind: room, count: %d, exits: [s%d]}\n", street, HOMES, street);
    buffer_format(&text, "  s%d: {kind: room, loaves: %d, exits: [s%d, s%d", street, street ? 0 : 9,
                  (street + 1) % STREETS, (street + STREETS - 1) % STREETS);
    for (int home = 1; home <= HOMES; home++)
      buffer_format(&text, ", h%d_%d", street, home);
    buffer_add(&text, "]}\n");
  }
  World *world = world_from_text(buffer_string(&text));
  buffer_free(&text);
  return world;
}

static void exploring_spans_ticks_and_survives_restoring(void **unused) {
  World *world = vast_town();
  Session *steady = session_new(world, 3, 1);
  Session *stopping = session_new(world, 3, 2);
  uint64_t work = 0;
  for (Tick tick = 0; tick < 24; tick++) {
    assert_same_frame(session_tick(steady, NULL, 0), session_tick(stopping, NULL, 0));
    assert_in_range(agents_counts(steady->sim->agents).work - work, 0, PLAN_WORK_LIMIT / 5);
    work = agents_counts(steady->sim->agents).work;
    if (tick < 2) {
      assert_true(goal_says(stopping, "person_6", "dine", "state", "planning"));
      stop_and_restore(&stopping);
    }
  }
  assert_true(session_holds(stopping, "all(p.at != s150 for p in person)"));
  session_free(steady);
  session_free(stopping);
  world_free(world);
}

static const char LOCKED_OUT[] =
    "world: {fields: {noise: int, key: bool}}\n"
    "kinds: {person: {fields: {inside: bool, warm: bool, fear: int}}}\n"
    "entities: {ned: {kind: person, fear: 10}}\n"
    "actions:\n"
    "  enter: {by: person, needs: world.key, effects: inside = true, takes: 1s}\n"
    "  bask: {by: person, needs: inside, effects: warm = true}\n"
    "goals:\n"
    "  shelter: {for: person, want: warm, priority: 2}\n"
    "  flee: {for: person, when: fear >= 40, do: enter}\n";

static void a_stuck_actor_costs_nothing_until_something_relevant_changes(void **unused) {
  World *world = world_from_text(LOCKED_OUT);
  Session *session = session_new(world, 1, 1);
  session_run(session, 5);
  uint64_t thoughts = agents_counts(session->sim->agents).thoughts;
  for (int i = 0; i < 100; i++)
    session_command(session, "host", "set world.noise += 1");
  assert_int_equal(agents_counts(session->sim->agents).thoughts, thoughts);
  session_command(session, "host", "set world.key = true");
  assert_true(session_holds(session, "ned.doing = enter"));
  session_free(session);
  world_free(world);
}

static void explanations_give_causes_with_values(void **unused) {
  World *world = world_from_text(LOCKED_OUT);
  Session *session = session_new(world, 1, 1);
  session_run(session, 1);
  assert_true(goal_says(session, "ned", "shelter", "state", "stuck"));
  assert_true(goal_says(session, "ned", "shelter", "text", "world.key"));
  assert_true(goal_says(session, "ned", "flee", "reason",
                        "Because ned.fear is 10, flee cannot begin: it needs fear >= 40."));
  session_command(session, "host", "set world.key = true");
  session_command(session, "host", "set ned.fear = 50");
  assert_true(goal_says(session, "ned", "flee", "text", "shelter is more urgent"));
  json_t *explanation = agents_explain(session->sim->agents, state_find(session->sim->state, "ned"));
  const json_t *first = json_array_get(json_object_get(explanation, "plan"), 0);
  assert_string_equal(json_string_value(json_object_get(first, "serves")), "inside, for bask");
  assert_string_equal(json_string_value(json_object_get(first, "progress")), "running until tick 21");
  assert_string_equal(json_string_value(json_array_get(json_object_get(first, "effects"), 0)),
                      "inside = true");
  json_decref(explanation);
  session_free(session);
  world_free(world);
}

static void reloading_keeps_the_running_step_and_what_it_has_waited_for(void **unused) {
  World *world = world_from_text("kinds: {person: {fields: {coins: int, thanks: int}}}\n"
                                 "entities: {ned: {kind: person}}\n"
                                 "actions: {beg: {by: person, expects: coins += 3, effects: thanks += 1}}\n"
                                 "goals: {live: {for: person, want: thanks = 1}}\n");
  World *edited = world_from_text("kinds: {person: {fields: {age: int, thanks: int, coins: int}}}\n"
                                  "entities: {ned: {kind: person}}\n"
                                  "actions:\n"
                                  "  sit: {by: person}\n"
                                  "  beg: {by: person, expects: coins += 3, effects: thanks += 1}\n"
                                  "goals: {live: {for: person, want: thanks = 1}}\n");
  Session *session = session_new(world, 1, 1);
  session_run(session, 1);
  session_command(session, "host", "set ned.coins = 2");
  Buffer losses = {0};
  Error error;
  Session *reloaded = session_reload(session, NULL, edited, true, &losses, &error);
  assert_int_equal(session_tick(reloaded, NULL, 0).events->all.count, 0);
  session_command(reloaded, "host", "set ned.coins = 3");
  assert_true(session_holds(reloaded, "ned.thanks = 1"));
  buffer_free(&losses);
  session_free(reloaded);
  session_free(session);
  world_free(edited);
  world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(restoring_at_every_tick_changes_nothing),
      cmocka_unit_test(sleeping_actors_miss_nothing),
      cmocka_unit_test(damaged_saves_do_no_harm),
      cmocka_unit_test(threads_change_nothing),
      cmocka_unit_test(a_hard_search_spans_ticks_and_holds_nobody_up),
      cmocka_unit_test(restoring_in_the_middle_of_a_search_changes_nothing),
      cmocka_unit_test(exploring_spans_ticks_and_survives_restoring),
      cmocka_unit_test(a_stuck_actor_costs_nothing_until_something_relevant_changes),
      cmocka_unit_test(explanations_give_causes_with_values),
      cmocka_unit_test(reloading_keeps_the_running_step_and_what_it_has_waited_for),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
