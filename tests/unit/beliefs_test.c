// What minds see and believe, against a reference that looks at all pairs after every change.
#include "server/beliefs/beliefs.h"

#include "server/perception/perception.h"
#include "server/space/space.h"
#include "server/systems/systems.h"
#include "tests/support/maps.h"
#include "tests/support/test.h"

static const char WORLD[] =
    "kinds:\n"
    "  thing: {fields: {n: int, shut: bool, tags: set of int}}\n"
    "  box: {is: thing, conceals: shut}\n"
    "  door: {is: thing, opaque: shut}\n"
    "  seer: {is: thing, sight: 4 + n, aware: not shut, learns: [thing.n, thing.tags]}\n"
    "  guard: {is: seer, field_of_view: 90, conceals: true}\n"
    "  eagle: {is: seer, sight: 40}\n";
static const char *const KINDS[] = {"thing", "box", "door", "seer", "guard", "eagle", NULL};

enum { ROUNDS = 500, SIDE = 20, TAGS = 3 };

// By mind and subject: what it saw last, as in `appearance`.
typedef struct Reference {
  Map seen;
  uint32_t in_sight;
  uint32_t stale;
} Reference;

static const Field *field_called(const Sim *sim, const char *name) {
  return kind_field(map_kind(sim, "thing"), name);
}

static uint64_t appearance(const View *view, Entity subject) {
  const Sim *sim = view->source;
  uint64_t look = (uint64_t)view_cell(view, subject, field_called(sim, "n"), 0);
  for (Value tag = 1; tag <= TAGS; tag++)
    look = 2 * look + (uint64_t)view_cell(view, subject, field_called(sim, "tags"), tag);
  return look;
}

static void compare(Reference *reference, const Sim *sim) {
  EACH_MEMBER(mind, sim->state, map_kind(sim, "seer"))
    EACH_MEMBER(subject, sim->state, map_kind(sim, "thing")) {
      uint64_t pair = pair_key(mind->id, subject->id);
      uint64_t truth = appearance(&sim->truth, subject->id);
      bool sees = perception_sees(sim, mind->id, subject->id, NULL);
      if (sees)
        map_put(&reference->seen, pair, truth + 1);
      uint64_t last = GREATER(map_get(&reference->seen, pair), 1) - 1;
      Conviction conviction = conviction_of(sim, mind->id, subject->id, field_called(sim, "n"));
      assert_int_equal(conviction.provenance <= PROVENANCE_IN_SIGHT, sees);
      assert_int_equal(appearance(sim_beliefs(sim, mind->id), subject->id), last);
      reference->in_sight += sees && mind != subject;
      reference->stale += last && last != truth;
    }
}

static void change_something(Sim *sim, Random *random) {
  Entity thing = map_random_member(sim, random, "thing");
  Entity guard = map_random_member(sim, random, "guard");
  int32_t choice = thing ? random_below(random, 9) : -1;
  if (choice == 0) {
    map_set_field(sim, thing, "n", 0, random_below(random, 4));
  } else if (choice == 1) {
    map_set_field(sim, thing, "tags", 1 + random_below(random, TAGS), random_below(random, 2));
  } else if (choice == 2) {
    map_set_field(sim, thing, "shut", 0, !random_below(random, 3));
  } else if (choice == 3) {
    map_set_field(sim, thing, "hidden", 0, !random_below(random, 5));
  } else if (choice == 4 && guard) {
    space_face(sim, guard, thing);
  } else {
    map_stir(sim, random, KINDS);
  }
}

static void minds_believe_what_they_saw_last(void **state) {
  (void)state;
  Reference reference = {0};
  for (uint64_t seed = 1; seed <= (getenv("TROUPE_SOAK") ? 200 : 6); seed++) {
    Random random = {seed};
    Sim *sim = map_open_random(WORLD, &random, SIDE, SIDE, 10);
    for (int i = 0; i < 24; i++)
      map_spawn(sim, KINDS[i % 6], map_random_tile(sim, &random));
    for (int round = 0; round < ROUNDS; round++) {
      beliefs_settle(sim);
      compare(&reference, sim);
      if (round % 50 == 49) {
        map_tick(sim);
        Sim *resumed = map_resume(sim, 2);
        compare(&reference, resumed);
        sim_free(resumed);
      }
      for (int changes = 1 + random_below(&random, 4); changes--;)
        change_something(sim, &random);
    }
    map_free(&reference.seen);
    map_close(sim);
  }
  assert_true(reference.in_sight > 10000 && reference.stale > 1000);
}

int main(void) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(minds_believe_what_they_saw_last)};
  return cmocka_run_group_tests(tests, NULL, NULL);
}
