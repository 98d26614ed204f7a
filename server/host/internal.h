// The inside of a Host, which host.c and reload.c share.
#pragma once
#include "server/host/host.h"
#include "server/host/query_worker.h"
#include "server/host/reload.h"
#include "server/host/tick_metrics.h"
#include "server/net/pacer.h"

// A question about the recording, which waits for the round of the recorder that stores the latest tick.
typedef struct EarlyQuestion {
  ClientQuestion *question;
  uint64_t round;
} EarlyQuestion;

struct Host {
  HostOptions options;
  World *world;
  Session *session;
  Recorder *recorder; // NULL if the session is not recorded

  uv_loop_t *loop;
  Server *server;
  QueryWorker *queries;
  const char *file_path; // the file that `queries` reads; the recorder may since have moved to another
  ARRAY(EarlyQuestion) early_questions;
  Reloads reloads;
  Pacer pacer;
  uv_async_t progress; // the recorder's thread signals this after each commit
  TickMetrics metrics;
  Tick quiet_until;  // warnings about writes are sent once a second at most
  bool failed;       // a write to the recording has failed; recorder_close says why
  bool is_held;      // paused until host_release
  bool refused_edit; // at the last reload
  bool closing;
};

// Makes this the session that is ticked, and sends clients its schema and a snapshot.
void host_set_session(Host *host, Session *session);
// Waits until all ticks so far are on disk, and sends their acks.
bool host_store_all(Host *host, Error *error);
// Stores how many saves have been loaded, for when the session is resumed.
void host_keep_loads(Host *host);
// Records with this one from now on.
void host_use_recorder(Host *host, Recorder *recorder);
// Commands that came before a pause or reload run first, so that none is left waiting or is read under the
// new rules.
void host_run_waiting_commands(Host *host);
