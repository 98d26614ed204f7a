// A live session is carried over through a draft, and its systems directly. That must give the very session
// that carrying over its keyframe gives, and leave the old one as it is.
#include "server/session/reload.h"
#include "tests/support/playing.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

// Each «a¦b¦…» is a choice, and an edit makes some of them anew. All those of `rat` and `mouse` are one.
static const char FARM[] =
    "world:\n"
    "  player: {kind: visitor, pos: «[1, 1]¦[2, 2]»}\n"
    "  fields: {motto: {type: text, start: «Work¦Rest»}}\n"
    "map: {size: «[16, 16]¦[14, 16]¦[16, 20]»}\n"
    "kinds:\n"
    "  post: {solid: true, fields: {grain: {type: int, start: «3¦5»}}}\n"
    "  gate: {solid: shut, fields: {shut: {type: bool, start: «true¦false»}}}\n"
    "  sack: {fields: {mood: «[full, empty]¦[full, torn, empty]¦[empty, full]»}}\n"
    "  sign: {fields: {to: post}}\n"
    "  visitor: {speed: 8, sight: 5}\n"
    "  «rat¦mouse»: {is: pest, was: «mouse¦rat»}\n"
    "  pest:\n"
    "    speed: «10¦20»\n"
    "    solid: «false¦true»\n"
    "    fields: {age: {type: int, start: 0, drifts: {to: 99, by: 1, every: «3¦7» ticks}}}\n"
    "    emits: {dirt: {strength: «50¦90», radius: «2¦3», decay: 30}}\n"
    "    roam: {prefer: [{highest: random(100)}]}\n"
    "  hand:\n"
    "    speed: 10\n"
    "    fields:\n"
    "      «¦hat: bool¦hat: {type: int, start: 2}»\n"
    "      load: {type: «int¦int¦number», max: «9¦9¦1»}\n"
    "      boss: {type: post, start: «barn¦silo¦well»}\n"
    "      known: {type: set of post, start: «[barn]¦[barn, silo]¦[well]»}\n"
    "      rest: {type: int, start: «4¦6», drifts: {to: 0, by: 1, every: (2 + «1¦2» * count(sack)) ticks}}\n"
    "  «¦scarecrow: {}»\n"
    "entities:\n"
    "  barn: {kind: post, pos: «[4, 4]¦[5, 4]»}\n"
    "  silo: {kind: post, pos: [10, 9], grain: «1¦2»}\n"
    "  well: {kind: post, pos: [8, 3]}\n"
    "  door: {kind: gate, pos: [7, 7]}\n"
    "  big: {kind: sack, «at: barn¦at: silo¦pos: [3, 9]»}\n"
    "  small: {kind: sack, «at: big¦at: barn»}\n"
    "  «¦stone: {kind: post, pos: [6, 6]}¦stone: {kind: post, pos: [9, 9]}»\n"
    "  «¦sack_2: {kind: sack}¦sack_5: {kind: sack}»\n"
    "  arrow: {kind: sign, to: «barn}¦well}¦pump}\n  pump: {kind: post}»\n"
    "  hired: {kind: hand, count: «2¦3», pos: [2, 5]}\n"
    "scatter:\n"
    "  - {kind: hand, count: 4, boss: «barn¦silo»}\n"
    "  - {kind: pest, count: 12}\n"
    "goals:\n"
    "  «work¦work¦toil»: {for: hand, want: boss.grain >= «12¦15»}\n"
    "  hunt: {for: hand, with: {foe: nearest pest}, while: 'distance(self, foe) <= «1¦2»', do: swat, "
    "priority: 2}\n"
    "actions:\n"
    "  «reap¦reap¦mow»: {by: hand, with: {from: nearest post}, needs: load = 0, goto: from, claims: from,\n"
    "         effects: [load = 2, rest = 5, known += from], takes: «2¦5» ticks}\n"
    "  store: {by: hand, needs: load > 0, goto: boss, effects: [boss.grain += 2, load = 0], takes: «3 "
    "ticks¦host»}\n"
    "  swat: {by: hand, with: {foe: nearest pest}, effects: remove foe, takes: 4 ticks}\n"
    "  take: {by: visitor, with: {what: sack}, effects: what.at = self}\n"
    "  turn: {by: visitor, with: {what: sack, how: «[full, empty]¦[empty, full]¦[full]»}, effects: what.mood "
    "= how,\n"
    "         takes: 6 ticks}\n"
    "  swing: {by: visitor, effects: door.shut = not door.shut}\n"
    "rules:\n"
    "  eat: {for: post, when: grain >= 12, effects: [grain = 0, spawn sack near self]}\n"
    "  breed: {for: world, every: 5 ticks, when: count(p for p in pest if p.tile.dirt > 60) < 14,\n"
    "          effects: spawn «rat¦mouse» near barn}\n"
    "  deal: {for: world, every: 9 ticks, when: sum(h.rest for h in hand if h.boss.grain > 1) < 20,\n"
    "         effects: spawn sack near barn}\n"
    "  rot: {for: sack, every: (20 + random(200)) ticks, effects: remove self}\n"
    "  dry: {for: well, every: 70 ticks, effects: remove self}\n"
    "  «grey¦grey¦aged»: {for: pest, when: age > 3, fire: once, effects: age += 1}\n"
    "dialogue:\n"
    "  «moan¦moan¦sigh»: {for: hand, when: load > 0, lines: [«Heavy.¦So heavy.»]«¦, after: rest += 1»}\n";

