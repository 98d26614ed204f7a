// What the language's strings mean, from their text to the state.
#include "server/effects/effects.h"
#include "server/world/typed.h"
#include "tests/support/random.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

static const char WORLD[] =
    "world: {fields: {a: int, b: int, c: int, note: text}, derived: {sum: a + b}}\n"
    "map: {size: [20, 20]}\n"
    "kinds:\n"
    "  room: {fields: {exits: set of room, size: int}}\n"
    "  cart: {fields: {exits: set of room, size: int, load: [empty, full]}}\n"
    "  box: {fields: {load: int}}\n"
    "  lamp: {emits: {light: {strength: 100, radius: 3, decay: 50}}}\n"
    "  person:\n"
    "    fields:\n"
    "      coins: int\n"
    "      open: bool\n"
    "      door: [closed, open]\n"
    "      weapon: [none, sword]\n"
    "      hp: {type: int, min: 3}\n"
    "      nap: {type: int, start: 2s}\n"
    "      home: room\n"
    "      boss: person\n"
    "      friends: set of person\n"
    "      skills: set of [cook, ride, swim]\n"
    "      trust: int per person\n"
    "      größe: int\n"
    "      spawn: int\n"
    "      mood: {fear: int}\n"
    "    derived:\n"
    "      calm: mood.fear < 50\n"
    "      worth: coins + 1\n"
    "      richer: count(p for p in person if p.coins > coins)\n"
    "      ways: at.exits\n"
    "    start: {skills: [cook]}\n"
    "  guard: {is: person, fields: {rank: int}, derived: {senior: rank > 1}, start: {coins: 7}}\n"
    "entities:\n"
    "  hall: {kind: room, exits: [yard], size: 5, pos: [3, 4]}\n"
    "  yard: {kind: room, exits: [hall, yard], size: 9, pos: [6, 8]}\n"
    "  wagon: {kind: cart, exits: [hall], size: 2, load: full}\n"
    "  torch: {kind: lamp, pos: [3, 5]}\n"
    "  ada: {kind: person, at: hall, coins: 3, friends: [bo, cy], trust: {bo: 4}, boss: cy, door: open, "
    "größe: 2}\n"
    "  bo: {kind: person, at: wagon, coins: 5, skills: [], mood.fear: 60}\n"
    "  cy: {kind: guard, title: Captain Cy, at: yard, rank: 2, skills: [ride, swim]}\n"
    "actions: {walk: {by: person}}\n"
    "dialogue: {tier.one: {for: person}}\n";

typedef struct Stage {
  World *world;
  Sim *sim;
  Arena arena;
} Stage;

static int set_up(void **state) {
  Stage *stage = *state = NEW(Stage);
  stage->world = world_from_text(WORLD);
  stage->sim = sim_new(stage->world, 1, 1);
  sim_populate(stage->sim);
  return 0;
}

static int tear_down(void **state) {
  Stage *stage = *state;
  sim_free(stage->sim);
  world_free(stage->world);
  arena_free(&stage->arena);
  free(stage);
  return 0;
}

// Everything is read as Ada would.
static Typed typed_by_ada(Stage *stage) {
  return (Typed){stage->world, stage->sim->state, schema_kind(stage->world->schema, "person"), &stage->arena};
}

static Scope scope_of_ada(Stage *stage) {
  return scope_of(stage->sim, state_find(stage->sim->state, "ada"), NULL, 0);
}

static Conditions compiled(Stage *stage, const char *source) {
  Conditions conditions;
  Error error;
  if (!typed_condition(typed_by_ada(stage), source, &conditions, &error))
    fail_msg("%s: %s", source, error.message);
  return conditions;
}

static void assert_holds(Stage *stage, const char *source) {
  Scope scope = scope_of_ada(stage);
  if (!conditions_hold(&scope, compiled(stage, source)))
    fail_msg("%s does not hold", source);
}

static void apply(Stage *stage, const char *source) {
  Effects effects;
  Error error;
  if (!typed_effect(typed_by_ada(stage), source, &effects, &error))
    fail_msg("%s: %s", source, error.message);
  Scope scope = scope_of_ada(stage);
  effects_apply(stage->sim, &scope, effects);
}

