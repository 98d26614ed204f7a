#include "server/lang/sight.h"

static bool is_wall(const Terrain *terrain, int32_t x, int32_t y) {
  return terrain->walls[(ptrdiff_t)y * terrain->width + x];
}

// Bresenham's line, always drawn from the same end. It counts no further than `most`.
static inline int32_t count_walls(const Terrain *terrain, Value from, Value to, int32_t most) {
  int32_t count = 0;
  Point here = point_of(LESSER(from, to));
  Point end = point_of(GREATER(from, to));
  int32_t width = abs(end.x - here.x);
  int32_t height = end.y - here.y;
  int32_t across = COMPARE(end.x, here.x);
  int32_t error = width - height;
  for (int32_t left = GREATER(width, height); left > 0; left--) {
    bool sideways = 2 * error >= -height;
    bool down = 2 * error <= width;
    Point next = {here.x + (sideways ? across : 0), here.y + down};
    bool is_squeezed =
        sideways && down && is_wall(terrain, here.x, next.y) && is_wall(terrain, next.x, here.y);
    if ((is_squeezed || (left > 1 && is_wall(terrain, next.x, next.y))) && ++count == most)
      break;
    error += (down ? width : 0) - (sideways ? height : 0);
    here = next;
  }
  return count;
}

bool line_is_clear(const Terrain *terrain, Value from, Value to) {
  return !count_walls(terrain, from, to, 1);
}

int32_t line_count_walls(const Terrain *terrain, Value from, Value to) {
  return terrain->walls ? count_walls(terrain, from, to, INT32_MAX) : 0;
}
