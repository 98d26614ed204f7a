// What can be saved when another program has written over a recording: the present.
#pragma once
#include "server/record/write/memos.h"

// Stores the session in a new file, as one that begins now, and sets the error to say what became of it.
void salvage(Database *overwritten, const Session *session, const MemoLog *memos, Error *error);
