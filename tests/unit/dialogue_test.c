// Who hears dialogue, and what becomes of it when a session is restored or its world edited.
#include "server/dialogue/dialogue.h"
#include "server/load/load.h"
#include "tests/support/rehearsal.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

#define STAGE                                                                \
  "world:\n"                                                                 \
  "  languages: [en, de]\n"                                                  \
  "  player: {kind: person, at: hall}\n"                                     \
  "  fields: {cue: int}\n"                                                   \
  "kinds:\n"                                                                 \
  "  room: {}\n"                                                             \
  "  fly: {}\n"                                                              \
  "  person: {fields: {n: int, befores: int, afters: int, guest: person}}\n" \
  "entities:\n"                                                              \
  "  hall: {kind: room}\n"                                                   \
  "  yard: {kind: room}\n"                                                   \
  "  ada: {kind: person, at: hall}\n"                                        \
  "dialogue:\n"
#define COUNTED "before: befores += 1, after: afters += 1"
#define LINE(text) "{text: " text ", length: 10 ticks}"

static Value field_of(const Rehearsal *rehearsal, const char *entity, const char *field) {
  const State *state = rehearsal->session->sim->state;
  const Record *record = state_record(state, state_find(state, entity));
  return state_get(state, record->id, kind_field(record->kind, field), 0);
}

static void assert_ran_once(const Rehearsal *rehearsal) {
  assert_int_equal(field_of(rehearsal, "ada", "befores"), 1);
  assert_int_equal(field_of(rehearsal, "ada", "afters"), 1);
}

static void each_line_goes_to_its_audience_and_no_further(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(STAGE "  a: {for: ada, when: world.cue = 1, lines: [" LINE(
      "here") "]}\n"
              "  b: {for: ada, when: world.cue = 1, heard_by: all, lines: [" LINE(
                  "all") "]}\n"
                         "  c: {for: ada, when: world.cue = 1, heard_by: self, lines: [" LINE(
                             "mine") "]}\n"
                                     "  d: {for: ada, when: hidden, lines: [" LINE(
                                         "unseen") "]}\n"
                                                   "  e: {for: ada, when: world.cue = 1, heard_by: guest, "
                                                   "lines: [" LINE(
                                                       "yours") "],\n"
                                                                "      choices: {ok: {text: fine}}}\n");
  rehearsal_tick(&r, "ann join; bob join; cy join; dan join");
  rehearsal_tick(&r, "dan leave; host set cy.at = yard; host set ada.guest = bob; host set world.cue = 1");
  rehearsal_run_to(&r, 49);
  rehearsal_tick(&r, "ann 1; bob 1; host set ada.hidden = true");
  assert_heard(&r, "1 say here > ann bob spectators\n"
                   "11 say all > ann bob cy spectators\n"
                   "21 say mine\n"
                   "31 say yours > bob\n"
                   "41 choices fine > bob\n"
                   "50 choices > bob\n"
                   "50 say unseen\n");
  rehearsal_free(&r);
}

#define SPEECH(lines) STAGE "  d: {for: ada, when: n = 0, fire: once, " COUNTED ", lines: [" lines "]}\n"
#define THREE_LINES LINE("one") ", " LINE("two") ", " LINE("three")

static void a_dialogue_goes_on_from_whichever_tick_it_was_saved_at(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(SPEECH(THREE_LINES));
  for (Tick tick = 0; tick < 40; tick++) {
    rehearsal_tick(&r, "");
    rehearsal_restore(&r);
  }
  assert_heard(&r, "0 say one > spectators\n10 say two > spectators\n20 say three > spectators\n");
  assert_ran_once(&r);
  rehearsal_free(&r);
}

static void an_edited_dialogue_goes_on_in_its_new_words(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(SPEECH(THREE_LINES));
  rehearsal_run_to(&r, 5);
  rehearsal_edit(&r, SPEECH(LINE("first") ", " LINE("second")));
  rehearsal_run_to(&r, 40);
  assert_heard(&r, "0 say one > spectators\n10 say second > spectators\n");
  assert_ran_once(&r);
  rehearsal_free(&r);
}

