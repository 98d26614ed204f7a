// How well the people of worlds/village do, and what `avoid` and `counts_on` are worth to them.
//   village_life_bench [SEEDS]
#include <stdio.h>

#include "tests/support/village_study.h"

enum { DEFAULT_SEEDS = 20, TICKS = 10 * 60 * TICKS_PER_SECOND, VARIANTS = 3 };

static double ratio(int64_t part, int64_t whole) {
  return whole ? (double)part / (double)whole : 0;
}

#define ROW(label, target, format, ...)                                            \
  do {                                                                             \
    printf("| %s |", label);                                                       \
    for (const VillageStudy *study = studies; study < studies + VARIANTS; study++) \
      printf(" " format " |", __VA_ARGS__);                                        \
    printf(" %s |\n", target);                                                     \
  } while (0)

int main(int count, char **arguments) {
  long seeds = count > 1 ? strtol(arguments[1], NULL, 10) : DEFAULT_SEEDS;
  VillageStudy studies[VARIANTS] = {0};
  for (VillageVariant variant = 0; variant < (VillageVariant)VARIANTS; variant++)
    for (long seed = 1; seed <= seeds; seed++)
      village_study(&studies[variant], variant, (uint64_t)seed, TICKS);
  printf("| | as written | without `avoid` | without `counts_on` | target |\n|---|---:|---:|---:|---|\n");
  ROW("villages that reach 8 farmers, 5 soldiers and 3 houses", "most", "%d of %d", study->grown,
      study->runs);
  ROW("time that those take, mean, s", "< 600", "%.0f",
      ratio(study->ticks_to_grow, study->grown) / TICKS_PER_SECOND);
  ROW("goods gathered beyond need by then, mean", "fewer with `counts_on`", "%.1f",
      ratio(study->spare_goods, study->grown));
  ROW("longest that a farmer idles beside work, s", "short", "%.1f",
      ratio(study->longest_idleness, TICKS_PER_SECOND));
  ROW("farmers lost, mean", "fewer with `avoid`", "%.1f", ratio(study->farmers_lost, study->runs));
  ROW("farmers' influence where farmers stand, mean", "", "%.0f",
      ratio(study->farmer_influence, study->farmer_ticks));
  ROW("the same where soldiers stand with no goblin near", "far lower", "%.0f",
      ratio(study->calm_influence, study->calm_ticks));
  ROW("soldiers' steps near a goblin that close on it", "most", "%.0f%%",
      100 * ratio(study->closing_steps, study->alert_steps));
  ROW("times that two soldiers share a tile", "0", "%lld in %lld steps", (long long)study->shared_tiles,
      (long long)study->soldier_steps);
  printf("\nEach column is ten minutes of `worlds/village` under each of the seeds 1 to %ld. The figures "
         "depend on "
         "the engine and the world, not on the machine.\n",
         seeds);
  return 0;
}
