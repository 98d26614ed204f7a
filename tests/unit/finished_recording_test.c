// A finished recording is in SQLite's rollback mode, where a reader could keep writers out.
#include <sqlite3.h>

#include "server/record/verify.h"
#include "tests/support/games.h"
#include "tests/support/test.h"

static const char WORLD[] = "kinds: {clock: {fields: {hours: int}}}\n"
                            "entities: {clock: {kind: clock}}\n"
                            "rules: {strike: {for: clock, every: 2 ticks, effects: hours += 1}}\n";

static void record_more(const Stage *stage) {
  TroupeClient *host = game_host(WORLD, (TroupeHostOptions){.recording = stage->db, .resume = true});
  game_await(host, host, TROUPE_JOINED, NULL);
  game_run(host, 50);
  troupe_close(host);
}

static int record_in_process(void **state) {
  Stage *stage = *state = NEW(Stage);
  *stage = stage_new();
  record_more(stage);
  return 0;
}

static int clean_up(void **stage) {
  stage_remove(*stage);
  free(*stage);
  return 0;
}

static void assert_is_finished(const Stage *stage) {
  sqlite3 *reader;
  sqlite3_stmt *mode;
  assert_int_equal(sqlite3_open(stage->db, &reader), SQLITE_OK);
  assert_int_equal(sqlite3_prepare_v2(reader, "PRAGMA journal_mode", -1, &mode, NULL), SQLITE_OK);
  assert_int_equal(sqlite3_step(mode), SQLITE_ROW);
  assert_string_equal((const char *)sqlite3_column_text(mode, 0), "delete");
  sqlite3_finalize(mode);
  sqlite3_close(reader);
}

static Recording begin_reading(const Stage *stage) {
  Recording recording;
  assert_true(recording_open(stage->db, ACCESS_READ, LATEST_SESSION, &recording, &(Error){0}));
  database_begin_read(recording.database);
  assert_true(recording_find(recording.database, recording.number, &recording, &(Error){0}));
  return recording;
}

static bool verify_and_close(const Recording *recording, Error *error) {
  Verification verification = {recording->first, recording->last, .threads = 1};
  bool is_same = recording_verify(recording, &verification, error);
  database_close(recording->database);
  return is_same;
}

static void prune(const Stage *stage) {
  Buffer output = program_output("prune %s --before 30", stage->db);
  buffer_free(&output);
}

static void the_library_leaves_it_finished(void **stage) {
  assert_is_finished(*stage);
}

static void a_slow_reader_lets_the_session_be_resumed(void **stage) {
  Recording recording = begin_reading(*stage);
  record_more(*stage);
  assert_true(verify_and_close(&recording, &(Error){0}));
  assert_is_finished(*stage);
}

static void a_slow_reader_notices_pruning(void **stage) {
  Recording recording = begin_reading(*stage);
  prune(*stage);
  Error error;
  assert_false(verify_and_close(&recording, &error));
  assert_non_null(strstr(error.message, "pruned while it was read"));
}

static void a_reader_of_a_running_session_outlasts_pruning_and_the_server(void **state) {
  const Stage *stage = *state;
  TroupeClient *host = game_host(WORLD, (TroupeHostOptions){.recording = stage->db, .resume = true});
  game_await(host, host, TROUPE_JOINED, NULL);
  Recording recording = begin_reading(stage);
  troupe_close(host);
  prune(stage);
  assert_true(verify_and_close(&recording, &(Error){0}));
  assert_is_finished(stage);
}

#define TEST(name) cmocka_unit_test_setup_teardown(name, record_in_process, clean_up)

int main(void) {
  const struct CMUnitTest tests[] = {
      TEST(the_library_leaves_it_finished),
      TEST(a_slow_reader_lets_the_session_be_resumed),
      TEST(a_slow_reader_notices_pruning),
      TEST(a_reader_of_a_running_session_outlasts_pruning_and_the_server),
  };
  return cmocka_run_group_tests(tests, NULL, NULL);
}
