// The compressed columns of a recording.
#pragma once
#include "proto/wire/pack.h"
#include "server/record/file/database.h"

// These compress into `out`, with zstd and a checksum, and return it as an argument for SQL.
SqlValue blob_compress(Buffer *out, const void *data, size_t size);
// For a msgpack value, which it makes smaller still.
SqlValue blob_of(Buffer *out, const Buffer *value);
// For one that will soon be replaced.
SqlValue blob_in_haste(Buffer *out, const Buffer *value);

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
