// Runs on the recorder's thread. Every commit stores its ticks as a small block, so that all that is on disk
// can be played. Small blocks compress badly, so when they add up to BLOCK_BYTES, or a keyframe comes, they
// are sealed: deleted, and stored again as one block.
//
// A large sealed block or keyframe goes to the compressor, and commits go on meanwhile. The small blocks stay
// on disk until the sealed one replaces them, and until a keyframe is stored, its ticks are played from the
// one before. These rows are stored in order, because pruning relies on no block before a keyframe changing
// again.
#include "server/record/write/writer.h"

#include <assert.h>

#include "proto/wire/schemas.h"
#include "server/record/file/columns.h"
#include "server/record/file/counts.h"
#include "server/record/write/compressor.h"
#include "server/record/write/logs.h"
#include "server/record/write/memos.h"

enum {
  // Large enough to compress well, and small enough that a seek does not decompress much that it does not
  // need.
  BLOCK_BYTES = 2 << 20,
  SMALL_ROW_BYTES = 256 << 10, // takes a few milliseconds to compress
};

struct RecordWriter {
  Database *database;
  int64_t session;
  int64_t segment;
  Schema *schema;
  Events events;
  TouchedIndex touched;
  Compressor *compressor;
  Block pieces;              // stored as small blocks since the last seal
  Block fresh;               // not stored yet
  Tick sealed;               // the last tick of the last sealed block
  Tick latest;               // the last tick that had any changes, commands or events
  uint64_t hash;             // of the state after it
  uint32_t keyframes_stored; // by this call of writer_store
};

RecordWriter *writer_new(Database *database, int64_t session) {
  RecordWriter *writer = NEW(RecordWriter);
  writer->database = database;
  writer->session = session;
  writer->compressor = compressor_new();
  return writer;
}

void writer_free(RecordWriter *writer) {
  compressor_free(writer->compressor);
  schema_free(writer->schema);
  touched_free(&writer->touched);
  block_free(&writer->pieces);
  block_free(&writer->fresh);
  events_free(&writer->events);
  free(writer);
}

static void store_row(RecordWriter *writer, CompressedRow row) {
  const RowHead *head = &row.head;
  if (head->type == ROW_BLOCK) {
    SQL(writer->database, "DELETE FROM blocks WHERE session = ? AND last_tick > ? AND last_tick <= ?",
        sql_number(writer->session), sql_number(head->since), sql_number(head->tick));
    block_insert(writer->database, writer->session, head->tick, head->hash, &row.blobs);
  } else {
    keyframe_insert(writer->database, writer->session, writer->segment, head->tick, head->hash, &row.blobs);
    writer->keyframes_stored++;
  }
  blob_pair_free(&row.blobs);
}

// A keyframe waits no longer than until the next, as seeking, `why` and resuming are slower without it.
bool writer_has_work(RecordWriter *writer, bool finishes) {
  CompressorBacklog backlog = compressor_backlog(writer->compressor);
  return (finishes && backlog.rows) || backlog.block_bytes > MOST_WAITING_BYTES || backlog.keyframes > 1 ||
         compressor_is_ready(writer->compressor);
}

size_t writer_waiting_bytes(const RecordWriter *writer) {
  return compressor_backlog(writer->compressor).bytes;
}

static void store_due_rows(RecordWriter *writer, bool finishes) {
  while (writer_has_work(writer, finishes))
    store_row(writer, compressor_take(writer->compressor));
}

// Whether a row of that size goes to the compressor. A small one does only to keep its place in the order.
static bool must_wait(const RecordWriter *writer, size_t size, bool finishes) {
  return compressor_backlog(writer->compressor).rows || (size > SMALL_ROW_BYTES && !finishes);
}

static void add_row(RecordWriter *writer, RawRow row, bool finishes) {
  if (must_wait(writer, raw_row_size(&row), finishes))
    compressor_add(writer->compressor, row);
  else
    store_row(writer, row_compress(row));
  store_due_rows(writer, finishes);
}

static size_t unsealed_size(const RecordWriter *writer) {
  return block_size(&writer->pieces) + block_size(&writer->fresh);
}

static void store_fresh_as_piece(RecordWriter *writer) {
  if (block_size(&writer->fresh))
    block_store(writer->database, writer->session, writer->latest, writer->hash, &writer->fresh, BLOCK_PIECE);
}

static void add_fresh_to_pieces(RecordWriter *writer) {
  column_append(&writer->pieces.events, &writer->fresh.events);
  column_append(&writer->pieces.deltas, &writer->fresh.deltas);
  column_clear(&writer->fresh.events);
  column_clear(&writer->fresh.deltas);
}

