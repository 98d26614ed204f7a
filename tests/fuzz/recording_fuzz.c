// Damages a good recording, then reads it in every way. The input's first byte chooses a column, or the
// file itself; each further three are an offset and a new byte. A column is changed under its compression,
// where checksums would otherwise stop everything.
#include <stdio.h>
#include <unistd.h>

#include "proto/base/file.h"
#include "proto/model/show.h"
#include "server/load/load.h"
#include "server/record/inquiry.h"
#include "server/record/listing.h"
#include "server/record/read/replay.h"
#include "server/record/read/restore.h"
#include "server/record/recorder.h"
#include "server/record/verify.h"
#include "tests/support/playing.h"

enum { TICKS = 130, KEYFRAME_AT = 70 };

typedef struct Target {
  const char *table;
  const char *column;
} Target;

static const Target TARGETS[] = {{"blocks", "deltas"},   {"blocks", "events"}, {"keyframes", "state"},
                                 {"keyframes", "parts"}, {"touches", "marks"}, {"segments", "schema"}};

static void play(Recorder *recorder, Session *session, Tick until) {
  Crowd crowd = {.random = {2}};
  while (session->sim->tick < until) {
    crowd_decide(&crowd, session);
    session_tick(session, crowd.commands.items, crowd.commands.count);
    recorder_add(recorder, session, crowd.commands.items, crowd.commands.count, &(Error){0});
  }
  crowd_free(&crowd);
}

// It has a keyframe in the middle and none at the end, as after a crash.
static void record(const char *path) {
  Error error;
  World *world = world_open(TROUPE_SOURCE_DIR "/tests/golden/recordings/shop.yaml", &error);
  Session *session = session_new(world, 1, 1);
  Recorder *recorder = recorder_begin(path, session, NULL, &error);
  play(recorder, session, KEYFRAME_AT);
  recorder_close(recorder, session, &error);
  session_free(session);
  Resumed resumed;
  if (!recorder_resume(path, LATEST_SESSION, (Edit){world, true}, 1, NULL, &resumed, &error))
    abort();
  play(resumed.recorder, resumed.session, TICKS);
  recorder_close(resumed.recorder, NULL, &error);
  session_free(resumed.session);
  world_free(resumed.world);
}

static void damage(Buffer *bytes, const uint8_t *edits, size_t size) {
  for (size_t at = 0; at + 3 <= size && bytes->size; at += 3)
    bytes->data[(size_t)(edits[at] << 8 | edits[at + 1]) % bytes->size] = (char)edits[at + 2];
}

static void damage_column(const char *path, Target target, const uint8_t *edits, size_t size) {
  char select[200];
  char update[200];
  snprintf(select, sizeof select, "SELECT %s, rowid FROM %s ORDER BY rowid DESC LIMIT 1", target.column,
           target.table);
  snprintf(update, sizeof update, "UPDATE %s SET %s = ? WHERE rowid = ?", target.table, target.column);
  Database *database = database_open(path, ACCESS_WRITE, &(Error){0});
  database_execute(database, "PRAGMA synchronous = OFF");
  SqlRow row = first_row(database_query(database, select, NULL, 0));
  Buffer bytes = {0};
  Buffer blob = {0};
  blob_expand(database, row[0], &bytes);
  damage(&bytes, edits, size);
  database_query(database, update, (SqlValue[]){blob_compress(&blob, bytes.data, bytes.size), row[1]}, 2);
  if (size % 2) // another engine's hashes are not checked, so more gets through
    database_execute(database, "UPDATE segments SET engine = 0");
  buffer_free(&bytes);
  buffer_free(&blob);
  database_close(database);
}

static void show_all(const Recording *recording) {
  Error error;
  Replay *replay = replay_new(recording);
  Buffer text = {0};
  bool playing = replay_seek(replay, recording->first, &error);
  for (; playing && replay->frame.tick < recording->last; playing = replay_next(replay, &error))
    EACH(event, replay->events.all)
      event_describe(&text, event, replay->state, replay->frame.tick, 0);
  if (playing && replay_seek(replay, recording->last, &error))
    state_dump(&text, replay->state, recording->last);
  buffer_free(&text);
  replay_free(replay);
}

static void ask_all(const char *path) {
  Inquiry *inquiry = inquiry_open(path, LATEST_SESSION, &(Error){0});
  json_t *about_actor = json_pack("{ss}", "actor", "keeper");
  json_t *about_field = json_pack("{ssss}", "actor", "keeper", "field", "pos");
  const char *const questions[] = {"why", "why", "history", "search", "timeline"};
  for (size_t index = 0; inquiry && index < LENGTH_OF(questions); index++)
    json_decref(inquiry_answer(inquiry, questions[index], index ? about_field : about_actor, &(Error){0}));
  json_decref(about_actor);
  json_decref(about_field);
  inquiry_close(inquiry);
}

static void read_all(const char *path) {
  Error error;
  Recording recording;
  if (!recording_open(path, ACCESS_READ, LATEST_SESSION, &recording, &error))
    return;
  if (recording.last <= 2 * TICKS) { // a long session is not a fault
    json_decref(list_sessions(recording.database));
    show_all(&recording);
    ask_all(path);
    Verification verification = {recording.last, recording.last, .threads = 1};
    recording_verify(&recording, &verification, &error);
    difference_free(&verification.difference);
    RestoredSession restored;
    if (recording_restore(&recording, KEYFRAME_AT, (Edit){0}, 1, NULL, &restored, &error)) {
      for (int tick = 0; tick < TICKS; tick++)
        session_tick(restored.session, NULL, 0);
      restored_session_free(&restored);
    }
  }
  database_close(recording.database);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
  static Buffer good; // made once, as that takes longer than all the rest
  if (!size)
    return 0;
  Error error;
  char path[] = "/tmp/recording_fuzz.XXXXXX";
  close(mkstemp(path));
  if (!good.size) {
    record(path);
    file_read(path, SIZE_MAX / 2, &good, &error);
  }
  size_t target = data[0] % (LENGTH_OF(TARGETS) + 1);
  Buffer file = {0};
  buffer_append(&file, good.data, good.size);
  if (target == LENGTH_OF(TARGETS))
    damage(&file, data + 1, size - 1);
  file_write(path, file.data, file.size, &error);
  buffer_free(&file);
  if (target < LENGTH_OF(TARGETS))
    damage_column(path, TARGETS[target], data + 1, size - 1);
  read_all(path);
  unlink(path);
  return 0;
}
