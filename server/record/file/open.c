// Opening and closing a recording's file, and its formats.
#include <stdio.h>

#include "proto/base/unicode.h"
#include "server/record/file/journal_mode.h"
#include "server/record/file/wal.h"

extern const unsigned char RECORDING_FORMAT_1[];
extern const unsigned char RECORDING_FORMAT_2[];
extern const unsigned char RECORDING_FORMAT_3[];

// Each turns the format before it into its own.
static const unsigned char *const MIGRATIONS[] = {RECORDING_FORMAT_1, RECORDING_FORMAT_2, RECORDING_FORMAT_3};

enum { FORMAT = LENGTH_OF(MIGRATIONS), APPLICATION_ID = 0x54525045 /* "TRPE" */, LOCK_WAIT_SECONDS = 2 };

// A path goes in a URI so that none, such as ":memory:", means anything special.
bool database_connect(Database *database, int flags, const char *parameters) {
  Buffer uri = {0};
  buffer_add(&uri, path_is_absolute(database->path) ? "file:" : "file:./");
  for (const char *letter = database->path; *letter; letter++)
    buffer_format(&uri, strchr("%?#/", *letter) ? "%%%02X" : "%c", *letter);
  buffer_add(&uri, parameters);
  sqlite3_close(database->handle);
  int result =
      sqlite3_open_v2(uri.data, &database->handle, flags | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
  buffer_free(&uri);
  if (database_check(database, result))
    return true;
  sqlite3_close(database->handle);
  database->handle = NULL;
  return false;
}

// In WAL mode SQLite creates whichever of the -wal and the -shm is missing, but here it may not, or could not
// remove it again. A running server has both, so a file that lacks one can be read without locks.
static bool connect_read_only(Database *database) {
  if (!journal_mode_is_wal(database))
    return true;
  if (file_status(wal_path(database)).type == NO_FILE)
    return database_connect(database, SQLITE_OPEN_READONLY, "?immutable=1");
  if (database_part_status(database_real_path(database), PART_SHM).type != NO_FILE)
    return true;
  // With an exclusive lock, SQLite keeps the WAL's index in memory: sqlite.org/wal.html#noshm. A read-only
  // file cannot be so locked, so this takes the VFS whose locks do nothing.
  char parameters[64];
  snprintf(parameters, sizeof parameters, "?vfs=%s-none", sqlite3_vfs_find(NULL)->zName);
  if (database_connect(database, SQLITE_OPEN_READONLY, parameters))
    database_execute(database, "PRAGMA locking_mode = EXCLUSIVE");
  return !database_failed(database);
}

static bool open_file(Database *database, Access wanted) {
  if (!database_connect(database, SQLITE_OPEN_READWRITE | (wanted == ACCESS_CREATE ? SQLITE_OPEN_CREATE : 0),
                        ""))
    return false;
  char *folder = string_copy(database_real_path(database));
  folder[path_name(folder) - folder] = 0;
  database->is_read_only = sqlite3_db_readonly(database->handle, "main") || !file_is_writable(folder);
  free(folder);
  if (database->is_read_only && wanted != ACCESS_READ)
    return database_check(database, SQLITE_READONLY);
  if (database->is_read_only && !connect_read_only(database))
    return false;
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
  // Until the file is known to be ours, closing must not change it.
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, wal_size(database) > 0, NULL);
  database_wait_for_locks(database, LOCK_WAIT_SECONDS);
  return true;
}

// 0 for a file that holds nothing yet.
static int64_t stored_format(Database *database) {
  int64_t size = file_status(database->path).size;
  SqlRow row =
      first_row(database_query(database,
                               "SELECT application_id, user_version, page_size, (SELECT count(*) FROM "
                               "sqlite_schema) FROM pragma_application_id, pragma_user_version, "
                               "pragma_page_size",
                               NULL, 0));
  if (!row)
    return 0;
  int64_t format = row[1].number;
  bool whole_pages = size % row[2].number == 0 || wal_size(database) > 0;
  bool blank = !row[0].number && !format && !row[3].number && whole_pages;
  if (!blank && (row[0].number != APPLICATION_ID || format < 1))
    database_check(database, SQLITE_NOTADB);
  else if (format > FORMAT)
    error_set(&database->failure, STATUS_BAD_INPUT,
              "%s: the recording has format %lld, and this Troupe knows formats up to %d; use a newer Troupe",
              database->path, (long long)format, FORMAT);
  else if (!whole_pages)
    database_damaged(database, "its last page is incomplete");
  return format;
}

int64_t database_format(Database *database) {
  return first_number(database_query(database, "PRAGMA user_version", NULL, 0), 0);
}

