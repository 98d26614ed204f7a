// Writing msgpack into a Buffer, and reading it without trusting it.
#pragma once
#include <msgpack.h>

#include "proto/base/error.h"
#include "proto/base/varint.h"

static inline void pack_byte(Buffer *out, uint8_t byte) {
  buffer_append(out, &byte, 1);
}

static inline void pack_nil(Buffer *out) {
  pack_byte(out, 0xC0);
}

static inline void pack_bool(Buffer *out, bool value) {
  pack_byte(out, value ? 0xC3 : 0xC2);
}

void pack_wide_int(Buffer *out, int64_t value);

// Nearly every number takes one byte.
static inline void pack_int(Buffer *out, int64_t value) {
  if (value >= -32 && value < 128)
    pack_byte(out, (uint8_t)value);
  else
    pack_wide_int(out, value);
}

void pack_float(Buffer *out, float real);
// A `number`, as a float.
void pack_number(Buffer *out, int32_t number);
// NULL packs as nil.
void pack_string(Buffer *out, const char *string);
void pack_substring(Buffer *out, const char *start, size_t length);
void pack_bytes(Buffer *out, const void *data, size_t size);
// The same for a buffer, which it frees.
void pack_and_free(Buffer *out, Buffer *bytes);
// Followed by `count` items, or keys and values.
void pack_array(Buffer *out, size_t count);
void pack_map(Buffer *out, size_t count);

typedef msgpack_object Packed;

// Reads exactly one value, after checking that what its headers claim is there and that it is at
// most MAX_PACKED_DEPTH deep. `out->data` points into `data`; release it with
// msgpack_unpacked_destroy, whatever the outcome.
enum { MAX_PACKED_DEPTH = 16 };
bool unpack(const void *data, size_t size, msgpack_unpacked *out, Error *error);

// These take NULL or a value of another type, and give 0, false or NULL for it.
int64_t packed_int(const Packed *packed);
int32_t packed_int32(const Packed *packed);  // saturates
int32_t packed_number(const Packed *packed); // from a float
bool packed_bool(const Packed *packed);
uint32_t packed_count(const Packed *array);
const Packed *packed_item(const Packed *array, uint32_t index);
const Packed *packed_get(const Packed *map, const char *key);
ByteCursor packed_bytes(const Packed *bytes); // has failed, for another type
bool packed_equals(const Packed *string, const char *expected);
// A copy in the arena; NULL also if it is not UTF-8 or holds a NUL.
struct Arena;
char *packed_string(const Packed *string, struct Arena *arena);
