// Wake-ups, referrers and the hash, each against working it out from scratch.
#include "server/effects/effects.h"
#include "server/sim/referrers.h"
#include "server/sim/wakeups.h"
#include "server/world/typed.h"
#include "tests/support/random.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

static const char WORLD[] = "kinds: {node: {fields: {n: int, next: node, links: set of node}}}\n"
                            "entities: {node: {kind: node, count: 40}}\n";

// More than an owner keeps as masks, so that both sorts of watch are in play.
static const char *const CONDITIONS[] = {
    "n > 1",
    "next.n > 1",
    "next.next = self",
    "any(x.n > 2 for x in links)",
    "count(x for x in node if x.next = self) > 1",
    "sum(x.n for x in node if x.next = next) > 3",
    "count(node) % 2 = 0",
    "all(x.n < 3 or x.next != none for x in node)",
    "node_3.n = n",
    "next = node_5",
    "self in next.links",
    "n + next.n = 3",
};

enum { MOST_ENTITIES = 400, CONDITION_COUNT = LENGTH_OF(CONDITIONS) };

typedef struct Fixture {
  Sim *sim;
  const Kind *node;
  Conditions conditions[CONDITION_COUNT];
  bool held[MOST_ENTITIES][CONDITION_COUNT];
  Random random;
} Fixture;

static bool holds(const Fixture *fixture, Sleeper sleeper, Reads *reads) {
  Scope scope = scope_of(fixture->sim, sleeper.owner, NULL, 0);
  scope.reads = reads;
  return conditions_hold(&scope, fixture->conditions[sleeper.tag]);
}

static void look(Fixture *fixture, Sleeper sleeper) {
  Reads reads = {0};
  fixture->held[sleeper.owner][sleeper.tag] = holds(fixture, sleeper, &reads);
  wake_on(fixture->sim, INBOX_AGENTS, sleeper, &reads);
  ARRAY_FREE(reads);
}

static void look_at_all(Fixture *fixture, Entity entity) {
  for (uint32_t tag = 0; tag < CONDITION_COUNT; tag++)
    look(fixture, (Sleeper){entity, tag});
}

static void change_something(Fixture *fixture) {
  Sim *sim = fixture->sim;
  Entity a = 2 + random_below(&fixture->random, sim->state->last_id - 1);
  Entity b = 2 + random_below(&fixture->random, sim->state->last_id - 1);
  int32_t choice = random_below(&fixture->random, 40);
  if (choice == 0)
    effects_remove(sim, a);
  else if (choice == 1)
    look_at_all(fixture, effects_spawn(sim, fixture->node));
  else if (choice < 16)
    sim_write(sim, a, kind_field(fixture->node, "n"), 0, choice % 4);
  else if (choice < 30)
    sim_write(sim, a, kind_field(fixture->node, "next"), 0, b);
  else
    sim_write(sim, a, kind_field(fixture->node, "links"), b, choice % 3 > 0);
}

static void save_and_restore(Sim *sim) {
  Buffer saved = {0};
  wakeups_save(sim, &saved);
  msgpack_unpacked unpacked;
  Error error;
  assert_true(unpack(saved.data, saved.size, &unpacked, &error));
  wakeups_restore(sim, &unpacked.data, NULL);
  msgpack_unpacked_destroy(&unpacked);
  buffer_free(&saved);
}

static void check_referrers(const Fixture *fixture, Entity target) {
  const Field *next = kind_field(fixture->node, "next");
  ReferrerList found = referrers_through(fixture->sim, target, next);
  uint32_t count = 0;
  EACH_MEMBER(record, fixture->sim->state, fixture->node)
    if (record->values[next->offset] == target)
      assert_true(count < found.count && found.items[count++].entity == record->id);
  assert_int_equal(count, found.count);
}

static void check_hash(const State *state) {
  State *copy = state_new(state->schema);
  EACH(text, state->texts.all)
    texts_add(&copy->texts, text->strings);
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    state_add(copy, record->id, record->kind, record->name);
    EACH(field, record->kind->fields) {
      if ((*field)->shape == SHAPE_SINGLE)
        state_set(copy, record->id, *field, 0, record->values[(*field)->offset]);
      else
        EACH(pair, *record_pairs(state, record, *field))
          state_set(copy, record->id, *field, pair->key, pair->value);
    }
  }
  assert_int_equal(copy->hash, state->hash);
  state_free(copy);
}

