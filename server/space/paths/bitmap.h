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

// A bit for each direction in which the neighbour is open. The point is on the map.
static inline uint32_t bitmap_open_around(const Bitmap *bitmap, Point point) {
  // By the row and its three tiles, of which the western is the lowest bit.
  static const uint8_t BLOCKED[3][8] = {{0x00, 0x80, 0x01, 0x81, 0x02, 0x82, 0x03, 0x83},
                                        {0x00, 0x40, 0x00, 0x40, 0x04, 0x44, 0x04, 0x44},
                                        {0x00, 0x20, 0x10, 0x30, 0x08, 0x28, 0x18, 0x38}};
  uint32_t blocked = 0;
#pragma GCC unroll 3
  for (int32_t row = 0; row < 3; row++)
    blocked |= BLOCKED[row][bit_lines_read(&bitmap->rows, point.y - 1 + row, point.x - 1) & 7];
  return blocked ^ UINT8_MAX;
}
