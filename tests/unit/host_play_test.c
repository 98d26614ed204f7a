// A game's conversations, fed positions and saves, through the public headers. Most tests run twice: in
// process, and against `troupe serve`. The session is paused unless a test resumes it.
#include <uv.h>

#include "tests/support/games.h"
#include "tests/support/test.h"

#define MUSEUM(clock)                                                                                   \
  "world: {player: {kind: thief, pos: [1, 1]}, languages: [en, de], dialogue: {pace: player},\n"        \
  "        clock: " clock "}\n"                                                                         \
  "map: {size: [20, 6]}\n"                                                                              \
  "kinds:\n"                                                                                            \
  "  thing: {}\n"                                                                                       \
  "  thief: {sight: 4, fields: {coins: int}}\n"                                                         \
  "  guard:\n"                                                                                          \
  "    field_of_view: 90\n"                                                                             \
  "    fields: {hp: int, heat: number, stance: [calm, wary], mood: [glad, none], motto: text,\n"        \
  "             charge: thing, rounds: int, is_sent: bool}\n"                                           \
  "entities:\n"                                                                                         \
  "  cora: {kind: thing, pos: [2, 2]}\n"                                                                \
  "  gus: {kind: guard, pos: [10, 3]}\n"                                                                \
  "  gil: {kind: guard, pos: [19, 5]}\n"                                                                \
  "actions:\n"                                                                                          \
  "  patrol: {by: gus, effects: rounds += 1, takes: host, timeout: 1h}\n"                               \
  "  visit: {by: gil, goto: cora, effects: rounds += 1}\n"                                              \
  "  beg: {by: thief, playable: true, effects: coins += 1}\n"                                           \
  "goals:\n"                                                                                            \
  "  watch: {for: gus, want: rounds >= 1}\n"                                                            \
  "  errand: {for: gil, when: is_sent, want: rounds >= 1}\n"                                            \
  "dialogue:\n"                                                                                         \
  "  hello:\n"                                                                                          \
  "    for: cora\n"                                                                                     \
  "    on: talk\n"                                                                                      \
  "    lines: {en: [{text: [Evening., Hello., Welcome.]}, \"A map?\"], de: [\"Abend. Eine Karte?\"]}\n" \
  "    choices: {buy: {text: {en: Yes., de: Ja.}}}\n"

static const char WORLD[] = MUSEUM("real");
static const char TURN_BASED[] = MUSEUM("turns");

typedef struct Game {
  Stage stage;
  bool is_far;
  TroupeClient *host;
  TroupeClient *ann; // or NULL
  TroupeEntity gus;
  Buffer heard;
  Buffer save;
} Game;

static void must(Game *game, const char *command) {
  game_carry_out(game->host, troupe_command(game->host, command));
}

static int begin(void **state, bool is_far) {
  const char *world = *state;
  Game *game = *state = NEW(Game);
  *game = (Game){stage_new(), is_far};
  game->host = is_far ? game_serve(&game->stage, world)
                      : game_host(world, (TroupeHostOptions){.recording = game->stage.db});
  must(game, "pause");
  game->gus = troupe_find(game->host, "gus");
  return 0;
}

static int begin_here(void **state) {
  return begin(state, false);
}

static int begin_far(void **state) {
  return begin(state, true);
}

static int end(void **state) {
  Game *game = *state;
  troupe_close(game->ann);
  troupe_close(game->host);
  if (game->is_far)
    stage_stop(&game->stage);
  Buffer verdict = program_output("replay %s --verify", game->stage.db);
  assert_non_null(strstr(verdict.data, "are the same"));
  buffer_free(&verdict);
  stage_remove(&game->stage);
  buffer_free(&game->heard);
  buffer_free(&game->save);
  free(game);
  return 0;
}

// Makes sure that the session has all that the client has given, and returns the lines, choices, warnings and
// refusals that the client has got by then.
static const char *catch_up(Game *game, TroupeClient *client) {
  buffer_truncate(&game->heard, 0);
  int64_t question = troupe_ask_suggestions(client);
  for (;;) {
    const TroupeEvent *event = troupe_wait(client, 60000);
    assert_non_null(event);
    if (event->type == TROUPE_SUGGESTIONS && event->id == question)
      return buffer_string(&game->heard);
    if (event->type == TROUPE_SAY || strcmp(event->name, "warning") == 0 || !event->ok)
      buffer_format(&game->heard, "%s|", event->text);
    else if (event->type == TROUPE_CHOICES)
      buffer_format(&game->heard, "choose %s|", troupe_event_string(event, "choices.0.text"));
  }
}

