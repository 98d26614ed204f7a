// Threads that compute against the frozen state. Whoever calls them commits the results, in order.
#pragma once
#include "server/sim/sim.h"

// Between members that different threads use at once. A cache line that one writes and another reads costs
// more than a miss each time.
#define CACHE_LINE_GAP char cache_line_gap[64]

// `worker` is below workers_count, and picks scratch memory that no other job uses meanwhile.
typedef void Job(void *context, uint32_t index, uint32_t worker);

Workers *workers_new(uint32_t threads);
void workers_free(Workers *workers);
// Ends the threads. Whoever next needs them starts them again.
void workers_stop(Workers *workers);
uint32_t workers_count(const Workers *workers);
// Runs the job for every index below `count`, on the calling thread too, and returns when all are done.
// Indexes are dealt out up to `batch` at a time; with only one batch no other thread wakes.
void workers_run(Workers *workers, Job *job, void *context, uint32_t count, uint32_t batch);
// Offers a few jobs to other threads, while the caller does something else, such as workers_run. Finishing
// runs those that no other thread has begun, and waits for the rest.
void workers_start(Workers *workers, Job *job, void *context, uint32_t count);
void workers_finish(Workers *workers);
