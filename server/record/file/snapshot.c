// In WAL mode, one transaction gives all the reads the same commit, and hinders nobody. In rollback mode it
// would keep a server from starting for as long as a slow reader takes, such as `replay --verify`. So there
// each query has a transaction of its own, which first checks that no history was dropped since the last one.
#include "server/record/file/snapshot.h"

#include "server/record/file/journal_mode.h"

// Changes when one of the sessions up to ?1 is pruned or dropped, but not when ticks or sessions are added.
static const char EXTENT[] = "SELECT max(id), count(*), sum(first_tick) FROM sessions WHERE id <= ?";

static HistoryExtent read_extent(Database *database, int64_t last_session) {
  HistoryExtent extent = {0};
  sqlite3_stmt *statement = database_prepare(database, EXTENT);
  if (!statement)
    return extent;
  sqlite3_bind_int64(statement, 1, last_session);
  if (sqlite3_step(statement) == SQLITE_ROW)
    extent = (HistoryExtent){sqlite3_column_int64(statement, 0), sqlite3_column_int64(statement, 1),
                             sqlite3_column_int64(statement, 2)};
  database_check(database, sqlite3_reset(statement));
  return extent;
}

static HistoryExtent hold(Database *database, int64_t last_session) {
  database_execute(database, "SAVEPOINT reading");
  database->snapshot.is_held = true;
  return read_extent(database, last_session);
}

static void release(Database *database) {
  sqlite3_exec(database->handle, "RELEASE reading", NULL, NULL, NULL);
  database->snapshot.is_held = false;
}

void snapshot_before_query(Database *database) {
  const Snapshot *snapshot = &database->snapshot;
  if (!snapshot->depth || snapshot->is_held)
    return;
  HistoryExtent now = hold(database, snapshot->extent.last_session);
  if (now.sessions != snapshot->extent.sessions || now.first_ticks != snapshot->extent.first_ticks)
    database_refuse(database, STATUS_FAILED, "the recording was pruned while it was read; try again");
}

void snapshot_after_query(Database *database) {
  if (database->snapshot.is_held && !journal_mode_is_wal(database))
    release(database);
}

void database_begin_read(Database *database) {
  if (database->snapshot.depth++)
    return;
  database->snapshot.extent = hold(database, INT64_MAX);
  snapshot_after_query(database);
}

void database_end_read(Database *database) {
  if (--database->snapshot.depth == 0 && database->snapshot.is_held)
    release(database);
}
