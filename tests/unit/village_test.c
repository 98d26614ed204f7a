// A short form of tests/bench/village_life_bench.c.
#include "tests/support/test.h"
#include "tests/support/village_study.h"

enum { SEEDS = 8, MINUTE = 60 * TICKS_PER_SECOND };

static VillageStudy study_seeds(VillageVariant variant, Tick ticks) {
  VillageStudy study = {0};
  for (uint64_t seed = 1; seed <= SEEDS; seed++)
    village_study(&study, variant, seed, ticks);
  return study;
}

static int watch_as_written(void **state) {
  VillageStudy *study = *state = NEW(VillageStudy);
  *study = study_seeds(VILLAGE_AS_WRITTEN, 10 * MINUTE);
  return 0;
}

static int release(void **state) {
  free(*state);
  return 0;
}

static void villages_grow_and_nobody_idles_for_long(void **state) {
  const VillageStudy *study = *state;
  assert_in_range(study->grown, SEEDS - 1, SEEDS);
  assert_in_range(study->longest_idleness, 0, 5 * TICKS_PER_SECOND);
}

static void soldiers_keep_to_the_edge_and_close_on_goblins(void **state) {
  const VillageStudy *study = *state;
  assert_true(4 * study->calm_influence / study->calm_ticks < study->farmer_influence / study->farmer_ticks);
  assert_true(study->alert_steps > 100 && 10 * study->closing_steps > 9 * study->alert_steps);
  assert_int_equal(study->shared_tiles, 0);
}

static void avoid_saves_lives(void **state) {
  const VillageStudy *study = *state;
  assert_true(study->farmers_lost < study_seeds(VILLAGE_WITHOUT_AVOID, 10 * MINUTE).farmers_lost);
}

static void counts_on_cuts_needless_gathering(void **state) {
  const VillageStudy *with = *state;
  VillageStudy without = study_seeds(VILLAGE_WITHOUT_COUNTS_ON, 3 * MINUTE);
  assert_true(without.grown > 0 && with->spare_goods * without.grown < without.spare_goods * with->grown);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(villages_grow_and_nobody_idles_for_long),
      cmocka_unit_test(soldiers_keep_to_the_edge_and_close_on_goblins),
      cmocka_unit_test(avoid_saves_lives),
      cmocka_unit_test(counts_on_cuts_needless_gathering),
  };
  return cmocka_run_group_tests(tests, watch_as_written, release);
}
