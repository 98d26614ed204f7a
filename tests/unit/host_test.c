// What a host can do, through the public headers. Most tests run twice: in process, and against `troupe
// serve`.
#include <math.h>

#include "tests/support/games.h"
#include "tests/support/stage.h"
#include "tests/support/test.h"

#define FORT(guard_fields)                                                                                \
  "world: {player: {kind: visitor, pos: [0, 0]}}\n"                                                       \
  "map: {rows: ['........', '........', '........'], legend: {'.': floor}}\n"                             \
  "kinds:\n"                                                                                              \
  "  post: {}\n"                                                                                          \
  "  visitor: {sight: 2, fields: {coins: int}}\n"                                                         \
  "  guard: {fields: {" guard_fields ", heat: number, alert: bool, stance: [calm, wary], motto: text,\n"  \
  "                   foe: visitor, seen: set of post, dread: int per post, rounds: int, march: bool}}\n" \
  "entities:\n"                                                                                           \
  "  gate: {kind: post, pos: [1, 0]}\n"                                                                   \
  "  hild: {kind: guard, pos: [7, 2]}\n"                                                                  \
  "actions:\n"                                                                                            \
  "  patrol: {by: guard, effects: rounds += 1, takes: host, timeout: 1h}\n"                               \
  "  beg: {by: visitor, playable: true, with: {sum: 1..9}, effects: coins += sum}\n"                      \
  "goals:\n"                                                                                              \
  "  watch: {for: guard, when: march, want: rounds >= 2}\n"                                               \
  "rules:\n"                                                                                              \
  "  cool: {for: guard, when: heat > 100, effects: [heat = 1.5, motto = \"\\\"cooled\\\"\", seen -= "     \
  "gate]}\n"

static const char WORLD[] = FORT("hp: {type: int, max: 50}");

typedef struct Game {
  Stage stage;
  bool is_far;
  TroupeClient *host;
  TroupeEntity hild;
  TroupeEntity gate;
} Game;

static void find_entities(Game *game) {
  game_await(game->host, game->host, TROUPE_JOINED, NULL);
  game->hild = troupe_find(game->host, "hild");
  game->gate = troupe_find(game->host, "gate");
}

static int begin_here(void **state) {
  Game *game = *state = NEW(Game);
  game->stage = stage_new();
  game->host = game_host(WORLD, (TroupeHostOptions){.recording = game->stage.db});
  find_entities(game);
  return 0;
}

static int begin_far(void **state) {
  Game *game = *state = NEW(Game);
  *game = (Game){stage_new(), .is_far = true};
  game->host = game_serve(&game->stage, WORLD);
  find_entities(game);
  return 0;
}

static void assert_prints(Buffer output, const char *part) {
  if (!strstr(buffer_string(&output), part))
    fail_msg("`%s` is not in: %s", part, buffer_string(&output));
  buffer_free(&output);
}

// Whatever a test has done, the first session and the latest must be the same when simulated again.
static int end(void **state) {
  Game *game = *state;
  troupe_close(game->host);
  if (game->is_far)
    stage_stop(&game->stage);
  assert_prints(program_output("replay %s --verify", game->stage.db), "are the same");
  assert_prints(program_output("replay %s --verify --session 1", game->stage.db), "are the same");
  stage_remove(&game->stage);
  free(game);
  return 0;
}

static void must(Game *game, const char *command) {
  game_carry_out(game->host, troupe_command(game->host, command));
}

static void put(Game *game, TroupeEntity entity, const char *field, TroupeInput value) {
  troupe_set(game->host, entity, troupe_field_id(game->host, field), &value);
}

