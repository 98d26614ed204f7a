#include "server/record/file/journal_mode.h"

#include <uv.h>

#include "proto/base/log.h"

enum {
  VERSION_OFFSET = 18, // in the file's header; see sqlite.org/fileformat2.html#file_format_version_numbers
  WAL_VERSION = 2,
  RETRY_MS = 10,
  READERS_RETRY_MS = 100,
};

bool journal_mode_is_wal(const Database *database) {
  uint8_t version = 0;
  database_read_header(database, VERSION_OFFSET, &version, sizeof version);
  return version == WAL_VERSION;
}

// It is the next read that opens the WAL. Until then, a connection that closes may change the mode back.
static int try_to_enter(Database *database) {
  int result =
      sqlite3_exec(database->handle, "PRAGMA journal_mode = WAL; PRAGMA user_version", NULL, NULL, NULL);
  return result == SQLITE_OK && !journal_mode_is_wal(database) ? SQLITE_BUSY : result;
}

// In rollback mode, readers keep a connection from committing, but not from beginning to write.
static bool has_other_writer(Database *database) {
  return sqlite3_exec(database->handle, "BEGIN IMMEDIATE; ROLLBACK", NULL, NULL, NULL) != SQLITE_OK;
}

// The busy timeout is off meanwhile, since SQLite keeps new readers out while it waits.
static int enter_after_readers(Database *database, int patience_seconds) {
  log_format(log_write, "%s: waiting for another program, such as sqlite3, to finish reading the file",
             database->path);
  database_wait_for_locks(database, 0);
  int result;
  while ((result = try_to_enter(database)) == SQLITE_BUSY)
    uv_sleep(READERS_RETRY_MS);
  database_wait_for_locks(database, patience_seconds);
  return result;
}

// SQLite's busy timeout does not cover this: of two connections that change the mode, one fails at once.
void journal_mode_enter_wal(Database *database, int patience_seconds) {
  uint64_t deadline = uv_hrtime() + (uint64_t)patience_seconds * 1000000000;
  int result;
  while ((result = try_to_enter(database)) == SQLITE_BUSY && uv_hrtime() < deadline)
    uv_sleep(RETRY_MS);
  if (result == SQLITE_BUSY && !has_other_writer(database))
    result = enter_after_readers(database, patience_seconds);
  database_check(database, result);
}

// If this fails, the recording is still whole.
void journal_mode_leave_wal(Database *database) {
  int has_moved = 0; // then the side files at its old path may be another file's
  sqlite3_file_control(database->handle, "main", SQLITE_FCNTL_HAS_MOVED, &has_moved);
  if (has_moved)
    return;
  database_wait_for_locks(database, 0);
  sqlite3_exec(database->handle, "ROLLBACK", NULL, NULL, NULL);
  sqlite3_exec(database->handle, "PRAGMA journal_mode = DELETE", NULL, NULL, NULL);
}
