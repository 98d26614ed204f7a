// Answers hosts' questions about a session, live or recorded. Those that read the file wait their turn
// on another thread, so that none holds up a tick.
#pragma once
#include "server/net/server.h"

typedef struct Desk Desk;

// What is on show as a question is asked.
typedef struct Showing {
  const World *world; // NULL if a recording's no longer loads
  const State *state;
  Tick tick;
  Session *live; // or NULL
} Showing;

Desk *desk_new(uv_loop_t *loop, const char *path, int64_t session_number);
// For Feed.ask. In a replay, `why` is about the tick on show unless it says otherwise.
void desk_ask(Desk *desk, Question *question, Showing showing);
// Whether a live session must be on disk before it is asked.
bool desk_needs_file(const Question *question);
// Call before serving_finish, which lets the question in hand end. The desk then frees itself.
void desk_close(Desk *desk);