enum { MAX_CHOICES = 64, OPTIONS_MULTIPLE = 6, TICKS_COMPARED = 12 };

static const char *after_option(const char *option) {
  const char *bar = strstr(option, "¦");
  const char *end = strstr(option, "»");
  return bar && bar < end ? bar : end;
}

static World *farm_with(const int32_t *choices) {
  Buffer yaml = {0};
  int32_t vermin = *choices++;
  const char *rest = FARM;
  for (const char *open; (open = strstr(rest, "«")); choices++) {
    buffer_append(&yaml, rest, (size_t)(open - rest));
    const char *first = open + strlen("«");
    const char *end = strstr(first, "»");
    const char *option = first;
    bool is_vermin =
        strncmp(first, "rat¦", strlen("rat¦")) == 0 || strncmp(first, "mouse", strlen("mouse")) == 0;
    for (int32_t left = is_vermin ? vermin : *choices; left; left--)
      option = after_option(option) == end ? first : after_option(option) + strlen("¦");
    buffer_append(&yaml, option, (size_t)(after_option(option) - option));
    rest = end + strlen("»");
  }
  buffer_add(&yaml, rest);
  World *world = world_from_text(yaml.data);
  buffer_free(&yaml);
  return world;
}

// An entity's watches are saved in no particular order, so only the course of a session shows those.
static msgpack_unpacked without_watches(const Buffer *parts) {
  msgpack_unpacked unpacked;
  assert_true(unpack(parts->data, parts->size, &unpacked, &(Error){0}));
  packed_get(&unpacked.data, "wakeups")->via.array.ptr[0].type = MSGPACK_OBJECT_NIL;
  return unpacked;
}

static void assert_saved_as(const Session *session, const SavedSession *expected) {
  SavedSession saved = session_save_whole(session);
  assert_int_equal(saved.hash, expected->hash);
  assert_int_equal(saved.state.size, expected->state.size);
  assert_memory_equal(saved.state.data, expected->state.data, saved.state.size);
  msgpack_unpacked parts[] = {without_watches(&saved.parts), without_watches(&expected->parts)};
  assert_true(msgpack_object_equal(parts[0].data, parts[1].data));
  msgpack_unpacked_destroy(&parts[0]);
  msgpack_unpacked_destroy(&parts[1]);
  saved_session_free(&saved);
}

static void assert_same_session(const Session *session, const Session *other) {
  SavedSession expected = session_save_whole(other);
  assert_saved_as(session, &expected);
  saved_session_free(&expected);
}

typedef struct Trial {
  Session *session;
  Crowd crowd;
  Random random;
  uint32_t accepted;
} Trial;

static void play_on(Trial *trial, int32_t most_ticks, Groundwork *groundwork) {
  for (int32_t left = random_below(&trial->random, most_ticks + 1); left > 0; left--) {
    crowd_decide(&trial->crowd, trial->session);
    session_tick(trial->session, trial->crowd.commands.items, trial->crowd.commands.count);
    groundwork_follow(groundwork, trial->session);
  }
}

static Session *carry_keyframe(const Sim *sim, const SavedSession *saved, const World *edited,
                               bool accepts_losses, Buffer *losses) {
  msgpack_unpacked parts;
  assert_true(unpack(saved->parts.data, saved->parts.size, &parts, &(Error){0}));
  Moment moment = {sim->state, sim->tick, sim->seed, &parts.data, .world = sim->world};
  Session *session = session_carry_over(&moment, edited, accepts_losses, 1, losses, &(Error){0});
  msgpack_unpacked_destroy(&parts);
  return session;
}

static void assert_same_course(Trial *trial, Session *plain) {
  assert_same_session(trial->session, plain);
  for (Tick tick = 0; tick < TICKS_COMPARED; tick++) {
    crowd_decide(&trial->crowd, plain);
    const Command *commands = trial->crowd.commands.items;
    Frame expected = session_tick(plain, commands, trial->crowd.commands.count);
    Frame actual = session_tick(trial->session, commands, trial->crowd.commands.count);
    assert_int_equal(actual.state->hash, expected.state->hash);
    assert_int_equal(actual.events->all.count, expected.events->all.count);
  }
  assert_same_session(trial->session, plain);
}

