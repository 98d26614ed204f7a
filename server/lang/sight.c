#include "server/lang/sight.h"

static bool is_wall(const Terrain *terrain, int32_t x, int32_t y) {
  return terrain->walls[(ptrdiff_t)y * terrain->width + x];
}

// Bresenham's line, always drawn from the same end.
bool line_is_clear(const Terrain *terrain, Value from, Value to) {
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
    if (sideways && down && is_wall(terrain, here.x, next.y) && is_wall(terrain, next.x, here.y))
      return false;
    if (left > 1 && is_wall(terrain, next.x, next.y))
      return false;
    error += (down ? width : 0) - (sideways ? height : 0);
    here = next;
  }
  return true;
}