static void writes_every_type_and_the_latest_wins(void **state) {
  Game *game = *state;
  TroupeClient *host = game->host;
  const TroupeInput gate = {TROUPE_ENTITY, .number = game->gate};
  put(game, game->hild, "hp", (TroupeInput){TROUPE_INT, .number = 3});
  troupe_set_ints(host, troupe_field_id(host, "hp"), (TroupeEntity[]){999, game->hild}, (int32_t[]){1, 70},
                  2);
  troupe_set_numbers(host, troupe_field_id(host, "heat"), &game->hild, &(float){-0.25F}, 1);
  put(game, game->hild, "alert", (TroupeInput){TROUPE_BOOL, .number = 1});
  put(game, game->hild, "stance", (TroupeInput){TROUPE_WORD, .text = "wary"});
  put(game, game->hild, "motto", (TroupeInput){TROUPE_TEXT, .text = "Wer \"da\"? $me"});
  troupe_set_member(host, game->hild, troupe_field_id(host, "seen"), &gate,
                    &(TroupeInput){TROUPE_BOOL, .number = 1});
  troupe_set_member(host, game->hild, troupe_field_id(host, "dread"), &gate,
                    &(TroupeInput){TROUPE_INT, .number = 4});
  TroupeFieldId pos = troupe_field_id(host, "pos");
  troupe_set_positions(host, pos, &game->hild, &(TroupeVector){5, 1, 0}, 1);
  put(game, game->hild, "at", gate);
  troupe_set_positions(host, pos, &game->hild, &(TroupeVector){2.6F, 1.4F, 9}, 1);
  must(game, "expect [hild.hp = 50, hild.heat = -0.25, hild.alert, hild.stance = wary, gate in hild.seen, "
             "hild.dread[gate] = 4, hild.pos = [3, 1], hild.at = none]");
  assert_string_equal(troupe_get(host, game->hild, "motto").text, "Wer \"da\"? $me");
  TroupeVector read = {0};
  assert_int_equal(troupe_get_positions(host, pos, &game->hild, &read, 1), 1);
  assert_true(read.x == 3 && read.y == 1);
  troupe_ask_why(host, "hild", "hp", -1);
  assert_non_null(strstr(game_await(host, host, TROUPE_WHY, NULL)->text, "The host wrote that value."));
}

// The recording then has only the rule's values among its changes.
static void a_write_that_is_overwritten_in_its_tick_is_still_replayed(void **state) {
  Game *game = *state;
  for (int round = 0; round < 3; round++) {
    put(game, game->hild, "heat", (TroupeInput){TROUPE_NUMBER, .real = 200});
    put(game, game->hild, "motto", (TroupeInput){TROUPE_TEXT, .text = "burning"});
    troupe_set_member(game->host, game->hild, troupe_field_id(game->host, "seen"),
                      &(TroupeInput){TROUPE_ENTITY, .number = game->gate},
                      &(TroupeInput){TROUPE_BOOL, .number = 1});
    must(game, "expect [hild.heat = 1.5, gate not in hild.seen]");
    must(game, "expect true");
  }
  put(game, game->hild, "hp", (TroupeInput){TROUPE_INT, .number = 9});
  game_carry_out(game->host, troupe_remove(game->host, game->hild));
}

static void a_write_that_does_not_fit_is_reported(void **state) {
  static const struct {
    const char *field;
    TroupeInput value;
    const char *complaint;
  } CASES[] = {
      {"hpp", {TROUPE_INT, .number = 1}, "`guard` has no stored field `hpp`; did you mean `hp`?"},
      {"pos", {TROUPE_POSITION, .position = {-3, 2, 0}}, "[-3, 2] is off the map, which is 8 by 3"},
      {"heat", {TROUPE_NUMBER, .real = INFINITY}, "is not a finite number"},
      {"stance", {TROUPE_WORD, .text = "patrol"}, "this must be"},
      {"foe", {TROUPE_ENTITY, .number = TROUPE_WORLD}, "this must be"},
      {"seen", {TROUPE_BOOL, .number = 1}, "takes a key"},
      {"doing", {TROUPE_WORD, .text = "patrol"}, "can only be read"},
      {"motto", {TROUPE_TEXT, .text = "\xFF"}, "not UTF-8"},
  };
  Game *game = *state;
  for (size_t i = 0; i < LENGTH_OF(CASES); i++) {
    put(game, game->hild, CASES[i].field, CASES[i].value);
    const char *text = game_await(game->host, game->host, TROUPE_OTHER, "warning")->text;
    if (!strstr(text, CASES[i].complaint))
      fail_msg("%s", text);
  }
}

