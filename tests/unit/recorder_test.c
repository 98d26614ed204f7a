// Records busy sessions into real files, and checks all that is read back against what was seen live.
#include "server/record/recorder.h"

#include <sqlite3.h>
#include <unistd.h>

#include "proto/model/show.h"
#include "server/record/file/touched.h"
#include "server/record/inquiry.h"
#include "server/record/prune.h"
#include "server/record/read/replay.h"
#include "server/record/verify.h"
#include "server/session/reload.h"
#include "tests/support/playing.h"
#include "tests/support/test.h"
#include "tests/support/worlds.h"

// Entities come and go, texts are made, and enough changes that keyframes fall due.
static const char WORLD[] =
    "world: {player: {kind: visitor, at: hall}, languages: [en, de]}\n"
    "kinds:\n"
    "  room: {}\n"
    "  visitor: {fields: {coins: int, note: text}}\n"
    "  cell: {fields: {a: int, b: int, c: int, d: int}}\n"
    "  spark: {fields: {age: int}}\n"
    "  clock: {fields: {hours: int}}\n"
    "entities: {hall: {kind: room}, cell: {kind: cell, count: 600}, clock: {kind: clock}}\n"
    "actions:\n"
    "  dig: {by: visitor, verbs: [dig], effects: [coins += 1, 'note = \"coin $coins\"'], tell: {en: Dug., "
    "de: Gegraben.}}\n"
    "rules:\n"
    "  stir: {for: cell, every: 1 ticks, effects: [a += random(3), b = random(9), c += 1, d -= 1]}\n"
    "  light: {for: world, every: 7 ticks, effects: spawn spark in hall}\n"
    "  burn: {for: spark, every: 2 ticks, effects: age += 1}\n"
    "  fade: {for: spark, when: age > 5, effects: remove self}\n"
    "  strike: {for: clock, every: 400 ticks, effects: hours += 1}\n";

enum { TICKS = 900, RELOAD_AT = 600 };

typedef struct Take {
  char path[32];
  World *world;
  Session *session;
  Recorder *recorder;
  Crowd crowd;
  ARRAY(uint64_t) seen; // by tick
} Take;

// Of the state and of every event in every language.
static uint64_t fingerprint(const Frame *frame) {
  Buffer text = {0};
  EACH(event, frame->events->all) {
    if (event->type == EVENT_RULE)
      continue;
    for (uint32_t language = 0; language < frame->state->texts.language_count; language++)
      event_describe(&text, event, frame->state, frame->tick, language);
    EACH(listener, event->listeners)
      buffer_format(&text, " %d", *listener);
  }
  uint64_t hash = hash_combine(frame->state->hash + frame->events->all.count,
                               hash_bytes(buffer_string(&text), text.size));
  buffer_free(&text);
  return hash;
}

static void advance(Take *take) {
  Error error;
  crowd_decide(&take->crowd, take->session);
  Frame frame = session_tick(take->session, take->crowd.commands.items, take->crowd.commands.count);
  ARRAY_PUSH(take->seen, fingerprint(&frame));
  if (!recorder_add(take->recorder, take->session, take->crowd.commands.items, take->crowd.commands.count,
                    &error))
    fail_msg("%s", error.message);
  recorder_save_if_due(take->recorder, take->session);
}

static Take *take_begin(const char *world) {
  Take *take = NEW(Take);
  *take = (Take){"/tmp/recorder_test.XXXXXX", .crowd = {.random = {7}}};
  close(mkstemp(take->path));
  take->world = world_from_text(world);
  take->session = session_new(take->world, 5, 1);
  take->recorder = recorder_begin(take->path, take->session, NULL, &(Error){0});
  assert_non_null(take->recorder);
  return take;
}

static void take_free(Take *take) {
  assert_true(recorder_close(take->recorder, take->session, &(Error){0}));
  unlink(take->path);
  session_free(take->session);
  world_free(take->world);
  crowd_free(&take->crowd);
  ARRAY_FREE(take->seen);
  free(take);
}

// The tests read it while its recorder is still open.
static int record_with_a_reload(void **state) {
  Take *take = *state = take_begin(WORLD);
  Error error;
  while (take->session->sim->tick < TICKS) {
    advance(take);
    if (take->session->sim->tick != RELOAD_AT)
      continue;
    Session *reloaded = session_reload(take->session, NULL, take->world, true, &(Buffer){0}, &error);
    session_free(take->session);
    take->session = reloaded;
    recorder_reloaded(take->recorder, reloaded, "");
  }
  assert_true(recorder_flush(take->recorder, &error));
  return 0;
}