static void seal(RecordWriter *writer, bool finishes) {
  if (!unsealed_size(writer))
    return;
  if (must_wait(writer, unsealed_size(writer), finishes))
    store_fresh_as_piece(writer);
  add_fresh_to_pieces(writer);
  RawRow row = {{ROW_BLOCK, writer->sealed, writer->latest, writer->hash}, .block = writer->pieces};
  writer->pieces = (Block){0};
  block_free(&writer->fresh);
  writer->sealed = writer->latest;
  add_row(writer, row, finishes);
}

// No later tick can be played without its keyframe, so neither that nor any row before it can wait.
static void store_segment_start(RecordWriter *writer, const SegmentStart *segment_start) {
  store_due_rows(writer, true);
  seal(writer, true);
  touched_restart(&writer->touched, segment_start->tick);
  writer->sealed = writer->latest = segment_start->tick;
  writer->segment = segment_start_store(segment_start, writer->database, writer->session);
  writer->keyframes_stored++;
  schema_free(writer->schema);
  msgpack_unpacked packed;
  Error error;
  writer->schema = unpack(segment_start->schema.data, segment_start->schema.size, &packed, &error)
                       ? unpack_schema(&packed.data, &error)
                       : NULL;
  msgpack_unpacked_destroy(&packed);
  if (!writer->schema)
    database_damaged(writer->database, "%s", error.message);
}

// The rows need only the names of entities, so a state that has just those mentioned will do.
static void store_logged_events(RecordWriter *writer, Tick tick, const TickCopy *copy) {
  State *mentioned = state_new(writer->schema);
  EACH(mention, copy->mentions)
    state_add(mentioned, mention->entity, writer->schema->kinds.items[mention->kind], mention->name);
  events_clear(&writer->events);
  Error error;
  if (events_decode(copy->logged.items, copy->logged.count, mentioned->texts.language_count, &writer->events,
                    &error))
    log_events(writer->database, writer->session, &(Frame){tick, mentioned, &writer->events},
               copy->positions);
  else
    database_damaged(writer->database, "%s", error.message);
  state_free(mentioned);
}

static void store_tick(RecordWriter *writer, Tick tick, const TickCopy *copy) {
  assert(writer->schema && tick > writer->latest);
  column_add(&writer->fresh.deltas, tick, copy->deltas.items, copy->deltas.count);
  column_add(&writer->fresh.events, tick, copy->events.items, copy->events.count);
  log_commands(writer->database, writer->session, tick, copy->commands.items, copy->commands.count);
  if (copy->logged.count)
    store_logged_events(writer, tick, copy);
  if (copy->rules)
    count_rules(writer->database, writer->session, tick, copy->rules);
  writer->latest = tick;
  writer->hash = copy->hash;
}

static void store_keyframe(RecordWriter *writer, Tick tick, KeyframeCopy *copy, bool finishes) {
  seal(writer, finishes);
  touched_store(&writer->touched, &copy->touched, writer->database, writer->segment, tick);
  RawRow row = {{ROW_KEYFRAME, .tick = tick, .hash = copy->saved.hash}, .saved = copy->saved};
  copy->saved = (SavedSession){0};
  add_row(writer, row, finishes);
}

uint32_t writer_store(RecordWriter *writer, Batch *batch, Tick last_tick, bool finishes) {
  writer->keyframes_stored = 0;
  store_due_rows(writer, finishes);
  Error error;
  EACH(item, batch->items) {
    if (!database_ok(writer->database, &error))
      break;
    switch (item->type) {
    case ITEM_SEGMENT_START:
      store_segment_start(writer, item->segment_start);
      break;
    case ITEM_TICK:
      store_tick(writer, item->tick, &item->copy);
      if (unsealed_size(writer) >= BLOCK_BYTES)
        seal(writer, finishes);
      break;
    case ITEM_KEYFRAME:
      store_keyframe(writer, item->tick, &item->keyframe, finishes);
      break;
    case ITEM_MEMO:
      memo_store(writer->database, writer->session, item->memo);
      break;
    case ITEM_REFUSAL:
      count_refusal(writer->database, writer->session, item->tick, item->refused);
      break;
    }
  }
  store_fresh_as_piece(writer);
  add_fresh_to_pieces(writer);
  SQL(writer->database, "UPDATE sessions SET last_tick = ? WHERE id = ?", sql_number(last_tick),
      sql_number(writer->session));
  return writer->keyframes_stored;
}
