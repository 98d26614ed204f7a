// Records a world with large blocks and keyframes, while the compressor's thread runs, gets no time at all,
// or runs out of memory.
#include <stdatomic.h>
#include <unistd.h>
#include <uv.h>

#include "proto/base/hooks.h"
#include "proto/model/show.h"
#include "server/record/inquiry.h"
#include "server/record/prune.h"
#include "server/record/read/replay.h"
#include "server/record/verify.h"
#include "server/record/write/writer.h"
#include "server/session/reload.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

// From tick 2 on, each scribe writes a page of its own in each tick. A block is then sealed every six ticks.
enum { SCRIBES = 400, PAGE_BYTES = 900, KEYFRAME_BYTES = SCRIBES * PAGE_BYTES };

typedef enum Treatment { RUNS, STARVES, HAS_NO_MEMORY, CANNOT_START } Treatment;

typedef struct Take {
  char path[32];
  World *world;
  Session *session;
  Recorder *recorder;
  uint64_t nanoseconds;
  ARRAY(uint64_t) hashes; // by tick
  Treatment treatment;
  uv_sem_t may_run;
  uv_key_t is_compressor;
  atomic_int compressors; // that were started
} Take;

typedef struct HookedThread {
  uv_thread_t thread;
  Take *take;
  bool is_compressor;
  void (*run)(void *argument);
  void *argument;
} HookedThread;

static void run_hooked(void *argument) {
  HookedThread *hooked = argument;
  if (hooked->is_compressor) {
    uv_key_set(&hooked->take->is_compressor, hooked);
    if (hooked->take->treatment == STARVES)
      uv_sem_wait(&hooked->take->may_run);
  }
  hooked->run(hooked->argument);
}

static void *start_thread(void *context, const char *name, void (*run)(void *), void *argument) {
  Take *take = context;
  bool is_compressor = strcmp(name, "troupe compressor") == 0;
  if (is_compressor && take->treatment == CANNOT_START)
    return NULL;
  take->compressors += is_compressor;
  HookedThread *hooked = NEW(HookedThread);
  *hooked = (HookedThread){.take = take, .is_compressor = is_compressor, .run = run, .argument = argument};
  uv_thread_create(&hooked->thread, run_hooked, hooked);
  return hooked;
}

static void join_thread(void *context, void *thread) {
  HookedThread *hooked = thread;
  if (hooked->is_compressor)
    uv_sem_post(&((Take *)context)->may_run);
  uv_thread_join(&hooked->thread);
  free(hooked);
}

static void *reallocate_hooked(void *context, void *memory, size_t size) {
  Take *take = context;
  if (!size) {
    free_foreign(memory);
    return NULL;
  }
  return take->treatment == HAS_NO_MEMORY && uv_key_get(&take->is_compressor) ? NULL : realloc(memory, size);
}

static Take *take_begin(int scribes, Treatment treatment) {
  Take *take = NEW(Take);
  *take = (Take){"/tmp/compressor_test.XXXXXX", .treatment = treatment};
  close(mkstemp(take->path));
  uv_sem_init(&take->may_run, 0);
  uv_key_create(&take->is_compressor);
  process_hooks = (Hooks){take, reallocate_hooked, .start_thread = start_thread, .join_thread = join_thread};
  Buffer text = {0};
  buffer_format(&text,
                "kinds: {scribe: {fields: {number: int, page: text}}, clock: {fields: {hours: int}}}\n"
                "entities: {scribe: {kind: scribe, count: %d}, clock: {kind: clock}}\n"
                "rules:\n"
                "  strike: {for: clock, every: 10 ticks, effects: hours += 1}\n"
                "  write:\n"
                "    for: scribe\n"
                "    every: 1 ticks\n"
                "    effects: [number = random(1000000000), 'page = \"%0*d $number\"']\n",
                scribes, PAGE_BYTES, 0);
  take->world = world_from_text(text.data);
  buffer_free(&text);
  take->session = session_new(take->world, 5, 1);
  take->recorder = recorder_begin(take->path, take->session, NULL, &(Error){0});
  assert_non_null(take->recorder);
  recorder_count_time(take->recorder, &take->nanoseconds);
  return take;
}

static void take_close(Take *take) {
  assert_true(recorder_close(take->recorder, take->session, &(Error){0}));
}

static void take_free(Take *take) {
  unlink(take->path);
  session_free(take->session);
  world_free(take->world);
  ARRAY_FREE(take->hashes);
  process_hooks = (Hooks){0};
  uv_sem_destroy(&take->may_run);
  uv_key_delete(&take->is_compressor);
  free(take);
}

