// Greedy best-first search. It takes each tile as it first comes to it, and the first way that it finds.
// A target in danger is searched from too, or the actor would try every detour that is cheaper than the toll.
#include "server/space/paths/greedy_search.h"

#include "server/space/paths/queue.h"

// The distance left counts so many times, and a tile's toll foretells so many more like it.
enum { WEIGHT = 8, TOLLS_TO_COME = 2 };
enum { INDEX_BITS = 28, FETCHED_RADIUS = 7 };
#define NOWHERE UINT64_MAX
// Each end has half a byte: 0, or one more than the direction in which it came.
enum { ARRIVAL_BITS = 4, ORIGIN = NO_DIRECTION + 1, ARRIVAL_MASK = (1 << ARRIVAL_BITS) - 1 };

static inline uint8_t *arrivals_at(const GreedySearch *search, Point point) {
  Point low = search->query.window.low;
  return &search->arrivals.items[(point.y - low.y + 1) * search->width + point.x - low.x + 1];
}

static inline uint32_t arrival_of(uint8_t arrivals, End end) {
  return (uint32_t)arrivals >> end * ARRIVAL_BITS & ARRIVAL_MASK;
}

// Where an end is heading.
static inline Aim aim_from(const GreedySearch *search, End end) {
  return end == FROM_ACTOR ? search->query.aim : (Aim){search->query.from, 0};
}

// `cost` does not have the tile's toll yet. There must be room for the node.
__attribute__((always_inline)) static inline uint64_t add_node(GreedySearch *search, Aim aim, Point point,
                                                               int64_t cost) {
  int64_t toll = (int64_t)STRAIGHT_COST * toll_at(search->tolls, point);
  int64_t key =
      cost + (1 + TOLLS_TO_COME) * toll + WEIGHT * octile_cost(point, point_of(aim.tile), aim.range);
  search->nodes.items[search->nodes.count++] = (GreedyNode){point, cost + toll};
  return (uint64_t)key << INDEX_BITS | ((1U << INDEX_BITS) - search->nodes.count);
}

// The least is kept out of the queue, as it is likely to be the next.
static inline void add_to_frontier(Frontier *frontier, uint64_t item) {
  if (frontier->least != NOWHERE)
    queue_push(&frontier->others, GREATER(item, frontier->least));
  frontier->least = LESSER(item, frontier->least);
}

static inline uint32_t frontier_size(const Frontier *frontier) {
  return frontier->others.count + (frontier->least != NOWHERE);
}

// A bit for each direction in which the end has not been.
static inline uint32_t fresh_around(const GreedySearch *search, End end, const uint8_t *here) {
  uint32_t fresh = 0;
#pragma GCC unroll 8
  for (uint32_t direction = 0; direction < DIRECTIONS; direction++)
    fresh |= (uint32_t) !(here[search->offsets[direction]] & ARRIVAL_MASK << end * ARRIVAL_BITS) << direction;
  return fresh;
}

// Sets `meeting` if it has found a way.
static SearchOutcome expand(GreedySearch *search, End end, Point *meeting) {
  Frontier *frontier = &search->frontiers[end];
  GreedyNode from = search->nodes.items[~frontier->least & ((1U << INDEX_BITS) - 1)];
  uint32_t open = bitmap_open_around(search->bitmap, from.point);
  uint32_t steps = open & uncut_steps(open);
  uint32_t leaving = steps & steps_out_of(search->query.window, from.point);
  search->work++;
  if (leaving && search->query.is_careful)
    return SEARCH_FAILED;
  uint8_t *here = arrivals_at(search, from.point);
  steps = (steps ^ leaving) & fresh_around(search, end, here);
  ARRAY_RESERVE(search->nodes, search->nodes.count + DIRECTIONS);
  frontier->least = NOWHERE;
  uint64_t best_meeting = NOWHERE;
  for (Aim aim = aim_from(search, end); steps; steps &= steps - 1) {
    uint32_t direction = (uint32_t)__builtin_ctz(steps);
    Point next = point_step(from.point, direction);
    uint8_t *arrivals = here + search->offsets[direction];
    uint64_t item = add_node(search, aim, next, from.cost + step_cost(direction));
    if (*arrivals && item < best_meeting) {
      best_meeting = item;
      *meeting = next;
    }
    *arrivals |= (uint8_t)((direction + 1) << end * ARRIVAL_BITS);
    add_to_frontier(frontier, item);
  }
  if (frontier->least != NOWHERE)
    frontier->least = queue_exchange(&frontier->others, frontier->least);
  else if (frontier->others.count)
    frontier->least = queue_pop(&frontier->others);
  return best_meeting != NOWHERE ? SEARCH_FOUND : SEARCH_UNFINISHED;
}

