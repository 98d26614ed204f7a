// Detects a database that was copied without its write-ahead log (WAL), which SQLite would open without
// complaint and without the newest ticks. The main file carries a mark, and the WAL holds a commit that
// removes it. So the mark is seen only when the main file is read without its WAL. To keep this true, a
// checkpoint has three steps: commit the mark, copy the WAL into the main file, and commit the mark's
// removal.
//
// The mark is in the schema cookie, because the backup API and VACUUM INTO give their copy a new cookie, so
// such a copy is accepted even if it is made between those steps. See
// sqlite.org/fileformat2.html#schema_cookie.
//
// The cookie also holds a generation, which starts at random and goes up with each of those commits. If the
// main file's generation jumps, it was overwritten with another recording or an older copy of itself.
#include "server/record/file/wal.h"

#include <stdio.h>

enum {
  COOKIE_OFFSET = 40, // in the file's header
  // A cookie is IS_OURS + generation * STATES + state. SQLite adds 1 at each change of the schema.
  IS_OURS = 1 << 30,
  STATES = 1 << 10,
  GENERATIONS = IS_OURS / STATES,
  UNMARKED = 0,
  MARKED = STATES - 16,
  MOST_GENERATIONS_UNSEEN = 1000, // that other writers may add between two looks
  CHECKPOINT_PAGES = 1000,
};

const char *wal_path(const Database *database) {
  return sqlite3_filename_wal(sqlite3_db_filename(database->handle, "main"));
}

int64_t wal_size(const Database *database) {
  return file_status(wal_path(database)).size;
}

static bool is_marked(uint32_t cookie) {
  return cookie >= IS_OURS && cookie % STATES == MARKED;
}

static uint32_t committed_cookie(Database *database) {
  return (uint32_t)first_number(database_query(database, "PRAGMA schema_version", NULL, 0), 0);
}

static uint32_t main_file_cookie(const Database *database) {
  uint8_t bytes[4] = {0};
  database_read_header(database, COOKIE_OFFSET, bytes, sizeof bytes);
  return (uint32_t)bytes[0] << 24 | (uint32_t)bytes[1] << 16 | (uint32_t)bytes[2] << 8 | bytes[3];
}

static uint32_t generation_of(uint32_t cookie) {
  return cookie / STATES % GENERATIONS;
}

static void commit_cookie(Database *database, uint32_t state) {
  database_execute(database, "BEGIN IMMEDIATE");
  uint32_t cookie = committed_cookie(database);
  if (cookie < IS_OURS)
    sqlite3_randomness(sizeof cookie, &cookie);
  char sql[64];
  snprintf(sql, sizeof sql, "PRAGMA schema_version = %u; COMMIT",
           IS_OURS + generation_of(cookie + STATES) * STATES + state);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 0, NULL);
  database_execute(database, sql);
  sqlite3_db_config(database->handle, SQLITE_DBCONFIG_DEFENSIVE, 1, NULL);
}

void wal_unmark(Database *database) {
  commit_cookie(database, UNMARKED);
}

void main_file_note(Database *database) {
  uint32_t cookie = main_file_cookie(database);
  if (is_marked(cookie))
    database->seen_cookie = cookie;
}

// Readers or a full disk may stop a checkpoint half way. The rest then stays in the WAL for the next one.
static void checkpoint(Database *database) {
  commit_cookie(database, MARKED);
  if (!database_failed(database))
    sqlite3_wal_checkpoint(database->handle, "main");
  wal_unmark(database);
  database->wal_pages_left = database->wal_pages;
  main_file_note(database);
}

static int note_commit(void *context, sqlite3 *handle, const char *name, int pages) {
  (void)handle;
  (void)name;
  Database *database = context;
  database->wal_pages = pages;
  database->wal_pages_left = LESSER(database->wal_pages_left, pages);
  return SQLITE_OK;
}

void wal_manage(Database *database) {
  sqlite3_wal_hook(database->handle, note_commit, database);
}

// Two states need repair: another program's checkpoint has removed the main file's mark, or a writer died
// during a checkpoint and left the mark committed.
void wal_after_commit(Database *database) {
  if (!is_marked(main_file_cookie(database)) || is_marked(committed_cookie(database)) ||
      database->wal_pages - database->wal_pages_left >= CHECKPOINT_PAGES)
    checkpoint(database);
}

bool wal_is_missing(Database *database) {
  return is_marked(committed_cookie(database)) && wal_size(database) == 0;
}

// A writer that died between the steps of a checkpoint left the mark on.
bool wal_may_be_folded(Database *database) {
  return !main_file_is_overwritten(database) &&
         !(wal_size(database) && is_marked(committed_cookie(database)));
}

bool main_file_is_overwritten(Database *database) {
  if (!database->seen_cookie)
    return false;
  uint32_t cookie = main_file_cookie(database);
  uint32_t added = (generation_of(cookie) - generation_of(database->seen_cookie)) % GENERATIONS;
  if (cookie < IS_OURS || added > MOST_GENERATIONS_UNSEEN)
    return true;
  database->seen_cookie = cookie;
  return false;
}