// The format is read again, as another program may have come first.
void database_migrate(Database *database) {
  for (int64_t format = stored_format(database); !database_failed(database) && format < FORMAT; format++) {
    char stamp[100];
    snprintf(stamp, sizeof stamp, "PRAGMA application_id = %d; PRAGMA user_version = %d", APPLICATION_ID,
             (int)format + 1);
    database_execute(database, (const char *)MIGRATIONS[format]);
    database_execute(database, stamp);
  }
  database->is_current = true;
}

#define HOW_TO_RECOVER "`troupe recover` lets this file open with what it holds"

static void refuse_if_partial(Database *database, int64_t format) {
  if (wal_is_missing(database))
    database_refuse(
        database, STATUS_BAD_INPUT,
        "the newest ticks are in a -wal file that is missing; put it here as %s-wal, or copy a running "
        "recording with `sqlite3 DB \".backup COPY\"`. If it is gone for good, " HOW_TO_RECOVER,
        database->path);
  if (format < FORMAT_WITH_COUNTS)
    return;
  SqlRow successor = first_row(database_query(database, "SELECT path FROM successors", NULL, 0));
  if (!successor)
    return;
  Buffer shown = {0};
  unicode_printable(&shown, successor[0].data);
  database_refuse(
      database, STATUS_BAD_INPUT,
      "this file or its -wal was moved or deleted while it was recorded, and the whole recording is in %s. "
      "If that is gone, " HOW_TO_RECOVER,
      buffer_string(&shown));
  buffer_free(&shown);
}

void database_start_writing(Database *database) {
  if (database->is_writing || database_failed(database))
    return;
  journal_mode_enter_wal(database, LOCK_WAIT_SECONDS);
  wal_manage(database);
  database->is_writing = true;
}

bool database_is_writing(const Database *database) {
  return database->is_writing;
}

static bool prepare_file(Database *database, Access wanted) {
  int64_t format = stored_format(database);
  if (format == 0 && wanted != ACCESS_CREATE)
    database_refuse(database, STATUS_BAD_INPUT, "%s",
                    file_status(database->path).size
                        ? "the file holds no recording; if it is a copy, all of it is in the "
                          "original's -wal file, which must be copied too"
                        : "the file is empty, not a Troupe recording");
  if (wanted != ACCESS_RECOVER)
    refuse_if_partial(database, format);
  if (database_failed(database))
    return false;
  main_file_note(database);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, database->is_read_only, NULL);
  database->may_leave_wal = !database->is_read_only;
  if (wanted == ACCESS_READ) {
    database->found_closed_in_wal_mode = journal_mode_is_wal(database) && wal_size(database) == 0;
    database_execute(database, "PRAGMA query_only = ON");
    return !database_failed(database);
  }
  if (format == 0)
    database_execute(database, "PRAGMA page_size = 2048; PRAGMA auto_vacuum = INCREMENTAL");
  database_execute(database, "PRAGMA synchronous = FULL; PRAGMA secure_delete = FAST;"
                             "PRAGMA journal_size_limit = 4000000");
  if (wanted != ACCESS_WRITE || journal_mode_is_wal(database))
    database_start_writing(database);
  return !database_failed(database);
}

Database *database_open(const char *path, Access access, Error *error) {
  Database *database = NEW(Database);
  database->path = string_copy(path);
  database->claims_file = -1;
  if (open_file(database, access) && prepare_file(database, access))
    return database;
  database_ok(database, error);
  database_close(database);
  return NULL;
}

static void finish_file(Database *database) {
  bool is_untouched = database->found_closed_in_wal_mode && wal_size(database) == 0;
  if (!wal_may_be_folded(database))
    sqlite3_db_config(database->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  else if (database->may_leave_wal && !is_untouched)
    journal_mode_leave_wal(database);
}

void database_close(Database *database) {
  if (!database)
    return;
  if (database->handle)
    finish_file(database);
  EACH(statement, database->statements)
    sqlite3_finalize(*statement);
  sqlite3_close(database->handle);
  if (database->claims_file >= 0)
    file_close(database->claims_file);
  ARRAY_FREE(database->statements);
  ARRAY_FREE(database->rows);
  map_free(&database->statements_by_sql);
  arena_free(&database->cells);
  free(database->path);
  free(database);
}

bool database_recover(const char *path, bool *was_partial, Error *error) {
  Database *database = database_open(path, ACCESS_RECOVER, error);
  if (!database)
    return false;
  SqlRow verdict = first_row(database_query(database, "PRAGMA quick_check(1)", NULL, 0));
  if (verdict && strcmp(verdict[0].data, "ok") != 0)
    database_damaged(database, "its pages do not fit together");
  *was_partial = wal_is_missing(database);
  if (*was_partial || wal_size(database) > 0) // a crash during a checkpoint leaves the mark in the WAL
    wal_unmark(database);
  if (database_format(database) >= FORMAT_WITH_COUNTS)
    *was_partial |= database_query(database, "DELETE FROM successors RETURNING 1", NULL, 0).count > 0;
  bool recovered = database_ok(database, error);
  database_close(database);
  return recovered;
}
