#include "server/record/file/database.h"

#include <errno.h>
#include <fcntl.h>
#include <sqlite3.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#include "proto/base/map.h"

extern const unsigned char RECORDING_FORMAT_1[];

// Each turns the format before it into its own.
static const unsigned char *const MIGRATIONS[] = {RECORDING_FORMAT_1};

enum { FORMAT = LENGTH_OF(MIGRATIONS), APPLICATION_ID = 0x54525045 /* "TRPE" */, LOCK_WAIT_SECONDS = 2 };

struct Database {
  sqlite3 *handle;
  char *path;
  int log_file; // the write-ahead log, on which sessions are claimed; or -1
  Error failure;
  ARRAY(sqlite3_stmt *) statements;
  Map statements_by_sql; // to 1 + the index
  ARRAY(Row) rows;
  Arena cells;
};

static bool failed(const Database *database) {
  return database->failure.status != STATUS_DONE;
}

bool database_ok(const Database *database, Error *error) {
  if (failed(database))
    *error = database->failure;
  return !failed(database);
}

bool database_damaged(Database *database, const char *format, ...) {
  Buffer cause = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&cause, format, arguments);
  va_end(arguments);
  if (!failed(database))
    error_set(&database->failure, STATUS_BAD_INPUT, "%s: the recording is damaged or cut short: %s",
              database->path, buffer_string(&cause));
  buffer_free(&cause);
  return false;
}

static bool refuse(Database *database, Status status, const char *cause) {
  return !failed(database) && error_set(&database->failure, status, "%s: %s", database->path, cause);
}

static bool fail(Database *database, int result) {
  int system_error = sqlite3_system_errno(database->handle);
  switch (result) {
  case SQLITE_BUSY:
  case SQLITE_LOCKED:
    return refuse(database, STATUS_FAILED, "another program has locked the file");
  case SQLITE_READONLY:
    return refuse(database, STATUS_FAILED, "the file or its folder is read-only");
  case SQLITE_FULL:
    return refuse(database, STATUS_FAILED, "the disk is full; what was stored before is safe");
  case SQLITE_NOTADB:
    return refuse(database, STATUS_BAD_INPUT, "this is not a Troupe recording");
  case SQLITE_CANTOPEN:
    return refuse(database, STATUS_BAD_INPUT, strerror(system_error ? system_error : EACCES));
  case SQLITE_IOERR:
    return refuse(database, STATUS_FAILED, "the disk is full or failing; what was stored before is safe");
  default:
    return database_damaged(database, "%s", sqlite3_errmsg(database->handle));
  }
}

static bool check(Database *database, int result) {
  return result == SQLITE_OK || fail(database, result);
}

static sqlite3_stmt *prepare(Database *database, const char *sql) {
  uint64_t known = map_get(&database->statements_by_sql, (uintptr_t)sql);
  if (known)
    return database->statements.items[known - 1];
  sqlite3_stmt *statement;
  if (!check(database, sqlite3_prepare_v2(database->handle, sql, -1, &statement, NULL)))
    return NULL;
  ARRAY_PUSH(database->statements, statement);
  map_put(&database->statements_by_sql, (uintptr_t)sql, database->statements.count);
  return statement;
}

// Copies the value, which may be a cell of the previous result.
static int bind(sqlite3_stmt *statement, int index, Cell cell) {
  sqlite3_destructor_type copy = SQLITE_TRANSIENT; // NOLINT(performance-no-int-to-ptr)
  switch (cell.type) {
  case CELL_NUMBER:
    return sqlite3_bind_int64(statement, index, cell.number);
  case CELL_TEXT:
    return sqlite3_bind_text64(statement, index, cell.data, cell.size, copy, SQLITE_UTF8);
  case CELL_BLOB:
    return sqlite3_bind_blob64(statement, index, cell.data, cell.size, copy);
  default:
    return sqlite3_bind_null(statement, index);
  }
}

