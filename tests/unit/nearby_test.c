// Walks that ask the map's index, against visiting every member.
#include "tests/support/maps.h"
#include "tests/support/test.h"

static const char *const FILTERS[] = {
    "sees(self, t)",
    "t.loot >= 0 and sees(self.mate, t)",
    "distance(self, t) <= 4",
    "distance(t, self.mate) < self.loot",
    "9 >= distance(t, [20, 20])",
    "distance(self, t) <= t.loot",
    "distance(self, t) > 4",
};
enum { COUNT = LENGTH_OF(FILTERS) };

static const char *const KINDS[] = {"thief", "thief", "thief", "guard", NULL};

static Sim *open_world(Random *random) {
  Buffer yaml = {0};
  buffer_add(&yaml, "kinds:\n"
                    "  unit: {fields: {loot: int, mate: unit}}\n"
                    "  thief: {is: unit, sight: 3}\n"
                    "  guard: {is: unit, sight: 2 * loot - 1}\n"
                    "actions:\n  ponder:\n    by: unit\n    needs:\n");
  for (uint32_t i = 0; i < COUNT; i++)
    buffer_format(&yaml, "      - \"count(t for t in thief if %s) > 0\"\n", FILTERS[i]);
  Sim *sim = map_open_random(yaml.data, random, 40, 40, 10);
  buffer_free(&yaml);
  for (int32_t i = 0; i < 300; i++)
    map_spawn(sim, KINDS[i % 4], map_random_tile(sim, random));
  map_tick(sim);
  return sim;
}

static void change_something(Sim *sim, Random *random, Entity self) {
  Entity unit = random_below(random, 4) ? map_random_member(sim, random, "unit") : self;
  int32_t choice = random_below(random, 6);
  if (choice == 0)
    map_set_field(sim, unit, "loot", 0, random_below(random, 7) - 1);
  else if (choice == 1)
    map_set_field(sim, unit, "mate", 0, map_random_member(sim, random, "unit"));
  else
    map_stir(sim, random, KINDS);
}

static const Loop *loop_of(const Sim *sim, uint32_t index) {
  return sim->world->actions.items[0].needs.items[index].expr->a->loop;
}

// A fingerprint of the members, in their order.
static uint64_t visit_all(const Sim *sim, Entity self, const Loop *loop) {
  Scope scope = scope_of(sim, self, NULL, 0);
  uint64_t found = 0;
  EACH_MEMBER(record, sim->state, loop->kind) {
    scope.variables[loop->variable] = record->id;
    if (evaluate(&scope, loop->filter))
      found = hash_combine(found, (uint32_t)record->id);
  }
  return found;
}

static void walks_find_the_same_in_the_same_order_and_wake_their_readers(void **unused) {
  uint32_t by_map = 0;
  Reads reads = {0};
  for (uint64_t seed = 1; seed <= 4; seed++) {
    Random random = {seed};
    Sim *sim = open_world(&random);
    for (int round = 0; round < 400; round++) {
      Entity self = map_random_member(sim, &random, "unit");
      uint64_t found[COUNT] = {0};
      map_woken(sim);
      for (uint32_t i = 0; i < COUNT; i++) {
        Scope scope = scope_of(sim, self, NULL, 0);
        reads.count = 0;
        scope.reads = &reads;
        Walk walk = walk_begin(&scope, loop_of(sim, i));
        by_map += walk.method == BY_MAP;
        while (walk_next(&walk))
          found[i] = hash_combine(found[i], (uint32_t)scope.variables[walk.loop->variable]);
        assert_int_equal(found[i], visit_all(sim, self, walk.loop));
        map_watch(sim, i, &reads);
      }
      change_something(sim, &random, self);
      map_tick(sim);
      uint64_t woken = map_woken(sim);
      for (uint32_t i = 0; i < COUNT; i++)
        assert_true(woken >> i & 1 || found[i] == visit_all(sim, self, loop_of(sim, i)));
    }
    map_close(sim);
  }
  assert_true(by_map > 3000);
  ARRAY_FREE(reads);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(walks_find_the_same_in_the_same_order_and_wake_their_readers),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