static void a_dialogue_whose_line_is_edited_away_still_ends(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(SPEECH(THREE_LINES));
  rehearsal_run_to(&r, 25);
  rehearsal_edit(&r, SPEECH(LINE("only")));
  rehearsal_run_to(&r, 40);
  assert_ran_once(&r);
  rehearsal_free(&r);
}

static void without_its_queue_a_once_only_dialogue_starts_over_but_for_before(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(
      SPEECH(LINE("one") ", " LINE("two")) "rules:\n"
                                           "  r: {for: ada, when: n = 0, effects: world.cue += 1}\n");
  rehearsal_run_to(&r, 5);
  rehearsal_restore_bare(&r);
  rehearsal_run_to(&r, 40);
  rehearsal_restore_bare(&r);
  rehearsal_run_to(&r, 80);
  assert_heard(&r, "0 rule r\n0 say one > spectators\n6 say one > spectators\n16 say two > spectators\n");
  assert_ran_once(&r);
  rehearsal_free(&r);
}

#define MENU(first_choice)                                                                   \
  STAGE "  menu: {for: ada, on: talk, lines: [" LINE(                                        \
      "well") "], choices: {" first_choice                                                   \
              "ask: {text: ask, when: played(secret) = 0, then: secret}, go: {text: go}}}\n" \
              "  secret: {for: ada, fire: once, lines: [" LINE("secret") "]}\n"

static void a_once_only_choice_is_not_revived_by_an_edit(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(MENU(""));
  rehearsal_tick(&r, "ann join; ann talk to ada");
  rehearsal_run_to(&r, 19);
  rehearsal_tick(&r, "ann 1");
  rehearsal_run_to(&r, 39);
  buffer_truncate(&r.transcript, 0);
  rehearsal_edit(&r, MENU("new: {text: new}, ") "  added: {for: ada, on: leave, lines: [bye]}\n");
  rehearsal_tick(&r, "ann talk to ada");
  rehearsal_run_to(&r, 60);
  assert_heard(&r, "40 say well > ann spectators\n50 choices new go > ann\n");
  rehearsal_free(&r);
}

static void choices_on_offer_are_offered_anew_after_an_edit(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(MENU(""));
  rehearsal_tick(&r, "ann join; ann talk to ada");
  rehearsal_run_to(&r, 19);
  assert_heard(&r, "0 say well > ann spectators\n10 choices ask go > ann\n");
  rehearsal_edit(&r, MENU("new: {text: new}, "));
  rehearsal_tick(&r, "");
  rehearsal_tick(&r, "ann 1");
  assert_heard(&r, "20 choices new ask go > ann\n21 choices > ann\n21 say secret > ann spectators\n");
  rehearsal_edit(&r, MENU(""));
  rehearsal_run_to(&r, 48);
  rehearsal_tick(&r, "ann talk to ada");
  rehearsal_run_to(&r, 59);
  buffer_truncate(&r.transcript, 0);
  rehearsal_edit(&r, STAGE "  other: {for: ada, lines: [x]}\n");
  rehearsal_tick(&r, "");
  assert_heard(&r, "60 choices > ann\n");
  rehearsal_free(&r);
}

#define GREETING \
  "  hello: {for: ada, with: {p: person}, when: p != self, fire: once, lines: [" LINE("hi $p") "]}\n"
#define NOTHING "  nothing: {for: ada, lines: [x]}\n"

static void what_was_said_once_stays_said_though_its_file_goes_and_returns(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(STAGE GREETING);
  rehearsal_tick(&r, "ann join");
  rehearsal_run_to(&r, 19);
  rehearsal_edit(&r, STAGE NOTHING);
  rehearsal_tick(&r, "bob join");
  rehearsal_edit(&r, STAGE NOTHING GREETING);
  rehearsal_restore_bare(&r);
  rehearsal_run_to(&r, 60);
  assert_heard(&r, "0 say hi ann > ann spectators\n21 say hi bob > ann bob spectators\n");
  rehearsal_free(&r);
}

#define RULE(name, when) "  " name ": {for: ada, when: " when ", effects: world.cue += 1}\n"

