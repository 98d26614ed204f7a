#include "server/record/file/catalog.h"

#include "proto/wire/recorded.h"
#include "proto/wire/schemas.h"
#include "server/load/load.h"
#include "server/session/save.h"

bool recording_find(Database *database, int64_t number, Recording *out, Error *error) {
  SqlRow row = first_row(SQL(database,
                             "SELECT id, seed, first_tick, last_tick FROM sessions "
                             "WHERE id = coalesce(nullif(?1, 0), (SELECT max(id) FROM sessions))",
                             sql_number(number)));
  if (row && (row[2].number < 0 || row[3].number < row[2].number - 1 || row[3].number >= INT32_MAX))
    database_damaged(database, "a session ends before it begins");
  if (!database_ok(database, error))
    return false;
  if (row)
    *out = (Recording){database, row[0].number, (uint64_t)row[1].number, (Tick)row[2].number,
                       (Tick)row[3].number};
  else if (number == LATEST_SESSION)
    error_set(error, STATUS_BAD_INPUT, "%s: the file holds no session", database_path(database));
  else
    error_set(error, STATUS_BAD_INPUT, "%s: there is no session %lld; see `troupe sessions`",
              database_path(database), (long long)number);
  return row;
}

bool recording_open(const char *path, Access access, int64_t number, Recording *out, Error *error) {
  Database *database = database_open(path, access, error);
  if (database && recording_find(database, number, out, error))
    return true;
  database_close(database);
  return false;
}

bool recording_has_tick(const Recording *recording, int64_t tick, Error *error) {
  const char *path = database_path(recording->database);
  if (recording->last < recording->first)
    return error_set(error, STATUS_BAD_INPUT, "%s: session %lld holds no tick", path,
                     (long long)recording->number);
  return (tick >= recording->first && tick <= recording->last) ||
         error_set(error, STATUS_BAD_INPUT, "%s: session %lld has no tick %lld; it runs from %d to %d", path,
                   (long long)recording->number, (long long)tick, recording->first, recording->last);
}

#define SELECT_KEYFRAME                                                        \
  "SELECT keyframes.id, segment, keyframes.tick, hash, engine FROM keyframes " \
  "CROSS JOIN segments ON segments.id = segment WHERE keyframes.session = ? AND keyframes.tick >= -1 "

static Keyframe read_keyframe(SqlRows rows) {
  SqlRow row = first_row(rows);
  if (!row)
    return (Keyframe){0};
  return (Keyframe){row[0].number, row[1].number, value_saturate(row[2].number), (uint64_t)row[3].number,
                    row[4].number};
}

Keyframe keyframe_up_to(const Recording *recording, Tick tick) {
  return read_keyframe(SQL(recording->database,
                           SELECT_KEYFRAME
                           "AND keyframes.tick <= ? ORDER BY keyframes.tick DESC, segment DESC LIMIT 1",
                           sql_number(recording->number), sql_number(tick)));
}

Keyframe keyframe_leading_to(const Recording *recording, Tick tick) {
  Keyframe before = keyframe_up_to(recording, tick - 1);
  return before.id ? before : keyframe_first(recording);
}

Keyframe keyframe_after(const Recording *recording, Keyframe keyframe) {
  return read_keyframe(
      SQL(recording->database,
          SELECT_KEYFRAME "AND (keyframes.tick, segment) > (?, ?) ORDER BY keyframes.tick, segment LIMIT 1",
          sql_number(recording->number), sql_number(keyframe.tick), sql_number(keyframe.segment)));
}

Keyframe keyframe_first(const Recording *recording) {
  return keyframe_after(recording, (Keyframe){.tick = -1});
}

Tick segment_end(const Recording *recording, int64_t segment) {
  SqlRows rows =
      SQL(recording->database, "SELECT tick FROM segments WHERE id > ? AND session = ? ORDER BY id LIMIT 1",
          sql_number(segment), sql_number(recording->number));
  return value_saturate(first_number(rows, INT32_MAX));
}

