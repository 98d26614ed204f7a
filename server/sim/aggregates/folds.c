// A `max`, `min`, `best` or sum of numbers cannot be kept up member by member. But one that is the same for
// every reader need be worked out only once for a crowd of them. Readers get its value and what it read, as
// if they had gone through the members themselves.
#include "proto/base/sort.h"
#include "server/sim/aggregates/tallies.h"

enum { FEW_READERS = 8 };

void aggregates_expect_readers(Sim *sim, uint32_t count) {
  Aggregates *aggregates = sim->aggregates;
  if (count <= FEW_READERS || !aggregates->folds.count || !sim->truth.total)
    return;
  aggregates_refresh(sim);
  wakeups_take(sim, INBOX_FOLDS, &aggregates->woken);
  EACH(sleeper, aggregates->woken)
    if (sleeper->tag < aggregates->folds.count)
      aggregates->folds.items[sleeper->tag].is_known = false;
  Numbers spare = {0};
  EACH(fold, aggregates->folds) {
    if (fold->is_known)
      continue;
    Scope scope = scope_of(sim, NONE, NULL, 0);
    scope.reads = &fold->reads;
    fold->reads.count = 0;
    fold->value = evaluate(&scope, fold->expr);
    numbers_sort_unique(&fold->reads, &spare);
    fold->is_known = true;
    wake_on(sim, INBOX_FOLDS, (Sleeper){WORLD_ENTITY, (uint32_t)(fold - aggregates->folds.items)},
            &fold->reads);
  }
  ARRAY_FREE(spare);
}

bool folds_lookup(Scope *scope, const Expr *expr, Value *out) {
  const Sim *sim = scope_sim(scope);
  uint64_t number = map_get(&sim->aggregates->folds_by_expr, (uintptr_t)expr);
  const SharedFold *fold = number ? &sim->aggregates->folds.items[number - 1] : NULL;
  if (!fold || !fold->is_known || wakeups_pending(sim, INBOX_FOLDS) ||
      wakeups_pending(sim, INBOX_AGGREGATES) || sim->aggregates->counting)
    return false;
  EACH(topic, fold->reads)
    reads_add(scope->reads, *topic);
  *out = fold->value;
  return true;
}
