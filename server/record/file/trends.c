#include "server/record/file/trends.h"

#include "server/record/file/tokens.h"

// A game's frames are uneven, so in one tick all its values move somewhat further than in the last, or all
// less far. These are the sums of both distances, over the column's cells so far.
typedef struct Pace {
  int64_t before;
  int64_t now;
} Pace;

static int32_t last_step(uint64_t last_two) {
  return (int32_t)((uint32_t)last_two - (uint32_t)(last_two >> 32));
}

// All arithmetic is on the floats' bits and wraps, so it loses nothing.
static uint32_t expected_bits(uint64_t last_two, Pace pace) {
  return (uint32_t)last_two + (uint32_t)(last_step(last_two) * pace.now / pace.before);
}

// A value that has jumped, started or stopped says nothing about the others.
static void keep_pace(Pace *pace, uint64_t last_two, uint32_t bits) {
  enum { LONGEST_STEP = 1 << 20, ENOUGH = 1 << 28 };
  int64_t before = llabs(last_step(last_two));
  int64_t now = llabs((int32_t)(bits - (uint32_t)last_two));
  if (before < LONGEST_STEP && now < 2 * before && before < 2 * now && pace->before < ENOUGH)
    *pace = (Pace){pace->before + before, pace->now + now};
}

static uint64_t with_latest(uint64_t last_two, uint32_t bits) {
  return (uint64_t)(last_two ? (uint32_t)last_two : bits) << 32 | bits;
}

static bool holds_numbers(ByteCursor in) {
  int64_t count = token_expect(&in, PACKED_ARRAY);
  for (int64_t i = 0; i < count && !in.failed; i++)
    token_expect(&in, i % 2 ? PACKED_FLOAT : PACKED_INT);
  return !in.failed && count % 2 == 0;
}

static void convert_cells(Trends *trends, int64_t field, bool removes, ByteCursor *in, Buffer *out) {
  int64_t count = token_expect(in, PACKED_ARRAY);
  in->failed |= count % 2 != 0;
  pack_array(out, (size_t)count);
  Pace pace = {1, 1};
  for (uint32_t entity = 0; count > 0 && !in->failed; count -= 2) {
    int64_t gap = token_expect(in, PACKED_INT);
    entity += (uint32_t)gap;
    uint64_t cell = pair_key((int32_t)field, (int32_t)entity);
    uint64_t last_two = map_get(trends, cell);
    uint32_t given = (uint32_t)token_expect(in, removes ? PACKED_FLOAT : PACKED_INT);
    uint32_t bits = removes ? given : given + expected_bits(last_two, pace);
    pack_int(out, gap);
    if (removes)
      pack_int(out, (int32_t)(bits - expected_bits(last_two, pace)));
    else
      token_write(out, (PackedToken){PACKED_FLOAT, bits}, NULL);
    keep_pace(&pace, last_two, bits);
    map_put(trends, cell, with_latest(last_two, bits));
  }
}

static void copy_column(Trends *trends, bool removes, ByteCursor *in, Buffer *out) {
  int64_t key = token_expect(in, PACKED_INT);
  if (removes ? holds_numbers(*in) : key < 0) {
    pack_int(out, -1 - key);
    convert_cells(trends, removes ? key : -1 - key, removes, in, out);
    return;
  }
  pack_int(out, key);
  ByteCursor cells = cursor_take_value(in);
  buffer_append(out, cells.at, cells.left);
}

void trends_remove(Trends *trends, ByteCursor *in, Buffer *out) {
  copy_column(trends, true, in, out);
}

void trends_restore(Trends *trends, ByteCursor *in, Buffer *out) {
  copy_column(trends, false, in, out);
}
