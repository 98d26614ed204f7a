// Jump point search (Harabor and Grastien, 2011 and 2014). Of ways that cost the same, only the one that
// takes its diagonal steps first is tried. That one turns nowhere but at corners, which a scan of the bitmap
// finds.
#include "server/space/paths/jump_search.h"

#include "server/space/paths/queue.h"

enum { GREED = 32, JUMP_WORK = 2 }; // estimates are raised by one part in GREED

static inline int32_t estimate_from(const JumpSearch *search, Point point) {
  return octile_cost(point, point_of(search->aim.tile), search->aim.range);
}

static inline uint64_t key_of(int32_t cost, int32_t estimate) {
  return (uint64_t)cost * GREED + (uint64_t)estimate * (GREED + 1);
}

static inline bool is_in_box(Box box, Point point) {
  return point.x >= box.low.x && point.x <= box.high.x && point.y >= box.low.y && point.y <= box.high.y;
}

static void offer(JumpSearch *search, JumpPoint next) {
  int32_t estimate = estimate_from(search, next.point);
  if (next.cost + estimate > search->most_cost || !is_in_box(search->window, next.point))
    return;
  uint32_t *cheapest = scratch_map_at(&search->cheapest, (uint64_t)position_of(next.point));
  if (*cheapest && search->points.items[*cheapest - 1].cost <= next.cost)
    return;
  queue_push(&search->queue, key_of(next.cost, estimate) << 32 | ~search->points.count);
  ARRAY_PUSH(search->points, next);
  *cheapest = search->points.count;
}

// How far on the first tile is that is blocked, or at which a blocked stretch beside the line ends. Negative
// if it is blocked, or further than `most`.
static inline int32_t scan(const BitLines *lines, int32_t line, int32_t along, bool forwards, int32_t most) {
  for (int32_t done = 0; done < most; done += WORD_BITS - 1) {
    int32_t first = forwards ? along + done : along - done - (WORD_BITS - 1);
    uint64_t left = bit_lines_read(lines, line - 1, first);
    uint64_t ahead = bit_lines_read(lines, line, first);
    uint64_t right = bit_lines_read(lines, line + 1, first);
    uint64_t stops = forwards ? (ahead & ~UINT64_C(1)) | (left << 1 & ~left) | (right << 1 & ~right)
                              : (ahead & UINT64_MAX >> 1) | (left >> 1 & ~left) | (right >> 1 & ~right);
    if (!stops)
      continue;
    int32_t further = forwards ? __builtin_ctzll(stops) : __builtin_clzll(stops);
    bool is_blocked = ahead >> (forwards ? further : WORD_BITS - 1 - further) & 1;
    return is_blocked ? -(done + further) : done + further;
  }
  return -most - 1;
}

// `from` has the cost so far and the direction to go in. Each tile of the goal is a jump point too.
__attribute__((always_inline)) static inline void jump_straight(JumpSearch *search, JumpPoint from,
                                                                bool is_level, int32_t sign) {
  Box goal = search->goal;
  int32_t line = is_level ? from.point.y : from.point.x;
  int32_t along = is_level ? from.point.x : from.point.y;
  Point edge = sign > 0 ? search->window.high : search->window.low;
  int32_t length = scan(is_level ? &search->bitmap->rows : &search->bitmap->columns, line, along, sign > 0,
                        sign * ((is_level ? edge.x : edge.y) - along));
  if (is_level ? line >= goal.low.y && line <= goal.high.y : line >= goal.low.x && line <= goal.high.x) {
    int32_t to_low = sign * ((is_level ? goal.low.x : goal.low.y) - along);
    int32_t to_high = sign * ((is_level ? goal.high.x : goal.high.y) - along);
    int32_t to_goal = GREATER(LESSER(to_low, to_high), 1);
    if (GREATER(to_low, to_high) > 0 && to_goal < abs(length))
      length = to_goal;
  }
  if (length < 0)
    return;
  Point step = {is_level ? sign : 0, is_level ? 0 : sign};
  offer(search, (JumpPoint){{from.point.x + length * step.x, from.point.y + length * step.y},
                            from.cost + length * STRAIGHT_COST,
                            from.parent,
                            direction_of(step.x, step.y)});
}

