#include "server/record/file/columns.h"

#include "proto/wire/recorded.h"

void column_add(ColumnWriter *column, Tick tick, const void *data, size_t size) {
  if (!size)
    return;
  pack_int(&column->entries, tick);
  pack_bytes(&column->entries, data, size);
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

static SqlValue column_blob(const ColumnWriter *column, Buffer *out) {
  Buffer packed = {0};
  pack_array(&packed, (size_t)column->count * 2);
  buffer_append(&packed, column->entries.data, column->entries.size);
  SqlValue blob = blob_of(out, &packed);
  buffer_free(&packed);
  return blob;
}

void block_store(Database *database, int64_t session, Tick last_tick, uint64_t hash,
                 const ColumnWriter *events, const ColumnWriter *deltas) {
  Buffer blobs[2] = {0};
  SQL(database, "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", sql_number(session),
      sql_number(last_tick), sql_number((int64_t)hash), column_blob(events, &blobs[0]),
      column_blob(deltas, &blobs[1]));
  buffer_free(&blobs[0]);
  buffer_free(&blobs[1]);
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
    blob_unpack(recording->database, row[2], &reader->block);
  }
}

msgpack_object_bin column_reader_at(ColumnReader *reader, Tick tick) {
  if (tick >= reader->unread)
    load_block(reader, tick);
  const Packed *entries = &reader->block.value.data;
  while (reader->next < packed_count(entries) && packed_int(packed_item(entries, reader->next)) < tick)
    reader->next += 2;
  const Packed *bytes = packed_item(entries, reader->next + 1);
  if (!bytes || bytes->type != MSGPACK_OBJECT_BIN || packed_int(packed_item(entries, reader->next)) != tick)
    return (msgpack_object_bin){0};
  return bytes->via.bin;
}

void column_reader_rewind(ColumnReader *reader) {
  msgpack_unpacked_destroy(&reader->block.value);
  msgpack_unpacked_init(&reader->block.value);
  reader->next = 0;
  reader->unread = 0;
}

void column_reader_free(ColumnReader *reader) {
  unpacked_free(&reader->block);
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
