// In random worlds full of talk, neither restoring a session nor translating it changes what happens.
#include <stdio.h>

#include "tests/support/random.h"
#include "tests/support/rehearsal.h"
#include "tests/support/test.h"

enum { WORLDS = 60, SOAK_WORLDS = 1500, DIALOGUES = 10, TICKS = 200 };

#define PICK(random, options) (options)[random_below(random, (int32_t)LENGTH_OF(options))]

static const char STAGE[] =
    "kinds:\n"
    "  room: {}\n"
    "  person:\n"
    "    fields:\n"
    "      n: {type: int, min: 0, max: 4, drifts: {to: 1, by: 1, every: 7 ticks}}\n"
    "      guest: person\n"
    "entities:\n"
    "  hall: {kind: room}\n"
    "  yard: {kind: room}\n"
    "  ada: {kind: person, at: hall, guest: bo}\n"
    "  bo: {kind: person, at: hall, guest: ada}\n"
    "actions:\n"
    "  go: {by: person, with: {to: room}, effects: self.at = to, takes: 3 ticks, verbs: [go $to]}\n"
    "  recite: {by: person, effects: n = 3, takes: dialogue, verbs: [recite]}\n"
    "goals:\n"
    "  perform: {for: person, when: n = 0, want: n >= 2}\n"
    "rules:\n"
    "  stir: {for: person, on: start recite, effects: guest.n = random(5)}\n"
    "  watch: {for: person, on_seeing: go, effects: guest = actor}\n"
    "dialogue:\n"
    "  sequel: {for: person, lines: [{text: more, length: 2 ticks}]}\n"
    "  last_word: {for: person, priority: 9, lines: [farewell]}\n";
static const char *const CUES[] = {
    "when: n >= 2",
    "when: guest.n = 0",
    "when: n = 1\n    cooldown: 30 ticks",
    "on: talk",
    "on: talk",
    "on: start recite",
    "on: go",
    "on_seeing: go",
    "on: join",
    "every: 40 ticks",
    "with: {p: person}\n    when: p.n > n + 1",
};
static const char *const CONDITIONS[] = {"n < 3", "guest.n >= 1", "self.at = hall", "n != 2",
                                         "not guest.away"};
static const char *const EFFECTS[] = {"n = random(5)", "guest.n += 1", "n -= 1", "guest = guest.guest",
                                      "n += random(3)"};
static const char *const HEARERS[] = {"here", "here", "all", "self", "guest", "guest"};
static const char *const TEXTS[] = {"a", "$(random(1000))", "[b, cc, ddd]", "[$guest, $n]"};

static void write_lines(Buffer *out, Random *random, bool sets_the_clock) {
  for (int32_t count = 1 + random_below(random, 3); count > 0; count--) {
    buffer_format(out, "        - text: %s\n", PICK(random, TEXTS));
    if (random_below(random, 5))
      buffer_format(out, "          length: %d ticks\n", 1 + random_below(random, 6));
    if (!sets_the_clock)
      continue;
    if (!random_below(random, 4))
      buffer_add(out, "          pre_delay: 2 ticks\n          post_delay: 1 ticks\n");
    if (!random_below(random, 6))
      buffer_format(out, "          until: %s\n", PICK(random, CONDITIONS));
    if (!random_below(random, 6))
      buffer_add(out, "          speaker: guest\n");
  }
}

// `before` and `after` keep count in the world's fields.
static void write_dialogue(Buffer *out, Random *random, Random *translator, int number) {
  buffer_format(out, "  d%d:\n    for: person\n    %s\n", number, PICK(random, CUES));
  buffer_format(out, "    heard_by: %s\n", PICK(random, HEARERS));
  buffer_format(out, "    priority: %d\n", random_below(random, 3));
  buffer_format(out, "    before: [world.begun += 1, %s]\n", PICK(random, EFFECTS));
  const char *after = random_below(random, 40) ? PICK(random, EFFECTS) : "remove guest";
  buffer_format(out, "    after: [world.ended += 1, %s]\n", after);
  if (!random_below(random, 4))
    buffer_add(out, "    fire: once\n");
  if (!random_below(random, 4))
    buffer_add(out, "    interrupts: true\n");
  if (!random_below(random, 6))
    buffer_add(out, "    then: [sequel]\n");
  if (!random_below(random, 4))
    buffer_format(out, "    while: %s\n", PICK(random, CONDITIONS));
  if (!random_below(random, 3)) {
    buffer_format(out, "    choices:\n      a: {text: a, when: %s, then: sequel}\n",
                  PICK(random, CONDITIONS));
    buffer_format(out, "      b: {text: b, when: n > 0, effects: %s}\n", PICK(random, EFFECTS));
  }
  buffer_add(out, "    lines:\n      en:\n");
  write_lines(out, random, true);
  if (translator) {
    buffer_add(out, "      de:\n");
    write_lines(out, translator, false);
  }
}

static Buffer random_source(uint32_t seed, bool translated) {
  Random random = {seed};
  Random translator = {~seed};
  Buffer source = {0};
  buffer_format(&source, "world:\n  languages: [en%s]\n  player: {kind: person, at: hall, guest: ada}\n",
                translated ? ", de" : "");
  buffer_format(&source, "  fields: {begun: int, ended: int}\n%s", STAGE);
  for (int number = 0; number < DIALOGUES; number++)
    write_dialogue(&source, &random, translated ? &translator : NULL, number);
  return source;
}

static Rehearsal random_rehearsal(uint32_t seed, bool translated) {
  Buffer source = random_source(seed, translated);
  Rehearsal rehearsal = rehearsal_of(source.data);
  buffer_free(&source);
  return rehearsal;
}

