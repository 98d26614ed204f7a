// A*, from both ends where there are tolls. A search from one end alone would, when the other lies in danger,
// try every detour that is cheaper than the toll.
#include "server/space/paths/tile_search.h"

#include "server/space/paths/queue.h"

enum { GREED = 16 }; // a search from one end raises its estimates by one part in this
// Among dangers that roam, the distance left counts so many times, and a tile's toll foretells so many more
// like it.
enum { HASTE = 4, TOLLS_TO_COME = 2 };
enum { TIE_BITS = 8, NODES_KEPT = 1 << 16, NO_COST = INT32_MAX };

struct TileNode {
  uint32_t costs[ENDS];   // from each end
  int32_t toll;           // in the units of costs, or BARRED
  uint16_t round;         // all else counts only if this is the search's
  uint8_t arrivals[ENDS]; // the direction in which each end came here, and EXPANDED
};

enum { USUAL_STEPS = 24 }; // which the least allocation has room for anyway
enum { EXPANDED = 2 * DIRECTIONS };

static inline uint32_t index_in_window(const TileSearch *search, Point point) {
  return (uint32_t)((point.y - search->query.window.low.y) * search->width + point.x -
                    search->query.window.low.x);
}

static int32_t toll_of_passing(Tolls *tolls, Point point) {
  uint8_t there = ground_at(&tolls->sim->space->ground, point) & tolls->obstacles;
  int32_t toll = there ? tolls->passing(tolls, point) : 0;
  return toll == BARRED ? BARRED : STRAIGHT_COST * (toll + toll_at(tolls, point));
}

static inline TileNode *node_at(TileSearch *search, uint32_t index, Point point) {
  TileNode *node = &search->nodes[index];
  if (node->round != search->round) {
    Tolls *tolls = search->tolls;
    int32_t toll = tolls->passing ? toll_of_passing(tolls, point) : STRAIGHT_COST * toll_at(tolls, point);
    *node = (TileNode){{NO_COST, NO_COST}, toll, search->round, {0}};
  }
  return node;
}

// Ties go to the tile that is further along.
static inline uint64_t tied_key(int64_t key, int32_t ahead) {
  return (uint64_t)key << TIE_BITS | (uint64_t)LESSER(ahead >> 1, (1 << TIE_BITS) - 1);
}

// The two ends' estimates cancel at every tile, so the sum of their least keys bounds twice the cost of any
// way that is not yet found.
static inline uint64_t key_of(const TileSearch *search, End end, Point point, const TileNode *node) {
  uint32_t cost = node->costs[end];
  int32_t to_target = octile_cost(point, point_of(search->query.aim.tile), search->query.aim.range);
  if (!search->has_two_ends && end == FROM_TARGET)
    return 0;
  if (!search->has_two_ends && !search->tolls->are_fleeting)
    return tied_key(2 * ((int64_t)cost + to_target + to_target / GREED), to_target);
  int32_t to_actor = octile_cost(point, point_of(search->query.from), 0);
  int32_t ahead = end == FROM_ACTOR ? to_target : to_actor;
  int32_t behind = end == FROM_ACTOR ? to_actor : to_target;
  // Dangers that roam spoil the best way within a few steps, so each end hurries and the first way will do.
  if (search->tolls->are_fleeting)
    return tied_key(cost + HASTE * (int64_t)ahead + TOLLS_TO_COME * (int64_t)node->toll, ahead);
  return tied_key(2 * (int64_t)cost + ahead - behind, ahead);
}

// Both ends pay a tile's toll as they enter it, so where they meet it has been paid twice.
__attribute__((always_inline)) static inline void reach(TileSearch *search, End end, Point point,
                                                        uint32_t index, uint32_t cost, uint32_t direction) {
  TileNode *node = &search->nodes[index];
  node->costs[end] = cost;
  node->arrivals[end] = (uint8_t)direction;
  Point low = search->query.window.low;
  uint32_t place = (uint32_t)((point.y - low.y) << search->width_bits | (point.x - low.x));
  queue_push(&search->queues[end], key_of(search, end, point, node) << search->index_bits | place);
  if (node->costs[!end] == NO_COST)
    return;
  uint32_t whole = cost + node->costs[!end] - (uint32_t)node->toll;
  if (whole < search->cost) {
    search->cost = whole;
    search->meeting = point;
  }
}

// What may be passed is entered and left by straight steps.
static inline uint32_t steps_from(const TileSearch *search, Point point) {
  const Tolls *tolls = search->tolls;
  const Ground *ground = &tolls->sim->space->ground;
  uint32_t open = ground_open_around(ground, point, tolls->obstacles);
  if (!tolls->passing)
    return open & uncut_steps(open);
  uint32_t straight = ground_open_around(ground, point, OBSTACLE_WALL) & uncut_steps(0);
  bool is_passing = ground_at(ground, point) & tolls->obstacles && position_of(point) != search->query.from;
  return is_passing ? straight : straight | (open & uncut_steps(open));
}

