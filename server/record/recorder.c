// Two batches are swapped between two threads. The tick's thread appends what it has encoded to `queued`. The
// writer's thread wakes once a second, or at once when a command needs its ack, takes that batch and commits
// it in one transaction. So many ticks share one fsync, and a tick waits for the disk only when the queue is
// very long. The writer passes slow compression on to a third thread; see writer.c.
#include "server/record/recorder.h"

#include <assert.h>

#include "proto/base/rescue.h"
#include "server/record/file/ownership.h"
#include "server/record/prune.h"
#include "server/record/write/cadence.h"
#include "server/record/write/salvage.h"
#include "server/record/write/writer.h"
#include "server/session/save.h"
#include "server/sim/threads.h"

enum {
  BATCH_BYTES = 512 << 10, // with this much queued, the writer starts at once
  BEHIND_BYTES = 32 << 20, // see behind_bytes; at twice that, recorder_add blocks
  LOCK_WAIT_SECONDS = 30,  // for another program that writes to the file
  ROUND_NANOSECONDS = 1000000000,
};

static_assert((int)MOST_WAITING_BYTES < BEHIND_BYTES, "no tick may wait for a thread of low priority");

// In the last two, a round leaves nothing to be compressed later.
typedef enum RecorderMode { MODE_RECORDING, MODE_FLUSHING, MODE_ENDING } RecorderMode;

// What the writer's thread reads under the lock, for one round.
typedef struct Round {
  bool has_work;
  RecorderMode mode;
  Tick last;
  Tick kept;
} Round;

struct Recorder {
  Database *database;
  int64_t session;
  Log *log;

  // The tick's thread has these to itself.
  MemoLog memos;
  TickEncoder encoder;
  Cadence cadence;
  bool keyframe_is_due;
  StagedSession staged; // of the next keyframe
  Tick staged_tick;     // of its latest stage

  // The writer's thread has these to itself.
  RecordWriter *writer;
  Batch writing;
  Arena paths;

  Thread thread;
  uv_mutex_t lock; // guards the rest
  uv_cond_t work_waits;
  uv_cond_t progress;
  Batch queued;
  Tick last_added;
  Tick last_stored;
  size_t bytes_being_written;
  size_t bytes_being_compressed;
  size_t keyframe_bytes; // of the latest
  Tick kept;
  const char *path;
  uint64_t rounds_begun; // see write_round
  uint64_t rounds_ended;
  bool urgent;
  RecorderMode mode;
  bool closing;
  Error failure;
  void (*notify)(void *context);
  void *notify_context;
};

static bool has_failed(const Recorder *recorder) {
  return recorder->failure.status != STATUS_DONE;
}

static bool has_unstored(const Recorder *recorder) {
  return recorder->queued.items.count || recorder->bytes_being_written ||
         recorder->last_added != recorder->last_stored;
}

static void wait_for_work(Recorder *recorder) {
  uint64_t deadline = uv_hrtime() + ROUND_NANOSECONDS;
  for (uint64_t now; !recorder->urgent && !recorder->closing && (now = uv_hrtime()) < deadline;)
    uv_cond_timedwait(&recorder->work_waits, &recorder->lock, deadline - now);
}

static bool commit_batch(Recorder *recorder, Round round, Error *error) {
  database_begin(recorder->database);
  uint32_t keyframes =
      writer_store(recorder->writer, &recorder->writing, round.last, round.mode != MODE_RECORDING);
  // Pruning takes a step for each new keyframe, and one more to catch up.
  for (uint32_t step = 0; round.kept && step <= keyframes; step++)
    recording_prune_step(recorder->database, recorder->session, round.kept);
  batch_clear(&recorder->writing);
  if (round.mode == MODE_ENDING) // gives back up to 32 MB of the pages that small blocks have left free
    database_execute(recorder->database, "PRAGMA incremental_vacuum(16384)");
  return database_commit(recorder->database, error);
}