static void seed(GreedySearch *search, End end, Point point, bool is_searched_from) {
  *arrivals_at(search, point) |= (uint8_t)(ORIGIN << end * ARRIVAL_BITS);
  ARRAY_RESERVE(search->nodes, search->nodes.count + 1);
  if (is_searched_from)
    add_to_frontier(&search->frontiers[end], add_node(search, aim_from(search, end), point, 0));
}

static void seed_ends(GreedySearch *search, bool has_two_ends) {
  const Terrain *terrain = search->tolls->terrain;
  TileQuery query = search->query;
  search->width = query.window.high.x - query.window.low.x + 3;
  search->arrivals.count = search->nodes.count = 0;
  for (End end = 0; end < ENDS; end++) {
    search->frontiers[end].least = NOWHERE;
    search->frontiers[end].others.count = 0;
  }
  for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
    Point step = point_step((Point){0, 0}, direction);
    search->offsets[direction] = step.y * search->width + step.x;
  }
  ARRAY_RESIZE(search->arrivals, (uint32_t)(search->width * (query.window.high.y - query.window.low.y + 3)));
  seed(search, FROM_ACTOR, point_of(query.from), true);
  Box box = box_intersection(box_around(terrain, query.aim.tile, query.aim.range), query.window);
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++, search->work++)
      if (!bitmap_blocks(search->bitmap, point) && aim_covers(terrain, query.aim, position_of(point)))
        seed(search, FROM_TARGET, point, has_two_ends);
}

// Returns its cost.
static int64_t add_step(GreedySearch *search, RouteSteps *steps, uint32_t direction, Point to) {
  int32_t toll = toll_at(search->tolls, to);
  ARRAY_PUSH(*steps, route_step(direction, toll));
  return step_cost(direction) + (int64_t)STRAIGHT_COST * toll;
}

static int64_t trace(GreedySearch *search, Point meeting, RouteSteps *steps) {
  int64_t cost = 0;
  uint32_t arrival;
  steps->count = 0;
  ARRAY_RESERVE(*steps, USUAL_STEPS);
  for (Point point = meeting; (arrival = arrival_of(*arrivals_at(search, point), FROM_TARGET)) != ORIGIN;) {
    point = point_step(point, direction_back(arrival - 1));
    cost += add_step(search, steps, direction_back(arrival - 1), point);
  }
  steps_reverse(steps);
  for (Point point = meeting; (arrival = arrival_of(*arrivals_at(search, point), FROM_ACTOR)) != ORIGIN;) {
    cost += add_step(search, steps, arrival - 1, point);
    point = point_step(point, direction_back(arrival - 1));
  }
  return cost;
}

int64_t greedy_search(GreedySearch *search, Tolls *tolls, TileQuery query, RouteSteps *steps) {
  search->tolls = tolls;
  search->query = query;
  search->bitmap = &tolls->sim->space->graph.bitmap;
  if (tolls->layer) {
    layer_prefetch(tolls->layer, tolls->terrain, box_around(tolls->terrain, query.from, FETCHED_RADIUS));
    layer_prefetch(tolls->layer, tolls->terrain, box_around(tolls->terrain, query.aim.tile, FETCHED_RADIUS));
  }
  bool has_two_ends = toll_at(tolls, point_of(query.aim.tile));
  seed_ends(search, has_two_ends);
  const Frontier *frontiers = search->frontiers;
  Point meeting = point_of(query.from);
  SearchOutcome outcome =
      arrival_of(*arrivals_at(search, meeting), FROM_TARGET) ? SEARCH_FOUND : SEARCH_UNFINISHED;
  // The actor's end goes first, as the other cannot enter a tile that the actor itself blocks. After that it
  // is the one with fewer tiles open, which is likely to be the one in danger.
  for (End end = FROM_ACTOR; outcome == SEARCH_UNFINISHED && frontiers[end].least != NOWHERE;) {
    outcome = expand(search, end, &meeting);
    end = has_two_ends && frontier_size(&frontiers[FROM_TARGET]) < frontier_size(&frontiers[FROM_ACTOR]);
  }
  return outcome == SEARCH_FOUND ? trace(search, meeting, steps) : -1;
}

void greedy_search_free(GreedySearch *search) {
  ARRAY_FREE(search->arrivals);
  ARRAY_FREE(search->nodes);
  ARRAY_FREE(search->frontiers[FROM_ACTOR].others);
  ARRAY_FREE(search->frontiers[FROM_TARGET].others);
}
