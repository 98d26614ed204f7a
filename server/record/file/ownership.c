// A deleted or moved file stays usable through its open descriptors, but would be lost on closing. So the
// inodes of the database, its -wal and its -shm are noted when a session is claimed, and compared with those
// at their paths after each commit. If one differs, SQLite's backup API copies everything to a new file, and
// the Database is switched over to that.
#include "server/record/file/ownership.h"

#include <uv.h>

#include "proto/base/folders.h"
#include "server/record/file/wal.h"

static const char *const SUFFIXES[PART_COUNT] = {"", "-wal", "-shm"};

FileStatus database_part_status(const char *path, FilePart part) {
  Buffer name = {0};
  buffer_format(&name, "%s%s", path, SUFFIXES[part]);
  FileStatus status = link_status(name.data);
  buffer_free(&name);
  return status;
}

// A claim is the WAL's lock of the session's number. The WAL is used because it exists as long as any
// connection does, and because closing a second descriptor of the main file would drop SQLite's own locks.
// Returns its descriptor, or a failure.
static int open_claims(Database *database) {
  if (database->claims_file < 0)
    database->claims_file = file_open(wal_path(database), UV_FS_O_RDWR, 0);
  return database->claims_file;
}

bool database_claim(Database *database, int64_t session, Error *error) {
  database_start_writing(database);
  if (!database_ok(database, error))
    return false;
  for (FilePart part = 0; part < PART_COUNT; part++)
    database->parts[part] = database_part_status(database_real_path(database), part);
  int file = open_claims(database);
  int failure = file < 0 ? file : file_take_lock(file, session);
  if (!failure)
    return true;
  if (failure != UV_EAGAIN)
    return error_set(error, STATUS_FAILED, "%s: cannot lock the file: %s", database->path,
                     failure_text(failure));
  return error_set(error, STATUS_FAILED, "%s: another server is recording session %lld; stop it first",
                   database->path, (long long)session);
}

bool database_is_claimed(Database *database, int64_t session) {
  return open_claims(database) >= 0 && file_lock_is_taken(database->claims_file, session);
}

static bool is_in_place(const Database *database, FilePart part) {
  return files_are_same(database_part_status(database_real_path(database), part), database->parts[part]);
}

bool database_is_displaced(const Database *database) {
  for (FilePart part = 0; part < PART_COUNT; part++)
    if (!is_in_place(database, part))
      return true;
  return false;
}

bool database_is_overwritten(Database *database) {
  return main_file_is_overwritten(database);
}

// Left behind, the -wal and -shm would be applied to any new database that is given the old name.
static void remove_side_files(const Database *database) {
  for (FilePart part = PART_WAL; part < PART_COUNT; part++) {
    Buffer name = {0};
    buffer_format(&name, "%s%s", database_real_path(database), SUFFIXES[part]);
    if (is_in_place(database, part))
      file_remove(name.data);
    buffer_free(&name);
  }
}

static bool is_taken(const char *path) {
  for (FilePart part = 0; part < PART_COUNT; part++)
    if (database_part_status(path, part).type != NO_FILE)
      return true;
  return false;
}

// Makes NAME-rescued-N.db beside `like`, which is NAME.db, with the lowest N that is free.
static bool create_beside(const char *like, int permissions, Buffer *path, Error *error) {
  const char *name = path_name(like);
  const char *end = strstr(name, "-rescued-");
  if (!end)
    end = strrchr(name, '.') ? strrchr(name, '.') : strchr(name, 0);
  for (int number = 1;; number++) {
    buffer_truncate(path, 0);
    buffer_format(path, "%.*s-rescued-%d.db", (int)(end - like), like, number);
    if (is_taken(path->data) || strcmp(path->data, like) == 0)
      continue;
    int file = file_open(path->data, UV_FS_O_WRONLY | UV_FS_O_CREAT | UV_FS_O_EXCL, permissions);
    if (file >= 0)
      return file_close(file) == 0;
    if (file != UV_EEXIST)
      return error_set(error, STATUS_FAILED, "cannot write %s: %s", path->data, failure_text(file));
  }
}

static bool copy_into(Database *database, const char *path, Error *error) {
  Database copy = {.path = (char *)path};
  if (database_connect(&copy, SQLITE_OPEN_READWRITE, "")) {
    sqlite3_backup *backup = sqlite3_backup_init(copy.handle, "main", database->handle, "main");
    int result = backup ? sqlite3_backup_step(backup, -1) : SQLITE_NOMEM;
    sqlite3_backup_finish(backup);
    database_check(&copy, result == SQLITE_DONE ? SQLITE_OK : result);
  }
  database_execute(&copy, "DELETE FROM successors"); // of another server that shared the old file
  sqlite3_close(copy.handle);
  return database_ok(&copy, error);
}

static Database *open_beside(const char *like, Database *database, bool copies, Error *error) {
  Buffer path = {0};
  Database *opened = NULL;
  if (create_beside(like, database->parts[PART_MAIN].permissions, &path, error)) {
    if (!copies || copy_into(database, path.data, error))
      opened = database_open(path.data, ACCESS_CREATE, error);
    if (!opened)
      file_remove(path.data);
  }
  buffer_free(&path);
  return opened;
}

// In the old file's folder, or if that is gone or full, in the user's own.
static Database *open_successor(Database *database, bool copies, Error *error) {
  const char *old_path = database_real_path(database);
  Database *successor = open_beside(old_path, database, copies, error);
  Buffer name = {0};
  Buffer like = {0};
  buffer_format(&name, "recordings/%s", path_name(old_path));
  if (!successor && user_state_path(&like, name.data, error))
    successor = open_beside(like.data, database, copies, error);
  buffer_free(&name);
  buffer_free(&like);
  return successor;
}

// Writes the successor's path into the old file. If this fails, the old file is still refused, because it is
// marked as needing its WAL (see wal.c).
static void retire(Database *old, const char *successor) {
  database_wait_for_locks(old, 1);
  SQL(old, "INSERT INTO successors VALUES (?)", sql_text(successor));
  database_execute(old, "PRAGMA wal_checkpoint(TRUNCATE)");
  sqlite3_db_config(old->handle, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
  old->may_leave_wal = false;
  if (!is_in_place(old, PART_MAIN))
    remove_side_files(old);
}

bool database_rescue(Database *database, int64_t session, Error *error) {
  Error cause;
  Database *other = open_successor(database, true, &cause);
  if (!other || !database_claim(other, session, &cause)) {
    database_close(other);
    database_refuse(database, STATUS_FAILED,
                    "the recording was deleted, moved or replaced, and cannot be saved (%s)", cause.message);
    return database_ok(database, error);
  }
  retire(database, database_real_path(other));
  Database old = *database;
  *database = *other;
  *other = old;
  wal_manage(database);
  database_close(other);
  return true;
}

Database *database_start_over(Database *database, Error *error) {
  remove_side_files(database);
  return open_successor(database, false, error);
}
