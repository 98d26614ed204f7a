// The tiles that ways cannot lead through, a bit for each, so that 64 of them are tested at once.
#pragma once
#include "server/lang/tiles.h"

enum { WORD_BITS = 64 };

// All rows, or all columns. The words of neighbouring lines are side by side. All around the map is blocked.
typedef struct BitLines {
  uint64_t *words;
  size_t stride; // from one word of a line to its next
} BitLines;

typedef struct Bitmap {
  BitLines rows;
  BitLines columns;
} Bitmap;

// With only the walls blocked.
void bitmap_init(Bitmap *bitmap, const Terrain *terrain);
void bitmap_free(Bitmap *bitmap);
void bitmap_set(Bitmap *bitmap, Point point, bool is_blocked);

// `line` may be one off the map, and `along` a word's length.
static inline uint64_t *bit_lines_word(const BitLines *lines, int32_t line, int32_t along) {
  return lines->words + (uint32_t)(along + WORD_BITS) / WORD_BITS * lines->stride + (uint32_t)(line + 1);
}

// The lowest bit is that of `first`.
static inline uint64_t bit_lines_read(const BitLines *lines, int32_t line, int32_t first) {
  const uint64_t *word = bit_lines_word(lines, line, first);
  uint32_t shift = (uint32_t)first % WORD_BITS;
  return word[0] >> shift | word[lines->stride] << 1 << (WORD_BITS - 1 - shift);
}

static inline bool bitmap_blocks(const Bitmap *bitmap, Point point) {
  return *bit_lines_word(&bitmap->rows, point.y, point.x) >> (uint32_t)point.x % WORD_BITS & 1;
}