// Goes on in a copy, and changes `path`, if the file is no longer there.
static bool rescue_if_displaced(Recorder *recorder, const char **path, Error *error) {
  Database *database = recorder->database;
  if (!database_is_displaced(database))
    return true;
  if (!database_rescue(database, recorder->session, error))
    return false;
  database_wait_for_locks(database, LOCK_WAIT_SECONDS);
  if (recorder->log)
    log_format(recorder->log, "warning: " RECORDING_MOVED, *path, database_real_path(database));
  *path = arena_string(&recorder->paths, database_real_path(database));
  return true;
}

static bool store_round(Recorder *recorder, Round round, const char **path, Error *error) {
  IF_MEMORY_RUNS_OUT()
    return error_set(error, STATUS_FAILED, "out of memory");
  return (!round.has_work || commit_batch(recorder, round, error)) &&
         rescue_if_displaced(recorder, path, error);
}

// Commits what is queued, which counts as stored once the file is seen to be still in its place.
// Called with the lock, which it lets go of while it writes.
static void write_round(Recorder *recorder) {
  Round round = {has_unstored(recorder), recorder->mode, recorder->last_added, recorder->kept};
  Batch emptied = recorder->writing;
  assert(emptied.items.count == 0);
  recorder->writing = recorder->queued;
  recorder->queued = emptied;
  recorder->bytes_being_written = recorder->writing.bytes;
  bool is_awaited = recorder->urgent;
  recorder->urgent = false;
  recorder->rounds_begun++;
  const char *path = recorder->path;
  uv_mutex_unlock(&recorder->lock);

  Error error;
  round.has_work |= writer_has_work(recorder->writer, round.mode != MODE_RECORDING);
  round.has_work |= database_is_overwritten(recorder->database); // the commit then fails with the right error
  bool stored = store_round(recorder, round, &path, &error);

  uv_mutex_lock(&recorder->lock);
  bool has_news = round.has_work || is_awaited || !stored || path != recorder->path;
  recorder->bytes_being_written = 0;
  recorder->bytes_being_compressed = writer_waiting_bytes(recorder->writer);
  recorder->rounds_ended++;
  recorder->path = path;
  if (stored)
    recorder->last_stored = round.last;
  else
    recorder->failure = error;
  uv_cond_broadcast(&recorder->progress);
  if (has_news && recorder->notify)
    recorder->notify(recorder->notify_context);
}

static void write_until_closed(void *context) {
  Recorder *recorder = context;
  uv_mutex_lock(&recorder->lock);
  for (bool last_round = false; !last_round && !has_failed(recorder);) {
    wait_for_work(recorder);
    last_round = recorder->closing;
    write_round(recorder);
  }
  uv_mutex_unlock(&recorder->lock);
}

static void wake_writer(Recorder *recorder) {
  if (!recorder->urgent)
    uv_cond_signal(&recorder->work_waits);
  recorder->urgent = true;
}

static void queue_segment_start(Recorder *recorder, const Session *session, const char *reason,
                                const char *losses) {
  SegmentStart *segment_start = segment_start_new(session, reason, losses);
  cadence_restart(&recorder->cadence, saved_session_size(&segment_start->saved));
  touched_level_free(&recorder->encoder.touched);
  staged_session_free(&recorder->staged);
  recorder->keyframe_is_due = false;
  uv_mutex_lock(&recorder->lock);
  recorder->keyframe_bytes = saved_session_size(&segment_start->saved);
  batch_add_segment_start(&recorder->queued, segment_start);
  wake_writer(recorder);
  uv_mutex_unlock(&recorder->lock);
}

