#include "server/record/write/memos.h"

void memos_add(MemoLog *log, SessionMemo memo) {
  Arena *arena = &log->arena;
  ARRAY_PUSH(log->all, (SessionMemo){arena_string(arena, memo.topic), arena_string(arena, memo.name),
                                     memo.value ? arena_string(arena, memo.value) : NULL});
}

void memos_read(MemoLog *log, Database *database, int64_t session) {
  SqlRows rows = SQL(database, "SELECT topic, name, value FROM memos WHERE session = ?", sql_number(session));
  EACH(row, rows)
    memos_add(log, (SessionMemo){(*row)[0].data, (*row)[1].data, (*row)[2].data});
}

void memos_free(MemoLog *log) {
  ARRAY_FREE(log->all);
  arena_free(&log->arena);
}

void memo_store(Database *database, int64_t session, SessionMemo memo) {
  if (memo.value)
    SQL(database, "INSERT OR REPLACE INTO memos VALUES (?, ?, ?, ?)", sql_number(session),
        sql_text(memo.topic), sql_text(memo.name), sql_text(memo.value));
  else
    SQL(database, "DELETE FROM memos WHERE session = ? AND topic = ? AND name = ?", sql_number(session),
        sql_text(memo.topic), sql_text(memo.name));
}
