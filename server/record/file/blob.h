// The compressed columns of a recording.
#pragma once
#include <stdatomic.h>

#include "proto/wire/pack.h"
#include "server/record/file/database.h"

// In a large world, light effort takes a fifth of zstd's time, for blobs that are a few percent larger.
typedef enum Effort { EFFORT_FULL, EFFORT_LIGHT } Effort;

// These compress into `out`, with zstd and a checksum, and return it as an argument for SQL.
SqlValue blob_compress(Buffer *out, const void *data, size_t size);
// For a msgpack value, which it makes smaller still. If another thread sets `is_cancelled`, which may be
// NULL, it soon returns, with a blob that is of no use.
SqlValue blob_of(Buffer *out, const Buffer *value, Effort effort, const atomic_bool *is_cancelled);
// For one that will soon be replaced.
SqlValue blob_in_haste(Buffer *out, const Buffer *value);

// A block's events and deltas, or a keyframe's state and parts.
typedef struct BlobPair {
  Buffer first;
  Buffer second;
} BlobPair;

void blob_pair_free(BlobPair *blobs);

// Replaces `out` with what was compressed. Gives NULL, or else how it is damaged.
const char *bytes_expand(const void *data, size_t size, Buffer *out);
// Replaces `out`. These fail the database if the blob is damaged.
bool blob_expand(Database *database, SqlValue blob, Buffer *out);
// The same for a msgpack value, whose bytes it gives as they were.
bool blob_expand_value(Database *database, SqlValue blob, Buffer *out);

// A blob that holds one msgpack value. A zeroed one is empty.
typedef struct Unpacked {
  Buffer bytes;
  msgpack_unpacked value;
} Unpacked;

// Replaces `out`, and gives its value or NULL.
const Packed *blob_unpack(Database *database, SqlValue blob, Unpacked *out);
void unpacked_free(Unpacked *unpacked);
