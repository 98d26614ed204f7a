// Turns batches into rows.
#pragma once
#include "server/record/write/batch.h"

typedef struct RecordWriter RecordWriter;

RecordWriter *writer_new(Database *database, int64_t session);
void writer_free(RecordWriter *writer);
// Within the caller's transaction, stores the batch and that the session has reached `last_tick`. The very
// first item is the start of a segment.
void writer_store(RecordWriter *writer, const Batch *batch, Tick last_tick);