// As an ack waits for.
static RecorderStatus commit(Take *take) {
  uint64_t awaited = recorder_hurry(take->recorder);
  RecorderStatus status;
  while ((status = recorder_status(take->recorder)).rounds < awaited && !status.failed)
    uv_sleep(1);
  return status;
}

// Gives whether it has saved a stage of a keyframe.
static bool advance(Take *take) {
  ARRAY_PUSH(take->hashes, session_tick(take->session, NULL, 0).state->hash);
  assert_true(recorder_add(take->recorder, take->session, NULL, 0, &(Error){0}));
  return recorder_save_if_due(take->recorder, take->session) != KEYFRAME_NOT_DUE;
}

static void advance_to(Take *take, Tick tick) {
  while (take->session->sim->tick < tick)
    advance(take);
}

// Gives the keyframe's tick.
static Tick advance_to_keyframe(Take *take) {
  take->nanoseconds += 60 * (uint64_t)1000000000;
  for (int halves = 0; halves < 2;)
    halves += advance(take);
  return take->session->sim->tick;
}

static Recording open_take(const Take *take, Access access) {
  Recording recording;
  assert_true(recording_open(take->path, access, LATEST_SESSION, &recording, &(Error){0}));
  return recording;
}

static int64_t stored_number(const Take *take, const char *sql) {
  Database *database = open_take(take, ACCESS_READ).database;
  int64_t number = first_number(database_query(database, sql, NULL, 0), INT64_MIN);
  database_close(database);
  return number;
}

static int64_t last_keyframe(const Take *take) {
  return stored_number(take, "SELECT max(tick) FROM keyframes");
}

static void assert_plays(const Take *take, Tick first, Tick last) {
  Recording recording = open_take(take, ACCESS_READ);
  assert_int_equal(recording.first, first);
  assert_int_equal(recording.last, last);
  Replay *replay = replay_new(&recording);
  for (Tick tick = first; tick <= last; tick++) {
    Error error;
    if (!(tick == first ? replay_seek(replay, tick, &error) : replay_next(replay, &error)))
      fail_msg("%s", error.message);
    assert_int_equal(replay->state->hash, take->hashes.items[tick]);
  }
  replay_free(replay);
  database_close(recording.database);
}

static void assert_verifies(const Take *take) {
  Recording recording = open_take(take, ACCESS_READ);
  Error error;
  if (!recording_verify(&recording, &(Verification){recording.first, recording.last, .threads = 1}, &error))
    fail_msg("%s", error.message);
  database_close(recording.database);
}

static void a_small_world_starts_no_thread(void **unused) {
  (void)unused;
  Take *take = take_begin(20, RUNS);
  Tick keyframe = advance_to_keyframe(take);
  assert_int_equal(commit(take).queued_bytes, 0);
  assert_int_equal(last_keyframe(take), keyframe);
  take_close(take);
  assert_int_equal(take->compressors, 0);
  take_free(take);
}

static void rows_are_stored_when_ready_though_no_tick_follows(void **unused) {
  (void)unused;
  Take *take = take_begin(SCRIBES, RUNS);
  while (take->session->sim->tick < 8) {
    advance(take);
    commit(take);
  }
  Tick keyframe = advance_to_keyframe(take);
  while (commit(take).queued_bytes)
    uv_sleep(1);
  assert_int_equal(take->compressors, 1);
  assert_int_equal(last_keyframe(take), keyframe);
  assert_int_equal(stored_number(take, "SELECT count(*) FROM blocks"), 2);
  assert_plays(take, 0, keyframe);
  take_close(take);
  take_free(take);
}

static void assert_last_strike(const Take *take, Tick tick, Tick expected) {
  Inquiry *inquiry = inquiry_open(take->path, LATEST_SESSION, &(Error){0});
  json_t *question = json_pack("{sssssi}", "actor", "clock", "field", "hours", "tick", tick);
  json_t *answer = inquiry_answer(inquiry, "why", question, &(Error){0});
  assert_non_null(answer);
  Buffer text = {0};
  json_append(&text, answer);
  char part[64];
  snprintf(part, sizeof part, "tick %d, from 0 to 1. clock did it", expected);
  assert_non_null(strstr(text.data, part));
  buffer_free(&text);
  json_decref(question);
  inquiry_close(inquiry);
}

