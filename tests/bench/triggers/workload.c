#include "tests/bench/triggers/workload.h"

#include "proto/base/hash.h"
#include "tests/support/machine.h"
#include "tests/support/random.h"

enum { HIGHEST_THRESHOLD = 40, STARTS_BELOW = 30 };

static bool reads_counter(const Clauses *clauses, int counter) {
  for (uint32_t i = 0; i < clauses->count; i++)
    if (clauses->items[i].counter == counter)
      return true;
  return false;
}

static Clauses random_trigger(Random *random) {
  Clauses clauses = {0};
  for (uint32_t wanted = 1 + (uint32_t)random_below(random, MAX_CLAUSES); clauses.count < wanted;) {
    Clause clause = {.counter = random_below(random, COUNTERS)};
    clause.relation = (Relation)random_below(random, RELATION_COUNT);
    clause.threshold = 1 + random_below(random, HIGHEST_THRESHOLD);
    if (!reads_counter(&clauses, clause.counter))
      clauses.items[clauses.count++] = clause;
  }
  return clauses;
}

Workload *workload_new(uint32_t trigger_count) {
  Random random = {1};
  Workload *workload = NEW(Workload);
  while (workload->triggers.count < trigger_count)
    ARRAY_PUSH(workload->triggers, random_trigger(&random));
  for (int character = 0; character < CHARACTERS; character++)
    for (int counter = 0; counter < COUNTERS; counter++)
      workload->starts[character][counter] = random_below(&random, STARTS_BELOW);
  for (int i = 0; i < UPDATES; i++) {
    workload->updates[i].character = random_below(&random, CHARACTERS);
    workload->updates[i].counter = random_below(&random, COUNTERS);
  }
  return workload;
}

void workload_free(Workload *workload) {
  ARRAY_FREE(workload->triggers);
  free(workload);
}

const char *relation_symbol(Relation relation) {
  static const char *const symbols[] = {[NOT_BELOW] = ">=", [NOT_ABOVE] = "<=", [EQUAL_TO] = "="};
  return symbols[relation];
}

void tally_add(Tally *tally, uint32_t update, uint32_t trigger) {
  tally->fired++;
  tally->checksum += hash_combine(update, trigger);
}

double cpu_seconds(void) {
  return clock_ms(CLOCK_PROCESS_CPUTIME_ID) / 1e3;
}
