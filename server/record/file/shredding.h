// Rearranges a msgpack value so that zstd compresses it better, and back.
#pragma once
#include "proto/base/array.h"
#include "proto/base/buffer.h"

// A zeroed one is empty.
typedef struct Shredded {
  Buffer bytes;
  ARRAY(size_t) cuts; // the ends of runs of bytes that are best compressed apart
} Shredded;

// False, with nothing made, if the data is not a value as pack.h writes them.
bool shred(const void *data, size_t size, Shredded *out);
void shredded_free(Shredded *shredded);
bool is_shredded(const Buffer *bytes);
// Appends the value. False if the bytes are damaged, or make more than `limit`.
bool unshred(const Buffer *bytes, size_t limit, Buffer *out);
