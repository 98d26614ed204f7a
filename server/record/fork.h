// Adds a session that goes on from a moment of another.
#pragma once
#include "server/record/read/restore.h"

// The revival is of that recording. Gives the new session's number, or 0.
int64_t recording_fork(const Recording *parent, const RestoredSession *restored, Error *error);
