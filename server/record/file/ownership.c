// A deleted or moved file stays usable through its open descriptors, but would be lost on closing. So the
// inodes of the database, its -wal and its -shm are noted when a session is claimed, and compared with those
// at their paths after each commit. If one differs, SQLite's backup API copies everything to a new file, and
// the Database is switched over to that.
#include "server/record/file/ownership.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

#include "proto/base/folders.h"
#include "server/record/file/wal.h"

static const char *const SUFFIXES[PART_COUNT] = {"", "-wal", "-shm"};

static bool stat_part(const char *path, Part part, struct stat *out) {
  Buffer name = {0};
  buffer_format(&name, "%s%s", path, SUFFIXES[part]);
  bool found = lstat(name.data, out) == 0;
  buffer_free(&name);
  return found;
}

// A claim is a lock on the byte of the WAL whose offset is the session's number. The WAL is used because it
// exists as long as any connection does, and because closing a second descriptor of the main file would drop
// SQLite's own locks.
static bool lock_session(Database *database, int64_t session, int command, struct flock *lock) {
  if (database->claims_file < 0)
    database->claims_file = open(wal_path(database), O_RDWR | O_CLOEXEC);
  *lock = (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = session, .l_len = 1};
  return database->claims_file >= 0 && fcntl(database->claims_file, command, lock) == 0;
}

bool database_claim(Database *database, int64_t session, Error *error) {
  for (Part part = 0; part < PART_COUNT; part++)
    stat_part(database_real_path(database), part, &database->parts[part]);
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

static bool is_in_place(const Database *database, Part part) {
  struct stat now;
  return stat_part(database_real_path(database), part, &now) && now.st_dev == database->parts[part].st_dev &&
         now.st_ino == database->parts[part].st_ino;
}

bool database_is_displaced(const Database *database) {
  for (Part part = 0; part < PART_COUNT; part++)
    if (!is_in_place(database, part))
      return true;
  return false;
}

bool database_is_overwritten(Database *database) {
  return main_file_is_overwritten(database);
}

// Left behind, the -wal and -shm would be applied to any new database that is given the old name.
static void remove_side_files(const Database *database) {
  for (Part part = PART_WAL; part < PART_COUNT; part++) {
    Buffer name = {0};
    buffer_format(&name, "%s%s", database_real_path(database), SUFFIXES[part]);
    if (is_in_place(database, part))
      unlink(name.data);
    buffer_free(&name);
  }
}

static bool is_taken(const char *path) {
  for (Part part = 0; part < PART_COUNT; part++)
    if (stat_part(path, part, &(struct stat){0}))
      return true;
  return false;
}

// Makes NAME-rescued-N.db beside `like`, which is NAME.db, with the lowest N that is free.
static bool create_beside(const char *like, mode_t mode, Buffer *path, Error *error) {
  const char *name = strrchr(like, '/');
  const char *end = strstr(name, "-rescued-");
  if (!end)
    end = strrchr(name, '.') ? strrchr(name, '.') : strchr(name, 0);
  for (int number = 1;; number++) {
    buffer_truncate(path, 0);
    buffer_format(path, "%.*s-rescued-%d.db", (int)(end - like), like, number);
    if (is_taken(path->data) || strcmp(path->data, like) == 0)
      continue;
    int file = open(path->data, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    if (file >= 0)
      return close(file) == 0;
    if (errno != EEXIST)
      return error_set(error, STATUS_FAILED, "cannot write %s: %s", path->data, strerror(errno));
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
  if (create_beside(like, database->parts[PART_MAIN].st_mode & ACCESSPERMS, &path, error)) {
    if (!copies || copy_into(database, path.data, error))
      opened = database_open(path.data, ACCESS_CREATE, error);
    if (!opened)
      unlink(path.data);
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
  buffer_format(&name, "recordings%s", strrchr(old_path, '/'));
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
