// One list says what a keyframe keeps of a struct, and both saving and restoring are made from it:
//   #define PLAY_COLUMNS(COLUMN, play) COLUMN((play)->turn) COLUMN((play)->follows)
// A list may only grow at its end, as keyframes outlive the engine that wrote them.
#pragma once

#include "proto/model/value.h"
#include "proto/wire/pack.h"

static inline Value saved_value(const Packed *array, uint32_t index) {
  return packed_int32(packed_item(array, index));
}

#define COUNT_ONE(member) +1 // NOLINT(bugprone-macro-parentheses): it is a term of a sum
#define COLUMN_COUNT(LIST) (0 LIST(COUNT_ONE, unused))

// Each member as a number of its own.
#define SAVE_ONE(member) pack_int(to_, member);
#define SAVE_COLUMNS(out, LIST, record) \
  do {                                  \
    Buffer *to_ = (out);                \
    LIST(SAVE_ONE, record)              \
  } while (0)

#define RESTORE_ONE(member) (member) = (__typeof__(member))saved_value(row_, column_++);
#define RESTORE_COLUMNS(row, first, LIST, record) \
  do {                                            \
    const Packed *row_ = (row);                   \
    uint32_t column_ = (first);                   \
    LIST(RESTORE_ONE, record)                     \
  } while (0)

// All members, which are bools, as the bits of one number: the first is the lowest.
#define SAVE_FLAG(member) flags_ |= (int64_t)(member) << bit_++;
#define SAVE_FLAGS(out, LIST, record) \
  do {                                \
    int64_t flags_ = 0;               \
    int bit_ = 0;                     \
    LIST(SAVE_FLAG, record)           \
    pack_int(out, flags_);            \
  } while (0)

#define RESTORE_FLAG(member) (member) = flags_ >> bit_++ & 1;
#define RESTORE_FLAGS(number, LIST, record) \
  do {                                      \
    int64_t flags_ = (number);              \
    int bit_ = 0;                           \
    LIST(RESTORE_FLAG, record)              \
  } while (0)

static inline void save_entities(Buffer *out, const Entities *entities) {
  pack_array(out, entities->count);
  EACH(entity, *entities)
    pack_int(out, *entity);
}

// An array whose length is known only once it has been written.
typedef struct PackedRows {
  Buffer bytes;
  size_t count;
} PackedRows;

static inline Buffer *rows_add(PackedRows *rows) {
  rows->count++;
  return &rows->bytes;
}

// Appends the array, and frees it.
static inline void rows_pack(Buffer *out, PackedRows *rows) {
  pack_array(out, rows->count);
  buffer_append(out, rows->bytes.data, rows->bytes.size);
  buffer_free(&rows->bytes);
}

// The same under a key.
static inline void rows_finish(Buffer *out, const char *key, PackedRows *rows) {
  pack_string(out, key);
  rows_pack(out, rows);
}