static inline uint32_t steps_out_of(Box window, Point point) {
  enum { NORTHWARD = 0x83, EASTWARD = 0x0E, SOUTHWARD = 0x38, WESTWARD = 0xE0 };
  return (point.y == window.low.y ? NORTHWARD : 0U) | (point.x == window.high.x ? EASTWARD : 0U) |
         (point.y == window.high.y ? SOUTHWARD : 0U) | (point.x == window.low.x ? WESTWARD : 0U);
}

// False if it is careful and has come to the window's edge.
static inline bool expand(TileSearch *search, End end) {
  uint32_t place = (uint32_t)(queue_pop(&search->queues[end]) & ((UINT64_C(1) << search->index_bits) - 1));
  Box window = search->query.window;
  Point point = {window.low.x + (int32_t)(place & ((1U << search->width_bits) - 1)),
                 window.low.y + (int32_t)(place >> search->width_bits)};
  TileNode *node = &search->nodes[index_in_window(search, point)];
  if (node->arrivals[end] & EXPANDED)
    return true;
  node->arrivals[end] |= EXPANDED;
  search->work++;
  search->expanded[end] = box_union(search->expanded[end], (Box){point, point});
  uint32_t steps = steps_from(search, point);
  uint32_t leaving = steps & steps_out_of(window, point);
  if (leaving && search->query.is_careful)
    return false;
  steps ^= leaving;
  // Which neighbours gain is as good as random, so they are first noted without a branch.
  uint32_t costs[DIRECTIONS];
  uint32_t gaining = 0;
  uint8_t closed = search->tolls->are_fleeting ? EXPANDED : 0; // a search in haste takes no tile twice
#pragma GCC unroll 8
  for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
    if (!(steps >> direction & 1))
      continue;
    Point next = point_step(point, direction);
    const TileNode *neighbour = node_at(search, index_in_window(search, next), next);
    uint32_t cost = node->costs[end] + (uint32_t)(step_cost(direction) + neighbour->toll);
    costs[direction] = LESSER(cost, NO_COST - 1);
    gaining |= (uint32_t)((costs[direction] < neighbour->costs[end]) & (neighbour->toll != BARRED) &
                          !(neighbour->arrivals[end] & closed))
               << direction;
  }
  for (; gaining; gaining &= gaining - 1) {
    uint32_t direction = (uint32_t)__builtin_ctz(gaining);
    Point next = point_step(point, direction);
    reach(search, end, next, index_in_window(search, next), costs[direction], direction);
  }
  return true;
}

static void clear_window(TileSearch *search) {
  size_t count = (size_t)box_size(search->query.window);
  if (count > search->capacity || search->capacity > NODES_KEPT || search->round == UINT16_MAX) {
    free(search->nodes);
    search->capacity = GREATER(count, LESSER(2 * count, NODES_KEPT));
    search->nodes = NEW_ARRAY(TileNode, search->capacity);
    search->round = 0;
  }
  search->round++;
  search->width = search->query.window.high.x - search->query.window.low.x + 1;
  search->width_bits = 32 - __builtin_clz((uint32_t)search->width);
  search->index_bits =
      search->width_bits + 32 -
      __builtin_clz((uint32_t)(search->query.window.high.y - search->query.window.low.y + 1));
  search->queues[FROM_ACTOR].count = search->queues[FROM_TARGET].count = 0;
  search->cost = UINT32_MAX;
}

static void seed_ends(TileSearch *search) {
  const Ground *ground = &search->tolls->sim->space->ground;
  TileQuery query = search->query;
  Point start = point_of(query.from);
  search->nodes[index_in_window(search, start)] = (TileNode){{NO_COST, NO_COST}, 0, search->round, {0}};
  reach(search, FROM_ACTOR, start, index_in_window(search, start), 0, NO_DIRECTION);
  Box box = box_around(ground->terrain, query.aim.tile, query.aim.range);
  search->expanded[FROM_ACTOR] = (Box){start, start};
  search->expanded[FROM_TARGET] = box;
  box = box_intersection(box, query.window);
  for (Point point = box.low; point.y <= box.high.y; point.y++) {
    for (point.x = box.low.x; point.x <= box.high.x; point.x++) {
      bool is_blocked = ground_at(ground, point) & search->tolls->obstacles;
      if ((is_blocked && !search->tolls->passing) ||
          !aim_covers(ground->terrain, query.aim, position_of(point)))
        continue;
      uint32_t index = index_in_window(search, point);
      int32_t toll = node_at(search, index, point)->toll;
      if (toll != BARRED)
        reach(search, FROM_TARGET, point, index, (uint32_t)toll, NO_DIRECTION);
      search->work++;
    }
  }
}