// Goes on only while no other jump point is more promising, and is then one itself.
static void jump_diagonally(JumpSearch *search, JumpPoint at, uint64_t key) {
  const Bitmap *bitmap = search->bitmap;
  Point step = point_step((Point){0, 0}, at.arrival);
  for (;;) {
    Point next = {at.point.x + step.x, at.point.y + step.y};
    if (bitmap_blocks(bitmap, next) || bitmap_blocks(bitmap, (Point){at.point.x, next.y}) ||
        bitmap_blocks(bitmap, (Point){next.x, at.point.y}))
      return;
    at.point = next;
    at.cost += DIAGONAL_COST;
    if (key_of(at.cost, estimate_from(search, next)) > key || is_in_box(search->goal, next))
      break;
    search->work++;
    jump_straight(search, at, true, step.x);
    jump_straight(search, at, false, step.y);
  }
  offer(search, at);
}

// A bit for each direction in which no other way is as cheap.
static uint32_t directions_from(const JumpSearch *search, JumpPoint at) {
  if (at.arrival == NO_DIRECTION)
    return UINT8_MAX;
  uint32_t directions = 1U << at.arrival;
  for (uint32_t turn = 1; turn < DIRECTIONS; turn += DIRECTIONS - 2) {
    uint32_t slant = (at.arrival + turn) % DIRECTIONS;
    if (at.arrival % 2)
      directions |= 1U << slant;
    else if (bitmap_blocks(search->bitmap, point_step(at.point, (at.arrival + 3 * turn) % DIRECTIONS)))
      directions |= 1U << slant | 1U << (at.arrival + 2 * turn) % DIRECTIONS;
  }
  return directions;
}

static void expand(JumpSearch *search, uint32_t index, uint64_t key) {
  JumpPoint from = search->points.items[index];
  from.parent = index;
  search->work += JUMP_WORK;
  for (uint32_t directions = directions_from(search, from); directions; directions &= directions - 1) {
    from.arrival = (uint32_t)__builtin_ctz(directions);
    Point step = point_step((Point){0, 0}, from.arrival);
    if (!step.y)
      jump_straight(search, from, true, step.x);
    else if (!step.x)
      jump_straight(search, from, false, step.y);
    else
      jump_diagonally(search, from, key);
  }
}

static void trace(const JumpSearch *search, uint32_t index, RouteSteps *steps) {
  steps->count = 0;
  for (const JumpPoint *to = &search->points.items[index], *from; to != search->points.items; to = from) {
    from = &search->points.items[to->parent];
    int32_t dx = to->point.x - from->point.x;
    int32_t dy = to->point.y - from->point.y;
    steps_prepend(steps, to->arrival, abs(abs(dx) - abs(dy)));
    steps_prepend(steps, direction_of(COMPARE(dx, 0), COMPARE(dy, 0)), LESSER(abs(dx), abs(dy)));
  }
}

int32_t jump_search(JumpSearch *search, const Space *space, TileQuery query, int32_t most_cost,
                    RouteSteps *steps) {
  search->bitmap = &space->graph.bitmap;
  Aim aim = search->aim = query.aim;
  search->window =
      query.is_careful ? box_around(space->terrain, query.from, most_cost / STRAIGHT_COST) : query.window;
  search->goal = box_around(space->terrain, aim.tile, aim.range);
  search->most_cost = most_cost;
  search->points.count = search->queue.count = 0;
  scratch_map_empty(&search->cheapest);
  offer(search, (JumpPoint){point_of(query.from), 0, 0, NO_DIRECTION});
  while (search->queue.count) {
    uint64_t top = queue_pop(&search->queue);
    uint32_t index = ~(uint32_t)top; // of equal keys the newest comes first
    JumpPoint at = search->points.items[index];
    if (scratch_map_get(&search->cheapest, (uint64_t)position_of(at.point)) != index + 1)
      continue;
    if (aim_covers(space->terrain, aim, position_of(at.point))) {
      trace(search, index, steps);
      return at.cost;
    }
    expand(search, index, top >> 32);
  }
  return -1;
}

void jump_search_free(JumpSearch *search) {
  ARRAY_FREE(search->points);
  ARRAY_FREE(search->queue);
  scratch_map_free(&search->cheapest);
}
