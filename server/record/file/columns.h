// Ticks are stored in compressed blocks, with one column for deltas and one for events. This writes and reads
// such a column, which is [[tick, value], …] in order of ticks. Formats 1 and 2 have [tick, bytes, tick,
// bytes, …].
#pragma once
#include "proto/base/varint.h"
#include "proto/model/event.h"
#include "server/record/file/catalog.h"

// A block's column as it is being written. A zeroed one is empty.
typedef struct ColumnWriter {
  Buffer entries;
  uint32_t count;
} ColumnWriter;

// The data is one msgpack value, or nothing.
void column_add(ColumnWriter *column, Tick tick, const void *data, size_t size);
void column_append(ColumnWriter *column, const ColumnWriter *more);
void column_clear(ColumnWriter *column);

typedef struct Block {
  ColumnWriter events;
  ColumnWriter deltas;
} Block;

static inline size_t block_size(const Block *block) {
  return block->events.entries.size + block->deltas.entries.size;
}

// A piece is stored quickly, as it will be replaced by a sealed block, which is stored small.
typedef enum BlockLife { BLOCK_PIECE, BLOCK_SEALED } BlockLife;
// `is_cancelled` is as for blob_of.
BlobPair block_compress(const Block *block, BlockLife life, const atomic_bool *is_cancelled);
void block_insert(Database *database, int64_t session, Tick last_tick, uint64_t hash, const BlobPair *blobs);
// Does both.
void block_store(Database *database, int64_t session, Tick last_tick, uint64_t hash, const Block *block,
                 BlockLife life);
void block_free(Block *block);

typedef enum Column { COLUMN_DELTAS, COLUMN_EVENTS } Column;

// Reads a column from earlier ticks to later ones. Start with {recording, column}.
typedef struct ColumnReader {
  const Recording *recording;
  Column column;
  Buffer block;
  ByteCursor rest; // the entries after this one
  int64_t tick;    // of the entry at hand, or INT64_MAX
  ByteCursor entry;
  int64_t unread; // the first tick that lies beyond the block; 0 if none is loaded
  bool has_hash;
  uint64_t hash; // of the state at the block's last tick
} ColumnReader;

// Empty if the tick has nothing.
ByteCursor column_reader_at(ColumnReader *reader, Tick tick);
// To be called before asking for an earlier tick.
void column_reader_rewind(ColumnReader *reader);
void column_reader_free(ColumnReader *reader);

// Adds the events that an entry of the events column holds.
bool events_decode(const void *data, size_t size, uint32_t language_count, Events *out, Error *error);
// Applies an entry of the deltas column, or a whole state.
bool state_decode(const void *data, size_t size, State *state, Error *error);
