// Both threads only read a job's raw row, so both may compress it at once. Taking a job cancels the other
// thread's work on it, and whichever of them is the last to let go frees it.
#include "server/record/write/compressor.h"

#include "proto/base/platform/process.h"
#include "proto/base/rescue.h"
#include "server/record/write/segment_start.h"
#include "server/sim/threads.h"

typedef enum JobStage { JOB_WAITING, JOB_RUNNING, JOB_DONE, JOB_OUT_OF_MEMORY } JobStage;

typedef struct RowJob RowJob;
struct RowJob {
  RawRow row;
  BlobPair blobs; // the compressor's thread has these to itself while it runs the job
  atomic_bool is_cancelled;
  atomic_int holders;
  JobStage stage;
  RowJob *next;
};

struct Compressor {
  CompressorBacklog backlog;
  bool has_thread;
  Thread thread;
  uv_mutex_t lock; // guards the rest, and each job's `stage` and `next`
  uv_cond_t work_waits;
  RowJob *oldest;
  bool closing;
};

size_t raw_row_size(const RawRow *row) {
  return block_size(&row->block) + saved_session_size(&row->saved);
}

static void raw_row_free(RawRow *row) {
  block_free(&row->block);
  saved_session_free(&row->saved);
}

static BlobPair blobs_of(const RawRow *row, const atomic_bool *is_cancelled) {
  return row->head.type == ROW_BLOCK ? block_compress(&row->block, BLOCK_SEALED, is_cancelled)
                                     : keyframe_compress(&row->saved, is_cancelled);
}

CompressedRow row_compress(RawRow row) {
  CompressedRow compressed = {row.head, blobs_of(&row, NULL)};
  raw_row_free(&row);
  return compressed;
}

static void release(RowJob *job) {
  if (atomic_fetch_sub(&job->holders, 1) > 1)
    return;
  raw_row_free(&job->row);
  blob_pair_free(&job->blobs);
  free(job);
}

// NULL once the compressor is closing.
static RowJob *wait_for_job(Compressor *compressor) {
  uv_mutex_lock(&compressor->lock);
  RowJob *job = NULL;
  while (!job && !compressor->closing) {
    job = compressor->oldest;
    while (job && job->stage != JOB_WAITING)
      job = job->next;
    if (!job)
      uv_cond_wait(&compressor->work_waits, &compressor->lock);
  }
  if (job) {
    job->stage = JOB_RUNNING;
    atomic_fetch_add(&job->holders, 1);
  }
  uv_mutex_unlock(&compressor->lock);
  return job;
}

static void run_job(void *context) {
  RowJob *job = context;
  job->blobs = blobs_of(&job->row, &job->is_cancelled);
}

static void compress_until_closed(void *context) {
  Compressor *compressor = context;
  thread_use_idle_time();
  for (RowJob *job; (job = wait_for_job(compressor));) {
    bool had_memory = rescued_call(run_job, job);
    uv_mutex_lock(&compressor->lock);
    job->stage = had_memory ? JOB_DONE : JOB_OUT_OF_MEMORY;
    uv_mutex_unlock(&compressor->lock);
    release(job);
  }
}

Compressor *compressor_new(void) {
  Compressor *compressor = NEW(Compressor);
  uv_mutex_init(&compressor->lock);
  uv_cond_init(&compressor->work_waits);
  return compressor;
}

// Takes the job out of the queue, and gives the stage that it had reached.
static JobStage cancel_oldest(Compressor *compressor) {
  uv_mutex_lock(&compressor->lock);
  RowJob *job = compressor->oldest;
  JobStage stage = job->stage;
  compressor->oldest = job->next;
  uv_mutex_unlock(&compressor->lock);
  atomic_store(&job->is_cancelled, true);
  compressor->backlog.rows--;
  compressor->backlog.keyframes -= job->row.head.type == ROW_KEYFRAME;
  compressor->backlog.bytes -= raw_row_size(&job->row);
  compressor->backlog.block_bytes -= block_size(&job->row.block);
  return stage;
}

void compressor_free(Compressor *compressor) {
  for (RowJob *job; (job = compressor->oldest); release(job))
    cancel_oldest(compressor);
  uv_mutex_lock(&compressor->lock);
  compressor->closing = true;
  uv_mutex_unlock(&compressor->lock);
  uv_cond_signal(&compressor->work_waits);
  if (compressor->has_thread)
    thread_join(&compressor->thread);
  uv_cond_destroy(&compressor->work_waits);
  uv_mutex_destroy(&compressor->lock);
  free(compressor);
}

// If the thread cannot be started, no row gets ready, and each is compressed when it is taken.
void compressor_add(Compressor *compressor, RawRow row) {
  RowJob *job = NEW(RowJob);
  job->row = row;
  atomic_init(&job->holders, 1);
  compressor->backlog.rows++;
  compressor->backlog.keyframes += row.head.type == ROW_KEYFRAME;
  compressor->backlog.bytes += raw_row_size(&row);
  compressor->backlog.block_bytes += block_size(&row.block);
  uv_mutex_lock(&compressor->lock);
  RowJob **end = &compressor->oldest;
  while (*end)
    end = &(*end)->next;
  *end = job;
  uv_mutex_unlock(&compressor->lock);
  uv_cond_signal(&compressor->work_waits);
  if (!compressor->has_thread)
    compressor->has_thread =
        thread_start(&compressor->thread, "troupe compressor", compress_until_closed, compressor);
}

CompressorBacklog compressor_backlog(const Compressor *compressor) {
  return compressor->backlog;
}

bool compressor_is_ready(Compressor *compressor) {
  uv_mutex_lock(&compressor->lock);
  const RowJob *job = compressor->oldest;
  bool is_ready = job && (job->stage == JOB_DONE || job->stage == JOB_OUT_OF_MEMORY);
  uv_mutex_unlock(&compressor->lock);
  return is_ready;
}

CompressedRow compressor_take(Compressor *compressor) {
  RowJob *job = compressor->oldest;
  JobStage stage = cancel_oldest(compressor);
  if (stage == JOB_OUT_OF_MEMORY) {
    release(job);
    out_of_memory();
  }
  CompressedRow compressed = {.head = job->row.head};
  if (stage == JOB_DONE) {
    compressed.blobs = job->blobs;
    job->blobs = (BlobPair){0};
  } else {
    compressed.blobs = blobs_of(&job->row, NULL);
  }
  release(job);
  return compressed;
}