static void after_an_edit_only_what_has_become_true_fires(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(STAGE NOTHING "rules:\n" RULE("same", "n >= 3") RULE("eased", "n >= 4")
                                 RULE("reached", "n >= 9") RULE("far", "self.at.at = none"));
  rehearsal_tick(&r, "host set ada.n = 5");
  assert_heard(&r, "0 rule same\n0 rule eased\n0 rule far\n");
  rehearsal_edit(&r, STAGE NOTHING "rules:\n" RULE("new", "n >= 1") RULE("far", "self.at.at = none")
                         RULE("same", "n >= 3") RULE("eased", "n >= 2") RULE("reached", "n >= 5"));
  rehearsal_restore(&r);
  rehearsal_run_to(&r, 5);
  assert_heard(&r, "1 rule new\n1 rule reached\n");
  rehearsal_free(&r);
}

#define TIMED(every)                                                            \
  STAGE NOTHING "rules:\n"                                                      \
                "  beat: {for: ada, every: " every " ticks, effects: n += 1}\n" \
                "  nag: {for: ada, when: n >= 0, cooldown: 25 ticks, effects: n += 1}\n"

static void clocks_keep_running_through_an_edit(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(TIMED("20"));
  rehearsal_run_to(&r, 10);
  rehearsal_edit(&r, TIMED("1000"));
  rehearsal_run_to(&r, 30);
  assert_heard(&r, "0 rule nag\n20 rule beat\n25 rule nag\n");
  rehearsal_edit(&r, TIMED("5"));
  rehearsal_run_to(&r, 41);
  assert_heard(&r, "35 rule beat\n40 rule beat\n");
  rehearsal_free(&r);
}

static size_t bookkeeping_size(const Sim *sim) {
  Buffer saved = {0};
  dialogue_save(sim, &saved);
  size_t size = saved.size + sim->state->texts.all.count;
  buffer_free(&saved);
  EACH_MEMBER(record, sim->state, sim->world->schema->kinds.items[ROOT_KIND])
    size += record_pairs(sim->state, record, schema_builtin(sim->world->schema, FIELD_MARKS))->count;
  return size;
}

static void bookkeeping_does_not_grow_as_entities_come_and_go(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(
      STAGE NOTHING
      "rules:\n"
      "  spot: {for: person, with: {f: fly}, when: n >= 0, fire: once, effects: n += 1}\n"
      "  swat: {for: person, with: {f: fly}, when: n >= 0, cooldown: 3 ticks, effects: n += 0}\n"
      "  meet: {for: fly, with: {f: fly}, when: f != self, fire: once, effects: world.cue += 1}\n"
      "  die: {for: fly, every: 4 ticks, effects: remove self}\n");
  size_t early = 0;
  for (Tick tick = 0; tick < 2000; tick++) {
    rehearsal_tick(&r, "host set spawn fly");
    early = tick < 200 ? GREATER(early, bookkeeping_size(r.session->sim)) : early;
  }
  assert_int_equal(field_of(&r, "ada", "n"), 2000);
  assert_true(bookkeeping_size(r.session->sim) < early * 2);
  rehearsal_free(&r);
}

static void why_gives_each_condition_or_what_is_waited_for(void **state) {
  (void)state;
  Rehearsal r = rehearsal_of(STAGE "  said: {for: ada, when: n = 0, fire: once, priority: 9, lines: [" LINE(
      "a") "]}\n"
           "  lesson: {for: ada, when: n = 0, priority: 5, lines: [{text: b, length: 1 ticks, until: n > 4}, "
           "c]}\n"
           "  long: {for: ada, when: n = 0, priority: 1, lines: [" LINE("d") ", " LINE(
               "e") "]}\n"
                    "  next: {for: ada, when: n = 0, lines: [f]}\n"
                    "  later: {for: ada, when: [n >= 3, befores = 0], lines: [g]}\n"
                    "  shoo: {for: ada, with: {f: fly}, when: f.hidden, lines: [h]}\n"
                    "  visit: {for: ada, with: {r: room}, when: r.hidden, lines: [i]}\n");
  rehearsal_run_to(&r, 15);
  Buffer text = {0};
  dialogue_explain(r.session->sim, state_find(r.session->sim->state, "ada"), &text);
  assert_string_equal(text.data,
                      "lesson waits after line 1 of 2 until n > 4, but ada.n is 0.\n"
                      "long is playing line 1 of 2.\n"
                      "next is queued, with priority 0, behind long, which ada is in.\n"
                      "said has played once: it fires only once.\n"
                      "later has not played: ada.n is 0, and it needs n >= 3.\n"
                      "shoo cannot fire: nothing fits its parameters.\n"
                      "visit(hall) has not played: hall.hidden is false, and it needs hall.hidden.\n"
                      "visit(yard) has not played: yard.hidden is false, and it needs yard.hidden.\n");
  buffer_free(&text);
  rehearsal_free(&r);
}

