// The threads that share a tick's work.
#include <stdatomic.h>

#include "server/sim/workers.h"
#include "tests/support/random.h"
#include "tests/support/test.h"

enum { THREADS = 4, MOST_JOBS = 300, ROUNDS = 400 };

typedef struct Tallies {
  uint32_t runs[MOST_JOBS];
  atomic_bool *is_at_work; // by worker
  atomic_bool was_shared;  // a worker's number, by two jobs at once
} Tallies;

static void count_run(void *context, uint32_t index, uint32_t worker) {
  Tallies *tallies = context;
  if (atomic_exchange(&tallies->is_at_work[worker], true))
    tallies->was_shared = true;
  tallies->runs[index]++;
  tallies->is_at_work[worker] = false;
}

static void check_each_ran_once(const Tallies *tallies, uint32_t count) {
  assert_false(tallies->was_shared);
  for (uint32_t index = 0; index < MOST_JOBS; index++)
    assert_int_equal(tallies->runs[index], index < count);
}

static void every_job_runs_once_even_beside_another_and_after_stopping(void **state) {
  (void)state;
  Random random = {1};
  atomic_bool is_at_work[THREADS] = {0};
  for (uint32_t threads = 1; threads <= THREADS; threads++) {
    Workers *workers = workers_new(threads);
    for (uint32_t round = 0; round < ROUNDS; round++) {
      Tallies aside = {.is_at_work = is_at_work};
      Tallies run = {.is_at_work = is_at_work};
      uint32_t count = (uint32_t)random_below(&random, MOST_JOBS);
      uint32_t aside_count = (uint32_t)random_below(&random, 3);
      if (aside_count)
        workers_start(workers, count_run, &aside, aside_count);
      workers_run(workers, count_run, &run, count, 1 + (uint32_t)random_below(&random, 16));
      check_each_ran_once(&run, count);
      if (aside_count)
        workers_finish(workers);
      check_each_ran_once(&aside, aside_count);
      if (!random_below(&random, 50))
        workers_stop(workers);
    }
    workers_free(workers);
  }
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_job_runs_once_even_beside_another_and_after_stopping),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