static int clean_up(void **state) {
  take_free(*state);
  return 0;
}

static Recording open_take(const Take *take, Access access) {
  Recording recording;
  assert_true(recording_open(take->path, access, LATEST_SESSION, &recording, &(Error){0}));
  return recording;
}

static void assert_seek(const Take *take, Replay *replay, Tick tick) {
  Error error;
  if (!replay_seek(replay, tick, &error))
    fail_msg("%s", error.message);
  assert_int_equal(replay->frame.tick, tick);
  assert_int_equal(fingerprint(&replay->frame), take->seen.items[tick]);
}

static void assert_plays_and_verifies(const Take *take, Tick first) {
  Error error;
  Recording recording = open_take(take, ACCESS_READ);
  assert_int_equal(recording.first, first);
  assert_int_equal(recording.last, take->seen.count - 1);
  Replay *replay = replay_new(&recording);
  assert_seek(take, replay, first);
  while (replay->frame.tick < recording.last) {
    assert_true(replay_next(replay, &error));
    assert_int_equal(fingerprint(&replay->frame), take->seen.items[replay->frame.tick]);
  }
  replay_free(replay);
  if (!recording_verify(&recording, &(Verification){first, recording.last, .threads = 2}, &error))
    fail_msg("%s", error.message);
  database_close(recording.database);
}

static void every_tick_plays_as_it_was_seen(void **take) {
  assert_plays_and_verifies(*take, 0);
}

static void seeking_backwards_and_to_keyframes_edges_equals_playing(void **take) {
  Recording recording = open_take(*take, ACCESS_READ);
  Replay *replay = replay_new(&recording);
  int keyframes = 0;
  for (Keyframe keyframe = keyframe_up_to(&recording, TICKS); keyframe.id;
       keyframe = keyframe_up_to(&recording, keyframe.tick - 1)) {
    for (Tick tick = LESSER(keyframe.tick + 1, TICKS); tick >= GREATER(keyframe.tick - 1, 0); tick--)
      assert_seek(*take, replay, tick);
    keyframes++;
  }
  assert_true(keyframes >= 3);
  Random random = {3};
  for (int jump = 0; jump < 6; jump++)
    assert_seek(*take, replay, random_below(&random, TICKS + 1));
  replay_free(replay);
  database_close(recording.database);
}

static void assert_answer(Inquiry *inquiry, const char *question, json_t *arguments, const char *part) {
  Error error;
  json_t *answer = inquiry_answer(inquiry, question, arguments, &error);
  if (!answer)
    fail_msg("%s", error.message);
  Buffer text = {0};
  json_append(&text, answer);
  if (!strstr(text.data, part))
    fail_msg("%s lacks %s", text.data, part);
  buffer_free(&text);
  json_decref(arguments);
}

static void questions_reach_across_keyframes_and_reloads(void **state) {
  Inquiry *inquiry = inquiry_open(((Take *)*state)->path, LATEST_SESSION, &(Error){0});
  assert_answer(inquiry, "why", json_pack("{sssssi}", "actor", "clock", "field", "hours", "tick", 799),
                "tick 400, from 0 to 1. clock did it, in the rule strike");
  assert_answer(inquiry, "history", json_pack("{sssssi}", "actor", "clock", "field", "hours", "to", 790),
                "{\"points\":[[0,0],[400,1]],\"complete\":true}");
  assert_answer(inquiry, "search", json_pack("{sssisi}", "actor", "clock", "from", 1, "limit", 1),
                "\"next\":401}");
  assert_answer(inquiry, "search", json_pack("{sssssi}", "text", "GEGRABEN", "language", "de", "limit", 1),
                "Gegraben.");
  assert_answer(inquiry, "timeline", json_object(), "\"tick\":600,\"reason\":\"reload\"");
  inquiry_close(inquiry);
}