// Returns what the host has heard.
static const char *step(Game *game, int ticks) {
  if (game->ann)
    catch_up(game, game->ann);
  char command[16];
  snprintf(command, sizeof command, "step %d", ticks);
  troupe_command(game->host, command);
  return catch_up(game, game->host);
}

static void join_ann(Game *game) {
  game->ann = troupe_join(game->host, &(TroupeOptions){.name = "ann", .language = "de"});
  step(game, 1);
}

static void save(Game *game) {
  buffer_free(&game->save);
  game->save = game_save(game->host);
}

static int64_t load(Game *game) {
  return troupe_load(game->host, game->save.data, game->save.size, false);
}

static void put(Game *game, TroupeEntity entity, const char *field, TroupeInput value) {
  troupe_set(game->host, entity, troupe_field_id(game->host, field), &value);
}

static void feed(Game *game, TroupeEntity entity, float x, float y) {
  put(game, entity, "pos", (TroupeInput){TROUPE_POSITION, .position = {x, y, 0}});
}

static void assert_has(const char *text, const char *part) {
  if (!strstr(text, part))
    fail_msg("`%s` is not in: %s", part, text);
}

static void a_load_repeats_the_line_and_choices_of_a_player_without_a_client(void **state) {
  Game *game = *state;
  troupe_command_as(game->host, "O'Neil", "join");
  troupe_command_as(game->host, "O'Neil", "talk to cora");
  char *greeting = string_copy(step(game, 3));
  assert_true(*greeting);
  for (int round = 0; round < 2; round++) { // while it is being spoken, and when its time is up
    save(game);
    load(game);
    assert_string_equal(catch_up(game, game->host), greeting);
    assert_string_equal(step(game, 60), "");
  }
  free(greeting);
  troupe_skip_line_as(game->host, "O'Neil");
  assert_string_equal(step(game, 2), "A map?|");
  troupe_skip_line_as(game->host, "O'Neil");
  assert_string_equal(step(game, 2), "choose Yes.|");
  save(game);
  load(game);
  const TroupeEvent *choices = game_await(game->host, game->host, TROUPE_CHOICES, NULL);
  assert_string_equal(troupe_event_string(choices, "listeners.0"), "O'Neil");
  troupe_choose_as(game->host, "O'Neil", "hello", "buy");
  assert_string_equal(step(game, 2), "choose |");
}

static void a_load_repeats_the_line_and_choices_of_a_joined_player_once(void **state) {
  Game *game = *state;
  join_ann(game);
  troupe_command(game->ann, "talk to cora");
  for (int line = 0; line < 3; line++) {
    step(game, line == 1 ? 60 : 3);
    save(game);
    catch_up(game, game->ann);
    game_carry_out(game->host, load(game));
    assert_string_equal(catch_up(game, game->ann), line < 2 ? "Abend. Eine Karte?|" : "choose Ja.|");
    step(game, 3);
    assert_string_equal(catch_up(game, game->ann), "");
    troupe_skip_line(game->ann);
  }
}

static void a_player_who_joins_after_a_load_gets_the_open_line(void **state) {
  Game *game = *state;
  join_ann(game);
  troupe_command(game->ann, "talk to cora");
  step(game, 3);
  save(game);
  troupe_close(game->ann);
  game_carry_out(game->host, load(game));
  game->ann = troupe_join(game->host, &(TroupeOptions){.name = "ann", .language = "de"});
  catch_up(game, game->ann);
  must(game, "step 3");
  assert_string_equal(catch_up(game, game->ann), "Abend. Eine Karte?|");
}