static void play_round(Fixture *fixture, int round) {
  Sim *sim = fixture->sim;
  for (int changes = 1 + random_below(&fixture->random, 5); changes; changes--)
    change_something(fixture);
  if (round % 17 == 0)
    save_and_restore(sim);
  Sleepers woken = {0};
  wakeups_take(sim, INBOX_AGENTS, &woken);
  EACH(sleeper, woken)
    look(fixture, *sleeper);
  ARRAY_FREE(woken);
  EACH_MEMBER(record, sim->state, fixture->node) {
    for (uint32_t tag = 0; tag < CONDITION_COUNT; tag++)
      if (fixture->held[record->id][tag] != holds(fixture, (Sleeper){record->id, tag}, NULL))
        fail_msg("round %d: %s slept through `%s`", round, record->name, CONDITIONS[tag]);
    check_referrers(fixture, record->id);
  }
  state_settle(sim->state);
}

static void nobody_sleeps_through_a_change(void **unused) {
  (void)unused;
  World *world = world_from_text(WORLD);
  for (uint64_t seed = 1; seed <= 3; seed++) {
    Fixture fixture = {sim_new(world, seed, 1), schema_kind(world->schema, "node"), .random = {seed}};
    Sim *sim = fixture.sim;
    sim_populate(sim);
    Arena arena = {0};
    Error error;
    for (uint32_t i = 0; i < CONDITION_COUNT; i++)
      assert_true(typed_condition((Typed){world, sim->state, fixture.node, &arena}, CONDITIONS[i],
                                  &fixture.conditions[i], &error));
    EACH_MEMBER(record, sim->state, fixture.node)
      look_at_all(&fixture, record->id);
    for (int round = 0; round < 400; round++)
      play_round(&fixture, round);
    check_hash(sim->state);
    arena_free(&arena);
    sim_free(sim);
  }
  world_free(world);
}

static uint32_t woken_count(Sim *sim) {
  Sleepers woken = {0};
  wakeups_take(sim, INBOX_AGENTS, &woken);
  free(woken.items);
  return woken.count;
}

static void only_what_was_read_and_the_alarm_wake_a_sleeper(void **unused) {
  (void)unused;
  World *world = world_from_text(WORLD);
  Sim *sim = sim_new(world, 1, 1);
  sim_populate(sim);
  const Field *n = kind_field(schema_kind(world->schema, "node"), "n");
  Topic topic = field_topic(n, 3);
  wake_on(sim, INBOX_AGENTS, (Sleeper){2, 0}, &(Reads){&topic, 1, 1});
  wake_at(sim, INBOX_AGENTS, (Sleeper){2, 1}, 5);
  sim_write(sim, 2, n, 0, 1);
  sim_write(sim, 4, n, 0, 1);
  assert_int_equal(woken_count(sim), 0);
  sim_write(sim, 3, n, 0, 1);
  assert_int_equal(woken_count(sim), 1);
  save_and_restore(sim);
  for (sim->tick = 0; sim->tick < 9; sim->tick++) {
    wakeups_begin_tick(sim);
    assert_int_equal(woken_count(sim), sim->tick == 5);
  }
  sim_free(sim);
  world_free(world);
}

static void a_removal_wakes_who_watches_the_entity_and_a_field_that_it_has_or_lacks(void **unused) {
  (void)unused;
  World *world = world_from_text("kinds: {node: {fields: {n: int}}, rock: {}}\n"
                                 "entities: {a: {kind: node}, b: {kind: node}, c: {kind: rock}}\n");
  Sim *sim = sim_new(world, 1, 1);
  sim_populate(sim);
  const Field *n = kind_field(schema_kind(world->schema, "node"), "n");
  for (Entity other = 3; other <= 4; other++) {
    Topic topics[] = {topic_of(CHANNEL_EXISTENCE, other), field_topic(n, other)};
    wake_on(sim, INBOX_AGENTS, (Sleeper){2, 0}, &(Reads){topics, 2, 2});
    assert_int_equal(woken_count(sim), 0);
    effects_remove(sim, other);
    assert_int_equal(woken_count(sim), 1);
  }
  sim_free(sim);
  world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(nobody_sleeps_through_a_change),
      cmocka_unit_test(only_what_was_read_and_the_alarm_wake_a_sleeper),
      cmocka_unit_test(a_removal_wakes_who_watches_the_entity_and_a_field_that_it_has_or_lacks),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