static void spawns_and_removes(void **state) {
  Game *game = *state;
  TroupeClient *host = game->host;
  const TroupeSetting settings[] = {
      {troupe_field_id(host, "pos"), .value = {TROUPE_POSITION, .position = {4.2F, 1, 0}}},
      {troupe_field_id(host, "heat"), .value = {TROUPE_NUMBER, .real = 0.1F}},
      {troupe_field_id(host, "dread"), {TROUPE_INT, .number = 2}, {TROUPE_ENTITY, .number = game->gate}}};
  const TroupeEvent *ack = game_ack(host, troupe_spawn(host, "guard", settings, LENGTH_OF(settings)));
  assert_string_equal(ack->text, "");
  assert_string_equal(troupe_event_string(ack, "entity"), "guard_1");
  TroupeEntity guard = (TroupeEntity)troupe_event_number(ack, "entity_id");
  assert_true(troupe_get(host, guard, "heat").real == 0.1F);
  must(game, "expect [guard_1.pos = [4, 1], guard_1.dread[gate] = 2]");
  assert_false(game_ack(host, troupe_spawn(host, "post", settings, 2))->ok);
  game_carry_out(host, troupe_remove(host, guard));
  must(game, "expect [count(guard) = 1, count(post) = 1]");
  assert_false(game_ack(host, troupe_remove(host, guard))->ok);
}

static void acts_for_players_whatever_their_names(void **state) {
  Game *game = *state;
  TroupeClient *host = game->host;
  assert_false(game_ack(host, troupe_command_as(host, "Ann Lee", "look"))->ok);
  game_carry_out(host, troupe_command_as(host, "Ann Lee", "join"));
  must(game, "as O'Neil join");
  game_carry_out(host, troupe_do_as(host, "Ann Lee", "beg", &(TroupeParameter){"sum", .number = 3}, 1));
  troupe_command(host, "as \"O'Neil\" look");
  assert_string_equal(troupe_event_string(game_await(host, host, TROUPE_TELL, NULL), "listeners.0"),
                      "O'Neil");
  must(game, "set ['O\\'Neil'.coins = \"Ann Lee\".coins + 1, hild.foe = \"Ann Lee\"]");
  Buffer text = {0};
  buffer_format(&text, "expect [@%d.coins = 4, \"Ann Lee\" = hild.foe]", troupe_find(host, "O'Neil"));
  must(game, text.data);
  buffer_free(&text);
  must(game, "view \"Ann Lee\"");
  assert_int_equal(troupe_status(host)->self, troupe_find(host, "Ann Lee"));
  must(game, "view");
  must(game, "as \"O'Neil\" leave");
  must(game, "expect [\"O'Neil\".away, not \"Ann Lee\".away]");
  assert_false(game_ack(host, troupe_command_as(host, "host", "join"))->ok);
}

static void a_reason_shows_in_stuck_and_why(void **state) {
  Game *game = *state;
  TroupeClient *host = game->host;
  troupe_command(host, "set hild.march = true");
  troupe_fail_step(host, game_await(host, host, TROUPE_START, NULL)->id, "the bridge is up");
  troupe_command(host, "pause");
  assert_string_equal(troupe_event_string(game_await(host, host, TROUPE_FINISH, "fail"), "reason"),
                      "the bridge is up");
  assert_string_equal(troupe_event_string(game_await(host, host, TROUPE_OTHER, "stuck"), "reason"),
                      "patrol failed: the bridge is up");
  Buffer save = game_save(host);
  game_carry_out(host, troupe_load(host, save.data, save.size, false));
  buffer_free(&save);
  troupe_ask_why(host, "hild", NULL, -1);
  assert_non_null(strstr(game_await(host, host, TROUPE_WHY, NULL)->text, "the bridge is up"));
}

