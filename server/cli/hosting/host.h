// A live session with its recorder, its clock and its server.
#pragma once
#include "server/cli/hosting/desk.h"
#include "server/cli/hosting/meter.h"
#include "server/net/pacer.h"

typedef struct Host {
  const char *world_path; // NULL if the world came from the recording
  bool json;
  World *world;
  Session *session;
  Recorder *recorder; // NULL if the session is not recorded

  uv_loop_t loop;
  Server *server;
  Desk *desk;
  const char *desk_path; // the recorder's, when the desk was made
  Pacer pacer;
  uv_async_t progress; // of the recorder
  Meter meter;
  bool failed; // the recorder has; closing it says why
} Host;

// For the server, which needs it before the host can start.
Feed host_feed(Host *host);
// With world, session, recorder and server in place: runs tick 0 of a new session, and starts the clock.
void host_start(Host *host);
// Stores the last keyframe, lets out the last acks and closes the host's handles.
bool host_stop(Host *host, Error *error);

// Goes on under the world's files as they are now. A world that does not load changes nothing.
// `argument` is what followed the host's `reload`.
bool host_reload(Host *host, const char *argument, Error *error);
// Makes this the session that is hosted.
void host_show(Host *host, Session *session);
