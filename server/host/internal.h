// The inside of a Host, which host.c and reload.c share.
#pragma once
#include "server/host/host.h"
#include "server/host/query_worker.h"
#include "server/host/tick_metrics.h"
#include "server/net/pacer.h"

struct Host {
  HostOptions options;
  World *world;
  Session *session;
  Recorder *recorder; // NULL if the session is not recorded

  uv_loop_t *loop;
  Server *server;
  QueryWorker *queries;
  const char *file_path; // the file that `queries` reads; the recorder may since have moved to another
  Pacer pacer;
  uv_async_t progress; // the recorder's thread signals this after each commit
  TickMetrics metrics;
  bool failed; // a write to the recording has failed; recorder_close says why
};

// Makes this the session that is ticked, and sends clients its schema and a snapshot.
void host_set_session(Host *host, Session *session);