static Cell read_cell(sqlite3_stmt *statement, int column, Arena *arena) {
  int type = sqlite3_column_type(statement, column);
  if (type == SQLITE_INTEGER)
    return (Cell){CELL_NUMBER, .number = sqlite3_column_int64(statement, column), .data = ""};
  if (type == SQLITE_NULL)
    return (Cell){CELL_NULL, .data = ""};
  const char *data = sqlite3_column_blob(statement, column);
  size_t size = (size_t)sqlite3_column_bytes(statement, column);
  return (Cell){type == SQLITE_BLOB ? CELL_BLOB : CELL_TEXT,
                .data = size ? arena_substring(arena, data, size) : "", .size = size};
}

Rows database_query(Database *database, const char *sql, const Cell *arguments, size_t count) {
  sqlite3_stmt *statement = failed(database) ? NULL : prepare(database, sql);
  for (size_t index = 0; statement && index < count; index++)
    check(database, bind(statement, (int)index + 1, arguments[index]));
  if (failed(database))
    return (Rows){0};
  database->rows.count = 0;
  arena_reset(&database->cells);
  int result;
  while ((result = sqlite3_step(statement)) == SQLITE_ROW) {
    int columns = sqlite3_column_count(statement);
    Cell *row = ARENA_ARRAY(&database->cells, Cell, columns);
    for (int column = 0; column < columns; column++)
      row[column] = read_cell(statement, column, &database->cells);
    ARRAY_PUSH(database->rows, row);
  }
  if (result != SQLITE_DONE)
    fail(database, result);
  sqlite3_reset(statement);
  sqlite3_clear_bindings(statement);
  return failed(database) ? (Rows){0} : (Rows){database->rows.items, database->rows.count};
}

void database_execute(Database *database, const char *sql) {
  if (!failed(database))
    check(database, sqlite3_exec(database->handle, sql, NULL, NULL, NULL));
}

void database_begin(Database *database) {
  database_execute(database, "BEGIN IMMEDIATE");
}

bool database_commit(Database *database, Error *error) {
  database_execute(database, "COMMIT");
  if (failed(database))
    sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
  return database_ok(database, error);
}

void database_wait_for_locks(Database *database, int seconds) {
  sqlite3_busy_timeout(database->handle, seconds * 1000);
}

static const char *log_path(const Database *database) {
  return sqlite3_filename_wal(sqlite3_db_filename(database->handle, "main"));
}

static off_t file_size(const char *path) {
  struct stat file;
  return stat(path, &file) == 0 ? file.st_size : 0;
}

// A path goes in a URI so that none, such as ":memory:", means anything special.
static bool open_handle(Database *database, int flags, const char *parameters) {
  Buffer uri = {0};
  buffer_add(&uri, database->path[0] == '/' ? "file://" : "file:./");
  for (const char *letter = database->path; *letter; letter++)
    buffer_format(&uri, strchr("%?#", *letter) ? "%%%02X" : "%c", *letter);
  buffer_add(&uri, parameters);
  sqlite3_close(database->handle);
  int result =
      sqlite3_open_v2(uri.data, &database->handle, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
  buffer_free(&uri);
  return check(database, result);
}

static bool connect(Database *database, Access wanted) {
  if (!open_handle(database, SQLITE_OPEN_READWRITE | (wanted == ACCESS_CREATE ? SQLITE_OPEN_CREATE : 0), ""))
    return false;
  char *folder = string_copy(sqlite3_db_filename(database->handle, "main"));
  strrchr(folder, '/')[1] = 0;
  bool read_only = sqlite3_db_readonly(database->handle, "main") || access(folder, W_OK) != 0;
  free(folder);
  if (read_only && wanted != ACCESS_READ)
    return fail(database, SQLITE_READONLY);
  // Without a log there is no writer, and SQLite would need to make one, and could not remove it again.
  if (read_only && access(log_path(database), F_OK) != 0 &&
      !open_handle(database, SQLITE_OPEN_READONLY, "?immutable=1"))
    return false;
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  // Until the file is known to be ours, closing must not change it.
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, file_size(log_path(database)) > 0,
                    NULL);
  database_wait_for_locks(database, LOCK_WAIT_SECONDS);
  return true;
}

