// Makes a running session from a recorded tick, for resuming and forking.
#pragma once
#include <stdio.h>

#include "server/record/file/catalog.h"
#include "server/session/session.h"

typedef struct RestoredSession {
  World *world;
  Session *session;
  bool exact;    // under the same world and engine, with everything as it was
  Buffer losses; // a line each
} RestoredSession;

// Other files to go on under. A zeroed one means those that were recorded.
typedef struct Edit {
  World *world;
  bool accepts_losses;
} Edit;

// The state is always the recorded one. The edit's world is taken over even if this fails. If it fails
// because played data would be lost, that is listed on standard error.
bool recording_restore(const Recording *recording, Tick tick, Edit edit, uint32_t threads,
                       RestoredSession *out, Error *error);
// Writes its losses, safe for a terminal. `out` may be NULL.
void restored_session_report(const RestoredSession *restored, FILE *out);
void restored_session_free(RestoredSession *restored);