static World *factory_with_french(const World *factory) {
  static const char french[] =
      "dialogue:\n"
      "  tutorial: {lines: {fr: [Le courant est revenu., \"$(random(9)) minerais.\"]}}\n"
      "  mood.load_cheerful: {lines: {fr: [{text: [Joli., Encore.], length: 9s}]}}\n"
      "entities: {moth: {title: {fr: Phalène}}}\n";
  ARRAY(Source) sources = {0};
  Arena arena = {0};
  ARRAY_PUSH(sources, (Source){"a.fr.yaml", french, strlen(french)});
  EACH(source, factory->sources) {
    Source copy = *source;
    const char *languages = memmem(copy.data, copy.size, "[en, de]", strlen("[en, de]"));
    if (languages) {
      int head = (int)(languages - copy.data + strlen("[en, "));
      copy.data =
          arena_format(&arena, "%.*sfr, %.*s", head, copy.data, (int)copy.size - head, copy.data + head);
      copy.size = strlen(copy.data);
    }
    ARRAY_PUSH(sources, copy);
  }
  Diagnostics diagnostics = {0};
  World *world = world_load_sources((Sources){sources.items, sources.count}, &diagnostics);
  assert_non_null(world);
  diagnostics_free(&diagnostics);
  ARRAY_FREE(sources);
  arena_free(&arena);
  return world;
}

static void translating_the_factory_leaves_every_hash_as_it_was(void **state) {
  (void)state;
  static const char *const rounds[] = {"ann stop; ann join",
                                       "ann mine; ann smelt; ann open furnace",
                                       "ann think",
                                       "host set ann.memories.items.iron_ore = 20; ann fill furnace",
                                       "ann make screws; ann build drill",
                                       "ann go to wreck; ann talk to robot; ann choose 1"};
  Rehearsal plain = rehearsal_in(sample_world("factory"));
  Rehearsal french = rehearsal_in(factory_with_french(plain.world));
  french.language = 1;
  for (Tick tick = 0; tick < 4000; tick++) {
    const char *commands = tick % 100 ? "" : rounds[(size_t)tick / 100 % LENGTH_OF(rounds)];
    rehearsal_tick(&plain, commands);
    rehearsal_tick(&french, commands);
    assert_int_equal(french.session->sim->state->hash, plain.session->sim->state->hash);
  }
  assert_non_null(strstr(french.transcript.data, "minerais."));
  assert_non_null(strstr(french.transcript.data, "Encore."));
  rehearsal_free(&plain);
  rehearsal_free(&french);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(each_line_goes_to_its_audience_and_no_further),
      cmocka_unit_test(a_dialogue_goes_on_from_whichever_tick_it_was_saved_at),
      cmocka_unit_test(an_edited_dialogue_goes_on_in_its_new_words),
      cmocka_unit_test(a_dialogue_whose_line_is_edited_away_still_ends),
      cmocka_unit_test(without_its_queue_a_once_only_dialogue_starts_over_but_for_before),
      cmocka_unit_test(a_once_only_choice_is_not_revived_by_an_edit),
      cmocka_unit_test(choices_on_offer_are_offered_anew_after_an_edit),
      cmocka_unit_test(what_was_said_once_stays_said_though_its_file_goes_and_returns),
      cmocka_unit_test(after_an_edit_only_what_has_become_true_fires),
      cmocka_unit_test(clocks_keep_running_through_an_edit),
      cmocka_unit_test(bookkeeping_does_not_grow_as_entities_come_and_go),
      cmocka_unit_test(translating_the_factory_leaves_every_hash_as_it_was),
      cmocka_unit_test(why_gives_each_condition_or_what_is_waited_for),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