static void what_is_given_before_loaded_stays_out_of_the_loaded_game(void **state) {
  Game *game = *state;
  join_ann(game);
  save(game);
  load(game);
  feed(game, game->gus, 15, 3);
  int64_t answer = troupe_finish_step(game->host, 1, true);
  put(game, game->gus, "hp", (TroupeInput){TROUPE_INT, .number = 5});
  troupe_command(game->host, "speed 2");
  put(game, game->gus, "heat", (TroupeInput){TROUPE_INT, .number = 5});
  assert_string_equal(game_ack(game->host, answer)->text, "A save was loaded first.");
  assert_string_equal(catch_up(game, game->host), "");
  assert_true(troupe_status(game->host)->speed == 2);
  troupe_command(game->ann, "do beg {}");
  assert_string_equal(catch_up(game, game->ann), "A save was loaded first.|");
  troupe_command(game->host,
                 "expect [gus.pos = [10, 3], gus.rounds = 0, gus.hp = 0, gus.heat = 0, ann.coins = 0]");
  assert_string_equal(step(game, 3), "");

  troupe_load(game->host, "no save", 7, false);
  put(game, game->gus, "hp", (TroupeInput){TROUPE_INT, .number = 5});
  step(game, 1);
  assert_int_equal(troupe_get(game->host, game->gus, "hp").number, 5);
}

static void the_mirror_has_the_saved_writes_as_soon_as_it_is_loaded(void **state) {
  Game *game = *state;
  join_ann(game);
  feed(game, game->gus, 2, 1);
  put(game, game->gus, "rounds", (TroupeInput){TROUPE_INT, .number = 1});
  put(game, game->gus, "motto", (TroupeInput){TROUPE_TEXT, .text = "Halt"});
  save(game);
  feed(game, game->gus, 15, 3);
  step(game, 3);
  load(game);
  game_await(game->host, game->host, TROUPE_LOADED, NULL);
  assert_int_equal(troupe_get(game->host, game->gus, "pos").x, 2);
  assert_string_equal(troupe_get(game->host, game->gus, "motto").text, "Halt");
  game_await(game->host, game->ann, TROUPE_LOADED, NULL);
  assert_int_equal(troupe_get(game->ann, game->gus, "pos").x, 2);
  step(game, 5);
  troupe_command(game->host, "expect [gus.pos = [2, 1], gus.doing = none]");
  assert_string_equal(step(game, 1), "");
}

static void commands_beyond_the_window_are_saved_and_refused_like_others(void **state) {
  Game *game = *state;
  join_ann(game);
  for (int i = 0; i < 4300; i++)
    troupe_command(game->host, "set gus.hp += 1");
  put(game, game->gus, "heat", (TroupeInput){TROUPE_NUMBER, .real = 2});
  save(game);
  for (int i = 0; i < 100; i++)
    troupe_do(game->ann, "beg", NULL, 0);
  catch_up(game, game->ann);
  game_carry_out(game->host, load(game));
  while (troupe_status(game->ann)->unacknowledged)
    assert_false(game_await(game->host, game->ann, TROUPE_ACK, NULL)->ok);
  step(game, 5);
  troupe_command(game->host, "expect [gus.hp = 4300, gus.heat = 2, ann.coins = 0]");
  assert_string_equal(step(game, 1), "");
}

static void next_ends_the_line_that_a_turn_waits_for(void **state) {
  Game *game = *state;
  game->ann = troupe_join(game->host, &(TroupeOptions){.name = "ann"});
  step(game, 1);
  troupe_command(game->ann, "talk to cora");
  step(game, 3);
  troupe_skip_line(game->ann);
  assert_string_equal(step(game, 1), "A map?|");
  troupe_skip_line(game->ann);
  assert_string_equal(step(game, 1), "choose Yes.|");
  assert_string_equal(catch_up(game, game->ann), "choose Yes.|");
  assert_int_equal(troupe_status(game->ann)->unacknowledged, 0);
}

static void a_joined_player_has_none_of_the_hosts_rights(void **state) {
  Game *game = *state;
  join_ann(game);
  troupe_save(game->ann);
  assert_false(game_await(game->host, game->ann, TROUPE_SAVED, NULL)->ok);
  troupe_ask_why(game->ann, "gus", NULL, -1);
  assert_false(game_await(game->host, game->ann, TROUPE_WHY, NULL)->ok);
}

static void a_joined_player_keeps_their_name_wherever_a_save_is_loaded(void **state) {
  Game *game = *state;
  join_ann(game);
  save(game);
  Game here = {.host = game_host(WORLD, (TroupeHostOptions){.paused = true}), .save = game->save};
  game_carry_out(here.host, load(&here));
  join_ann(&here);
  TroupeClient *bob = troupe_join(here.host, &(TroupeOptions){.name = "bob"});
  step(&here, 1);
  assert_int_equal(troupe_status(here.ann)->connection, TROUPE_ONLINE);
  save(&here);
  game->save = here.save;
  troupe_close(bob);
  troupe_close(here.ann);
  troupe_close(here.host);
  buffer_free(&here.heard);

  game_carry_out(game->host, load(game));
  bob = troupe_join(game->host, &(TroupeOptions){.name = "bob"});
  game_await(game->host, bob, TROUPE_JOINED, NULL);
  troupe_close(bob);
}