// 0 for a file that holds nothing yet.
static int64_t stored_format(Database *database) {
  off_t size = file_size(database->path);
  Row row = first_row(database_query(database,
                                     "SELECT application_id, user_version, page_size, (SELECT count(*) FROM "
                                     "sqlite_schema) FROM pragma_application_id, pragma_user_version, "
                                     "pragma_page_size",
                                     NULL, 0));
  if (!row)
    return 0;
  int64_t format = row[1].number;
  bool whole_pages = size % row[2].number == 0 || file_size(log_path(database)) > 0;
  bool blank = !row[0].number && !format && !row[3].number && whole_pages;
  if (!blank && (row[0].number != APPLICATION_ID || format < 1))
    fail(database, SQLITE_NOTADB);
  else if (format > FORMAT)
    error_set(&database->failure, STATUS_BAD_INPUT,
              "%s: the recording has format %lld, and this Troupe knows formats up to %d; use a newer Troupe",
              database->path, (long long)format, FORMAT);
  else if (!whole_pages)
    database_damaged(database, "its last page is incomplete");
  return format;
}

static void migrate(Database *database) {
  database_execute(database,
                   "PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL; PRAGMA journal_mode = WAL");
  database_begin(database);
  // Read again, as another program may have come first.
  for (int64_t format = stored_format(database); !failed(database) && format < FORMAT; format++)
    database_execute(database, (const char *)MIGRATIONS[format]);
  char stamp[100];
  snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
           FORMAT);
  database_execute(database, stamp);
  database_commit(database, &(Error){0});
}

static bool prepare_file(Database *database, Access wanted) {
  int64_t format = stored_format(database);
  if (failed(database))
    return false;
  if (format == 0 && wanted != ACCESS_CREATE)
    return refuse(database, STATUS_BAD_INPUT, "the file is empty, not a Troupe recording");
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 0, NULL);
  if (format < FORMAT)
    migrate(database);
  database_execute(database,
                   wanted == ACCESS_READ
                       ? "PRAGMA query_only = ON"
                       : "PRAGMA journal_mode = WAL; PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;"
                         "PRAGMA journal_size_limit = 4000000");
  return !failed(database);
}

Database *database_open(const char *path, Access access, Error *error) {
  Database *database = NEW(Database);
  database->path = string_copy(path);
  database->log_file = -1;
  if (connect(database, access) && prepare_file(database, access))
    return database;
  database_ok(database, error);
  database_close(database);
  return NULL;
}

void database_close(Database *database) {
  if (!database)
    return;
  EACH(statement, database->statements)
    sqlite3_finalize(*statement);
  sqlite3_close(database->handle);
  if (database->log_file >= 0)
    close(database->log_file);
  ARRAY_FREE(database->statements);
  ARRAY_FREE(database->rows);
  map_free(&database->statements_by_sql);
  arena_free(&database->cells);
  free(database->path);
  free(database);
}

const char *database_path(const Database *database) {
  return database->path;
}

// A claim is a lock on one byte of the log. That file lasts as long as any connection, and SQLite keeps no
// locks on it, which closing a second descriptor would drop.
static bool lock_session(Database *database, int64_t session, int command, struct flock *lock) {
  if (database->log_file < 0)
    database->log_file = open(log_path(database), O_RDWR | O_CLOEXEC);
  *lock = (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = session, .l_len = 1};
  return database->log_file >= 0 && fcntl(database->log_file, command, lock) == 0;
}

bool database_claim(Database *database, int64_t session, Error *error) {
  if (lock_session(database, session, F_OFD_SETLK, &(struct flock){0}))
    return true;
  if (errno != EAGAIN)
    return error_set(error, STATUS_FAILED, "%s: cannot lock the file: %s", database->path, strerror(errno));
  return error_set(error, STATUS_FAILED, "%s: another server is recording session %lld; stop it first",
                   database->path, (long long)session);
}

bool database_is_claimed(Database *database, int64_t session) {
  struct flock lock;
  return lock_session(database, session, F_OFD_GETLK, &lock) && lock.l_type != F_UNLCK;
}