// False if both refuse it.
static bool edit_both_ways(Trial *trial, const World *edited) {
  Groundwork groundwork = groundwork_for(trial->session);
  play_on(trial, 20, &groundwork);
  groundwork_lay(&groundwork, edited);
  for (int32_t rounds = random_below(&trial->random, 3); rounds > 0; rounds--) {
    groundwork_catch_up(&groundwork, trial->session);
    play_on(trial, 10, &groundwork);
  }
  bool accepts_losses = random_below(&trial->random, 4);
  SavedSession before = session_save_whole(trial->session);
  Buffer losses[2] = {0};
  Session *fast =
      session_reload(trial->session, &groundwork, edited, accepts_losses, &losses[0], &(Error){0});
  groundwork_free(&groundwork);
  assert_saved_as(trial->session, &before);
  Session *plain = carry_keyframe(trial->session->sim, &before, edited, accepts_losses, &losses[1]);
  assert_string_equal(buffer_string(&losses[0]), buffer_string(&losses[1]));
  assert_int_equal(!fast, !plain);
  if (fast) {
    session_free(trial->session);
    trial->session = fast;
    trial->accepted++;
    assert_same_course(trial, plain);
  }
  session_free(plain);
  saved_session_free(&before);
  buffer_free(&losses[0]);
  buffer_free(&losses[1]);
  return fast;
}

static Trial trial_begin(const World *world, uint64_t seed) {
  Trial trial = {session_new(world, seed, 1), {.random = {seed}}, .random = {seed + 1}};
  session_run(trial.session, 1);
  return trial;
}

static void trial_end(Trial *trial) {
  assert_true(trial->accepted);
  session_free(trial->session);
  crowd_free(&trial->crowd);
}

static void edit_a_farm(uint64_t seed) {
  int32_t choices[MAX_CHOICES] = {0};
  World *world = farm_with(choices);
  Trial trial = trial_begin(world, seed);
  for (int edit = 0; edit < 6; edit++) {
    for (int32_t left = 1 + random_below(&trial.random, 20); left > 0; left--)
      choices[random_below(&trial.random, MAX_CHOICES)] = random_below(&trial.random, OPTIONS_MULTIPLE);
    World *edited = farm_with(choices);
    bool is_accepted = edit_both_ways(&trial, edited);
    world_free(is_accepted ? world : edited);
    world = is_accepted ? edited : world;
  }
  trial_end(&trial);
  world_free(world);
}

static void any_edit_gives_the_same_session_both_ways(void **state) {
  (void)state;
  uint64_t seeds = getenv("TROUPE_SOAK") ? 2000 : 25;
  for (uint64_t seed = 1; seed <= seeds; seed++)
    edit_a_farm(seed);
}

static void a_players_name_is_refused_only_while_that_player_exists(void **state) {
  (void)state;
  World *world = world_from_text("kinds: {person: {}}\nworld: {player: {kind: person}}\n"
                                 "entities: {bo: {kind: person}}\n");
  World *edited = world_from_text("kinds: {person: {}}\nworld: {player: {kind: person}}\n"
                                  "entities: {ann: {kind: person, was: bo}}\n");
  for (int is_removed = 0; is_removed < 2; is_removed++) {
    Session *session = session_new(world, 1, 1);
    session_run(session, 1);
    Groundwork groundwork = groundwork_for(session);
    groundwork_lay(&groundwork, edited);
    session_command(session, "ann", "join");
    groundwork_follow(&groundwork, session);
    groundwork_catch_up(&groundwork, session);
    session_command(session, "host", is_removed ? "remove ann" : "wait");
    groundwork_follow(&groundwork, session);
    Session *reloaded = session_reload(session, &groundwork, edited, false, &(Buffer){0}, &(Error){0});
    assert_int_equal(reloaded != NULL, is_removed);
    if (reloaded)
      assert_int_equal(state_find(reloaded->sim->state, "ann"), state_find(session->sim->state, "bo"));
    groundwork_free(&groundwork);
    session_free(reloaded);
    session_free(session);
  }
  world_free(edited);
  world_free(world);
}

// These have minds, conversations, steps for two and rooms.
static void the_samples_are_carried_over_the_same_both_ways(void **state) {
  (void)state;
  static const char *const NAMES[] = {"tower",
                                      "factory",
                                      "village",
                                      "harbour",
                                      "../tests/worlds/castle",
                                      "../tests/worlds/camp",
                                      "../tests/worlds/fair",
                                      "../tests/worlds/heist",
                                      "../tests/worlds/market"};
  int edits = getenv("TROUPE_SOAK") ? 300 : 10;
  for (size_t i = 0; i < LENGTH_OF(NAMES); i++) {
    World *world = sample_world(NAMES[i]);
    Trial trial = trial_begin(world, i);
    for (int edit = 0; edit < edits; edit++)
      assert_true(edit_both_ways(&trial, world));
    trial_end(&trial);
    world_free(world);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(any_edit_gives_the_same_session_both_ways),
      cmocka_unit_test(a_players_name_is_refused_only_while_that_player_exists),
      cmocka_unit_test(the_samples_are_carried_over_the_same_both_ways),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