static void a_player_sees_only_their_own_view(void **state) {
  Game *game = *state;
  TroupeClient *ann =
      troupe_join(game->host, &(TroupeOptions){.name = "ann", .token = "sixteen or more letters"});
  game_await(game->host, ann, TROUPE_JOINED, NULL);
  assert_int_equal(troupe_find(ann, "gate"), game->gate);
  assert_int_equal(troupe_find(ann, "hild"), 0);
  troupe_set(ann, game->gate, troupe_field_id(ann, "hidden"), &(TroupeInput){TROUPE_BOOL, .number = 1});
  troupe_command(ann, "look");
  assert_non_null(strstr(game_await(game->host, ann, TROUPE_OTHER, "warning")->text, "Only the host"));
  must(game, "expect not gate.hidden");
  troupe_close(ann);
}

static void a_load_brings_back_state_steps_and_players(void **state) {
  Game *game = *state;
  TroupeClient *host = game->host;
  game_carry_out(host, troupe_command_as(host, "bob", "join"));
  troupe_command(host, "set hild.march = true");
  int64_t step = game_await(host, host, TROUPE_START, NULL)->id;
  must(game, "pause");
  int32_t tick = troupe_status(host)->tick;
  put(game, game->hild, "hp", (TroupeInput){TROUPE_INT, .number = 7});
  troupe_command(host, "set hild.alert = true");
  Buffer save = game_save(host);
  assert_int_equal(troupe_status(host)->tick, tick);
  must(game, "resume");
  TroupeClient *ann = troupe_join(host, &(TroupeOptions){.name = "ann", .token = "sixteen or more letters"});
  game_await(host, ann, TROUPE_JOINED, NULL);
  must(game, "remove hild");
  must(game, "pause");

  int64_t overtaken = troupe_command(host, "set gate.hidden = true");
  troupe_load(host, save.data, save.size, false);
  assert_false(game_ack(host, overtaken)->ok);
  game_await(host, host, TROUPE_LOADED, NULL);
  assert_int_equal(troupe_status(host)->tick, tick);
  assert_int_equal(game_await(host, host, TROUPE_START, NULL)->id, step);
  game_await(host, ann, TROUPE_LOADED, NULL);
  must(game, "resume");
  game_carry_out(host, troupe_finish_step(host, step, true));
  must(game,
       "expect [hild.hp = 7, hild.alert, hild.rounds = 1, not gate.hidden, not bob.away, not ann.away]");

  save.data[save.size / 2] ^= 1;
  assert_string_equal(game_ack(host, troupe_load(host, save.data, save.size, false))->text,
                      "the save is damaged or cut short");
  assert_false(game_ack(host, troupe_load(host, NULL, 0, false))->ok);
  buffer_free(&save);
  troupe_close(ann);
}

static void controls_pass_a_full_window(void **state) {
  enum { FACTS = 4500 };
  Game *game = *state;
  must(game, "pause");
  int32_t tick = troupe_status(game->host)->tick;
  for (int i = 0; i < FACTS; i++)
    troupe_command(game->host, "set hild.rounds += 1");
  must(game, "speed 2");
  assert_int_equal(troupe_status(game->host)->tick, tick);
  must(game, "resume");
  must(game, "expect hild.rounds = 4500");
}

static void a_load_passes_a_full_window(void **state) {
  Game *game = *state;
  must(game, "pause");
  Buffer save = game_save(game->host);
  for (int i = 0; i < 4200; i++)
    troupe_command(game->host, "set hild.rounds += 1");
  game_carry_out(game->host, troupe_load(game->host, save.data, save.size, false));
  buffer_free(&save);
  must(game, "resume");
  must(game, "expect hild.rounds = 0");
  assert_int_equal(troupe_status(game->host)->unacknowledged, 0);
}

