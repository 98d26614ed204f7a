#include "server/sim/workers.h"

#include <sched.h>
#include <stdatomic.h>
#include <uv.h>

#include "proto/base/rescue.h"
#include "server/sim/threads.h"

// A tick hands out many short jobs in a row, and waking a thread that sleeps takes as long as one of them. So
// a thread first polls for up to a tenth of a millisecond. A helper yields meanwhile, as it may share the
// caller's core. The caller does not: on a busy machine it would lose its core for a whole time slice.
enum { HELPER_POLLS = 200, CALLER_POLLS = 100 * 1000 };
// An offer's `seats` count those who may still join in units of SEAT, and below that those who are at work.
enum { SEAT = 1 << 16, CACHE_LINE = 64 };

typedef struct Offer {
  Job *job;
  void *context;
  uint32_t total;
  uint32_t batch;
  atomic_uint seats;
  char padding[CACHE_LINE]; // so that polling `seats` does not slow down those who take from `next`
  atomic_size_t next;
  char more_padding[CACHE_LINE];
} Offer;

typedef struct Worker {
  Workers *workers;
  uint32_t number;
  Thread thread;
} Worker;

struct Workers {
  uint32_t count;
  Worker *others; // started when first needed, so that small worlds pay for none
  uint32_t started;
  Offer run;
  Offer aside;

  uv_mutex_t lock; // for sleeping
  uv_cond_t has_work;
  uv_cond_t all_done;
  bool quitting;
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

void workers_stop(Workers *workers) {
  uv_mutex_lock(&workers->lock);
  workers->quitting = true;
  uv_cond_broadcast(&workers->has_work);
  uv_mutex_unlock(&workers->lock);
  for (uint32_t i = 0; i < workers->started; i++)
    thread_join(&workers->others[i].thread);
  workers->started = 0;
  workers->quitting = false;
}

void workers_free(Workers *workers) {
  workers_stop(workers);
  uv_cond_destroy(&workers->all_done);
  uv_cond_destroy(&workers->has_work);
  uv_mutex_destroy(&workers->lock);
  free(workers->others);
  free(workers);
}

uint32_t workers_count(const Workers *workers) {
  return workers->count;
}

static void wake_all(Workers *workers, uv_cond_t *condition) {
  uv_mutex_lock(&workers->lock);
  uv_cond_broadcast(condition);
  uv_mutex_unlock(&workers->lock);
}

// Batches shrink towards the end, so that all threads finish together.
static void run_batches(const Workers *workers, Offer *offer, uint32_t worker) {
  for (size_t end = 0; end < offer->total;) {
    size_t size = LESSER((offer->total - end) / (4 * workers->count) + 1, offer->batch);
    size_t index = atomic_fetch_add(&offer->next, size);
    for (end = index + size; index < LESSER(end, offer->total); index++)
      offer->job(offer->context, (uint32_t)index, worker);
  }
}

// The caller's stack must outlast the other threads' jobs, so running out is passed on only when all are
// done.
static void take_batches(Workers *workers, Offer *offer, uint32_t worker) {
  IF_MEMORY_RUNS_OUT() {
    workers->ran_out = true;
    return;
  }
  run_batches(workers, offer, worker);
}

static void close_seats(Offer *offer) {
  atomic_fetch_and(&offer->seats, SEAT - 1);
}

static void help_with(const Worker *worker, Offer *offer) {
  uint32_t seats = atomic_load(&offer->seats);
  do {
    if (seats < SEAT)
      return;
  } while (!atomic_compare_exchange_weak(&offer->seats, &seats, seats - SEAT + 1));
  take_batches(worker->workers, offer, worker->number);
  close_seats(offer);
  if (atomic_fetch_sub(&offer->seats, 1) == 1)
    wake_all(worker->workers, &worker->workers->all_done);
}

static bool has_seat(const Workers *workers) {
  return atomic_load_explicit(&workers->run.seats, memory_order_relaxed) >= SEAT ||
         atomic_load_explicit(&workers->aside.seats, memory_order_relaxed) >= SEAT;
}

// False if it is time to quit.
static bool wait_for_seat(Workers *workers) {
  for (uint32_t poll = 0; poll < HELPER_POLLS; poll++, sched_yield())
    if (has_seat(workers))
      return true;
  uv_mutex_lock(&workers->lock);
  while (!workers->quitting && !has_seat(workers))
    uv_cond_wait(&workers->has_work, &workers->lock);
  bool goes_on = !workers->quitting;
  uv_mutex_unlock(&workers->lock);
  return goes_on;
}

static void work(void *argument) {
  const Worker *worker = argument;
  while (wait_for_seat(worker->workers)) {
    help_with(worker, &worker->workers->aside);
    help_with(worker, &worker->workers->run);
  }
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

static void open_offer(Workers *workers, Offer *offer, Job *job, void *context, uint32_t count,
                       uint32_t batch, uint32_t helpers) {
  start_workers(workers, helpers);
  offer->job = job;
  offer->context = context;
  offer->total = count;
  offer->batch = batch;
  atomic_store(&offer->next, 0);
  atomic_store(&offer->seats, helpers * SEAT);
  wake_all(workers, &workers->has_work);
}

static void wait_for_helpers(Workers *workers, Offer *offer) {
  close_seats(offer); // one that has not woken yet is not waited for
  for (uint32_t poll = 0; poll < CALLER_POLLS; poll++)
    if (!atomic_load(&offer->seats))
      return;
  uv_mutex_lock(&workers->lock);
  while (atomic_load(&offer->seats))
    uv_cond_wait(&workers->all_done, &workers->lock);
  uv_mutex_unlock(&workers->lock);
}

static void finish_offer(Workers *workers, Offer *offer) {
  take_batches(workers, offer, 0);
  wait_for_helpers(workers, offer);
  if (workers->ran_out)
    out_of_memory();
}

void workers_start(Workers *workers, Job *job, void *context, uint32_t count) {
  open_offer(workers, &workers->aside, job, context, count, 1, LESSER(count, workers->count - 1));
}

void workers_finish(Workers *workers) {
  finish_offer(workers, &workers->aside);
}

void workers_run(Workers *workers, Job *job, void *context, uint32_t count, uint32_t batch) {
  uint32_t helpers = count ? LESSER((count - 1) / batch, workers->count - 1) : 0;
  if (!helpers) {
    for (uint32_t index = 0; index < count; index++)
      job(context, index, 0);
    return;
  }
  open_offer(workers, &workers->run, job, context, count, batch, helpers);
  finish_offer(workers, &workers->run);
}
