// When another program has overwritten a recording, its history is lost, but the running session can still be
// saved.
#pragma once
#include "server/record/write/memos.h"

// Stores the session in a new file, as one that begins now, and sets the error to say what became of it.
void salvage(Database *overwritten, const Session *session, const MemoLog *memos, Error *error);
