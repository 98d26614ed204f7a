// Where a session's keys are kept, so that it is resumed with the same links. The recording is for passing
// around, so that is apart from it, in the user's own folder.
#pragma once
#include "server/net/server.h"
#include "server/record/recorder.h"

// NULL if there is no such folder.
const char *links_path(Recorder *recorder, Arena *arena, Error *error);
// Warns on standard error if it cannot.
void links_keep(const Server *server, Recorder *recorder);
