// Bresenham's line, a run of straight steps at a time.
#include "server/space/paths/straight_way.h"

// `x` is along the axis on which it goes furthest, and `y` across.
typedef struct Segment {
  Point start;
  Point span;
  Point sign;
} Segment;

// How far it is along each axis to the tile in range that is closest over open ground.
static Point span_to(Point from, Aim aim) {
  Point whole = {abs(position_x(aim.tile) - from.x), abs(position_y(aim.tile) - from.y)};
  Point best = whole;
  for (Point saved = {LESSER(aim.range, whole.x), 0}; saved.y <= LESSER(aim.range, whole.y); saved.y++) {
    while ((int64_t)saved.x * saved.x + (int64_t)saved.y * saved.y > squared_reach(aim.range))
      saved.x--;
    if (octile_cost(saved, whole, 0) < octile_cost((Point){0}, best, 0))
      best = (Point){whole.x - saved.x, whole.y - saved.y};
  }
  return best;
}

static Point transposed(Point point) {
  return (Point){point.y, point.x};
}

// Which of its steps is the nth diagonal one. Both count from 1.
static int32_t diagonal_step(Segment line, int32_t nth) {
  return (nth * line.span.x - line.span.x / 2 + line.span.y - 1) / line.span.y;
}

static bool is_run_open(const BitLines *lines, int32_t across, int32_t first, int32_t count) {
  for (; count > WORD_BITS; first += WORD_BITS, count -= WORD_BITS)
    if (bit_lines_read(lines, across, first))
      return false;
  return !(bit_lines_read(lines, across, first) << (WORD_BITS - count));
}

// No corner may be cut, so the runs before and after a diagonal step both span the whole of it.
static bool is_line_open(const BitLines *lines, Segment line) {
  for (int32_t run = 0, first = 1; run <= line.span.y && first <= line.span.x; run++) {
    int32_t last = run < line.span.y ? diagonal_step(line, run + 1) : line.span.x;
    if (!is_run_open(lines, line.start.y + run * line.sign.y,
                     line.start.x + (line.sign.x < 0 ? -last : first), last - first + 1))
      return false;
    first = last - 1;
  }
  return true;
}

int32_t straight_way(Tolls *tolls, Value from, Aim aim, RouteSteps *steps) {
  const Space *space = tolls->sim->space;
  Point start = point_of(from);
  Point span = span_to(start, aim);
  Point sign = {COMPARE(position_x(aim.tile), start.x), COMPARE(position_y(aim.tile), start.y)};
  bool is_level = span.x > span.y;
  Segment line = is_level ? (Segment){start, span, sign}
                          : (Segment){transposed(start), transposed(span), transposed(sign)};
  if (steps)
    steps->count = 0;
  if (!is_line_open(is_level ? &space->graph.bitmap.rows : &space->graph.bitmap.columns, line) ||
      !aim_covers(space->terrain, aim, position_at(start.x + sign.x * span.x, start.y + sign.y * span.y)))
    return -1;
  if (steps) {
    steps_prepend(steps, is_level ? direction_of(sign.x, 0) : direction_of(0, sign.y), line.span.x);
    for (int32_t nth = 1; nth <= line.span.y; nth++)
      steps->items[line.span.x - diagonal_step(line, nth)] = (RouteStep)direction_of(sign.x, sign.y);
    if (steps_have_tolls(steps, tolls, from)) {
      steps->count = 0;
      return -1;
    }
  }
  return octile_cost((Point){0}, span, 0);
}
