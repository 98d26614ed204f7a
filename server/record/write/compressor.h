// Compresses sealed blocks and keyframes on a thread of low priority, in the time that ticks leave. Rows come
// out in the order in which they went in. One thread makes all the calls.
#pragma once
#include "server/record/file/columns.h"
#include "server/session/save.h"

typedef enum RowType { ROW_BLOCK, ROW_KEYFRAME } RowType;

// All of a row but its blobs.
typedef struct RowHead {
  RowType type;
  Tick since; // a block has the ticks after this one
  Tick tick;
  uint64_t hash; // of the state after that tick
} RowHead;

typedef struct RawRow {
  RowHead head;
  Block block; // one of these two is empty
  SavedSession saved;
} RawRow;

typedef struct CompressedRow {
  RowHead head;
  BlobPair blobs;
} CompressedRow;

size_t raw_row_size(const RawRow *row);
// On the caller's thread. Frees the raw row.
CompressedRow row_compress(RawRow row);

typedef struct Compressor Compressor;

// What has been added and not yet taken.
typedef struct CompressorBacklog {
  uint32_t rows;
  uint32_t keyframes;
  size_t bytes;
  size_t block_bytes; // of those
} CompressorBacklog;

Compressor *compressor_new(void);
// Drops the rows that it still has.
void compressor_free(Compressor *compressor);
// Takes over the row. The first one starts the thread.
void compressor_add(Compressor *compressor, RawRow row);
CompressorBacklog compressor_backlog(const Compressor *compressor);
// Whether the thread is done with the oldest row.
bool compressor_is_ready(Compressor *compressor);
// Removes the oldest row. If that is not ready, the caller's thread compresses it: a thread of low priority
// may get hardly any time, so it is never waited for.
CompressedRow compressor_take(Compressor *compressor);
