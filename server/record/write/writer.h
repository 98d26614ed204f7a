// Turns batches into rows.
#pragma once
#include "server/record/write/batch.h"

typedef struct RecordWriter RecordWriter;

// Large keyframes and sealed blocks are compressed on another thread, and stored by a later call of
// writer_store. At most one keyframe waits, and this much of blocks.
enum { MOST_WAITING_BYTES = 30 << 20 };

RecordWriter *writer_new(Database *database, int64_t session);
void writer_free(RecordWriter *writer);
// Within the caller's transaction, stores the batch's ticks, that the session has reached `last_tick`, and
// what has been compressed meanwhile. If it `finishes`, it leaves nothing waiting. The very first item is the
// start of a segment. Takes over the batch's keyframes, and gives the number of keyframes that it has stored.
uint32_t writer_store(RecordWriter *writer, Batch *batch, Tick last_tick, bool finishes);
// Whether writer_store would store something even from an empty batch.
bool writer_has_work(RecordWriter *writer, bool finishes);
size_t writer_waiting_bytes(const RecordWriter *writer);
