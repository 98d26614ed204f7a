// A* from both ends. A search from one end alone would, when the other lies in danger, try every detour that
// is cheaper than the toll.
#include "server/space/paths/tile_search.h"

#include "server/space/paths/queue.h"

enum { TIE_BITS = 8, NODES_KEPT = 1 << 16, NO_COST = INT32_MAX };

struct TileNode {
  uint32_t costs[ENDS];   // from each end
  int32_t toll;           // in the units of costs, or BARRED
  uint16_t round;         // all else counts only if this is the search's
  uint8_t arrivals[ENDS]; // the direction in which each end came here, and EXPANDED
};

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

// The two ends' estimates cancel at every tile, so the sum of their least keys bounds twice the cost of any
// way that is not yet found. Ties go to the tile that is further along.
static inline uint64_t key_of(const TileSearch *search, End end, Point point, uint32_t cost) {
  int32_t to_target = octile_cost(point, point_of(search->query.aim.tile), search->query.aim.range);
  int32_t to_actor = octile_cost(point, point_of(search->query.from), 0);
  int32_t ahead = end == FROM_ACTOR ? to_target : to_actor;
  int32_t behind = end == FROM_ACTOR ? to_actor : to_target;
  return (uint64_t)(2 * (int64_t)cost + ahead - behind) << TIE_BITS |
         (uint64_t)LESSER(ahead >> 1, (1 << TIE_BITS) - 1);
}

// Both ends pay a tile's toll as they enter it, so where they meet it has been paid twice.
__attribute__((always_inline)) static inline void reach(TileSearch *search, End end, Point point,
                                                        uint32_t index, uint32_t cost, uint32_t direction) {
  TileNode *node = &search->nodes[index];
  node->costs[end] = cost;
  node->arrivals[end] = (uint8_t)direction;
  Point low = search->query.window.low;
  uint32_t place = (uint32_t)((point.y - low.y) << search->width_bits | (point.x - low.x));
  queue_push(&search->queues[end], key_of(search, end, point, cost) << search->index_bits | place);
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
#pragma GCC unroll 8
  for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
    if (!(steps >> direction & 1))
      continue;
    Point next = point_step(point, direction);
    const TileNode *neighbour = node_at(search, index_in_window(search, next), next);
    uint32_t cost = node->costs[end] + (uint32_t)(step_cost(direction) + neighbour->toll);
    costs[direction] = LESSER(cost, NO_COST - 1);
    gaining |= (uint32_t)((costs[direction] < neighbour->costs[end]) & (neighbour->toll != BARRED))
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
  uint64_t enough = (uint64_t)good_enough(search->tolls, search->cost);
  return queues[FROM_ACTOR].count && queues[FROM_TARGET].count &&
         ((queues[FROM_ACTOR].items[0] >> shift) + (queues[FROM_TARGET].items[0] >> shift)) / 2 < enough;
}

// An end that is in danger has few tiles open, and its keys rise fast, so the search ends sooner if it goes
// first.
static inline End next_end(const TileSearch *search, End last) {
  if (search->tolls->avoid)
    return search->queues[FROM_TARGET].count < search->queues[FROM_ACTOR].count;
  return !last;
}

static uint32_t arrival_at(const TileSearch *search, End end, Point point) {
  return search->nodes[index_in_window(search, point)].arrivals[end] % EXPANDED;
}

static void add_step(const TileSearch *search, RouteSteps *steps, uint32_t direction, Point to) {
  ARRAY_PUSH(*steps, route_step(direction, search->nodes[index_in_window(search, to)].toll / STRAIGHT_COST));
}

static void trace(const TileSearch *search, RouteSteps *steps) {
  uint32_t arrival;
  steps->count = 0;
  ARRAY_RESERVE(*steps, USUAL_STEPS);
  for (Point point = search->meeting; (arrival = arrival_at(search, FROM_TARGET, point)) != NO_DIRECTION;) {
    point = point_step(point, direction_back(arrival));
    add_step(search, steps, direction_back(arrival), point);
  }
  steps_reverse(steps);
  for (Point point = search->meeting; (arrival = arrival_at(search, FROM_ACTOR, point)) != NO_DIRECTION;) {
    add_step(search, steps, arrival, point);
    point = point_step(point, direction_back(arrival));
  }
}

SearchOutcome tile_search(TileSearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps) {
  search->tolls = tolls;
  search->query = query;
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