static void values_are_written_as_they_were_meant_or_reported(void **state) {
  Game *game = *state;
  TroupeClient *host = game->host;
  assert_int_equal(troupe_get(host, game->gus, "motto").type, TROUPE_TEXT);
  put(game, game->gus, "hp", (TroupeInput){TROUPE_NUMBER, .number = 30});
  put(game, game->gus, "heat", (TroupeInput){TROUPE_INT, .real = 2.5F});
  put(game, game->gus, "charge", (TroupeInput){TROUPE_ENTITY, .text = "cora"});
  put(game, game->gus, "mood", (TroupeInput){TROUPE_WORD, .text = "none"});
  put(game, game->gus, "stance", (TroupeInput){TROUPE_NONE});
  troupe_command(
      host, "expect [gus.hp = 30, gus.heat = 2.5, gus.charge = cora, gus.mood = none, gus.stance = calm]");
  assert_string_equal(step(game, 20),
                      "the write to `gus.stance` is left out: this must be one of `calm`, `wary`|");
  put(game, troupe_find(host, "guss"), "hp", (TroupeInput){TROUPE_INT, .number = 1});
  assert_string_equal(step(game, 1), "a write to `hp` is left out: 0 is no entity's id|");

  join_ann(game);
  troupe_set(host, game->gus, troupe_field_id(game->ann, "rounds"), &(TroupeInput){TROUPE_INT, .number = 3});
  assert_has(step(game, 1), "not one that troupe_field_id gave");
  assert_int_equal(troupe_get(host, game->gus, "hp").number, 30);
}

static void refusals_say_what_was_wrong(void **state) {
  Game *game = *state;
  troupe_fail_step(game->host, 99, NULL);
  troupe_fail_step(game->host, 98, "too far");
  troupe_skip_line(game->host);
  assert_string_equal(step(game, 1), "no step with the id `99` is waiting for the host|"
                                     "no step with the id `98` is waiting for the host|"
                                     "`next` is a player's command; say for which player it is|");
}

static void a_fed_step_turns_unless_facing_is_written_too(void **state) {
  static const struct {
    float x;
    float y;
    const char *before; // written before the position, or NULL
    const char *after;
    const char *facing;
  } STEPS[] = {{11, 3, NULL, NULL, "east"},      {11.2F, 3, NULL, NULL, "east"},
               {10, 2, NULL, NULL, "northwest"}, {10, 3, "west", NULL, "west"},
               {10, 4, "west", NULL, "west"},    {11, 4, NULL, "west", "west"},
               {12, 4, "east", NULL, "east"},    {12, 0, NULL, NULL, "north"}};
  Game *game = *state;
  for (size_t i = 0; i < LENGTH_OF(STEPS); i++) {
    if (STEPS[i].before)
      put(game, game->gus, "facing", (TroupeInput){TROUPE_WORD, .text = STEPS[i].before});
    feed(game, game->gus, STEPS[i].x, STEPS[i].y);
    if (STEPS[i].after)
      put(game, game->gus, "facing", (TroupeInput){TROUPE_WORD, .text = STEPS[i].after});
    assert_string_equal(step(game, 1), "");
    assert_string_equal(troupe_get(game->host, game->gus, "facing").text, STEPS[i].facing);
  }
}

static void feeding_a_walker_is_reported_and_moving_it_once_is_not(void **state) {
  Game *game = *state;
  TroupeEntity gil = troupe_find(game->host, "gil");
  troupe_command(game->host, "set gil.is_sent = true");
  step(game, 5);
  feed(game, gil, 19, 0);
  assert_string_equal(step(game, 10), "");
  const char *heard = "";
  for (int tick = 0; tick < 20 && !*heard; tick++) {
    feed(game, gil, 19, 5);
    heard = step(game, 1);
  }
  assert_has(heard, "the writes to `gil.pos` keep undoing its walk");
}

