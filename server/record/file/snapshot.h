// Keeps the reads between database_begin_read and database_end_read consistent.
#pragma once
#include "server/record/file/connection.h"

// Call around each query.
void snapshot_before_query(Database *database);
void snapshot_after_query(Database *database);
