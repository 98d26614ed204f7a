// Runs on the recorder's thread. Each tick's changes are applied to a mirror of the state, from which deltas
// and keyframes are encoded. Every commit stores its ticks as a small block, so that all that is on disk can
// be played. Small blocks compress badly, so when they add up to BLOCK_BYTES, or a keyframe comes, they are
// sealed: deleted, and stored again as one block.
#include "server/record/write/writer.h"

#include <assert.h>

#include "proto/wire/recorded.h"
#include "proto/wire/schemas.h"
#include "server/record/file/columns.h"
#include "server/record/file/counts.h"
#include "server/record/file/touched.h"
#include "server/record/write/logs.h"
#include "server/record/write/memos.h"

// Large enough to compress well, and small enough that a seek does not decompress much that it does not need.
enum { BLOCK_BYTES = 1 << 20 };
enum { LOOK_AHEAD = 16 };

typedef struct Block {
  ColumnWriter events;
  ColumnWriter deltas;
} Block;

struct RecordWriter {
  Database *database;
  int64_t session;
  int64_t segment;
  Schema *schema;
  State *mirror;
  Events events;
  StatePacker *packer;
  Buffer scratch;
  TouchedIndex touched;
  Block pieces; // stored as small blocks since the last seal
  Block fresh;  // not stored yet
  Tick sealed;  // the last tick of the last sealed block
  Tick latest;  // the last tick that had any changes, commands or events
};

RecordWriter *writer_new(Database *database, int64_t session) {
  RecordWriter *writer = NEW(RecordWriter);
  writer->database = database;
  writer->session = session;
  writer->packer = state_packer_new();
  return writer;
}

static void free_block(Block *block) {
  buffer_free(&block->events.entries);
  buffer_free(&block->deltas.entries);
}

static void free_mirror(RecordWriter *writer) {
  state_free(writer->mirror);
  schema_free(writer->schema);
  writer->mirror = NULL;
  writer->schema = NULL;
}

void writer_free(RecordWriter *writer) {
  free_mirror(writer);
  touched_free(&writer->touched);
  free_block(&writer->pieces);
  free_block(&writer->fresh);
  events_free(&writer->events);
  state_packer_free(writer->packer);
  buffer_free(&writer->scratch);
  free(writer);
}

static size_t block_bytes(const Block *block) {
  return block->events.entries.size + block->deltas.entries.size;
}

static void store_block(RecordWriter *writer, const Block *block) {
  if (block_bytes(block))
    block_store(writer->database, writer->session, writer->latest, writer->mirror->hash, &block->events,
                &block->deltas);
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
  store_block(writer, &writer->pieces);
  column_clear(&writer->pieces.events);
  column_clear(&writer->pieces.deltas);
  writer->sealed = writer->latest;
}

// Call only after sealing. Encoding a whole state leaves these buffers far larger than an ordinary tick
// needs.
static void release_scratch(RecordWriter *writer) {
  assert(!block_bytes(&writer->pieces) && !block_bytes(&writer->fresh));
  state_settle(writer->mirror);
  ARRAY_FREE(writer->mirror->changes);
  state_packer_free(writer->packer);
  writer->packer = state_packer_new();
  events_free(&writer->events);
  buffer_free(&writer->scratch);
  free_block(&writer->pieces);
  free_block(&writer->fresh);
}

static void add_texts(RecordWriter *writer, const Item *item) {
  EACH(text, item->texts)
    texts_put(&writer->mirror->texts, text->number, text->strings);
}

static bool make_mirror(RecordWriter *writer, const Item *item, Error *error) {
  const SegmentStart *segment_start = item->segment_start;
  msgpack_unpacked packed;
  if (unpack(segment_start->schema.data, segment_start->schema.size, &packed, error))
    writer->schema = unpack_schema(&packed.data, error);
  msgpack_unpacked_destroy(&packed);
  if (!writer->schema)
    return false;
  writer->mirror = state_new(writer->schema);
  writer->mirror->never_searched = true;
  add_texts(writer, item);
  return state_decode(segment_start->state.data, segment_start->state.size, writer->mirror, error);
}

static void store_segment_start(RecordWriter *writer, const Item *item) {
  seal(writer);
  free_mirror(writer);
  touched_restart(&writer->touched, item->tick);
  writer->sealed = writer->latest = item->tick;
  writer->segment = segment_start_store(item->segment_start, writer->database, writer->session);
  Error error;
  if (!make_mirror(writer, item, &error))
    database_damaged(writer->database, "%s", error.message);
  else
    release_scratch(writer);
}

