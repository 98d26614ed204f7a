// A Host in a game's process, with a loop of its own that runs inside the calls to its clients.
#pragma once
#include "client/lib/internal.h"
#include "proto/base/platform/process.h"
#include "server/host/host.h"

typedef struct Embedded {
  LocalHost local; // first, so that a pointer to it is one to this
  uv_loop_t loop;
  Host *host;  // NULL once the session is over
  Arena arena; // for what the host's options point to
  bool listens;
  const TroupeClient *owner;
  ARRAY(TroupeClient *) clients; // that have not been closed; the last to be closed frees all this

  uint32_t depth;     // of embedded_enter
  bool was_abandoned; // in the middle of its work, so its threads may still use it
  SavedLocale locale;
  SavedPipeSignal pipe_signal;
} Embedded;

// Makes one without a session, whose owner is that client.
Embedded *embedded_new(TroupeClient *owner, bool listens);
// All of the session's work is done between these two, which set the thread up as it needs.
void embedded_enter(Embedded *embedded);
void embedded_leave(Embedded *embedded);
