// A session's memos, in its file and in memory.
#pragma once
#include "server/record/recorder.h"

// In the order in which they were made, so a later one overrides an earlier. A zeroed one is empty.
typedef struct MemoLog {
  ARRAY(SessionMemo) all;
  Arena arena;
} MemoLog;

// Copies it.
void memos_add(MemoLog *log, SessionMemo memo);
void memos_read(MemoLog *log, Database *database, int64_t session);
void memos_free(MemoLog *log);
// For the caller's transaction.
void memo_store(Database *database, int64_t session, SessionMemo memo);
