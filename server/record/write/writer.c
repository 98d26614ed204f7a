// Runs on the recorder's thread. Every commit stores its ticks as a small block, so that all that is on disk
// can be played. Small blocks compress badly, so when they add up to BLOCK_BYTES, or a keyframe comes, they
// are sealed: deleted, and stored again as one block.
#include "server/record/write/writer.h"

#include <assert.h>

#include "proto/wire/schemas.h"
#include "server/record/file/columns.h"
#include "server/record/file/counts.h"
#include "server/record/write/logs.h"
#include "server/record/write/memos.h"

// Large enough to compress well, and small enough that a seek does not decompress much that it does not need.
enum { BLOCK_BYTES = 2 << 20 };

struct RecordWriter {
  Database *database;
  int64_t session;
  int64_t segment;
  Schema *schema;
  Events events;
  TouchedIndex touched;
  Block pieces;  // stored as small blocks since the last seal
  Block fresh;   // not stored yet
  Tick sealed;   // the last tick of the last sealed block
  Tick latest;   // the last tick that had any changes, commands or events
  uint64_t hash; // of the state after it
};

RecordWriter *writer_new(Database *database, int64_t session) {
  RecordWriter *writer = NEW(RecordWriter);
  writer->database = database;
  writer->session = session;
  return writer;
}

void writer_free(RecordWriter *writer) {
  schema_free(writer->schema);
  touched_free(&writer->touched);
  block_free(&writer->pieces);
  block_free(&writer->fresh);
  events_free(&writer->events);
  free(writer);
}

static size_t block_bytes(const Block *block) {
  return block->events.entries.size + block->deltas.entries.size;
}

static void store_block(RecordWriter *writer, const Block *block, BlockLife life) {
  if (block_bytes(block))
    block_store(writer->database, writer->session, writer->latest, writer->hash, block, life);
}

static void add_fresh_to_pieces(RecordWriter *writer) {
  column_append(&writer->pieces.events, &writer->fresh.events);
  column_append(&writer->pieces.deltas, &writer->fresh.deltas);
  column_clear(&writer->fresh.events);
  column_clear(&writer->fresh.deltas);
}

static void seal(RecordWriter *writer) {
  if (block_bytes(&writer->pieces))
    SQL(writer->database, "DELETE FROM blocks WHERE session = ? AND last_tick > ?",
        sql_number(writer->session), sql_number(writer->sealed));
  add_fresh_to_pieces(writer);
  store_block(writer, &writer->pieces, BLOCK_SEALED);
  block_free(&writer->pieces);
  block_free(&writer->fresh);
  writer->sealed = writer->latest;
}

static void store_segment_start(RecordWriter *writer, const SegmentStart *segment_start) {
  seal(writer);
  touched_restart(&writer->touched, segment_start->tick);
  writer->sealed = writer->latest = segment_start->tick;
  writer->segment = segment_start_store(segment_start, writer->database, writer->session);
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
  if (block_bytes(&writer->pieces) + block_bytes(&writer->fresh) >= BLOCK_BYTES)
    seal(writer);
}

static void store_keyframe(RecordWriter *writer, Tick tick, const KeyframeCopy *copy) {
  seal(writer);
  touched_store(&writer->touched, &copy->touched, writer->database, writer->segment, tick);
  keyframe_store(writer->database, writer->session, writer->segment, tick, &copy->saved);
}

void writer_store(RecordWriter *writer, const Batch *batch, Tick last_tick) {
  Error error;
  EACH(item, batch->items) {
    if (!database_ok(writer->database, &error))
      return;
    switch (item->type) {
    case ITEM_SEGMENT_START:
      store_segment_start(writer, item->segment_start);
      break;
    case ITEM_TICK:
      store_tick(writer, item->tick, &item->copy);
      break;
    case ITEM_KEYFRAME:
      store_keyframe(writer, item->tick, &item->keyframe);
      break;
    case ITEM_MEMO:
      memo_store(writer->database, writer->session, item->memo);
      break;
    case ITEM_REFUSAL:
      count_refusal(writer->database, writer->session, item->tick, item->refused);
      break;
    }
  }
  store_block(writer, &writer->fresh, BLOCK_PIECE);
  add_fresh_to_pieces(writer);
  SQL(writer->database, "UPDATE sessions SET last_tick = ? WHERE id = ?", sql_number(last_tick),
      sql_number(writer->session));
}
