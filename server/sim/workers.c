#include "server/sim/workers.h"

#include <stdatomic.h>
#include <uv.h>

#include "proto/base/rescue.h"
#include "server/sim/threads.h"

typedef struct Worker {
  Workers *workers;
  uint32_t number;
  Thread thread;
} Worker;

struct Workers {
  uint32_t count;
  Worker *others; // started when first needed, so that small worlds pay for none
  uint32_t started;
  uv_mutex_t lock;
  uv_cond_t has_work;
  uv_cond_t all_done;
  uint32_t wanted; // how many more may join the current run
  uint32_t busy;
  bool quitting;
  Job *job;
  void *context;
  uint32_t total;
  uint32_t batch;
  atomic_size_t next;
  atomic_bool ran_out; // of memory, in a job
};

Workers *workers_new(uint32_t threads) {
  Workers *workers = NEW(Workers);
  workers->count = GREATER(threads, 1);
  workers->others = NEW_ARRAY(Worker, workers->count - 1);
  uv_mutex_init(&workers->lock);
  uv_cond_init(&workers->has_work);
  uv_cond_init(&workers->all_done);
  return workers;
}

void workers_free(Workers *workers) {
  uv_mutex_lock(&workers->lock);
  workers->quitting = true;
  uv_cond_broadcast(&workers->has_work);
  uv_mutex_unlock(&workers->lock);
  for (uint32_t i = 0; i < workers->started; i++)
    thread_join(&workers->others[i].thread);
  uv_cond_destroy(&workers->all_done);
  uv_cond_destroy(&workers->has_work);
  uv_mutex_destroy(&workers->lock);
  free(workers->others);
  free(workers);
}

uint32_t workers_count(const Workers *workers) {
  return workers->count;
}

static void run_batches(Workers *workers, uint32_t worker) {
  for (size_t first; (first = atomic_fetch_add(&workers->next, workers->batch)) < workers->total;)
    for (size_t index = first; index < LESSER(first + workers->batch, workers->total); index++)
      workers->job(workers->context, (uint32_t)index, worker);
}

// The caller's stack must outlast the other threads' jobs, so running out is passed on only when all are
// done.
static void take_batches(Workers *workers, uint32_t worker) {
  IF_MEMORY_RUNS_OUT() {
    workers->ran_out = true;
    return;
  }
  run_batches(workers, worker);
}

static void work(void *argument) {
  Worker *worker = argument;
  Workers *workers = worker->workers;
  uv_mutex_lock(&workers->lock);
  while (!workers->quitting) {
    if (!workers->wanted) {
      uv_cond_wait(&workers->has_work, &workers->lock);
      continue;
    }
    workers->wanted--;
    workers->busy++;
    uv_mutex_unlock(&workers->lock);
    take_batches(workers, worker->number);
    uv_mutex_lock(&workers->lock);
    workers->wanted = 0;
    if (--workers->busy == 0)
      uv_cond_signal(&workers->all_done);
  }
  uv_mutex_unlock(&workers->lock);
}

// Results do not depend on the number of threads, so one that cannot be started is done without.
static void start_workers(Workers *workers, uint32_t wanted) {
  while (workers->started < wanted) {
    Worker *worker = &workers->others[workers->started];
    *worker = (Worker){.workers = workers, .number = workers->started + 1};
    if (!thread_start(&worker->thread, "troupe worker", work, worker))
      return;
    workers->started++;
  }
}

static void offer(Workers *workers, Job *job, void *context, uint32_t count, uint32_t batch,
                  uint32_t helpers) {
  start_workers(workers, helpers);
  uv_mutex_lock(&workers->lock);
  workers->job = job;
  workers->context = context;
  workers->total = count;
  workers->batch = batch;
  atomic_store(&workers->next, 0);
  workers->wanted = helpers;
  uv_cond_broadcast(&workers->has_work);
  uv_mutex_unlock(&workers->lock);
}

void workers_start(Workers *workers, Job *job, void *context) {
  offer(workers, job, context, 1, 1, workers->count > 1);
}

void workers_finish(Workers *workers) {
  take_batches(workers, 0);
  uv_mutex_lock(&workers->lock);
  workers->wanted = 0; // one that has not woken yet is not waited for
  while (workers->busy)
    uv_cond_wait(&workers->all_done, &workers->lock);
  uv_mutex_unlock(&workers->lock);
  if (workers->ran_out)
    out_of_memory();
}

void workers_run(Workers *workers, Job *job, void *context, uint32_t count, uint32_t batch) {
  uint32_t helpers = count ? LESSER((count - 1) / batch, workers->count - 1) : 0;
  if (!helpers) {
    for (uint32_t index = 0; index < count; index++)
      job(context, index, 0);
    return;
  }
  offer(workers, job, context, count, batch, helpers);
  workers_finish(workers);
}
