// A recording must begin with a keyframe. To cut at another tick, the session is simulated to there and saved
// as a new keyframe, and the block that spans the cut is rewritten. Rows before the cut are then deleted.
#include "server/record/prune.h"

#include "server/record/file/counts.h"
#include "server/record/file/ownership.h"
#include "server/record/read/rerun.h"
#include "server/record/write/segment_start.h"
#include "server/session/save.h"

static void delete_up_to(const Recording *recording, int64_t tick, int64_t first_kept_segment) {
  Database *database = recording->database;
  SqlValue session = sql_number(recording->number);
  SqlValue segment = sql_number(first_kept_segment);
  SQL(database, "DELETE FROM blocks WHERE session = ? AND last_tick <= ?", session, sql_number(tick));
  SQL(database, "DELETE FROM command_log WHERE session = ? AND tick <= ?", session, sql_number(tick));
  SQL(database, "DELETE FROM event_log WHERE session = ? AND tick <= ?", session, sql_number(tick));
  counts_delete_up_to(recording, tick);
  SQL(database, "DELETE FROM keyframes WHERE session = ? AND (tick, segment) < (?, ?)", session,
      sql_number(tick), segment);
  SQL(database,
      "DELETE FROM touches WHERE segment IN (SELECT id FROM segments WHERE session = ?) AND until <= ?",
      session, sql_number(tick));
  SQL(database, "DELETE FROM segments WHERE session = ? AND id < ?", session, segment);
  SQL(database, "UPDATE segments SET tick = ? WHERE id = ?", sql_number(tick), segment);
  database_execute(database, "DELETE FROM sources WHERE segment NOT IN (SELECT id FROM segments);"
                             "DELETE FROM files WHERE hash NOT IN (SELECT file FROM sources)");
}

static bool commit_and_shrink(Database *database, Error *error) {
  database_execute(database, "PRAGMA incremental_vacuum");
  if (!database_commit(database, error))
    return false;
  database_execute(database, "PRAGMA wal_checkpoint(TRUNCATE)");
  return database_ok(database, error);
}

bool recording_drop(const Recording *recording, Error *error) {
  Database *database = recording->database;
  if (!database_claim(database, recording->number, error))
    return false;
  database_begin(database);
  delete_up_to(recording, INT64_MAX, INT64_MAX);
  SQL(database, "DELETE FROM memos WHERE session = ?", sql_number(recording->number));
  SQL(database, "DELETE FROM sessions WHERE id = ?", sql_number(recording->number));
  return commit_and_shrink(database, error);
}

// Stores the block that holds the tick after `cut` again, without what came before.
static void trim_block(const Recording *recording, Tick cut) {
  ColumnReader readers[] = {{recording, .column = COLUMN_EVENTS}, {recording, .column = COLUMN_DELTAS}};
  Block block = {0};
  ColumnWriter *columns[] = {&block.events, &block.deltas};
  for (size_t index = 0; index < LENGTH_OF(readers); index++) {
    Tick tick = cut;
    do {
      ByteCursor bytes = column_reader_at(&readers[index], ++tick);
      column_add(columns[index], tick, bytes.at, bytes.left);
    } while (tick + 1 < readers[index].unread && tick < recording->last);
  }
  if (readers[0].has_hash)
    block_store(recording->database, recording->number, (Tick)(readers[0].unread - 1), readers[0].hash,
                &block, BLOCK_SEALED);
  for (size_t index = 0; index < LENGTH_OF(readers); index++)
    column_reader_free(&readers[index]);
  block_free(&block);
}

// What a keyframe at that tick would hold, or NULL if this engine cannot simulate to it.
static SegmentStart *simulate_to(const Recording *recording, Keyframe from, Tick tick, uint32_t threads) {
  if (from.engine != ENGINE_VERSION || from.tick == tick)
    return NULL;
  Rerun *rerun = rerun_new(recording, threads);
  SegmentStart *segment_start =
      rerun_reach(rerun, from, tick, &(Error){0}) ? segment_start_new(rerun->session, NULL, "") : NULL;
  rerun_free(rerun);
  return segment_start;
}

static void cut_at(Recording *recording, Keyframe keyframe, const SegmentStart *segment_start) {
  Database *database = recording->database;
  if (segment_start) {
    keyframe.tick = segment_start->tick;
    keyframe_store(database, recording->number, keyframe.segment, keyframe.tick, &segment_start->saved);
    trim_block(recording, keyframe.tick);
  }
  delete_up_to(recording, keyframe.tick, keyframe.segment);
  recording->first = keyframe.tick + 1;
  SQL(database, "UPDATE sessions SET first_tick = ? WHERE id = ?", sql_number(recording->first),
      sql_number(recording->number));
}

bool recording_prune(Recording *recording, Tick before, uint32_t threads, Error *error) {
  Database *database = recording->database;
  if (before <= recording->first)
    return true;
  if (!recording_has_tick(recording, before, error))
    return false;
  Keyframe keyframe = keyframe_leading_to(recording, before);
  if (!keyframe.id)
    database_damaged(database, "a keyframe is missing");
  // A writer still rewrites the blocks after its last keyframe, so those cannot be cut.
  bool free_to_cut =
      keyframe_after(recording, keyframe).id || database_claim(database, recording->number, error);
  SegmentStart *segment_start = free_to_cut ? simulate_to(recording, keyframe, before - 1, threads) : NULL;
  database_begin(database);
  // A server may have pruned further meanwhile.
  if (recording_find(database, recording->number, recording, error) &&
      (segment_start ? segment_start->tick : keyframe.tick) >= recording->first)
    cut_at(recording, keyframe, segment_start);
  if (segment_start)
    segment_start_free(segment_start);
  return commit_and_shrink(database, error);
}

// New ticks reuse the freed pages, so the file is shrunk only when more than half of it is free.
static void release_spare_pages(Database *database) {
  SqlRows rows = database_query(
      database, "SELECT freelist_count > page_count / 2 FROM pragma_freelist_count, pragma_page_count", NULL,
      0);
  if (first_number(rows, 0))
    database_execute(database, "PRAGMA incremental_vacuum(2000)");
}

void recording_prune_step(Database *database, int64_t session, Tick kept) {
  Recording recording;
  if (!recording_find(database, session, &recording, &(Error){0}))
    return;
  Keyframe next = keyframe_after(&recording, keyframe_first(&recording));
  if (!next.id || recording.last - next.tick <= kept)
    return;
  cut_at(&recording, keyframe_up_to(&recording, next.tick), NULL);
  release_spare_pages(database);
}