static Recorder *recorder_new(Database *database, int64_t number, Tick tick, Log *log) {
  Recorder *recorder = NEW(Recorder);
  recorder->database = database;
  recorder->session = number;
  recorder->log = log;
  recorder->encoder.packer = state_packer_new();
  recorder->path = arena_string(&recorder->paths, database_real_path(database));
  recorder->writer = writer_new(database, number);
  recorder->last_added = recorder->last_stored = tick;
  uv_cond_init(&recorder->work_waits);
  uv_cond_init(&recorder->progress);
  uv_mutex_init(&recorder->lock);
  return recorder;
}

static void recorder_free(Recorder *recorder) {
  writer_free(recorder->writer);
  database_close(recorder->database);
  batch_free(&recorder->queued);
  batch_free(&recorder->writing);
  tick_encoder_free(&recorder->encoder);
  staged_session_free(&recorder->staged);
  memos_free(&recorder->memos);
  arena_free(&recorder->paths);
  uv_cond_destroy(&recorder->work_waits);
  uv_cond_destroy(&recorder->progress);
  uv_mutex_destroy(&recorder->lock);
  free(recorder);
}

// Stores the start of the first segment, commits the caller's transaction, and starts the writer's thread.
// Frees the recorder if it fails.
static Recorder *start(Recorder *recorder, const Session *session, const char *reason, const char *losses,
                       Error *error) {
  queue_segment_start(recorder, session, reason, losses);
  writer_store(recorder->writer, &recorder->queued, recorder->last_added, true);
  batch_clear(&recorder->queued);
  recorder->urgent = false;
  if (database_commit(recorder->database, error)) {
    database_wait_for_locks(recorder->database, LOCK_WAIT_SECONDS);
    if (thread_start(&recorder->thread, "troupe recorder", write_until_closed, recorder))
      return recorder;
    error_set(error, STATUS_FAILED, "cannot start the recorder's thread");
  }
  recorder_free(recorder);
  return NULL;
}

Recorder *recorder_begin(const char *path, const Session *session, Log *log, Error *error) {
  Database *database = database_open(path, ACCESS_CREATE, error);
  if (!database)
    return NULL;
  database_begin(database);
  int64_t number = session_store(database, session, 0);
  if (database_ok(database, error) && database_claim(database, number, error))
    return start(recorder_new(database, number, session->sim->tick, log), session, "start", "", error);
  database_close(database);
  return NULL;
}

// Another server may add ticks until the session is claimed, so its last tick is read again afterwards.
static bool claim(Recording *recording, Error *error) {
  return database_claim(recording->database, recording->number, error) &&
         recording_find(recording->database, recording->number, recording, error);
}

static int64_t last_segment(const Recording *recording) {
  return first_number(SQL(recording->database, "SELECT max(id) FROM segments WHERE session = ?",
                          sql_number(recording->number)),
                      0);
}

// A claim would change a finished file, so there it waits until the edit is known to be accepted.
static bool restore_and_claim(Recording *recording, Edit edit, uint32_t threads, Log *log,
                              RestoredSession *restored, Error *error) {
  if (database_is_writing(recording->database) && !claim(recording, error)) {
    world_free(edit.world);
    return false;
  }
  Tick last = recording->last;
  int64_t segment = last_segment(recording);
  if (!recording_restore(recording, last, edit, threads, log, restored, error))
    return false;
  bool is_claimed = database_is_writing(recording->database) || claim(recording, error);
  if (is_claimed && recording->last == last && last_segment(recording) == segment)
    return true;
  if (is_claimed)
    error_set(error, STATUS_FAILED, "%s: another server went on with session %lld meanwhile; try again",
              database_path(recording->database), (long long)recording->number);
  restored_session_free(restored);
  return false;
}

