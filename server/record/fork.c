#include "server/record/fork.h"

#include "server/record/write/segment_start.h"

int64_t recording_fork(const Recording *parent, const RestoredSession *restored, Error *error) {
  Database *database = parent->database;
  SegmentStart *segment_start =
      segment_start_new(restored->session, "fork", buffer_string(&restored->losses));
  database_begin(database);
  int64_t number = session_store(database, restored->session, parent->number);
  segment_start_store(segment_start, database, number);
  SQL(database, "INSERT INTO memos SELECT ?, topic, name, value FROM memos WHERE session = ?",
      sql_number(number), sql_number(parent->number));
  segment_start_free(segment_start);
  return database_commit(database, error) ? number : 0;
}
