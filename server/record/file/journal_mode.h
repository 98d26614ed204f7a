// A recording is in SQLite's WAL mode while it is written, so that readers and writers never wait for each
// other. A finished one is in rollback mode, which needs no side files and so opens in a read-only folder.
#pragma once
#include "server/record/file/connection.h"

bool journal_mode_is_wal(const Database *database);
// For a connection that writes. Afterwards the WAL exists, and the mode stays until this connection closes.
// The patience is for other writers. Readers are waited for however long they take.
void journal_mode_enter_wal(Database *database, int patience_seconds);
// Call just before closing. Does nothing while another connection uses the WAL.
void journal_mode_leave_wal(Database *database);
