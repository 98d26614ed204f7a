#include "server/record/file/columns.h"

#include "proto/wire/recorded.h"
#include "server/record/file/tokens.h"
#include "server/record/file/tracks.h"

enum { BUSY_TICK_BYTES = 64 << 10 }; // a world whose ticks are larger has little time to spare

void column_add(ColumnWriter *column, Tick tick, const void *data, size_t size) {
  if (!size)
    return;
  pack_array(&column->entries, 2);
  pack_int(&column->entries, tick);
  buffer_append(&column->entries, data, size);
  column->count++;
}

void column_append(ColumnWriter *column, const ColumnWriter *more) {
  buffer_append(&column->entries, more->entries.data, more->entries.size);
  column->count += more->count;
}

void column_clear(ColumnWriter *column) {
  buffer_truncate(&column->entries, 0);
  column->count = 0;
}

static Buffer column_blob(const ColumnWriter *column, Column which, BlockLife life, Effort effort,
                          const atomic_bool *is_cancelled) {
  Buffer packed = {0};
  Buffer tracks = {0};
  Buffer blob = {0};
  pack_array(&packed, column->count);
  buffer_append(&packed, column->entries.data, column->entries.size);
  if (life == BLOCK_PIECE)
    blob_in_haste(&blob, &packed);
  else
    blob_of(&blob, which == COLUMN_DELTAS && tracks_gather(&packed, &tracks) ? &tracks : &packed, effort,
            is_cancelled);
  buffer_free(&packed);
  buffer_free(&tracks);
  return blob;
}

// The deltas come first, as gathering their tracks cannot be cancelled.
BlobPair block_compress(const Block *block, BlockLife life, const atomic_bool *is_cancelled) {
  size_t ticks = GREATER(block->events.count, block->deltas.count);
  Effort effort = block_size(block) > ticks * BUSY_TICK_BYTES ? EFFORT_LIGHT : EFFORT_FULL;
  Buffer deltas = column_blob(&block->deltas, COLUMN_DELTAS, life, effort, is_cancelled);
  return (BlobPair){column_blob(&block->events, COLUMN_EVENTS, life, effort, is_cancelled), deltas};
}

void block_insert(Database *database, int64_t session, Tick last_tick, uint64_t hash, const BlobPair *blobs) {
  SQL(database, "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", sql_number(session),
      sql_number(last_tick), sql_number((int64_t)hash), sql_blob(&blobs->first), sql_blob(&blobs->second));
}

void block_store(Database *database, int64_t session, Tick last_tick, uint64_t hash, const Block *block,
                 BlockLife life) {
  BlobPair blobs = block_compress(block, life, NULL);
  block_insert(database, session, last_tick, hash, &blobs);
  blob_pair_free(&blobs);
}

void block_free(Block *block) {
  buffer_free(&block->events.entries);
  buffer_free(&block->deltas.entries);
  *block = (Block){0};
}

static void next_entry(ColumnReader *reader) {
  ByteCursor *rest = &reader->rest;
  reader->tick = INT64_MAX;
  if (!rest->left)
    return;
  PackedToken first = token_read(rest);
  Tick tick = value_saturate(first.type == PACKED_ARRAY ? token_expect(rest, PACKED_INT) : first.number);
  reader->entry =
      first.type == PACKED_ARRAY ? cursor_take_value(rest) : token_expect_contents(rest, PACKED_BYTES);
  if (rest->failed)
    database_damaged(reader->recording->database, "a block is not a list of ticks");
  else
    reader->tick = tick;
}

static void open_block(ColumnReader *reader, SqlValue blob) {
  Database *database = reader->recording->database;
  if (!blob_expand_value(database, blob, &reader->block))
    return;
  ByteCursor start = cursor_over(reader->block.data, reader->block.size);
  if (token_read(&start).type == PACKED_MAP) {
    Buffer tracks = reader->block;
    reader->block = (Buffer){0};
    if (!tracks_spread(&tracks, &reader->block))
      database_damaged(database, "a block's tracks do not fit its ticks");
    buffer_free(&tracks);
  }
  reader->rest = cursor_over(reader->block.data, reader->block.size);
  token_expect(&reader->rest, PACKED_ARRAY);
  next_entry(reader);
}

static void load_block(ColumnReader *reader, Tick tick) {
  const Recording *recording = reader->recording;
  SqlRow row = first_row(SQL(recording->database,
                             "SELECT last_tick, hash, CASE WHEN ? THEN events ELSE deltas END, "
                             "(SELECT first_tick FROM sessions WHERE id = session) FROM blocks "
                             "WHERE session = ? AND last_tick >= ? ORDER BY last_tick LIMIT 1",
                             sql_number(reader->column == COLUMN_EVENTS), sql_number(recording->number),
                             sql_number(tick)));
  if (row && tick < row[3].number)
    database_refuse(recording->database, STATUS_FAILED, "tick %d was pruned while it was being read", tick);
  column_reader_rewind(reader);
  reader->unread = (int64_t)(row ? value_saturate(row[0].number) : recording->last) + 1;
  reader->has_hash = row;
  if (row) {
    reader->hash = (uint64_t)row[1].number;
    open_block(reader, row[2]);
  }
}

ByteCursor column_reader_at(ColumnReader *reader, Tick tick) {
  if (tick >= reader->unread)
    load_block(reader, tick);
  while (reader->tick < tick)
    next_entry(reader);
  return reader->tick == tick ? reader->entry : (ByteCursor){0};
}

void column_reader_rewind(ColumnReader *reader) {
  reader->tick = INT64_MAX;
  reader->unread = 0;
}

void column_reader_free(ColumnReader *reader) {
  buffer_free(&reader->block);
}

bool events_decode(const void *data, size_t size, uint32_t language_count, Events *out, Error *error) {
  msgpack_unpacked packed;
  bool decoded =
      unpack(data, size, &packed, error) && unpack_events(&packed.data, out, language_count, error);
  msgpack_unpacked_destroy(&packed);
  return decoded;
}

bool state_decode(const void *data, size_t size, State *state, Error *error) {
  msgpack_unpacked packed;
  bool decoded = unpack(data, size, &packed, error) && unpack_state(&packed.data, state, error);
  msgpack_unpacked_destroy(&packed);
  return decoded;
}