static const char *random_commands(Random *random) {
  static const char *const commands[] = {
      "ann join",
      "ann join",
      "cy join",
      "cy join",
      "ann leave",
      "cy leave",
      "ann talk to ada",
      "cy talk to ada",
      "ann talk to cy",
      "cy talk to bo",
      "ann 1",
      "ann 1",
      "ann 2",
      "cy 1",
      "cy 2",
      "ann bye",
      "ann next",
      "ann go yard",
      "ann go hall",
      "cy recite",
      "cy stop",
      "host set ada.guest = ann",
      "host set bo.guest = cy",
      "host set p.n = random(5) for p in person",
      "host set spawn person in hall",
      "host play sequel bo",
      "ann leave; ann join",
  };
  return random_below(random, 3) ? "" : PICK(random, commands);
}

static Value world_field(const Rehearsal *rehearsal, const char *name) {
  const Field *field = kind_field(rehearsal->world->schema->kinds.items[WORLD_KIND], name);
  return state_get(rehearsal->session->sim->state, WORLD_ENTITY, field, 0);
}

// With every speaker gone, each `before` must have had its `after`, or have been cut off. Returns how many
// there were.
static Value ring_down(Rehearsal *rehearsal) {
  rehearsal_tick(rehearsal, "host set remove p for p in person");
  assert_in_range(world_field(rehearsal, "begun") - world_field(rehearsal, "ended"), 0, rehearsal->cuts);
  return world_field(rehearsal, "begun");
}

static uint32_t world_count(void) {
  return getenv("TROUPE_SOAK") ? SOAK_WORLDS : WORLDS;
}

static void assert_alike(Rehearsal *a, Rehearsal *b, bool in_words, uint32_t seed) {
  bool same_words = !in_words || !strcmp(buffer_string(&a->transcript), buffer_string(&b->transcript));
  if (!same_words || a->session->sim->state->hash != b->session->sim->state->hash)
    fail_msg("world %u differs at tick %d:\n%s\n%s", seed, a->session->sim->tick,
             buffer_string(&a->transcript), buffer_string(&b->transcript));
}

// Returns how many dialogues began.
static Value rehearse(uint32_t seed) {
  Rehearsal all[] = {random_rehearsal(seed, false), random_rehearsal(seed, true),
                     random_rehearsal(seed, true)};
  Rehearsal *plain = &all[0];
  Rehearsal *translated = &all[1];
  Rehearsal *restored = &all[2];
  translated->language = restored->language = 1;
  Random random = {seed};
  for (Tick tick = 0; tick < TICKS; tick++) {
    const char *commands = tick ? random_commands(&random) : "ann join";
    for (size_t i = 0; i < LENGTH_OF(all); i++) {
      buffer_truncate(&all[i].transcript, 0);
      rehearsal_tick(&all[i], commands);
    }
    assert_alike(plain, translated, false, seed);
    assert_alike(translated, restored, true, seed);
    if (!random_below(&random, 3))
      rehearsal_restore(restored);
  }
  Value begun = ring_down(plain);
  for (size_t i = 0; i < LENGTH_OF(all); i++)
    rehearsal_free(&all[i]);
  return begun;
}

static void restoring_and_translating_change_nothing(void **state) {
  (void)state;
  uint32_t begun = 0;
  for (uint32_t seed = 1; seed <= world_count(); seed++)
    begun += (uint32_t)rehearse(seed);
  assert_true(begun > world_count() * 10);
}

// The dialogues keep their names, and all else about them changes.
static void every_before_gets_its_after_through_any_edit(void **state) {
  (void)state;
  for (uint32_t seed = 1; seed <= world_count(); seed++) {
    Rehearsal rehearsal = random_rehearsal(seed, true);
    Random random = {seed};
    for (Tick tick = 0; tick < TICKS; tick++) {
      rehearsal_tick(&rehearsal, tick ? random_commands(&random) : "ann join");
      if (random_below(&random, 20))
        continue;
      Buffer edited = random_source(seed * TICKS + (uint32_t)tick, tick % 2);
      rehearsal_edit(&rehearsal, edited.data);
      buffer_free(&edited);
    }
    ring_down(&rehearsal);
    rehearsal_free(&rehearsal);
  }
}

static void a_damaged_keyframe_leaves_newcomers_unharmed(void **state) {
  (void)state;
  for (uint32_t seed = 1; seed <= world_count(); seed++) {
    Rehearsal rehearsal = random_rehearsal(seed, true);
    Random random = {seed};
    for (Tick tick = 0; tick < TICKS; tick++) {
      rehearsal_tick(&rehearsal, tick ? random_commands(&random) : "ann join");
      if (!random_below(&random, 8))
        rehearsal_restore_damaged(&rehearsal, tick % 4 ? (tick % 8 > 3 ? "triggers" : "dialogue") : "drifts",
                                  &random);
    }
    rehearsal_tick(&rehearsal, "host set remove p for p in person");
    buffer_truncate(&rehearsal.transcript, 0);
    rehearsal_tick(&rehearsal, "dan join; host play last_word dan");
    if (!strstr(buffer_string(&rehearsal.transcript), "say farewell"))
      fail_msg("world %u says: %s", seed, buffer_string(&rehearsal.transcript));
    rehearsal_free(&rehearsal);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(restoring_and_translating_change_nothing),
      cmocka_unit_test(every_before_gets_its_after_through_any_edit),
      cmocka_unit_test(a_damaged_keyframe_leaves_newcomers_unharmed),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
