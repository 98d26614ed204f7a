#include "server/record/write/salvage.h"

#include "server/record/file/ownership.h"
#include "server/record/write/segment_start.h"

static bool store_present(Database *database, const Session *session, const MemoLog *memos, Error *error) {
  SegmentStart *segment_start = segment_start_new(session, "start", "");
  database_begin(database);
  int64_t number = session_store(database, session, 0);
  segment_start_store(segment_start, database, number);
  EACH(memo, memos->all)
    memo_store(database, number, *memo);
  segment_start_free(segment_start);
  return database_commit(database, error);
}

void salvage(Database *overwritten, const Session *session, const MemoLog *memos, Error *error) {
  Error cause;
  Database *database = database_start_over(overwritten, &cause);
  bool saved = database && store_present(database, session, memos, &cause);
  error_set(error, STATUS_FAILED,
            "%s: another program has written over the recording, so its history is lost; %s %s",
            database_path(overwritten),
            saved ? "the present state can be resumed from" : "nor can the present state be saved:",
            saved ? database_path(database) : cause.message);
  database_close(database);
}