static const char *const TRUTHS[] = {
    "1 + 2 * 3 = 7 and (1 + 2) * 3 == 9 and 10 - 3 - 2 = 5 and -2 * -3 = 6",
    "-7 / 2 = -4 and -7 % 2 = 1 and coins / 0 = 0 and 2147483647 + coins = 2147483647 and -2147483648 < 0",
    "not 1 = 2 and (true or false and false) and (1 if false else 2 if coins = 3 else 3) = 2",
    "min(4, coins, 9)\u00A0= 3 and max(1, coins) = 3 and abs(-coins) = 3",
    "2s = 40 and 0.5s = 10 and 250ms = 5 and 3m = 3600 and 1h = 72000 and 4 ticks = 4 and 1ms = 1 and 0.33s "
    "= 7",
    "(3 * coins) ticks = 9 and coins s = 60 and (coins * 100) ms = 6 and nap = 2s",
    "hp = 3 and bo.door = closed and cy.coins = 7 and größe = 2",
    "door = open and open = door and not open and open = false and door in [closed, open] and door not in "
    "[closed]",
    "weapon = none and weapon != sword and doing = none and doing != walk and none = home",
    "cook in skills and cook not in bo.skills and cook not in cy.skills and count(cy.skills) = 2",
    "bo in friends and self not in friends and trust[bo] = 4 and trust[cy] = 0 and bo in trust and cy not in "
    "trust",
    "home.size = 0 and home.at = none and boss.boss.boss.coins = 0 and hall not in home.exits",
    "yard in at.exits and hall in bo.at.exits and yard not in bo.at.exits and at.size = 5 and bo.at.size = 2",
    "count(bo.at.exits) = 1 and count(cy.at.exits) = 2 and sum(r.size for r in cy.at.exits) = 14",
    "all(r = hall for r in bo.at.exits) and not any(r = hall for r in at.exits)",
    "full = bo.at.load and bo.at.load + 0 = 0",
    "boss.rank = 2 and bo.rank = 0 and boss.senior and not bo.senior",
    "calm and not bo.calm and not boss.boss.calm and worth = 4 and boss.boss.worth = 0 and world.sum = 0",
    "richer = 2 and bo.richer = 1 and sum(p.richer for p in person) = 3 and yard in ways and hall in bo.ways",
    "count(person) = 3 and count(guard) = 1 and count(p for p in friends if p.coins > 5) = 1",
    "count(p.calm for p in person) = 2 and any(p for p in person if p.coins = 5) and all(false for b in box)",
    "any(all(p.coins >= q.coins for q in person) for p in guard)",
    "boss.kind = guard and boss.kind = person and kind != guard and boss in guard and at.kind in [cart, "
    "room]",
    "tile = [3, 4] and pos = none and tile.x = 3 and cy.tile.y = 8 and bo.tile.x = 0 and self.tile.light = "
    "50",
    "distance(self, cy) = 5 and distance(tile, [3, 6]) = 2 and distance(self, home) = 2147483647",
    "lamp in torch.tile and lamp not in tile and hall in tile and bo not in bo.tile and nearest(lamp) = "
    "torch",
    "cy.title = \"Captain Cy\" and title = none and world.note = '' and played(tier.one) = 0",
    "world.seconds = world.tick / 20 and sees(self, hall)",
};

static void conditions_mean_what_the_manual_says(void **state) {
  for (size_t i = 0; i < LENGTH_OF(TRUTHS); i++)
    assert_holds(*state, TRUTHS[i]);
}

// In order, each with what holds after it.
static const char *const EFFECTS[][2] = {
    {"coins += 2 if calm", "coins = 5"},
    {"coins = 1 if open else 2 if not calm", "coins = 5"},
    {"coins -= 1 if open else 2", "coins = 3"},
    {"spawn = 4", "spawn = 4"},
    {"door = closed", "door = closed"},
    {"weapon = sword", "weapon = sword"},
    {"weapon = none", "weapon = none"},
    {"hp -= 9", "hp = 3"},
    {"trust[p] += p.coins for p in friends", "trust[bo] = 9 and trust[cy] = 7"},
    {"skills = [ride, cook]", "count(skills) = 2 and ride in skills and cook in skills"},
    {"skills -= cy.skills", "count(skills) = 1 and cook in skills"},
    {"skills = cy.skills", "count(skills) = 2 and cook not in skills"},
    {"friends = []", "count(friends) = 0"},
    {"friends += e for e in entity", "count(friends) = 3"},
    {"home = bo.at", "home = none"},
    {"home = at", "home = hall"},
    {"p.at.size += 1 for p in person", "hall.size = 6 and wagon.size = 3 and yard.size = 10"},
    {"bo.at.exits += yard", "yard in wagon.exits"},
    {"world.note = \"$boss has $(coins * 2), $coins.Then $5 or $\"", "world.note != none"},
    {"spawn guard in yard with rank = coins and mood.fear = 9 and trust[self] = 2 and friends += bo",
     "guard_1.rank = 3 and guard_1.mood.fear = 9 and guard_1.trust[ada] = 2 and bo in guard_1.friends"},
    {"spawn box near [9, 9] if count(box) = 0", "box_1.pos = [9, 9]"},
    {"remove p for p in guard if p.at = yard", "count(person) = 2 and boss = none"},
};

static void effects_do_what_the_manual_says(void **state) {
  Stage *stage = *state;
  for (size_t i = 0; i < LENGTH_OF(EFFECTS); i++) {
    apply(stage, EFFECTS[i][0]);
    assert_holds(stage, EFFECTS[i][1]);
  }
  const Field *note = kind_field(stage->world->schema->kinds.items[WORLD_KIND], "note");
  Value text = state_get(stage->sim->state, WORLD_ENTITY, note, 0);
  assert_string_equal(texts_get(&stage->sim->state->texts, text, 0), "Captain Cy has 6, 3.Then $5 or $");
}

