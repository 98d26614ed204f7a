#include "server/record/file/track.h"

#include "proto/wire/recorded.h"

void strip_add(Strip *strip, Tick tick, const void *data, size_t size) {
  if (!size)
    return;
  pack_int(&strip->entries, tick);
  pack_bytes(&strip->entries, data, size);
  strip->count++;
}

void strip_append(Strip *strip, const Strip *more) {
  buffer_append(&strip->entries, more->entries.data, more->entries.size);
  strip->count += more->count;
}

void strip_clear(Strip *strip) {
  buffer_truncate(&strip->entries, 0);
  strip->count = 0;
}

static Cell strip_blob(const Strip *strip, Buffer *out) {
  Buffer packed = {0};
  pack_array(&packed, (size_t)strip->count * 2);
  buffer_append(&packed, strip->entries.data, strip->entries.size);
  Cell blob = blob_of(out, &packed);
  buffer_free(&packed);
  return blob;
}

void block_store(Database *database, int64_t session, Tick last_tick, uint64_t hash, const Strip *events,
                 const Strip *deltas) {
  Buffer blobs[2] = {0};
  SQL(database, "INSERT OR REPLACE INTO blocks VALUES (?, ?, ?, ?, ?)", sql_number(session),
      sql_number(last_tick), sql_number((int64_t)hash), strip_blob(events, &blobs[0]),
      strip_blob(deltas, &blobs[1]));
  buffer_free(&blobs[0]);
  buffer_free(&blobs[1]);
}

static void load_block(Track *track, Tick tick) {
  const Recording *recording = track->recording;
  Row row = first_row(SQL(recording->database,
                          "SELECT last_tick, hash, CASE WHEN ? THEN events ELSE deltas END, "
                          "(SELECT first_tick FROM sessions WHERE id = session) FROM blocks "
                          "WHERE session = ? AND last_tick >= ? ORDER BY last_tick LIMIT 1",
                          sql_number(track->column == COLUMN_EVENTS), sql_number(recording->number),
                          sql_number(tick)));
  if (row && tick < row[3].number)
    database_refuse(recording->database, STATUS_FAILED, "tick %d was pruned while it was being read", tick);
  track_rewind(track);
  track->unread = (int64_t)(row ? value_saturate(row[0].number) : recording->last) + 1;
  track->has_hash = row;
  if (row) {
    track->hash = (uint64_t)row[1].number;
    blob_unpack(recording->database, row[2], &track->block);
  }
}

msgpack_object_bin track_at(Track *track, Tick tick) {
  if (tick >= track->unread)
    load_block(track, tick);
  const Packed *entries = &track->block.value.data;
  while (track->next < packed_count(entries) && packed_int(packed_item(entries, track->next)) < tick)
    track->next += 2;
  const Packed *bytes = packed_item(entries, track->next + 1);
  if (!bytes || bytes->type != MSGPACK_OBJECT_BIN || packed_int(packed_item(entries, track->next)) != tick)
    return (msgpack_object_bin){0};
  return bytes->via.bin;
}

void track_rewind(Track *track) {
  msgpack_unpacked_destroy(&track->block.value);
  msgpack_unpacked_init(&track->block.value);
  track->next = 0;
  track->unread = 0;
}

void track_free(Track *track) {
  unpacked_free(&track->block);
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
