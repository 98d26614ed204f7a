// Renaming everything with `was`, at any moment, gives the same game as an edit that renames nothing.
#include "server/session/players.h"
#include "server/session/reload.h"
#include "tests/support/playing.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

// `@name` is a name that edits change, and `^name` the place for its `was`.
static const char TEMPLATE[] =
    "world: {player: {kind: @guest, pos: [1, 1]}, fields: {@takings: {type: int, ^takings}}}\n"
    "map: {rows: ['......', '..c...', '....c.'], legend: {c: @chest}}\n"
    "kinds:\n"
    "  @chest: {^chest, fields: {@opened: {type: int, ^opened}}}\n"
    "  @rat: {^rat, title: a rat}\n"
    "  @person:\n"
    "    ^person\n"
    "    fields:\n"
    "      @coins: {type: int, start: 3, ^coins}\n"
    "      @debts: {type: int, ^debts}\n"
    "      @trust: {type: int per @person, ^trust}\n"
    "      @quest: {type: [{@open: {^open}}, {@taken: {^taken}}, {@over: {^over}}], ^quest}\n"
    "      @skills: {type: 'set of [@open, @taken]', ^skills}\n"
    "      @mood: {^mood, @cheer: {type: int, drifts: {every: 7 ticks}, ^cheer}}\n"
    "  @guest: {is: @person, ^guest}\n"
    "entities:\n"
    "  @olga: {kind: @person, title: Olga, pos: [0, 0], ^olga}\n"
    "  @ivan: {kind: @person, title: Ivan, pos: [0, 2], ^ivan}\n"
    "  @regular: {kind: @person, title: a regular, count: 2, ^regular}\n"
    "actions:\n"
    "  train: {by: @person, with: {how: [@open, @taken]}, takes: 9 ticks, verbs: train $how,\n"
    "          effects: [@skills += how, @quest = how, @mood.@cheer += 4]}\n"
    "  pay: {by: @guest, with: {p: @person}, verbs: pay $p, effects: ['p.@trust[self] += 1', @coins -= 1]}\n"
    "  loot: {by: @guest, with: {c: @chest}, verbs: loot, effects: [c.@opened += 1, spawn @rat]}\n"
    "  await: {by: @olga, expects: world.@takings += 3, effects: [@debts += 1, @quest = @over]}\n"
    "goals:\n"
    "  idle: {for: @olga, do: await}\n"
    "  learn: {for: @ivan, with: {how: [@open, @taken]}, do: train, cooldown: 50 ticks}\n"
    "rules:\n"
    "  @till: {^till, for: @olga, every: 11 ticks, effects: [world.@takings += 1, spawn @rat]}\n"
    "  @purge: {^purge, for: @ivan, when: count(@rat) > 3, cooldown: 90 ticks, effects: remove r for r in "
    "@rat}\n"
    "  @bond: {^bond, for: @person, with: {p: @guest}, when: '@trust[p] > 0', fire: once, effects: @coins += "
    "5}\n"
    "  @learnt: {^learnt, for: @person, with: {how: [@open, @taken]}, when: how in @skills, fire: once,\n"
    "            effects: @coins += 1}\n"
    "  @boast: {^boast, for: @person, with: {how: [@open, @taken]}, when: how in @skills, cooldown: 2s,\n"
    "           effects: @coins += 1}\n"
    "  @proud: {^proud, for: @person, with: {how: [@open, @taken]}, when: how in @skills, effects: @coins += "
    "1}\n"
    "dialogue:\n"
    "  @chat: {^chat, for: @olga, every: 13 ticks, after: @debts += played(@chat),\n"
    "          lines: [{text: [a, b, c, d], length: 9 ticks}, {text: e, length: 9 ticks}]}\n"
    "  @hello: {^hello, for: @ivan, on_seeing: pay, fire: once, lines: [{text: hi, length: 30 ticks}]}\n";

static const char *const SWAPS[][2] = {
    {"coins", "debts"}, {"olga", "ivan"}, {"till", "purge"}, {"chat", "hello"}};

// The first edit gives every name a number, and the second swaps some of them.
static void add_name(Buffer *out, const char *name, int edits) {
  for (size_t i = 0; edits == 2 && i < LENGTH_OF(SWAPS); i++)
    if (strcmp(name, SWAPS[i][0]) == 0 || strcmp(name, SWAPS[i][1]) == 0) {
      buffer_format(out, "%s1", SWAPS[i][strcmp(name, SWAPS[i][0]) == 0]);
      return;
    }
  buffer_format(out, "%s%d", name, edits);
}

