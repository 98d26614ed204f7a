// Whatever cuts into a conversation, and whenever, nothing that it gives is lost or given twice.
#include "tests/support/rehearsal.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

enum { RUNS = 24, SOAK_RUNS = 2000, TICKS = 600, CALM_TICKS = 1200 };

#define PICK(random, options) (options)[random_below(random, (int32_t)LENGTH_OF(options))]

static const char *const PLAYERS[] = {"ann", "cy"};
// Each must come to exactly 1 for each player.
static const char *const TALLIES[] = {"began",    "midway", "chose",  "ended",     "rewarded", "guarded",
                                      "unlocked", "paid",   "picked", "delivered", "aside",    "left"};

// `%s` is where an edit adds lines.
static const char WORLD[] =
    "world:\n"
    "  player: {kind: guest, at: hall}\n"
    "  dialogue: {timeout: 40 ticks, pace: %s}\n"
    "kinds:\n"
    "  room: {}\n"
    "  npc: {fields: {dead: bool, alarm: bool}}\n"
    "  guest:\n"
    "    fields: {began: int, midway: int, chose: int, ended: int, rewarded: int, guarded: int, unlocked: "
    "int,\n"
    "             paid: int, picked: int, delivered: int, aside: int, left: int}\n"
    "entities:\n"
    "  {hall: {kind: room}, yard: {kind: room}, ada: {kind: npc, at: hall}, bo: {kind: npc, at: hall}}\n"
    "dialogue:\n"
    "  quest:\n"
    "    {for: ada, on: talk, fire: once, priority: 1, while: not dead,\n"
    "     before: other.began += 1, after: other.ended += 1,\n"
    "     lines: [%s {text: one, length: 4 ticks}, {text: two, length: 4 ticks, effects: other.midway += "
    "1}],\n"
    "     choices: {take: {text: take, effects: other.chose += 1, then: reward}}}\n"
    "  reward: {for: ada, while: not dead, after: other.rewarded += 1, lines: [{text: r, length: 5 ticks}]}\n"
    "  purse: {for: ada, on: talk, when: other.guarded = 0, while: not dead, after: other.guarded += 1,\n"
    "          lines: [{text: p, length: 5 ticks}]}\n"
    "  muse: {for: guest, fire: once, when: began > 0 and not bo.dead,\n"
    "         while: not bo.dead, heard_by: self, after: unlocked += 1,\n"
    "         lines: [%s {text: m, length: 6 ticks}]}\n"
    "  cry: {for: npc, when: alarm, interrupts: true, priority: 9, after: alarm = false,\n"
    "        lines: [{text: help, length: 3 ticks}]}\n";
static const char STORY[] =
    "title: Shop\nfor: bo\non: talk\nwhile: not dead\n---\n"
    "%s"
    "<<once>>\n"
    "  <<set $paid += 1>>\n"
    "  Which?\n"
    "  -> Red.\n"
    "    <<set $picked += 1>>\n"
    "    %s\n"
    "    <<detour Aside>>\n"
    "    <<jump Deliver>>\n"
    "<<endonce>>\n"
    "===\n"
    "title: Aside\n---\nHm.\n<<set $aside += 1>>\n%s===\n"
    "title: Deliver\nafter: other.left += 1\n---\n%sHere.\n<<set $delivered += 1>>\n===\n";

static World *random_world(Random *random, const char *pace) {
  static const char *const LINES[] = {"", "{text: x, length: 2 ticks},", "{text: y, length: 1 ticks}, z,"};
  static const char *const STATEMENTS[] = {"", "X\n", "<<if false>>\nY\n<<endif>>\n", "=> Y\n=> Z\n"};
  static const char *const WORDINGS[] = {"Good.", "Fine.", "// nothing"};
  Arena arena = {0};
  const char *lines[] = {PICK(random, LINES), NULL};
  lines[1] = PICK(random, LINES);
  const char *statements[3];
  for (size_t i = 0; i < LENGTH_OF(statements); i++)
    statements[i] = PICK(random, STATEMENTS);
  const char *yaml = arena_format(&arena, WORLD, pace, lines[0], lines[1]);
  const char *yarn =
      arena_format(&arena, STORY, statements[0], PICK(random, WORDINGS), statements[1], statements[2]);
  World *world = world_from_texts(yaml, yarn);
  arena_free(&arena);
  return world;
}

static const char *random_commands(Random *random, Arena *arena) {
  static const char *const OWN[] = {"talk to ada", "talk to ada", "talk to bo", "talk to bo", "1",
                                    "1",           "1",           "next",       "next",       "next",
                                    "bye",         "leave",       "join",       "join"};
  static const char *const HOSTS[] = {"ada.dead = true",  "ada.dead = false", "ada.dead = false",
                                      "bo.dead = true",   "bo.dead = false",  "bo.dead = false",
                                      "ada.alarm = true", "bo.alarm = true",  "ann.at = yard",
                                      "ann.at = hall",    "ann.at = hall"};
  if (!random_below(random, 8))
    return arena_format(arena, "host set %s", PICK(random, HOSTS));
  const char *player = PICK(random, PLAYERS);
  return random_below(random, 3) ? arena_format(arena, "%s %s", player, PICK(random, OWN)) : "";
}

