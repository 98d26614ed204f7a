#include "server/record/file/database.h"

#include <uv.h>

#include "server/record/file/snapshot.h"
#include "server/record/file/wal.h"

bool database_ok(const Database *database, Error *error) {
  if (database_failed(database))
    *error = database->failure;
  return !database_failed(database);
}

static bool refuse_with(Database *database, Status status, const char *lead, const char *format,
                        va_list arguments) PRINTF_LIKE(4, 0);

static bool refuse_with(Database *database, Status status, const char *lead, const char *format,
                        va_list arguments) {
  Buffer cause = {0};
  buffer_vformat(&cause, format, arguments);
  if (!database_failed(database))
    error_set(&database->failure, status, "%s: %s%s", database->path, lead, buffer_string(&cause));
  buffer_free(&cause);
  return false;
}

bool database_damaged(Database *database, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  refuse_with(database, STATUS_BAD_INPUT, "the recording is damaged or cut short: ", format, arguments);
  va_end(arguments);
  return false;
}

bool database_refuse(Database *database, Status status, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  refuse_with(database, status, "", format, arguments);
  va_end(arguments);
  return false;
}

static bool cannot_open(Database *database) {
  int system_error = sqlite3_system_errno(database->handle);
  const char *cause = failure_text(system_error ? uv_translate_sys_error(system_error) : UV_EACCES);
  bool main_file_is_open = sqlite3_db_filename(database->handle, "main") != NULL;
  if (!main_file_is_open)
    return database_refuse(database, STATUS_BAD_INPUT, "%s", cause);
  return database_refuse(database, STATUS_BAD_INPUT,
                         "cannot open the -wal or -shm file beside it (%s); check that they have the "
                         "recording's owner and permissions",
                         cause);
}

static bool fail(Database *database, int result) {
  switch (result) {
  case SQLITE_BUSY:
  case SQLITE_LOCKED:
    return database_refuse(database, STATUS_FAILED, "another program has locked the file");
  case SQLITE_READONLY:
    return database_refuse(database, STATUS_FAILED,
                           "the file or its folder is read-only; make both writable, or work on a copy");
  case SQLITE_FULL:
    return database_refuse(database, STATUS_FAILED, "the disk is full; what was stored before is safe");
  case SQLITE_NOTADB:
    return database_refuse(database, STATUS_BAD_INPUT, "this is not a Troupe recording");
  case SQLITE_CANTOPEN:
    return cannot_open(database);
  case SQLITE_IOERR:
    return database_refuse(database, STATUS_FAILED,
                           "the disk is full or failing; what was stored before is safe");
  default:
    return database_damaged(database, "%s", sqlite3_errmsg(database->handle));
  }
}

bool database_check(Database *database, int result) {
  return result == SQLITE_OK || fail(database, result);
}

// Reads through SQLite's own descriptor, as closing a second one would drop its locks.
void database_read_header(const Database *database, int offset, uint8_t *bytes, int size) {
  sqlite3_file *file;
  sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
  file->pMethods->xRead(file, bytes, size, offset);
}

sqlite3_stmt *database_prepare(Database *database, const char *sql) {
  if (database_failed(database))
    return NULL;
  uint64_t known = map_get(&database->statements_by_sql, (uintptr_t)sql);
  if (known)
    return database->statements.items[known - 1];
  sqlite3_stmt *statement;
  if (!database_check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL)))
    return NULL;
  ARRAY_PUSH(database->statements, statement);
  map_put(&database->statements_by_sql, (uintptr_t)sql, database->statements.count);
  return statement;
}

// Copies the value, which may be a cell of the previous result.
static int bind_value(sqlite3_stmt *statement, int index, SqlValue cell) {
  sqlite3_destructor_type copy = SQLITE_TRANSIENT; // NOLINT(performance-no-int-to-ptr)
  switch (cell.type) {
  case SQL_VALUE_NUMBER:
    return sqlite3_bind_int64(statement, index, cell.number);
  case SQL_VALUE_TEXT:
    return sqlite3_bind_text64(statement, index, cell.data, cell.size, copy, SQLITE_UTF8);
  case SQL_VALUE_BLOB:
    return sqlite3_bind_blob64(statement, index, cell.data, cell.size, copy);
  default:
    return sqlite3_bind_null(statement, index);
  }
}

static SqlValue read_cell(sqlite3_stmt *statement, int column, Arena *arena) {
  int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_INTEGER)
    return (SqlValue){SQL_VALUE_NUMBER, .number = sqlite3_column_int64(statement, column), .data = ""};
  if (type == SQLITE_NULL)
    return (SqlValue){SQL_VALUE_NULL, .data = ""};
  const char *data = sqlite3_column_blob(statement, column);
  size_t size = (size_t)sqlite3_column_bytes(statement, column);
  return (SqlValue){type == SQLITE_BLOB ? SQL_VALUE_BLOB : SQL_VALUE_TEXT,
                    .data = size ? arena_substring(arena, data, size) : "", .size = size};
}

static SqlRows run_query(Database *database, const char *sql, const SqlValue *arguments, size_t count) {
  sqlite3_stmt *statement = database_prepare(database, sql);
  for (size_t index = 0; statement && index < count; index++)
    database_check(database, bind_value(statement, (int)index + 1, arguments[index]));
  if (database_failed(database))
    return (SqlRows){0};
  database->rows.count = 0;
  arena_reset(&database->cells);
  int result;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    int columns = sqlite3_column_count(statement);
    SqlValue *row = ARENA_ARRAY(&database->cells, SqlValue, columns);
    for (int column = 0; column < columns; column++)
      row[column] = read_cell(statement, column, &database->cells);
    ARRAY_PUSH(database->rows, row);
  }
  if (result != SQLITE_DONE)
    fail(database, result);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return database_failed(database) ? (SqlRows){0} : (SqlRows){database->rows.items, database->rows.count};
}

SqlRows database_query(Database *database, const char *sql, const SqlValue *arguments, size_t count) {
  snapshot_before_query(database);
  SqlRows rows = run_query(database, sql, arguments, count);
  snapshot_after_query(database);
  return rows;
}

void database_execute(Database *database, const char *sql) {
  if (!database_failed(database))
    database_check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

// Writing on would mix this recording into whatever the file holds now.
static void refuse_if_overwritten(Database *database) {
  if (main_file_is_overwritten(database))
    database_refuse(database, STATUS_FAILED, "another program has written over the recording");
}

void database_begin(Database *database) {
  database_start_writing(database);
  refuse_if_overwritten(database);
  database_execute(database, "BEGIN IMMEDIATE");
  if (!database->is_current)
    database_migrate(database);
}

bool database_commit(Database *database, Error *error) {
  database_execute(database, "COMMIT");
  refuse_if_overwritten(database);
  if (!database_failed(database))
    wal_after_commit(database);
  if (database_failed(database))
    sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
  return database_ok(database, error);
}

void database_wait_for_locks(Database *database, int seconds) {
  sqlite3_busy_timeout(database->handle, seconds * 1000);
}

const char *database_path(const Database *database) {
  return database->path;
}

const char *database_real_path(const Database *database) {
  return sqlite3_db_filename(database->handle, "main");
}
