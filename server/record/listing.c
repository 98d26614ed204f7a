#include "server/record/listing.h"

#include "server/record/file/ownership.h"

json_t *lines_json(const char *text) {
  json_t *lines = json_array();
  while (*text) {
    size_t length = strcspn(text, "\n");
    json_array_append_new(lines, json_stringn(text, length));
    text += length + (text[length] != 0);
  }
  return lines;
}

static json_t *cell_json(SqlValue cell) {
  json_t *json = cell.type == SQL_VALUE_NUMBER ? json_integer(cell.number) : NULL;
  if (cell.type == SQL_VALUE_TEXT)
    json = json_string(cell.data);
  return json ? json : json_null();
}

static json_t *rows_json(SqlRows rows, const char *const *keys) {
  json_t *list = json_array();
  EACH(row, rows) {
    json_t *object = json_object();
    for (size_t column = 0; keys[column]; column++)
      json_object_set_new(object, keys[column], cell_json((*row)[column]));
    json_array_append_new(list, object);
  }
  return list;
}

json_t *list_segments(Database *database, int64_t session) {
  SqlRows rows =
      SQL(database,
          "SELECT max(tick, 0), reason, engine, program, losses FROM segments WHERE session = ? ORDER BY id",
          sql_number(session));
  json_t *segments = rows_json(rows, (const char *[]){"tick", "reason", "engine", "program", NULL});
  for (uint32_t index = 0; index < rows.count; index++)
    json_object_set_new(json_array_get(segments, index), "losses", lines_json(rows.items[index][4].data));
  return segments;
}

static json_t *list_players(Database *database, int64_t session) {
  json_t *players = json_array();
  SqlRows rows = SQL(database, "SELECT DISTINCT who FROM command_log WHERE session = ? AND who != 'host'",
                     sql_number(session));
  EACH(row, rows)
    json_array_append_new(players, cell_json((*row)[0]));
  return players;
}

json_t *list_sessions(Database *database) {
  SqlRows rows =
      database_query(database,
                     "SELECT id, title, seed, started_at, first_tick, last_tick, parent, forked_at "
                     "FROM sessions ORDER BY id",
                     NULL, 0);
  json_t *sessions = rows_json(rows, (const char *[]){"session", "title", "seed", "started_at", "first_tick",
                                                      "last_tick", "parent", "forked_at", NULL});
  for (size_t index = 0; index < json_array_size(sessions); index++) {
    json_t *session = json_array_get(sessions, index);
    int64_t number = json_integer_value(json_object_get(session, "session"));
    json_object_set_new(session, "recording", json_boolean(database_is_claimed(database, number)));
    json_object_set_new(session, "players", list_players(database, number));
    json_object_set_new(session, "segments", list_segments(database, number));
  }
  return sessions;
}