static void each_commit_is_whole_while_a_keyframe_waits_until_the_next_or_a_flush(void **unused) {
  (void)unused;
  Take *take = take_begin(SCRIBES, STARVES);
  advance_to(take, 11);
  Tick first = advance_to_keyframe(take);
  for (Tick tick = first; tick < first + 3; tick++) {
    advance_to(take, tick);
    RecorderStatus status = commit(take);
    assert_int_equal(status.stored, tick);
    assert_true(status.queued_bytes > (size_t)first * KEYFRAME_BYTES);
    assert_int_equal(last_keyframe(take), -1);
    assert_plays(take, 0, tick);
  }
  assert_last_strike(take, first + 2, 10);
  Tick second = advance_to_keyframe(take);
  commit(take);
  assert_int_equal(last_keyframe(take), first);
  assert_true(recorder_flush(take->recorder, &(Error){0}));
  assert_int_equal(last_keyframe(take), second);
  assert_int_equal(recorder_status(take->recorder).queued_bytes, 0);
  take_close(take);
  assert_verifies(take);
  take_free(take);
}

static void what_waits_is_bounded_and_closing_stores_it(void **unused) {
  (void)unused;
  Take *take = take_begin(SCRIBES, STARVES);
  size_t most = 0;
  while (take->session->sim->tick < MOST_WAITING_BYTES / KEYFRAME_BYTES + 12) {
    advance(take);
    size_t waiting = commit(take).queued_bytes;
    most = GREATER(most, waiting);
    assert_false(recorder_is_behind(take->recorder));
  }
  assert_in_range(most, MOST_WAITING_BYTES * 9 / 10, MOST_WAITING_BYTES);
  take_close(take);
  Tick last = take->session->sim->tick;
  assert_int_equal(last_keyframe(take), last);
  assert_in_range(stored_number(take, "SELECT count(*) FROM blocks"), 1, last / 4);
  assert_int_equal(stored_number(take, "PRAGMA freelist_count"), 0);
  assert_plays(take, 0, last);
  take_free(take);
}

static void a_segment_starts_after_all_that_waited(void **unused) {
  (void)unused;
  Take *take = take_begin(SCRIBES, STARVES);
  advance_to(take, 2);
  Tick keyframe = advance_to_keyframe(take);
  advance_to(take, keyframe + 8);
  Session *reloaded = session_reload(take->session, NULL, take->world, true, &(Buffer){0}, &(Error){0});
  session_free(take->session);
  take->session = reloaded;
  recorder_reloaded(take->recorder, reloaded, "");
  assert_int_equal(commit(take).queued_bytes, 0);
  assert_int_equal(stored_number(take, "SELECT max(tick) FROM keyframes WHERE segment = 1"), keyframe);
  advance_to(take, keyframe + 10);
  take_close(take);
  assert_verifies(take);
  take_free(take);
}

static void pruning_cuts_only_what_is_sealed(void **unused) {
  (void)unused;
  Take *take = take_begin(SCRIBES, CANNOT_START);
  advance_to(take, 2);
  Tick first = advance_to_keyframe(take);
  Tick second = advance_to_keyframe(take);
  commit(take);
  Recording recording = open_take(take, ACCESS_WRITE);
  assert_true(recording_prune(&recording, second, 1, &(Error){0}));
  database_close(recording.database);
  assert_plays(take, first + 1, second);
  recorder_keep(take->recorder, 1);
  Tick third = advance_to_keyframe(take);
  advance_to(take, third + 3);
  commit(take);
  assert_plays(take, second + 1, third + 3);
  take_close(take);
  assert_plays(take, third + 1, third + 3);
  take_free(take);
}

static void the_recorder_fails_when_the_thread_runs_out_of_memory(void **unused) {
  (void)unused;
  Take *take = take_begin(SCRIBES, HAS_NO_MEMORY);
  advance_to(take, 2);
  assert_int_equal(commit(take).stored, 2);
  advance_to_keyframe(take);
  RecorderStatus status;
  while (!(status = commit(take)).failed)
    uv_sleep(1);
  Error error;
  assert_false(recorder_close(take->recorder, take->session, &error));
  assert_string_equal(error.message, "out of memory");
  assert_int_equal(stored_number(take, "SELECT last_tick FROM sessions"), status.stored);
  assert_plays(take, 0, status.stored);
  take_free(take);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(a_small_world_starts_no_thread),
      cmocka_unit_test(rows_are_stored_when_ready_though_no_tick_follows),
      cmocka_unit_test(each_commit_is_whole_while_a_keyframe_waits_until_the_next_or_a_flush),
      cmocka_unit_test(what_waits_is_bounded_and_closing_stores_it),
      cmocka_unit_test(a_segment_starts_after_all_that_waited),
      cmocka_unit_test(pruning_cuts_only_what_is_sealed),
      cmocka_unit_test(the_recorder_fails_when_the_thread_runs_out_of_memory),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
