#include "proto/wire/pack.h"

#include "proto/base/arena.h"
#include "proto/base/unicode.h"
#include "proto/model/number.h"

static int write_to_buffer(void *out, const char *data, size_t size) {
  buffer_append(out, data, size);
  return 0;
}

#define PACKER(out) (&(msgpack_packer){out, write_to_buffer})

// The common ones are flattened, so that the packer's callback becomes plain stores.
__attribute__((flatten)) void pack_wide_int(Buffer *out, int64_t value) {
  msgpack_pack_int64(PACKER(out), value);
}

__attribute__((flatten)) void pack_float(Buffer *out, float real) {
  msgpack_pack_float(PACKER(out), real);
}

void pack_number(Buffer *out, int32_t number) {
  pack_float(out, (float)number_real(number));
}

__attribute__((flatten)) void pack_substring(Buffer *out, const char *start, size_t length) {
  msgpack_pack_str_with_body(PACKER(out), start, length);
}

void pack_string(Buffer *out, const char *string) {
  if (string)
    pack_substring(out, string, strlen(string));
  else
    pack_nil(out);
}

void pack_bytes(Buffer *out, const void *data, size_t size) {
  msgpack_pack_bin_with_body(PACKER(out), data, size);
}

void pack_and_free(Buffer *out, Buffer *bytes) {
  pack_bytes(out, bytes->data, bytes->size);
  buffer_free(bytes);
}

__attribute__((flatten)) void pack_array(Buffer *out, size_t count) {
  msgpack_pack_array(PACKER(out), count);
}

__attribute__((flatten)) void pack_map(Buffer *out, size_t count) {
  msgpack_pack_map(PACKER(out), count);
}

// The layout of each msgpack type whose first byte is 0xC0 or more. That byte is followed by a length of
// `length_bytes`, and then by `fixed_bytes`. After those come `length` bytes, or if `per_entry` is not 0,
// `length * per_entry` values.
typedef struct MsgpackHeader {
  uint8_t length_bytes;
  uint8_t fixed_bytes;
  uint8_t per_entry;
} MsgpackHeader;

static const MsgpackHeader HEADERS[32] = {
    {0, 0, 0},  {0, 0, 0}, {0, 0, 0}, {0, 0, 0}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {1, 1, 0},
    {2, 1, 0},  {4, 1, 0}, {0, 4, 0}, {0, 8, 0}, {0, 1, 0}, {0, 2, 0}, {0, 4, 0}, {0, 8, 0},
    {0, 1, 0},  {0, 2, 0}, {0, 4, 0}, {0, 8, 0}, {0, 2, 0}, {0, 3, 0}, {0, 5, 0}, {0, 9, 0},
    {0, 17, 0}, {1, 0, 0}, {2, 0, 0}, {4, 0, 0}, {2, 0, 1}, {4, 0, 1}, {2, 0, 2}, {4, 0, 2},
};

// Moves `*at` past one value's own bytes, perhaps beyond `size`, and returns how many values it holds.
static uint64_t skip_header(const uint8_t *data, size_t size, size_t *at) {
  uint8_t first = data[(*at)++];
  if (first < 0x80 || first >= 0xE0)
    return 0;
  if (first < 0xA0)
    return (first & 0x0FU) * (first < 0x90 ? 2U : 1U);
  if (first < 0xC0) {
    *at += first & 0x1FU;
    return 0;
  }
  MsgpackHeader header = HEADERS[first - 0xC0];
  uint64_t length = 0;
  for (uint8_t i = 0; i < header.length_bytes; i++, (*at)++)
    length = length << 8 | (*at < size ? data[*at] : 0);
  *at += header.fixed_bytes + (header.per_entry ? 0 : length);
  return length * header.per_entry;
}

// Checks that the data holds all that its headers announce. msgpack-c allocates what a header claims before
// reading on, so five bytes could ask for gigabytes.
static bool scan(const uint8_t *data, size_t size, Error *error) {
  uint64_t missing[MAX_PACKED_DEPTH + 1] = {1};
  size_t at = 0;
  for (int depth = 0; depth >= 0;) {
    if (missing[depth] == 0) {
      depth--;
      continue;
    }
    if (at >= size)
      return error_set(error, STATUS_BAD_INPUT, "the msgpack ends before all that it announces");
    missing[depth]--;
    uint64_t held = skip_header(data, size, &at);
    if (held && depth == MAX_PACKED_DEPTH)
      return error_set(error, STATUS_BAD_INPUT, "the msgpack is nested more than %d deep", MAX_PACKED_DEPTH);
    if (held)
      missing[++depth] = held;
  }
  return at == size || error_set(error, STATUS_BAD_INPUT, "the msgpack is not exactly one value");
}

bool unpack(const void *data, size_t size, msgpack_unpacked *out, Error *error) {
  msgpack_unpacked_init(out);
  return scan(data, size, error) && (msgpack_unpack_next(out, data, size, NULL) == MSGPACK_UNPACK_SUCCESS ||
                                     error_set(error, STATUS_BAD_INPUT, "this is not msgpack"));
}

static bool is(const Packed *packed, msgpack_object_type type) {
  return packed && packed->type == type;
}

int64_t packed_int(const Packed *packed) {
  return is(packed, MSGPACK_OBJECT_POSITIVE_INTEGER) || is(packed, MSGPACK_OBJECT_NEGATIVE_INTEGER)
             ? packed->via.i64
             : 0;
}

int32_t packed_int32(const Packed *packed) {
  return value_saturate(packed_int(packed));
}

int32_t packed_number(const Packed *packed) {
  return packed && packed->type == MSGPACK_OBJECT_FLOAT32 ? number_of(packed->via.f64) : 0;
}

bool packed_bool(const Packed *packed) {
  return is(packed, MSGPACK_OBJECT_BOOLEAN) && packed->via.boolean;
}

uint32_t packed_count(const Packed *array) {
  return is(array, MSGPACK_OBJECT_ARRAY) ? array->via.array.size : 0;
}

const Packed *packed_item(const Packed *array, uint32_t index) {
  return index < packed_count(array) ? &array->via.array.ptr[index] : NULL;
}

const Packed *packed_get(const Packed *map, const char *key) {
  for (uint32_t i = 0; is(map, MSGPACK_OBJECT_MAP) && i < map->via.map.size; i++)
    if (packed_equals(&map->via.map.ptr[i].key, key))
      return &map->via.map.ptr[i].val;
  return NULL;
}

ByteCursor packed_bytes(const Packed *bytes) {
  return is(bytes, MSGPACK_OBJECT_BIN) ? cursor_over(bytes->via.bin.ptr, bytes->via.bin.size)
                                       : (ByteCursor){.failed = true};
}

bool packed_equals(const Packed *string, const char *expected) {
  return is(string, MSGPACK_OBJECT_STR) && string->via.str.size == strlen(expected) &&
         (!*expected || memcmp(string->via.str.ptr, expected, string->via.str.size) == 0);
}

char *packed_string(const Packed *string, Arena *arena) {
  if (!is(string, MSGPACK_OBJECT_STR))
    return NULL;
  char *copy = arena_substring(arena, string->via.str.ptr, string->via.str.size);
  return strlen(copy) == string->via.str.size && unicode_valid(copy, string->via.str.size) ? copy : NULL;
}