// Each player hears both out in peace.
static void finish(Rehearsal *rehearsal, Arena *arena) {
  rehearsal_tick(rehearsal,
                 "ann join; cy join; host set n.dead = false for n in npc; host set ann.at = hall");
  for (Tick tick = 0; tick < CALM_TICKS; tick++) {
    const char *player = PLAYERS[tick * 2 / CALM_TICKS];
    const char *other = PLAYERS[1 - tick * 2 / CALM_TICKS];
    const char *npc = tick * 4 / CALM_TICKS % 2 ? "bo" : "ada";
    rehearsal_tick(rehearsal,
                   arena_format(arena,
                                tick % 2 ? "%s bye; %s talk to %s; %s 1" : "%s bye; %s talk to %s; %s next",
                                other, player, npc, player));
  }
  rehearsal_run_to(rehearsal, TICKS + 2 * CALM_TICKS);
}

// Returns how many dialogues were cut off.
static uint32_t rehearse(uint32_t seed) {
  const char *pace = seed % 3 ? "clock" : "player";
  Random random = {seed};
  Random twin = random;
  Rehearsal plain = rehearsal_in(random_world(&twin, pace));
  Rehearsal restored = rehearsal_in(random_world(&random, pace));
  Arena arena = {0};
  for (Tick tick = 0; tick < TICKS; tick++) {
    const char *commands = tick ? random_commands(&random, &arena) : "ann join; cy join";
    rehearsal_tick(&plain, commands);
    rehearsal_tick(&restored, commands);
    if (strcmp(buffer_string(&plain.transcript), buffer_string(&restored.transcript)) != 0 ||
        plain.session->sim->state->hash != restored.session->sim->state->hash)
      fail_msg("run %u differs at tick %d once restored", seed, tick);
    if (!random_below(&random, 5))
      rehearsal_restore(&restored);
    if (random_below(&random, 25))
      continue;
    twin = random;
    rehearsal_edit_to(&plain, random_world(&twin, pace));
    rehearsal_edit_to(&restored, random_world(&random, pace));
  }
  finish(&plain, &arena);
  for (size_t i = 0; i < LENGTH_OF(PLAYERS) * LENGTH_OF(TALLIES); i++) {
    const char *condition = arena_format(&arena, "%s.%s = 1", PLAYERS[i % 2], TALLIES[i / 2]);
    if (!session_holds(plain.session, condition))
      fail_msg("run %u ends without %s", seed, condition);
  }
  uint32_t cuts = plain.cuts;
  arena_free(&arena);
  rehearsal_free(&plain);
  rehearsal_free(&restored);
  return cuts;
}

static void nothing_is_lost_or_repeated(void **state) {
  (void)state;
  uint32_t runs = getenv("TROUPE_SOAK") ? SOAK_RUNS : RUNS;
  uint32_t cuts = 0;
  for (uint32_t seed = 1; seed <= runs; seed++)
    cuts += rehearse(seed);
  assert_true(cuts > runs * 10);
}

#define NODE(body) "title: Start\n---\n" body "\n===\n"

static const char READER[] = "world: {player: {kind: guest}}\nkinds: {guest: {fields: {n: int}}}\n";

// What is said after an edit that is made while the second option's first line is spoken.
static void assert_after_edit(const char *edited, const char *expected) {
  Rehearsal rehearsal = rehearsal_in(world_from_texts(
      READER,
      NODE(
          "<<once>>\nhello\n<<endonce>>\n-> A\n  a\n-> B\n  b\n  <<set $n += 1>>\n  b{$n}\n-> C\n  c\nend")));
  rehearsal_tick(&rehearsal, "ann join; host play Start ann; ann choose 2");
  rehearsal_run_to(&rehearsal, 30);
  rehearsal_edit_to(&rehearsal, world_from_texts(READER, edited));
  buffer_truncate(&rehearsal.transcript, 0);
  rehearsal_tick(&rehearsal, "host play Start ann");
  rehearsal_run_to(&rehearsal, 300);
  Buffer said = {0};
  for (const char *at = rehearsal.transcript.data; (at = strstr(at, " say ")); at++)
    buffer_format(&said, "%.*s", (int)strcspn(at + strlen(" say "), ">"), at + strlen(" say "));
  assert_string_equal(buffer_string(&said), expected);
  buffer_free(&said);
  rehearsal_free(&rehearsal);
}

static void an_edit_keeps_the_place_in_a_branch_and_revives_no_once(void **state) {
  (void)state;
  assert_after_edit(NODE("<<once>>\nnew\n<<endonce>>\n<<once>>\nhello\n<<endonce>>\n-> B\n  b\n  <<set $n += "
                         "1>>\n  b{$n}\n-> A\n  a\nend"),
                    "b1 end new ");
  assert_after_edit(NODE("-> A\n  a\n-> B!\n  reworded\n  <<set $n += 5>>\n  b{$n}\n-> C\n  c\nend"),
                    "b5 end ");
  assert_after_edit(NODE("-> A\n  a\n-> B\n  <<set $n += 1>>\n  b{$n}\n-> C\n  c\nend"), "b1 end ");
  assert_after_edit(NODE("-> A\n  a\n-> C\n  changed\n  too\nend"), "end ");
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nothing_is_lost_or_repeated),
      cmocka_unit_test(an_edit_keeps_the_place_in_a_branch_and_revives_no_once),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
