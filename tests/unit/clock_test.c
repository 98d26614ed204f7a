// Sleeping on the time, against looking at every tick.
#include "server/agents/agents.h"
#include "server/world/typed.h"
#include "tests/support/random.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

enum { HORIZON = 600, NEVER_WAKES = INT32_MAX };

static void write_term(Buffer *out, Random *random, int depth) {
  static const char *const LEAVES[] = {"world.tick", "world.tick", "world.seconds", "world.a", "7",
                                       "-3",         "90",         "0.3",           "24.5"};
  static const char *const FORMS[] = {"(@ + @)",   "(@ - @)",   "(@ * @)",    "(@ / @)",
                                      "(@ % @)",   "(@ % 240)", "(@ % 24.5)", "abs(@)",
                                      "min(@, @)", "floor(@)",  "sqrt(@)",    "(@ if @ < @ else @)"};
  if (!depth || !random_below(random, 4)) {
    buffer_add(out, LEAVES[random_below(random, LENGTH_OF(LEAVES))]);
    return;
  }
  for (const char *at = FORMS[random_below(random, LENGTH_OF(FORMS))]; *at; at++)
    if (*at == '@')
      write_term(out, random, depth - 1);
    else
      buffer_append(out, at, 1);
}

static bool holds_at(const Sim *sim, Conditions conditions, Tick tick, Reads *reads) {
  View view = sim->truth;
  view.tick = &tick;
  Scope scope = scope_in(&view, WORLD_ENTITY, NULL, 0);
  scope.reads = reads;
  return conditions_hold(&scope, conditions);
}

// Checks that nothing changes before then.
static Tick wakes_at(Sim *sim, const char *source, Tick now) {
  Arena arena = {0};
  Conditions conditions;
  Typed typed = {sim->world, sim->state, sim->world->schema->kinds.items[WORLD_KIND], &arena};
  Error error;
  if (!typed_condition(typed, source, &conditions, &error))
    fail_msg("`%s`: %s", source, error.message);
  Reads reads = {0};
  bool holds = holds_at(sim, conditions, now, &reads);
  Tick wake = NEVER_WAKES;
  EACH(topic, reads)
    if (*topic >> 32 == CHANNEL_TICK)
      wake = LESSER(wake, (Tick)*topic == EVERY_TICK ? now + 1 : (Tick)*topic);
  assert_true(wake > now);
  for (Tick tick = now; tick < LESSER(wake, now + HORIZON); tick++)
    if (holds_at(sim, conditions, tick, NULL) != holds)
      fail_msg("`%s` changes at %d, but from %d sleeps until %d", source, tick, now, wake);
  ARRAY_FREE(reads);
  arena_free(&arena);
  return wake;
}

static void no_change_is_slept_through(void **unused) {
  (void)unused;
  static const char *const COMPARISONS[] = {" < ", " >= ", " = ", " != "};
  World *world = world_from_text("world: {fields: {a: {type: int, start: 130}}}");
  Session *session = session_new(world, 1, 1);
  session_run(session, 1);
  assert_int_equal(wakes_at(session->sim, "world.tick % 48000 >= 12000", 12000), 48000);
  assert_int_equal(wakes_at(session->sim, "world.seconds / 60 % 24 = 6", 0), 6 * 1200);
  assert_int_equal(wakes_at(session->sim, "(world.tick + world.a) / 50.0 % 24 > 6.5", 0), 196);
  assert_int_equal(wakes_at(session->sim, "world.tick > 5", 6), NEVER_WAKES);
  for (uint64_t seed = 0; seed < 3000; seed++) {
    Random random = {seed};
    Buffer source = {0};
    write_term(&source, &random, 3);
    buffer_add(&source, COMPARISONS[random_below(&random, LENGTH_OF(COMPARISONS))]);
    write_term(&source, &random, 1);
    wakes_at(session->sim, source.data, random_below(&random, seed % 8 ? 300 : 50000000));
    buffer_free(&source);
  }
  session_free(session);
  world_free(world);
}

static void a_schedule_keeps_its_hours_with_few_thoughts(void **unused) {
  (void)unused;
  World *world = world_from_text(
      "world: {derived: {hour: world.tick / 100 % 24}}\n"
      "kinds: {npc: {fields: {opened: int, fired: int, busy: bool}}}\n"
      "entities: {ann: {kind: npc}, bo: {kind: npc}}\n"
      "actions:\n"
      "  open: {by: ann, needs: world.hour = 9, effects: [busy = true, opened = world.tick]}\n"
      "goals: {work: {for: ann, when: world.hour >= 8, want: busy}}\n"
      "rules: {bell: {for: bo, with: {p: npc}, when: world.hour = 12, effects: p.fired += world.tick}}\n");
  Session *session = session_new(world, 1, 1);
  session_run(session, 4800);
  assert_true(session_holds(session, "[ann.opened = 901, ann.fired = 1200 + 3600]"));
  assert_in_range(agents_counts(session->sim->agents).thoughts, 1, 20);
  session_free(session);
  world_free(world);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(no_change_is_slept_through),
                                     cmocka_unit_test(a_schedule_keeps_its_hours_with_few_thoughts)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
