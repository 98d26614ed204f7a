// Answers clients' questions about a live or recorded session. Those that read the recording are queued, and
// run one at a time on libuv's thread pool, so that none holds up a tick. The others are answered at once.
#pragma once
#include "server/net/server.h"

typedef struct QueryWorker QueryWorker;

// What clients are being shown when a question is asked.
typedef struct QueryContext {
  const World *world; // NULL if the recorded world no longer loads
  const State *state;
  Tick tick;
  Session *live;  // NULL in a replay
  bool is_stored; // that tick is in the recording
  bool is_busy;   // its ticks take so long that any other work could make them late
} QueryContext;

QueryWorker *query_worker_new(uv_loop_t *loop, const char *path, int64_t session_number);
// For Feed.ask. In a replay, a `why` that names no tick is about the one being shown.
void query_worker_ask(QueryWorker *worker, ClientQuestion *question, QueryContext context);
// Whether the answer comes from the recording, so that a live session must first be flushed to disk.
bool question_needs_file(const ClientQuestion *question);
// Whether it does, or is better if it does: only simulating again tells `why` what led to the present. That
// is left out if it would take more than a second, going by the estimate, or has been done much of late.
bool query_worker_wants_file(const QueryWorker *worker, const ClientQuestion *question,
                             uint64_t rerun_nanoseconds);
// Refuses the queued questions. The worker frees itself when the running one ends, so run the loop
// afterwards.
void query_worker_close(QueryWorker *worker);