bool recorder_resume(const char *path, int64_t number, Edit edit, uint32_t threads, Log *log, Resumed *out,
                     Error *error) {
  Recording recording;
  if (!recording_open(path, ACCESS_WRITE, number, &recording, error)) {
    world_free(edit.world);
    return false;
  }
  RestoredSession restored;
  if (!restore_and_claim(&recording, edit, threads, log, &restored, error)) {
    database_close(recording.database);
    return false;
  }
  Recorder *recorder = recorder_new(recording.database, recording.number, recording.last, log);
  memos_read(&recorder->memos, recording.database, recording.number);
  database_begin(recording.database);
  recorder = start(recorder, restored.session, restored.exact ? NULL : "resume",
                   buffer_string(&restored.losses), error);
  if (recorder) {
    *out = (Resumed){recorder, restored.session, restored.world};
    buffer_free(&restored.losses);
  } else {
    restored_session_free(&restored);
  }
  return recorder;
}

void recorder_keep(Recorder *recorder, Tick ticks) {
  uv_mutex_lock(&recorder->lock);
  recorder->kept = ticks;
  uv_mutex_unlock(&recorder->lock);
}

void recorder_count_time(Recorder *recorder, const uint64_t *nanoseconds) {
  cadence_count_time(&recorder->cadence, nanoseconds);
}

// It does not wake the writer, who would work just as the next tick begins. The end of that tick does.
static void queue_keyframe(Recorder *recorder, Tick tick, SavedSession saved) {
  KeyframeCopy keyframe = {saved, recorder->encoder.touched};
  recorder->encoder.touched = (TouchedLevel){0};
  size_t bytes = saved_session_size(&keyframe.saved);
  cadence_restart(&recorder->cadence, bytes);
  uv_mutex_lock(&recorder->lock);
  recorder->keyframe_bytes = bytes;
  batch_add_keyframe(&recorder->queued, tick, keyframe);
  uv_mutex_unlock(&recorder->lock);
}

static bool check_failure(const Recorder *recorder, Error *error) {
  if (has_failed(recorder))
    *error = recorder->failure;
  return !has_failed(recorder);
}

static void set_mode(Recorder *recorder, RecorderMode mode) {
  uv_mutex_lock(&recorder->lock);
  recorder->mode = mode;
  uv_mutex_unlock(&recorder->lock);
}

bool recorder_close(Recorder *recorder, const Session *session, Error *error) {
  set_mode(recorder, MODE_ENDING);
  if (session && recorder->cadence.ticks && session->sim->tick == recorder->last_added)
    queue_keyframe(recorder, session->sim->tick, session_save_whole(session));
  uv_mutex_lock(&recorder->lock);
  recorder->closing = true;
  uv_cond_signal(&recorder->work_waits);
  uv_mutex_unlock(&recorder->lock);
  thread_join(&recorder->thread);
  bool stored = check_failure(recorder, error);
  if (!stored && session && database_is_overwritten(recorder->database))
    salvage(recorder->database, session, &recorder->memos, error);
  recorder_free(recorder);
  return stored;
}

static bool has_ack(const Events *events) {
  EACH(event, events->all)
    if (event->type == EVENT_ACK)
      return true;
  return false;
}

static size_t queued_bytes(const Recorder *recorder) {
  return recorder->queued.bytes + recorder->bytes_being_written + recorder->bytes_being_compressed;
}

// With more than this queued, ticks must wait. One keyframe may be on its way while the next is added, and in
// a large world those two are more than all the rest.
static size_t behind_bytes(const Recorder *recorder) {
  return BEHIND_BYTES + 2 * recorder->keyframe_bytes;
}

void recorder_encode(Recorder *recorder, const Session *session, TickPart part) {
  assert(session->sim->state->changes.count);
  tick_encode(&recorder->encoder, session, part);
}

bool recorder_add(Recorder *recorder, const Session *session, const Command *commands, uint32_t count,
                  Error *error) {
  const Sim *sim = session->sim;
  uv_mutex_lock(&recorder->lock);
  while (queued_bytes(recorder) > 2 * behind_bytes(recorder) && !has_failed(recorder))
    uv_cond_wait(&recorder->progress, &recorder->lock);
  bool well = check_failure(recorder, error);
  if (well) {
    assert(sim->tick > recorder->last_added);
    if (count || sim->state->changes.count || sim->events.all.count)
      batch_add_tick(&recorder->queued, &recorder->encoder, session, commands, count);
    recorder->last_added = sim->tick;
    if (count || recorder->queued.bytes >= BATCH_BYTES || has_ack(&sim->events) || !recorder->cadence.ticks)
      wake_writer(recorder);
  }
  uv_mutex_unlock(&recorder->lock);
  recorder->keyframe_is_due = well && cadence_tick(&recorder->cadence, sim, recorder->kept);
  return well;
}

