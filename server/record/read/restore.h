// Makes a running session from a recorded tick, for resuming and forking.
#pragma once
#include "proto/base/log.h"
#include "server/record/file/catalog.h"
#include "server/session/session.h"

typedef struct RestoredSession {
  World *world;
  Session *session;
  bool exact;            // under the same world and engine, with everything as it was
  Buffer losses;         // a line each
  Buffer refused_losses; // likewise, if those are why there is no session
} RestoredSession;

// Other files to go on under. A zeroed one means those that were recorded.
typedef struct Edit {
  World *world;
  bool accepts_losses;
} Edit;

// The state is always the recorded one. The edit's world is taken over even if this fails. What is lost, or
// the played data for whose sake it fails, is listed in `log`, which may be NULL.
bool recording_restore(const Recording *recording, Tick tick, Edit edit, uint32_t threads, Log *log,
                       RestoredSession *out, Error *error);
void restored_session_free(RestoredSession *restored);
