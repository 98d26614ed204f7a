// Makes sure that a main file is not taken for the whole recording while newer commits are in its write-ahead
// log.
#pragma once
#include "server/record/file/connection.h"

const char *wal_path(const Database *database);
int64_t wal_size(const Database *database);

// For a connection that writes: takes over checkpoints from SQLite.
void wal_manage(Database *database);
// Call after each commit. Marks the main file if it is not marked, and checkpoints if that is due.
void wal_after_commit(Database *database);
// Whether what this connection reads is a main file whose WAL is missing.
bool wal_is_missing(Database *database);
// Removes the mark, so that the main file is accepted without its WAL.
void wal_unmark(Database *database);
// Whether closing may move the WAL into the main file, and delete it.
bool wal_may_be_folded(Database *database);
// Remembers the main file's generation, for main_file_is_overwritten. Does nothing unless the file is marked.
void main_file_note(Database *database);
// Whether the main file has been emptied, or filled with another, since then.
bool main_file_is_overwritten(Database *database);