static void the_next_step_starts_in_the_tick_after_done(void **state) {
  Game *game = *state;
  troupe_command(game->host, "set hild.march = true");
  const TroupeEvent *start = game_await(game->host, game->host, TROUPE_START, NULL);
  int32_t tick = start->tick;
  troupe_finish_step(game->host, start->id, true);
  assert_int_equal(game_await(game->host, game->host, TROUPE_START, NULL)->tick, tick + 1);
}

static void fed_values_survive_resume_and_fork(void **state) {
  Game *game = *state;
  for (int tick = 1; tick <= 300; tick++) {
    put(game, game->hild, "heat", (TroupeInput){TROUPE_NUMBER, .real = 50 * sinf((float)tick / 9)});
    put(game, game->hild, "hp", (TroupeInput){TROUPE_INT, .number = tick / 10});
    game_run(game->host, 1);
  }
  put(game, game->hild, "alert", (TroupeInput){TROUPE_BOOL, .number = 1});
  troupe_close(game->host);
  game->host = troupe_host(&(TroupeHostOptions){.recording = game->stage.db, .resume = true, .paused = true});
  assert_true(troupe_get(game->host, game->hild, "heat").real == 50 * sinf(300.0F / 9));
  assert_true(troupe_get(game->host, game->hild, "alert").number);
  assert_int_equal(troupe_advance(game->host, 1), 0);
  must(game, "step 3");
  assert_int_equal(troupe_status(game->host)->tick, 304);
  assert_prints(program_output("fork %s --at 155", game->stage.db), "goes on from tick 155");
  assert_prints(program_output("replay %s --at 155 --dump -", game->stage.db), "\"hp\":15");
}

static void a_save_loads_under_patched_files(void **state) {
  Game *game = *state;
  must(game, "set hild.hp = 12");
  Buffer save = game_save(game->host);
  TroupeClient *renamed = game_host(FORT("health: {type: int, was: hp}"), (TroupeHostOptions){0});
  game_carry_out(renamed, troupe_load(renamed, save.data, save.size, false));
  assert_int_equal(troupe_get(renamed, game->hild, "health").number, 12);
  TroupeClient *dropped = game_host(FORT("luck: bool"), (TroupeHostOptions){0});
  assert_non_null(
      strstr(game_ack(dropped, troupe_load(dropped, save.data, save.size, false))->text, "would lose"));
  game_carry_out(dropped, troupe_load(dropped, save.data, save.size, true));
  troupe_close(renamed);
  troupe_close(dropped);
  buffer_free(&save);
}

#define HERE(test) cmocka_unit_test_setup_teardown(test, begin_here, end)
#define HERE_AND_FAR(test)                     \
  HERE(test), {                                \
#test " (far)", test, begin_far, end, NULL \
  }

int main(void) {
  const struct CMUnitTest tests[] = {
      HERE_AND_FAR(writes_every_type_and_the_latest_wins),
      HERE(a_write_that_is_overwritten_in_its_tick_is_still_replayed),
      HERE(a_write_that_does_not_fit_is_reported),
      HERE_AND_FAR(spawns_and_removes),
      HERE_AND_FAR(acts_for_players_whatever_their_names),
      HERE_AND_FAR(a_player_sees_only_their_own_view),
      HERE(a_reason_shows_in_stuck_and_why),
      HERE_AND_FAR(a_load_brings_back_state_steps_and_players),
      HERE_AND_FAR(controls_pass_a_full_window),
      HERE(a_load_passes_a_full_window),
      HERE(the_next_step_starts_in_the_tick_after_done),
      HERE(fed_values_survive_resume_and_fork),
      HERE(a_save_loads_under_patched_files),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