static void spans_without_a_touch_are_found_and_hide_none(void **take) {
  enum { SEGMENT = 999, SPAN = 10, SPANS = 600, ENTITY = 77777, COLUMN = 3 };
  const Tick touches[] = {5, 3333};
  Database *database = open_take(*take, ACCESS_WRITE).database;
  database_begin(database);
  TouchedIndex touched = {0};
  TouchedLevel marks = {0};
  for (Tick tick = 1; tick <= SPAN * SPANS; tick++) {
    touched_mark(&marks, COLUMN, tick == touches[0] || tick == touches[1] ? ENTITY : ENTITY + 1);
    if (tick % SPAN == 0) {
      touched_store(&touched, &marks, database, SEGMENT, tick);
      touched_level_free(&marks);
    }
  }
  touched_free(&touched);
  int steps = 0;
  int unknown = 0;
  for (Tick tick = 1; tick <= SPAN * SPANS; tick++, steps++) {
    TickSpan span = {tick, tick};
    unknown += !untouched_span(database, SEGMENT, tick, COLUMN, ENTITY, &span);
    for (size_t index = 0; index < LENGTH_OF(touches); index++)
      assert_false(span.since < touches[index] && touches[index] <= span.until);
    tick = span.until;
  }
  assert_int_equal(unknown, 2 * SPAN);
  assert_true(steps - unknown < 80);
  database_close(database);
}

static void pruning_keeps_all_that_comes_after(void **take) {
  const Tick cuts[] = {555, RELOAD_AT + 1};
  for (size_t index = 0; index < LENGTH_OF(cuts); index++) {
    Recording recording = open_take(*take, ACCESS_WRITE);
    assert_true(recording_prune(&recording, cuts[index], 1, &(Error){0}));
    database_close(recording.database);
    assert_plays_and_verifies(*take, cuts[index]);
  }
}

static void assert_refusals(const Take *take, const char *expected) {
  sqlite3 *reader;
  sqlite3_stmt *rows;
  assert_int_equal(sqlite3_open(take->path, &reader), SQLITE_OK);
  assert_int_equal(sqlite3_prepare_v2(reader,
                                      "SELECT format('%d %d %s %d;', session, tick, who, count) "
                                      "FROM unstored_refusals ORDER BY tick, who",
                                      -1, &rows, NULL),
                   SQLITE_OK);
  Buffer found = {0};
  while (sqlite3_step(rows) == SQLITE_ROW)
    buffer_add(&found, (const char *)sqlite3_column_text(rows, 0));
  assert_string_equal(buffer_string(&found), expected);
  buffer_free(&found);
  sqlite3_finalize(rows);
  sqlite3_close(reader);
}

static void idle_until(Take *take, Tick tick) {
  while (take->session->sim->tick < tick) {
    session_tick(take->session, NULL, 0);
    assert_true(recorder_add(take->recorder, take->session, NULL, 0, &(Error){0}));
    recorder_save_if_due(take->recorder, take->session);
  }
  assert_true(recorder_flush(take->recorder, &(Error){0}));
}

static void give(Take *take, const Command *commands, uint32_t count) {
  session_tick(take->session, commands, count);
  assert_true(recorder_add(take->recorder, take->session, commands, count, &(Error){0}));
}

static void unstored_refusals_add_up_by_player_and_hour_and_are_pruned(void **unused) {
  (void)unused;
  enum { HOUR = 3600 * TICKS_PER_SECOND };
  Take *take = take_begin("world: {player: {kind: guest}}\nkinds: {guest: {}}\n");
  const Command junk[] = {{"ann", "juggle", 1, .expendable = true},
                          {"bob", "look", 1, .expendable = true},
                          {"ann", "juggle", 2, .expendable = true},
                          {"bob", "juggle", 2, .expendable = true}};
  give(take, (Command[]){{"ann", "join", .trusted = true}, {"bob", "join", .trusted = true}}, 2);
  idle_until(take, 9);
  for (Tick tick = 10; tick < 20; tick++)
    give(take, junk, tick < 19 ? 3 : 4);
  idle_until(take, HOUR + 4);
  give(take, junk, 1);
  idle_until(take, HOUR + HOUR / 2);
  assert_refusals(take, "1 10 ann 20;1 19 bob 1;1 72005 ann 1;");
  Recording recording = open_take(take, ACCESS_WRITE);
  assert_true(recording_prune(&recording, HOUR + 100, 1, &(Error){0}));
  database_close(recording.database);
  assert_refusals(take, "1 72005 ann 1;");
  recorder_keep(take->recorder, 1000);
  idle_until(take, 2 * HOUR + HOUR / 2);
  assert_refusals(take, "");
  take_free(take);
}