static void apply_changes(RecordWriter *writer, const TickCopy *copy, const Change *changes) {
  const SpawnCopy *spawn = copy->spawns;
  for (uint32_t index = 0; index < copy->change_count; index++) {
    const Change *change = &changes[index];
    if (index + LOOK_AHEAD < copy->change_count) // in a large world, each record is a cache miss
      __builtin_prefetch(state_remains(writer->mirror, changes[index + LOOK_AHEAD].entity), 1);
    if (change->type == CHANGE_SET) {
      state_set(writer->mirror, change->entity, writer->schema->fields.items[change->field], change->key,
                change->after);
      touched_mark(&writer->touched, touched_column(change->field), change->entity);
    } else if (change->type == CHANGE_ADD) {
      state_add(writer->mirror, change->entity, writer->schema->kinds.items[spawn->kind], spawn->name);
      EACH(field, writer->schema->kinds.items[spawn->kind]->fields)
        touched_mark(&writer->touched, touched_column((*field)->index), change->entity);
      spawn++;
    } else {
      state_remove(writer->mirror, change->entity);
    }
  }
}

static void store_events(RecordWriter *writer, Tick tick, const char *bytes, size_t size) {
  column_add(&writer->fresh.events, tick, bytes, size);
  events_clear(&writer->events);
  Error error;
  if (!events_decode(bytes, size, writer->mirror->texts.language_count, &writer->events, &error))
    database_damaged(writer->database, "%s", error.message);
  EACH(event, writer->events.all)
    touched_mark(&writer->touched, TOUCHED_BY_EVENT, event->actor);
  log_events(writer->database, writer->session, &(Frame){tick, writer->mirror, &writer->events});
}

static void store_tick(RecordWriter *writer, const Item *item, const Change *changes, const char *events) {
  const TickCopy *copy = &item->copy;
  assert(writer->mirror && item->tick > writer->latest);
  state_settle(writer->mirror);
  add_texts(writer, item);
  apply_changes(writer, copy, changes);
  buffer_truncate(&writer->scratch, 0);
  pack_changes(writer->packer, &writer->scratch, writer->mirror);
  column_add(&writer->fresh.deltas, item->tick, writer->scratch.data, writer->scratch.size);
  log_commands(writer->database, writer->session, item->tick, copy->commands.items, copy->commands.count);
  if (copy->event_bytes)
    store_events(writer, item->tick, events, copy->event_bytes);
  writer->latest = item->tick;
  if (block_bytes(&writer->pieces) + block_bytes(&writer->fresh) >= BLOCK_BYTES)
    seal(writer);
}

static void store_keyframe(RecordWriter *writer, const Item *item) {
  seal(writer);
  Buffer state = {0};
  state_settle(writer->mirror);
  pack_state(writer->packer, &state, writer->mirror);
  touched_store(&writer->touched, writer->database, writer->segment, item->tick);
  Keyframe keyframe = {.segment = writer->segment, .tick = item->tick, .hash = writer->mirror->hash};
  keyframe_store(writer->database, writer->session, keyframe, &state, &item->parts);
  buffer_free(&state);
  release_scratch(writer);
}

void writer_store(RecordWriter *writer, const Batch *batch, Tick last_tick) {
  uint32_t changes = 0;
  size_t events = 0;
  Error error;
  EACH(item, batch->items) {
    if (!database_ok(writer->database, &error))
      return;
    switch (item->type) {
    case ITEM_SEGMENT_START:
      store_segment_start(writer, item);
      break;
    case ITEM_TICK:
      store_tick(writer, item, item->copy.change_count ? &batch->changes.items[changes] : NULL,
                 buffer_string(&batch->events) + events);
      changes += item->copy.change_count;
      events += item->copy.event_bytes;
      break;
    case ITEM_KEYFRAME:
      store_keyframe(writer, item);
      break;
    case ITEM_MEMO:
      memo_store(writer->database, writer->session, item->memo);
      break;
    case ITEM_REFUSAL:
      count_refusal(writer->database, writer->session, item->tick, item->refused);
      break;
    }
  }
  store_block(writer, &writer->fresh);
  add_fresh_to_pieces(writer);
  SQL(writer->database, "UPDATE sessions SET last_tick = ? WHERE id = ?", sql_number(last_tick),
      sql_number(writer->session));
}
