// Numbers in as few bytes as they need, seven bits to a byte (LEB128).
#pragma once
#include "proto/base/buffer.h"

enum { LONGEST_VARINT = 10 };

// Bytes that are being read, and are not trusted. Reading past the end gives zeros, and sets `failed`.
typedef struct ByteCursor {
  const uint8_t *at;
  size_t left;
  bool failed;
} ByteCursor;

static inline ByteCursor cursor_over(const void *data, size_t size) {
  return (ByteCursor){.at = data, .left = size};
}

// NULL if there are not so many.
static inline const uint8_t *cursor_take(ByteCursor *cursor, size_t size) {
  cursor->failed |= size > cursor->left;
  if (cursor->failed || !cursor->at)
    return NULL;
  cursor->at += size;
  cursor->left -= size;
  return cursor->at - size;
}

static inline uint8_t cursor_byte(ByteCursor *cursor) {
  const uint8_t *byte = cursor_take(cursor, 1);
  return byte ? *byte : 0;
}

static inline uint64_t varint_read(ByteCursor *cursor) {
  uint64_t number = 0;
  for (unsigned shift = 0; shift < 64; shift += 7) {
    uint8_t byte = cursor_byte(cursor);
    number |= (uint64_t)(byte & 0x7F) << shift;
    if (byte < 0x80)
      break;
  }
  return number;
}

// Returns its end. There must be room for LONGEST_VARINT bytes.
static inline char *varint_put(char *next, uint64_t number) {
  for (; number >= 0x80; number >>= 7)
    *next++ = (char)(number | 0x80);
  *next++ = (char)number;
  return next;
}

static inline void varint_write(Buffer *out, uint64_t number) {
  buffer_commit(out, varint_put(buffer_room(out, LONGEST_VARINT), number));
}

// Turns 0, -1, 1, -2, … into 0, 1, 2, 3, …, so that a small difference of either sign is a small number.
static inline uint64_t zigzag(int64_t number) {
  return (uint64_t)number << 1 ^ (number < 0 ? UINT64_MAX : 0);
}

static inline int64_t unzigzag(uint64_t number) {
  return (int64_t)(number >> 1 ^ (number & 1 ? UINT64_MAX : 0));
}