static void the_tick_is_known_in_a_quiet_world(void **state) {
  Game *game = *state;
  must(game, "resume");
  int32_t tick = troupe_status(game->host)->tick;
  if (!game->is_far) {
    game_run(game->host, 7);
    assert_int_equal(troupe_status(game->host)->tick, tick + 7);
  }
  uv_sleep(120);
  troupe_save(game->host);
  const TroupeEvent *saved = game_await(game->host, game->host, TROUPE_SAVED, NULL);
  tick = saved->tick;
  size_t size;
  const void *bytes = troupe_event_bytes(saved, &size);
  troupe_load(game->host, bytes, size, false);
  assert_int_equal(game_await(game->host, game->host, TROUPE_LOADED, NULL)->tick, tick);
}

// Like game_await, for a client on the network whose server runs in this process.
static const TroupeEvent *await_served(TroupeClient *server, TroupeClient *client, TroupeEventType type) {
  for (int round = 0; round < 60000; round++) {
    while (troupe_poll(server))
      continue;
    for (const TroupeEvent *event; (event = troupe_wait(client, 1));) {
      assert_int_not_equal(event->type, TROUPE_LOADED);
      if (event->type == type)
        return event;
    }
  }
  fail_msg("no event of type %d came", type);
  return NULL;
}

static void a_host_is_told_again_what_waits_when_its_server_is_resumed(void **state) {
  Stage stage = stage_new();
  setenv("XDG_STATE_HOME", stage.folder, true);
  TroupeHostOptions options = {
      .paused = true, .recording = stage.db, .resume = true, .listen = "127.0.0.1:0"};
  Game game = {.host = game_host(WORLD, options)}; // there is nothing to resume yet
  troupe_command_as(game.host, "bob", "join");
  troupe_command_as(game.host, "bob", "talk to cora");
  step(&game, 3);
  save(&game);
  game_carry_out(game.host, load(&game));
  TroupeClient *engine = troupe_connect(&(TroupeOptions){.link = troupe_link(game.host, TROUPE_HOST, false)});
  int64_t waiting = await_served(game.host, engine, TROUPE_START)->id;
  await_served(game.host, engine, TROUPE_SAY);
  char *address = string_copy(strstr(troupe_link(game.host, TROUPE_PLAYER, false), "127"));
  options.listen = address;
  troupe_close(game.host);
  game.host = game_host(WORLD, options);
  assert_int_equal(await_served(game.host, engine, TROUPE_START)->id, waiting);
  await_served(game.host, engine, TROUPE_SAY);
  troupe_close(engine);
  troupe_close(game.host);
  free(address);
  buffer_free(&game.heard);
  buffer_free(&game.save);
  stage_remove(&stage);
}

#define RUN(test, place, world) \
  { #test " (" #place ")", test, begin_##place, end, (void *)(world) }
#define HERE_AND_FAR(test, world) RUN(test, here, world), RUN(test, far, world)

int main(void) {
  const struct CMUnitTest tests[] = {
      HERE_AND_FAR(a_load_repeats_the_line_and_choices_of_a_player_without_a_client, WORLD),
      HERE_AND_FAR(a_load_repeats_the_line_and_choices_of_a_joined_player_once, WORLD),
      RUN(a_player_who_joins_after_a_load_gets_the_open_line, here, WORLD),
      HERE_AND_FAR(what_is_given_before_loaded_stays_out_of_the_loaded_game, WORLD),
      HERE_AND_FAR(the_mirror_has_the_saved_writes_as_soon_as_it_is_loaded, WORLD),
      HERE_AND_FAR(commands_beyond_the_window_are_saved_and_refused_like_others, WORLD),
      HERE_AND_FAR(next_ends_the_line_that_a_turn_waits_for, TURN_BASED),
      HERE_AND_FAR(a_joined_player_has_none_of_the_hosts_rights, WORLD),
      RUN(a_joined_player_keeps_their_name_wherever_a_save_is_loaded, far, WORLD),
      HERE_AND_FAR(values_are_written_as_they_were_meant_or_reported, WORLD),
      HERE_AND_FAR(refusals_say_what_was_wrong, WORLD),
      HERE_AND_FAR(a_fed_step_turns_unless_facing_is_written_too, WORLD),
      HERE_AND_FAR(feeding_a_walker_is_reported_and_moving_it_once_is_not, WORLD),
      HERE_AND_FAR(the_tick_is_known_in_a_quiet_world, WORLD),
      cmocka_unit_test(a_host_is_told_again_what_waits_when_its_server_is_resumed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
