// Reads msgpack one header at a time, without building a tree.
#pragma once
#include "proto/base/varint.h"
#include "proto/wire/pack.h"

// These numbers are stored.
typedef enum PackedTokenType {
  PACKED_NIL,
  PACKED_FALSE,
  PACKED_TRUE,
  PACKED_INT, // this and those below have a `number`
  PACKED_FLOAT,
  PACKED_STRING,
  PACKED_BYTES,
  PACKED_ARRAY,
  PACKED_MAP,
  PACKED_TYPE_COUNT,
} PackedTokenType;

// Small enough to be returned in registers.
typedef struct PackedToken {
  PackedTokenType type;
  int64_t number; // an int, a float's bits, or a length
} PackedToken;

// The rest of a token whose first byte is 0xC0 to 0xDF.
PackedToken token_read_long(ByteCursor *cursor, uint8_t first);

// Fails the cursor at a type that pack.h never writes.
static inline PackedToken token_read(ByteCursor *cursor) {
  uint8_t first = cursor_byte(cursor);
  if (first < 0x80 || first >= 0xE0)
    return (PackedToken){PACKED_INT, .number = (int8_t)first};
  if (first < 0xA0)
    return (PackedToken){first < 0x90 ? PACKED_MAP : PACKED_ARRAY, .number = first & 0x0F};
  if (first >= 0xC0)
    return token_read_long(cursor, first);
  return cursor_take(cursor, first & 0x1FU) ? (PackedToken){PACKED_STRING, first & 0x1F} : (PackedToken){0};
}

// The contents of the string or bytes that were just read.
static inline ByteCursor token_contents(const ByteCursor *cursor, PackedToken token) {
  return cursor_over(cursor->at - token.number, (size_t)token.number);
}

// Fails the cursor, and gives nothing, at any other type than this one.
ByteCursor token_expect_contents(ByteCursor *cursor, PackedTokenType type);
// The same, but gives the token's number, or 0.
int64_t token_expect(ByteCursor *cursor, PackedTokenType type);
// `contents` is for a string or bytes.
void token_write(Buffer *out, PackedToken token, const uint8_t *contents);
// Moves past one whole value, and gives its bytes.
ByteCursor cursor_take_value(ByteCursor *cursor);
