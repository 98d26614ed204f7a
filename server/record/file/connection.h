// The inside of a Database, for the files of this folder that call SQLite.
#pragma once
#include "proto/base/file.h"
#include <sqlite3.h>

#include "proto/base/map.h"
#include "server/record/file/database.h"

typedef enum FilePart { PART_MAIN, PART_WAL, PART_SHM, PART_COUNT } FilePart;

typedef struct HistoryExtent {
  int64_t last_session;
  int64_t sessions;
  int64_t first_ticks; // the sum over the sessions
} HistoryExtent;

typedef struct Snapshot {
  int depth;            // of database_begin_read
  bool is_held;         // by a transaction
  HistoryExtent extent; // when the reading began
} Snapshot;

struct Database {
  sqlite3 *handle;
  char *path;
  Error failure;
  bool is_current;               // known to have the present format
  bool is_read_only;             // the file or its folder
  bool is_writing;               // see database_start_writing
  bool may_leave_wal;            // on closing
  bool found_closed_in_wal_mode; // by a reader, which then leaves it so
  Snapshot snapshot;
  ARRAY(sqlite3_stmt *) statements;
  Map statements_by_sql; // to 1 + the index
  ARRAY(SqlRow) rows;
  Arena cells;

  int claims_file;              // the WAL, on which sessions are claimed; or -1
  FileStatus parts[PART_COUNT]; // each file's identity when the session was claimed
  int wal_pages;                // after the last commit
  int wal_pages_left;           // by the last checkpoint
  uint32_t seen_cookie;         // in the main file; 0 until that is seen to be marked; see wal.c
};

static inline bool database_failed(const Database *database) {
  return database->failure.status != STATUS_DONE;
}

// Fails the database and returns false, unless the result is SQLITE_OK.
bool database_check(Database *database, int result);
// Prepares a statement once, and finds it again by its address. NULL if the database has failed.
sqlite3_stmt *database_prepare(Database *database, const char *sql);
// Reads the main file itself, whatever the WAL holds. What lies past its end is zero.
void database_read_header(const Database *database, int offset, uint8_t *bytes, int size);

FileStatus database_part_status(const char *path, FilePart part);
// Puts the file in WAL mode, unless this connection has done so already.
void database_start_writing(Database *database);
// Brings the file to the present format, within the caller's transaction.
void database_migrate(Database *database);
// Opens the handle, in place of any other.
bool database_connect(Database *database, int flags, const char *parameters);