void recorder_put_off_keyframe(Recorder *recorder) {
  recorder->keyframe_is_due = recorder->keyframe_is_due && cadence_is_overdue(&recorder->cadence);
}

KeyframeProgress recorder_save_if_due(Recorder *recorder, const Session *session) {
  Tick tick = session->sim->tick;
  if (!recorder->staged.state.stages_left || recorder->staged_tick + 1 != tick) {
    if (!recorder->keyframe_is_due)
      return KEYFRAME_NOT_DUE;
    staged_session_free(&recorder->staged); // one that has missed a tick's changes begins again
  }
  SavedSession saved;
  bool is_whole = session_save_stage(session, &recorder->staged, recorder->encoder.packer, &saved);
  if (is_whole)
    queue_keyframe(recorder, tick, saved);
  recorder->staged_tick = tick;
  recorder->keyframe_is_due = false;
  return is_whole ? KEYFRAME_SAVED : KEYFRAME_UNDER_WAY;
}

void recorder_reloaded(Recorder *recorder, const Session *session, const char *losses) {
  if (recorder)
    queue_segment_start(recorder, session, "reload", losses);
}

RecorderStatus recorder_status(Recorder *recorder) {
  uv_mutex_lock(&recorder->lock);
  RecorderStatus status = {recorder->last_stored, recorder->rounds_ended, queued_bytes(recorder),
                           has_failed(recorder), recorder->path};
  uv_mutex_unlock(&recorder->lock);
  return status;
}

bool recorder_is_behind(Recorder *recorder) {
  uv_mutex_lock(&recorder->lock);
  bool is_behind = !has_failed(recorder) && queued_bytes(recorder) > behind_bytes(recorder);
  uv_mutex_unlock(&recorder->lock);
  return is_behind;
}

void recorder_on_progress(Recorder *recorder, void (*notify)(void *context), void *context) {
  uv_mutex_lock(&recorder->lock);
  recorder->notify = notify;
  recorder->notify_context = context;
  uv_mutex_unlock(&recorder->lock);
}

uint64_t recorder_hurry(Recorder *recorder) {
  uv_mutex_lock(&recorder->lock);
  uint64_t awaited = recorder->rounds_begun + 1;
  wake_writer(recorder);
  uv_mutex_unlock(&recorder->lock);
  return awaited;
}

bool recorder_flush(Recorder *recorder, Error *error) {
  set_mode(recorder, MODE_FLUSHING);
  uint64_t awaited = recorder_hurry(recorder);
  uv_mutex_lock(&recorder->lock);
  while (recorder->rounds_ended < awaited && !has_failed(recorder))
    uv_cond_wait(&recorder->progress, &recorder->lock);
  recorder->mode = MODE_RECORDING;
  bool well = check_failure(recorder, error);
  uv_mutex_unlock(&recorder->lock);
  return well;
}

int64_t recorder_session(const Recorder *recorder) {
  return recorder->session;
}

void recorder_remember(Recorder *recorder, SessionMemo memo) {
  memos_add(&recorder->memos, memo);
  uv_mutex_lock(&recorder->lock);
  batch_add_memo(&recorder->queued, memo);
  wake_writer(recorder);
  uv_mutex_unlock(&recorder->lock);
}

SessionMemos recorder_memos(const Recorder *recorder) {
  return (SessionMemos){recorder->memos.all.items, recorder->memos.all.count};
}