static bool tick_saves(Take *take, bool is_put_off) {
  session_tick(take->session, NULL, 0);
  assert_true(recorder_add(take->recorder, take->session, NULL, 0, &(Error){0}));
  if (is_put_off)
    recorder_put_off_keyframe(take->recorder);
  return recorder_save_if_due(take->recorder, take->session) != KEYFRAME_NOT_DUE;
}

static void a_keyframe_is_put_off_for_twice_as_long_at_most_and_never_half_way(void **unused) {
  (void)unused;
  enum { NANOSECONDS_A_TICK = 50 * 1000 * 1000 };
  int32_t ticks[2] = {0};
  for (int is_put_off = 0; is_put_off < 2; is_put_off++) {
    Take *take = take_begin(WORLD);
    uint64_t nanoseconds = 0;
    recorder_count_time(take->recorder, &nanoseconds);
    for (; !tick_saves(take, is_put_off); nanoseconds += NANOSECONDS_A_TICK)
      ticks[is_put_off]++;
    assert_true(tick_saves(take, true));
    take_free(take);
  }
  assert_in_range(ticks[0], 7, 8);
  assert_in_range(ticks[1], 15, 16);
}

static void a_stalled_disk_holds_back_acks_and_then_ticks(void **unused) {
  (void)unused;
  Take *take = take_begin(WORLD);
  sqlite3 *other;
  assert_int_equal(sqlite3_open(take->path, &other), SQLITE_OK);
  assert_int_equal(sqlite3_exec(other, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
  while (!recorder_is_behind(take->recorder))
    advance(take);
  RecorderStatus status = recorder_status(take->recorder);
  assert_int_equal(status.stored, -1);
  assert_true(status.queued_bytes < 40 << 20);
  sqlite3_close(other);
  assert_true(recorder_flush(take->recorder, &(Error){0}));
  assert_int_equal(recorder_status(take->recorder).stored, take->session->sim->tick);
  assert_false(recorder_is_behind(take->recorder));
  take_free(take);
}

static void two_large_keyframes_hold_back_no_tick(void **unused) {
  (void)unused;
  Buffer world = {0};
  buffer_format(&world,
                "kinds: {scribe: {fields: {number: int, page: text}}}\n"
                "entities: {scribe: {kind: scribe, count: 300}}\n"
                "rules:\n"
                "  draw: {for: scribe, when: number = 0, effects: number = 1 + random(1000000000)}\n"
                "  write: {for: scribe, when: number > 0, effects: 'page = \"%060000d $number\"'}\n",
                0);
  Take *take = take_begin(world.data);
  idle_until(take, 2);
  sqlite3 *other;
  assert_int_equal(sqlite3_open(take->path, &other), SQLITE_OK);
  assert_int_equal(sqlite3_exec(other, "BEGIN IMMEDIATE", NULL, NULL, NULL), SQLITE_OK);
  for (int keyframes = 1; keyframes <= 4; keyframes++) {
    give(take, NULL, 0);
    recorder_reloaded(take->recorder, take->session, "");
    assert_true(recorder_status(take->recorder).queued_bytes > (size_t)keyframes * 17 << 20);
    assert_int_equal(recorder_is_behind(take->recorder), keyframes == 4);
  }
  sqlite3_close(other);
  take_free(take);
  buffer_free(&world);
}

int main(void) {
  const struct CMUnitTest tests[] = {
      cmocka_unit_test(every_tick_plays_as_it_was_seen),
      cmocka_unit_test(seeking_backwards_and_to_keyframes_edges_equals_playing),
      cmocka_unit_test(questions_reach_across_keyframes_and_reloads),
      cmocka_unit_test(spans_without_a_touch_are_found_and_hide_none),
      cmocka_unit_test(pruning_keeps_all_that_comes_after),
      cmocka_unit_test(unstored_refusals_add_up_by_player_and_hour_and_are_pruned),
      cmocka_unit_test(a_keyframe_is_put_off_for_twice_as_long_at_most_and_never_half_way),
      cmocka_unit_test(a_stalled_disk_holds_back_acks_and_then_ticks),
      cmocka_unit_test(two_large_keyframes_hold_back_no_tick),
  };
  return cmocka_run_group_tests(tests, record_with_a_reload, clean_up);
}
