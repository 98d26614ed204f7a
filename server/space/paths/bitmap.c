#include "server/space/paths/bitmap.h"

#include "proto/base/memory.h"

static BitLines open_lines(int32_t count, int32_t length) {
  enum { SPARE_WORDS = 3 }; // one before the map, one that its edge is in, and one to read on into
  BitLines lines = {.stride = (size_t)count + 2};
  size_t words = lines.stride * ((size_t)length / WORD_BITS + SPARE_WORDS);
  lines.words = NEW_ARRAY(uint64_t, words);
  memset(lines.words, UINT8_MAX, words * sizeof(uint64_t));
  for (int32_t along = 0; along < length; along += WORD_BITS)
    for (int32_t line = 0; line < count; line++)
      *bit_lines_word(&lines, line, along) = length - along < WORD_BITS ? UINT64_MAX << (length - along) : 0;
  return lines;
}

static void set_bit(BitLines *lines, int32_t line, int32_t along, bool is_set) {
  uint64_t *word = bit_lines_word(lines, line, along);
  uint32_t shift = (uint32_t)along % WORD_BITS;
  *word = (*word & ~(UINT64_C(1) << shift)) | (uint64_t)is_set << shift;
}

void bitmap_set(Bitmap *bitmap, Point point, bool is_blocked) {
  set_bit(&bitmap->rows, point.y, point.x, is_blocked);
  set_bit(&bitmap->columns, point.x, point.y, is_blocked);
}

void bitmap_init(Bitmap *bitmap, const Terrain *terrain) {
  bitmap->rows = open_lines(terrain->height, terrain->width);
  bitmap->columns = open_lines(terrain->width, terrain->height);
  const uint8_t *wall = terrain->walls;
  for (int32_t y = 0; wall && y < terrain->height; y++)
    for (int32_t x = 0; x < terrain->width; x++)
      bitmap_set(bitmap, (Point){x, y}, *wall++);
}

void bitmap_free(Bitmap *bitmap) {
  free(bitmap->rows.words);
  free(bitmap->columns.words);
}