static World *world_after(int edits) {
  Buffer text = {0};
  for (const char *at = TEMPLATE; *at;) {
    if (*at != '@' && *at != '^') {
      buffer_append(&text, at++, 1);
      continue;
    }
    char name[16] = "";
    memcpy(name, at + 1, strspn(at + 1, "abcdefghijklmnopqrstuvwxyz"));
    buffer_add(&text, *at == '^' ? "was: " : "");
    add_name(&text, name, *at == '^' ? GREATER(edits - 1, 0) : edits);
    at += 1 + strlen(name);
  }
  World *world = world_from_text(text.data);
  buffer_free(&text);
  return world;
}

// The worlds list their kinds, fields and words in one order, so the same numbers mean the same.
static void assert_same_state(const State *plain, const State *renamed) {
  assert_int_equal(plain->last_id, renamed->last_id);
  const Kind *everything = plain->schema->kinds.items[ROOT_KIND];
  assert_int_equal(state_count(plain, everything),
                   state_count(renamed, renamed->schema->kinds.items[ROOT_KIND]));
  EACH_MEMBER(record, plain, everything) {
    const Record *other = state_record(renamed, record->id);
    assert_int_equal(record->kind->index, other->kind->index);
    assert_string_equal(strchrnul(record->name, '_'), strchrnul(other->name, '_'));
    EACH(field, record->kind->fields) {
      if ((*field)->type.base == TYPE_TEXT || (*field)->key.base == TYPE_TEXT)
        continue;
      if ((*field)->shape == SHAPE_SINGLE) {
        assert_int_equal(record->values[(*field)->offset], other->values[(*field)->offset]);
        continue;
      }
      const Pairs *cells = record_pairs(renamed, other, *field);
      assert_int_equal(record_pairs(plain, record, *field)->count, cells->count);
      EACH(cell, *record_pairs(plain, record, *field))
        assert_int_equal(cell->value, pairs_get(cells, cell->key));
    }
  }
}

static void assert_same_events(const Events *plain, const Events *renamed) {
  assert_int_equal(plain->all.count, renamed->all.count);
  for (uint32_t i = 0; i < plain->all.count; i++) {
    const Event *a = &plain->all.items[i];
    const Event *b = &renamed->all.items[i];
    assert_int_equal(a->type, b->type);
    assert_int_equal(a->actor, b->actor);
    if (a->type == EVENT_SAY)
      assert_string_equal(event_detail(a, "text")->strings[0], event_detail(b, "text")->strings[0]);
  }
}

static void reload(Session **session, const World *world) {
  Buffer losses = {0};
  Error error;
  Session *reloaded = session_reload(*session, NULL, world, false, &losses, &error);
  assert_string_equal(buffer_string(&losses), "");
  buffer_free(&losses);
  session_free(*session);
  *session = reloaded;
}

// Each of the two has a crowd with the same seed, which types the names that it is offered.
static void run_trial(World *const *worlds, uint64_t seed) {
  Session *sessions[] = {session_new(worlds[0], seed, 1), session_new(worlds[0], seed, 1)};
  Crowd crowds[] = {{.random = {seed}}, {.random = {seed}}};
  Random chance = {seed + 1};
  int edits = 0;
  for (Tick tick = 0; tick < 600; tick++) {
    for (size_t i = 0; i < LENGTH_OF(sessions); i++) {
      crowd_decide(&crowds[i], sessions[i]);
      session_tick(sessions[i], crowds[i].commands.items, crowds[i].commands.count);
    }
    assert_same_events(&sessions[0]->sim->events, &sessions[1]->sim->events);
    assert_same_state(sessions[0]->sim->state, sessions[1]->sim->state);
    // A command that waits in a queue has been typed with the old names.
    if (random_below(&chance, 50) || sessions[0]->players->busy.count)
      continue;
    edits += edits < 2 && random_below(&chance, 2);
    reload(&sessions[0], worlds[0]);
    reload(&sessions[1], worlds[edits]);
  }
  for (size_t i = 0; i < LENGTH_OF(sessions); i++) {
    crowd_free(&crowds[i]);
    session_free(sessions[i]);
  }
}

static void renaming_everything_gives_the_same_game(void **state) {
  (void)state;
  World *worlds[] = {world_after(0), world_after(1), world_after(2)};
  uint64_t seeds = getenv("TROUPE_SOAK") ? 3000 : 60;
  for (uint64_t seed = 1; seed <= seeds; seed++)
    run_trial(worlds, seed);
  for (size_t i = 0; i < LENGTH_OF(worlds); i++)
    world_free(worlds[i]);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(renaming_everything_gives_the_same_game)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