static inline bool may_improve(const TileSearch *search) {
  const Numbers *queues = search->queues;
  int shift = search->index_bits + TIE_BITS;
  if (search->tolls->are_fleeting && search->cost < UINT32_MAX)
    return false;
  uint64_t enough = (uint64_t)good_enough(search->tolls, search->cost);
  return queues[FROM_ACTOR].count && queues[FROM_TARGET].count &&
         ((queues[FROM_ACTOR].items[0] >> shift) + (queues[FROM_TARGET].items[0] >> shift)) / 2 < enough;
}

// An end that is in danger has few tiles open, and its keys rise fast, so the search ends sooner if it goes
// first.
static inline End next_end(const TileSearch *search, End last) {
  if (search->has_two_ends && search->tolls->avoid)
    return search->queues[FROM_TARGET].count < search->queues[FROM_ACTOR].count;
  return search->has_two_ends && !last;
}

static void reverse(RouteSteps *steps) {
  for (uint32_t i = 0; i < steps->count / 2; i++) {
    RouteStep step = steps->items[i];
    steps->items[i] = steps->items[steps->count - 1 - i];
    steps->items[steps->count - 1 - i] = step;
  }
}

static uint32_t arrival_at(const TileSearch *search, End end, Point point) {
  return search->nodes[index_in_window(search, point)].arrivals[end] % EXPANDED;
}

static void add_step(const TileSearch *search, RouteSteps *steps, uint32_t direction, Point to) {
  uint32_t danger = danger_of(search->nodes[index_in_window(search, to)].toll / STRAIGHT_COST);
  ARRAY_PUSH(*steps, (RouteStep)(danger << DIRECTION_BITS | direction));
}

static void trace(const TileSearch *search, RouteSteps *steps) {
  uint32_t arrival;
  steps->count = 0;
  ARRAY_RESERVE(*steps, USUAL_STEPS);
  for (Point point = search->meeting; (arrival = arrival_at(search, FROM_TARGET, point)) != NO_DIRECTION;) {
    point = point_step(point, direction_back(arrival));
    add_step(search, steps, direction_back(arrival), point);
  }
  reverse(steps);
  for (Point point = search->meeting; (arrival = arrival_at(search, FROM_ACTOR, point)) != NO_DIRECTION;) {
    add_step(search, steps, arrival, point);
    point = point_step(point, direction_back(arrival));
  }
}

SearchOutcome tile_search(TileSearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps) {
  search->tolls = tolls;
  search->query = query;
  bool is_target_safe = !tolls->avoid || (tolls->are_fleeting && !toll_at(tolls, point_of(query.aim.tile)));
  search->has_two_ends = !is_target_safe || tolls->passing;
  clear_window(search);
  seed_ends(search);
  // The actor's end goes first, as the other cannot enter a tile that the actor itself blocks.
  End end = FROM_ACTOR;
  do {
    if (!expand(search, end) || (query.most_work && search->work > query.most_work))
      return SEARCH_UNFINISHED;
    end = next_end(search, end);
  } while (may_improve(search));
  if (search->cost == UINT32_MAX)
    return SEARCH_FAILED;
  trace(search, steps);
  return SEARCH_FOUND;
}

void tile_search_free(TileSearch *search) {
  free(search->nodes);
  ARRAY_FREE(search->queues[FROM_ACTOR]);
  ARRAY_FREE(search->queues[FROM_TARGET]);
}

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

// Bresenham's line.
static int32_t walk_line(Tolls *tolls, Point here, Aim aim, RouteSteps *steps) {
  const Ground *ground = &tolls->sim->space->ground;
  Point span = span_to(here, aim);
  Point sign = {COMPARE(position_x(aim.tile), here.x), COMPARE(position_y(aim.tile), here.y)};
  int32_t length = GREATER(span.x, span.y);
  uint32_t straight = span.x > span.y ? direction_of(sign.x, 0) : direction_of(0, sign.y);
  uint32_t diagonal = direction_of(sign.x, sign.y);
  for (int32_t left = length, error = length / 2; left; left--) {
    error += LESSER(span.x, span.y);
    uint32_t direction = error >= length ? diagonal : straight;
    error -= error >= length ? length : 0;
    if (!ground_allows(ground, here, direction, tolls->obstacles) ||
        toll_at(tolls, point_step(here, direction)))
      return -1;
    here = point_step(here, direction);
    if (steps)
      ARRAY_PUSH(*steps, (RouteStep)direction);
  }
  return aim_covers(ground->terrain, aim, position_of(here)) ? octile_cost((Point){0}, span, 0) : -1;
}

int32_t straight_way(Tolls *tolls, Value from, Aim aim, RouteSteps *steps) {
  if (!steps)
    return walk_line(tolls, point_of(from), aim, NULL);
  steps->count = 0;
  ARRAY_RESERVE(*steps, USUAL_STEPS);
  int32_t cost = walk_line(tolls, point_of(from), aim, steps);
  if (cost < 0)
    steps->count = 0;
  reverse(steps);
  return cost;
}
