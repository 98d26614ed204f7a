// Kept aggregates against visiting every member.
#include "server/sim/aggregates.h"
#include "tests/support/maps.h"
#include "tests/support/test.h"

static const struct {
  const char *source;
  bool is_kept;
} AGGREGATES[] = {
    {"sum(f.food for f in farmer) > 0", true},
    {"sum(f.food for f in farmer if f != self and f.tile.enemy = 0) > 0", true},
    {"sum(g.food for g in farmer if g.tile.enemy = 0) > 0", true},
    {"sum(f.food * 1000000000 for f in farmer) > 0", true},
    {"count(f for f in farmer if f.boss = self.boss and f != self.boss) > 0", true},
    {"count(f for f in farmer if self.food = f.food and self.food > 0) > 0", true},
    {"sum(f.boss.food for f in elder if f.food < sum(g.food for g in elder)) > 0", true},
    {"any(f.food = 3 for f in elder if f.boss = self)", true},
    {"all(f.food > -2 for f in elder if self != f)", true},
    {"count(f for f in farmer if f.food > self.food) > 0", false},
    {"sum(f.food + self.food for f in farmer) > 0", false},
    {"count(f for f in farmer if f.food < world.tick % 3) > 0", false},
};
enum { COUNT = LENGTH_OF(AGGREGATES) };

static const char *const KINDS[] = {"farmer", "elder", "goblin", NULL};

static Sim *open_world(Random *random) {
  Buffer yaml = {0};
  buffer_add(&yaml, "kinds:\n"
                    "  farmer: {fields: {food: int, boss: farmer}}\n"
                    "  elder: {is: farmer}\n"
                    "  goblin: {emits: {enemy: {strength: 9, radius: 4, decay: 0}}}\n"
                    "actions:\n  ponder:\n    by: farmer\n    effects: food = 0\n    needs:\n");
  for (uint32_t i = 0; i < COUNT; i++)
    buffer_format(&yaml, "      - %s\n", AGGREGATES[i].source);
  Sim *sim = map_open_random(yaml.data, random, 30, 20, 0);
  buffer_free(&yaml);
  for (int32_t i = 0; i < 18; i++)
    map_spawn(sim, KINDS[i % 3], map_random_tile(sim, random));
  map_tick(sim);
  return sim;
}

static const Expr *aggregate(const Sim *sim, uint32_t index) {
  const Expr *need = sim->world->actions.items[0].needs.items[index].expr;
  return need->op == EXPR_GREATER ? need->a : need;
}

// A copy is not among the world's expressions, so nothing is kept for it.
static Value plain_value(const Sim *sim, Entity self, uint32_t index) {
  Expr copy = *aggregate(sim, index);
  Scope scope = scope_of(sim, self, NULL, 0);
  return evaluate(&scope, &copy);
}

static void change_something(Sim *sim, Random *random) {
  Entity farmer = map_random_member(sim, random, "farmer");
  int32_t choice = random_below(random, 4);
  if (choice == 0)
    map_set_field(sim, farmer, "food", 0, random_below(random, 6) - 2);
  else if (choice == 1)
    map_set_field(sim, farmer, "boss", 0, map_random_member(sim, random, "elder"));
  else
    map_stir(sim, random, KINDS);
}

static void ask_and_watch(Sim *sim, Entity self, Value *values) {
  Reads reads = {0};
  map_woken(sim);
  for (uint32_t i = 0; i < COUNT; i++) {
    Scope scope = scope_of(sim, self, NULL, 0);
    Value kept;
    assert_int_equal(aggregates_lookup(&scope, aggregate(sim, i), &kept), AGGREGATES[i].is_kept);
    reads.count = 0;
    scope.reads = &reads;
    values[i] = evaluate(&scope, aggregate(sim, i));
    assert_int_equal(values[i], plain_value(sim, self, i));
    assert_true(!AGGREGATES[i].is_kept || reads.count <= 4);
    map_watch(sim, i, &reads);
  }
  ARRAY_FREE(reads);
}

static void kept_values_match_recomputation_and_wake_their_readers(void **unused) {
  for (uint64_t seed = 1; seed <= 8; seed++) {
    Random random = {seed};
    Sim *sim = open_world(&random);
    for (int round = 0; round < 400; round++) {
      Entity self = map_random_member(sim, &random, "farmer");
      Value before[COUNT];
      ask_and_watch(sim, self, before);
      for (int32_t changes = random_below(&random, 4); changes >= 0; changes--) {
        change_something(sim, &random);
        Scope scope = scope_of(sim, self, NULL, 0);
        uint32_t index = (uint32_t)random_below(&random, COUNT);
        assert_int_equal(evaluate(&scope, aggregate(sim, index)), plain_value(sim, self, index));
      }
      map_tick(sim);
      aggregates_refresh(sim);
      uint64_t woken = map_woken(sim);
      for (uint32_t i = 0; i < COUNT; i++)
        assert_true(woken >> i & 1 || before[i] == plain_value(sim, self, i));
    }
    map_close(sim);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(kept_values_match_recomputation_and_wake_their_readers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
