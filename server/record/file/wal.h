// Keeps a main file from passing for the whole recording while newer commits are in its write-ahead log.
#pragma once
#include "server/record/file/connection.h"

const char *wal_path(const Database *database);
off_t wal_size(const Database *database);

// For a connection that writes: takes over checkpoints from SQLite.
void wal_manage(Database *database);
// Call after each commit. Marks the main file if it is not marked, and checkpoints if that is due.
void wal_after_commit(Database *database);
// Whether what this connection reads is a main file whose WAL is missing.
bool wal_is_missing(Database *database);
// Lets the main file pass for whole without its WAL.
void wal_unmark(Database *database);
// Whether closing may move the WAL into the main file, and delete it.
bool wal_may_be_folded(Database *database);
// Notes the main file's generation, if it is marked.
void main_file_note(Database *database);
// Whether the main file has been emptied, or filled with another, since then.
bool main_file_is_overwritten(Database *database);