static const Packed *unpack_first(Database *database, SqlRows rows, Unpacked *out) {
  if (rows.count)
    return blob_unpack(database, rows.items[0][0], out);
  database_damaged(database, "a keyframe is missing");
  return NULL;
}

Schema *segment_schema(Database *database, int64_t segment) {
  Unpacked blob = {0};
  const Packed *packed = unpack_first(
      database, SQL(database, "SELECT schema FROM segments WHERE id = ?", sql_number(segment)), &blob);
  Error error;
  Schema *schema = packed ? unpack_schema(packed, &error) : NULL;
  if (packed && !schema)
    database_damaged(database, "%s", error.message);
  unpacked_free(&blob);
  return schema;
}

State *keyframe_state(Database *database, Keyframe keyframe, const Schema *schema) {
  Unpacked blob = {0};
  const Packed *packed = unpack_first(
      database, SQL(database, "SELECT state FROM keyframes WHERE id = ?", sql_number(keyframe.id)), &blob);
  State *state = state_new(schema);
  Error error;
  if (packed && !unpack_state(packed, state, &error))
    database_damaged(database, "%s", error.message);
  if (keyframe.engine == ENGINE_VERSION && state->hash != keyframe.hash)
    database_damaged(database, "the keyframe at tick %d does not match its hash", keyframe.tick);
  unpacked_free(&blob);
  state_settle(state);
  if (database_ok(database, &error))
    return state;
  state_free(state);
  return NULL;
}

const Packed *keyframe_parts(Database *database, Keyframe keyframe, Unpacked *out) {
  return unpack_first(
      database, SQL(database, "SELECT parts FROM keyframes WHERE id = ?", sql_number(keyframe.id)), out);
}

Sources segment_sources(Database *database, int64_t segment, Arena *arena) {
  SqlRows rows =
      SQL(database,
          "SELECT path, data FROM sources LEFT JOIN files ON hash = file WHERE segment = ? ORDER BY position",
          sql_number(segment));
  Source *sources = ARENA_ARRAY(arena, Source, rows.count);
  Buffer data = {0};
  for (uint32_t index = 0; index < rows.count; index++) {
    SqlRow row = rows.items[index];
    blob_expand(database, row[1], &data);
    sources[index] = (Source){arena_string(arena, row[0].data),
                              arena_substring(arena, buffer_string(&data), data.size), data.size};
  }
  buffer_free(&data);
  return (Sources){sources, rows.count};
}

World *recorded_world(Sources sources, Error *error) {
  Diagnostics diagnostics = {0};
  World *world = world_load_sources(sources, &diagnostics);
  Buffer first = {0};
  EACH(diagnostic, diagnostics.all)
    if (diagnostic->is_error && !first.size)
      diagnostic_describe(&first, diagnostic);
  if (!world)
    error_set(error, STATUS_NO, "this engine does not load the recorded world (%.*s)",
              (int)strcspn(buffer_string(&first), "\n"), buffer_string(&first));
  buffer_free(&first);
  diagnostics_free(&diagnostics);
  return world;
}

World *segment_world(Database *database, int64_t segment, Error *error) {
  Arena arena = {0};
  Sources sources = segment_sources(database, segment, &arena);
  World *world = database_ok(database, error) ? recorded_world(sources, error) : NULL;
  arena_free(&arena);
  return world;
}

bool stored_asset(Database *database, const char *hash, Buffer *out) {
  SqlRow row = first_row(SQL(database,
                             "SELECT data FROM files WHERE hash = ? AND EXISTS (SELECT 1 FROM sources WHERE "
                             "file = hash AND is_sound)",
                             sql_text(hash)));
  Buffer data = {0};
  bool found = row && blob_expand(database, row[0], &data);
  buffer_append(out, data.data, data.size);
  buffer_free(&data);
  return found;
}
