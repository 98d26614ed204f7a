// A recorder's ownership of its file: no other process may record the same session, and the recording
// survives if the file is deleted or moved.
#pragma once
#include "server/record/file/database.h"

// Makes this the session's only writer, until it is closed or its process dies.
bool database_claim(Database *database, int64_t session, Error *error);
bool database_is_claimed(Database *database, int64_t session);

// The rest is for a database that has been claimed.

// Whether the file, its -wal or its -shm is no longer where it was.
bool database_is_displaced(const Database *database);
// Copies all that it holds to a new file, and goes on there. The old file, wherever it is, then names the new
// one and no longer opens as whole.
bool database_rescue(Database *database, int64_t session, Error *error);

// Whether something has written over the file, so that what it held is gone and every commit fails.
bool database_is_overwritten(Database *database);
// Abandons an overwritten file, and opens a new, empty one beside it.
Database *database_start_over(Database *database, Error *error);
