#include "server/record/fork.h"

#include "server/record/write/opening.h"

int64_t recording_fork(const Recording *parent, const Revival *revival, Error *error) {
  Database *database = parent->database;
  Opening *opening = opening_new(revival->session, "fork", buffer_string(&revival->losses));
  database_begin(database);
  int64_t number = session_store(database, revival->session, parent->number);
  opening_store(opening, database, number);
  SQL(database, "INSERT INTO memos SELECT ?, topic, name, value FROM memos WHERE session = ?",
      sql_number(number), sql_number(parent->number));
  opening_free(opening);
  return database_commit(database, error) ? number : 0;
}