static void a_name_in_text_ends_where_another_script_begins(void **state) {
  Stage *stage = *state;
  apply(stage, "world.note = \"$bossさん $größe $bo.title\"");
  assert_holds(stage, "world.note = \"Captain Cyさん 2 bo\"");
}

static void constants_are_folded_and_sources_kept(void **state) {
  const Expr *expr = compiled(*state, "true and (coins + 1) * 2 > 3 * (1s - 4)").items[0].expr;
  assert_int_equal(expr->op, EXPR_GREATER);
  assert_int_equal(expr->b->op, EXPR_CONSTANT);
  assert_int_equal(expr->b->value, 48);
  assert_int_equal(expr->a->source_length, strlen("(coins + 1) * 2"));
  assert_memory_equal(expr->a->source, "(coins + 1) * 2", expr->a->source_length);
  assert_int_equal(compiled(*state, "any(p.coins > 1 for p in person)").items[0].expr->variables, 0);
  assert_int_equal(compiled(*state, "any(p.coins > coins for p in person)").items[0].expr->variables,
                   1U << SELF);
}

// A random sum, written with only the brackets that it needs, and its value worked out beside it.
typedef struct Written {
  const char *text;
  int64_t value;
  int tightness;
} Written;

static const char *bracketed(Arena *arena, Written written, int needed) {
  return written.tightness < needed ? arena_format(arena, "(%s)", written.text) : written.text;
}

static int64_t rounded_down(int64_t a, int64_t b) {
  int64_t quotient = a / b;
  return quotient * b != a && (a < 0) != (b < 0) ? quotient - 1 : quotient;
}

static Written random_sum(Random *random, Arena *arena, const int64_t *fields, int depth) {
  int choice = random_below(random, depth ? 9 : 2);
  int which = random_below(random, 3);
  if (choice == 0)
    return (Written){arena_format(arena, "world.%c", 'a' + which), fields[which], 3};
  if (choice == 1)
    return (Written){arena_format(arena, "%lld", (long long)fields[which]), fields[which], 3};
  Written a = random_sum(random, arena, fields, depth - 1);
  Written b = random_sum(random, arena, fields, depth - 1);
  if (choice == 7)
    return (Written){arena_format(arena, "- %s", bracketed(arena, a, 3)), value_saturate(-a.value), 3};
  if (choice == 8)
    return (Written){arena_format(arena, "%s if not %s < world.a else %s", bracketed(arena, a, 1),
                                  bracketed(arena, b, 1), b.text),
                     b.value >= fields[0] ? a.value : b.value, 0};
  int64_t quotient = b.value ? rounded_down(a.value, b.value) : 0;
  const int64_t results[] = {a.value + b.value, a.value - b.value, a.value * b.value, quotient,
                             b.value ? a.value - quotient * b.value : 0};
  int tightness = choice < 4 ? 1 : 2;
  return (Written){arena_format(arena, "%s %c %s", bracketed(arena, a, tightness), "+-*/%"[choice - 2],
                                bracketed(arena, b, tightness + 1)),
                   value_saturate(results[choice - 2]), tightness};
}

static void random_sums_match_plain_arithmetic(void **state) {
  static const int64_t NUMBERS[] = {0, 1, -1, 2, -3, 7, 100, -46341, INT32_MAX, INT32_MIN};
  Stage *stage = *state;
  Random random = {1};
  for (int round = 0; round < 3000; round++) {
    int64_t fields[3];
    for (int i = 0; i < 3; i++) {
      fields[i] = NUMBERS[random_below(&random, LENGTH_OF(NUMBERS))];
      apply(stage, arena_format(&stage->arena, "world.%c = %lld", 'a' + i, (long long)fields[i]));
    }
    Written sum = random_sum(&random, &stage->arena, fields, 4);
    assert_holds(stage, arena_format(&stage->arena, "(%s) = %lld", sum.text, (long long)sum.value));
  }
}

static void a_long_list_stays_shallow(void **state) {
  Buffer source = {0};
  buffer_add(&source, "coins in [3");
  for (int i = 10; i < 2000; i++)
    buffer_format(&source, ", %d", i);
  buffer_add(&source, "]");
  assert_holds(*state, source.data);
  assert_in_range(compiled(*state, source.data).items[0].expr->depth, 1, 20);
  buffer_free(&source);
}

static void a_wrong_string_is_refused_with_the_nearest_name(void **state) {
  Conditions conditions;
  Error error;
  apply(*state, "spawn guard");
  assert_false(typed_condition(typed_by_ada(*state), "gaurd_1.rank = 0", &conditions, &error));
  assert_string_equal(error.message, "unknown name `gaurd_1`; did you mean `guard_1`?");
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, set_up, tear_down)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(conditions_mean_what_the_manual_says),
      TEST(effects_do_what_the_manual_says),
      TEST(a_name_in_text_ends_where_another_script_begins),
      TEST(constants_are_folded_and_sources_kept),
      TEST(random_sums_match_plain_arithmetic),
      TEST(a_long_list_stays_shallow),
      TEST(a_wrong_string_is_refused_with_the_nearest_name),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
