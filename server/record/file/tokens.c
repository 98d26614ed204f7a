#include "server/record/file/tokens.h"

enum { FLOAT_HEADER = 0xCA };

// What follows a first byte of 0xC0 or more: a number of `size` bytes.
typedef struct TokenForm {
  uint8_t type;
  uint8_t size;
  bool is_signed;
} TokenForm;

static TokenForm form_of(uint8_t first) {
  if (first == 0xC0 || first == 0xC2 || first == 0xC3)
    return (TokenForm){.type = first == 0xC0 ? PACKED_NIL : first == 0xC2 ? PACKED_FALSE : PACKED_TRUE};
  if (first >= 0xCC && first <= 0xD3)
    return (TokenForm){PACKED_INT, (uint8_t)(1 << (first & 3)), first >= 0xD0};
  if (first >= 0xC4 && first <= 0xC6)
    return (TokenForm){PACKED_BYTES, .size = (uint8_t)(1 << (first - 0xC4))};
  if (first >= 0xD9 && first <= 0xDB)
    return (TokenForm){PACKED_STRING, .size = (uint8_t)(1 << (first - 0xD9))};
  if (first >= 0xDC)
    return (TokenForm){first < 0xDE ? PACKED_ARRAY : PACKED_MAP, .size = first & 1 ? 4 : 2};
  return first == FLOAT_HEADER ? (TokenForm){PACKED_FLOAT, .size = 4}
                               : (TokenForm){.type = PACKED_TYPE_COUNT};
}

PackedToken token_read_long(ByteCursor *cursor, uint8_t first) {
  TokenForm form = form_of(first);
  cursor->failed |= form.type == PACKED_TYPE_COUNT;
  const uint8_t *bytes = cursor_take(cursor, form.size);
  if (!bytes)
    return (PackedToken){0};
  uint64_t number = form.is_signed && *bytes >= 0x80 ? UINT64_MAX : 0;
  for (uint8_t i = 0; i < form.size; i++)
    number = number << 8 | bytes[i];
  PackedToken token = {form.type, .number = (int64_t)number};
  if (token.type == PACKED_STRING || token.type == PACKED_BYTES)
    cursor_take(cursor, (size_t)number);
  return cursor->failed ? (PackedToken){0} : token;
}

int64_t token_expect(ByteCursor *cursor, PackedTokenType type) {
  PackedToken token = token_read(cursor);
  cursor->failed |= token.type != type;
  return cursor->failed ? 0 : token.number;
}

ByteCursor token_expect_contents(ByteCursor *cursor, PackedTokenType type) {
  PackedToken token = {type, token_expect(cursor, type)};
  return cursor->failed ? (ByteCursor){0} : token_contents(cursor, token);
}

void token_write(Buffer *out, PackedToken token, const uint8_t *contents) {
  size_t length = (size_t)token.number;
  switch (token.type) {
  case PACKED_INT:
    pack_int(out, token.number);
    break;
  case PACKED_FLOAT:
    pack_byte(out, FLOAT_HEADER);
    for (int shift = 24; shift >= 0; shift -= 8)
      pack_byte(out, (uint8_t)(token.number >> shift));
    break;
  case PACKED_STRING:
    pack_substring(out, (const char *)contents, length);
    break;
  case PACKED_BYTES:
    pack_bytes(out, contents, length);
    break;
  case PACKED_ARRAY:
    pack_array(out, length);
    break;
  case PACKED_MAP:
    pack_map(out, length);
    break;
  case PACKED_FALSE:
  case PACKED_TRUE:
    pack_bool(out, token.type == PACKED_TRUE);
    break;
  default:
    pack_nil(out);
  }
}

ByteCursor cursor_take_value(ByteCursor *cursor) {
  ByteCursor start = *cursor;
  for (int64_t missing = 1; missing > 0 && !cursor->failed; missing--) {
    size_t small = 0; // most tokens are ints of one byte, which come in runs
    while ((int64_t)small + 1 < missing && small < cursor->left && cursor->at[small] < 0x80)
      small++;
    cursor_take(cursor, small);
    missing -= (int64_t)small;
    PackedToken token = token_read(cursor);
    if (token.type >= PACKED_ARRAY)
      missing += token.type == PACKED_MAP ? 2 * token.number : token.number;
  }
  return cursor->failed ? (ByteCursor){.failed = true} : cursor_over(start.at, start.left - cursor->left);
}
