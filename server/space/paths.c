// A* from both ends. A search from one end alone would, when the other lies in danger, try every detour
// that is cheaper than the toll, across much of the map. The half that starts at the target is kept for
// the next actor who heads there.
#include "server/space/paths.h"

#include "server/space/grid.h"

typedef enum End { FROM_ACTOR, FROM_TARGET, ENDS } End;

typedef struct TileNode {
  int64_t costs[ENDS];    // from each end
  uint32_t rounds[ENDS];  // a cost counts only if this is its end's
  int32_t toll;           // plus one; 0 until it is known
  uint8_t arrivals[ENDS]; // the direction in which each end came here
  bool expanded[ENDS];
} TileNode;

// The nodes of one cell, made when a search first gets there.
typedef struct Patch {
  TileNode nodes[CELL_SIDE * CELL_SIDE];
  size_t cell;
} Patch;

typedef struct OpenTile {
  int64_t key;
  Value tile;
} OpenTile;
typedef ARRAY(OpenTile) TileHeap;

struct Pathfinder {
  Patch **by_cell;
  size_t columns;
  ARRAY(Patch *) patches;
  uint32_t patches_used;
  Tolls *tolls;
  Point actor;
  Point target;
  int32_t range;
  TileHeap heaps[ENDS];
  uint32_t rounds[ENDS];
  int64_t best; // the cost of the cheapest way so far, which leads through `meeting`
  Point meeting;
  uint32_t work;
};

enum { TIE_BITS = 12, PATCHES_KEPT = 2048 };

Pathfinder *pathfinder_new(const Terrain *terrain) {
  Pathfinder *finder = NEW(Pathfinder);
  finder->columns = (size_t)terrain->width / CELL_SIDE + 1;
  finder->by_cell = NEW_ARRAY(Patch *, finder->columns * ((size_t)terrain->height / CELL_SIDE + 1));
  return finder;
}

void pathfinder_free(Pathfinder *finder) {
  EACH(patch, finder->patches)
    free(*patch);
  ARRAY_FREE(finder->patches);
  ARRAY_FREE(finder->heaps[FROM_ACTOR]);
  ARRAY_FREE(finder->heaps[FROM_TARGET]);
  free(finder->by_cell);
  free(finder);
}

uint32_t pathfinder_work(const Pathfinder *finder) {
  return finder->work;
}

static void add_patch(Pathfinder *finder, size_t cell) {
  if (finder->patches_used == finder->patches.count)
    ARRAY_PUSH(finder->patches, NEW(Patch));
  Patch *patch = finder->patches.items[finder->patches_used++];
  *patch = (Patch){.cell = cell};
  finder->by_cell[cell] = patch;
}

static inline TileNode *node_at(Pathfinder *finder, Point point) {
  size_t cell = (size_t)(point.y >> CELL_BITS) * finder->columns + (size_t)(point.x >> CELL_BITS);
  if (!finder->by_cell[cell])
    add_patch(finder, cell);
  return &finder->by_cell[cell]->nodes[(point.y & (CELL_SIDE - 1)) * CELL_SIDE + (point.x & (CELL_SIDE - 1))];
}

static inline int32_t node_toll(Pathfinder *finder, TileNode *node, Point point) {
  if (!node->toll)
    node->toll = toll_at(finder->tolls, point) + 1;
  return node->toll - 1;
}

static inline void heap_rise(OpenTile *items, uint32_t hole, OpenTile opening) {
  for (; hole && opening.key < items[(hole - 1) / 2].key; hole = (hole - 1) / 2)
    items[hole] = items[(hole - 1) / 2];
  items[hole] = opening;
}

static inline void heap_push(TileHeap *heap, OpenTile opening) {
  ARRAY_RESERVE(*heap, heap->count + 1);
  heap_rise(heap->items, heap->count++, opening);
}

// Sinks the hole all the way, which needs no branch that is hard to predict; the last item seldom rises far.
static Value heap_pop(TileHeap *heap) {
  OpenTile *items = heap->items;
  Value top = items[0].tile;
  uint32_t count = --heap->count;
  uint32_t hole = 0;
  for (uint32_t child = 1; child + 1 < count; child = 2 * hole + 1) {
    child += items[child + 1].key < items[child].key;
    items[hole] = items[child];
    hole = child;
  }
  if (2 * hole + 2 == count) {
    items[hole] = items[count - 1];
    hole = count - 1;
  }
  heap_rise(items, hole, items[count]);
  return top;
}

// The cost over open ground of getting within `margin` tiles of `to`.
static inline int32_t estimate(Point from, Point to, int32_t margin) {
  int32_t dx = GREATER(abs(from.x - to.x) - margin, 0);
  int32_t dy = GREATER(abs(from.y - to.y) - margin, 0);
  return STRAIGHT_COST * GREATER(dx, dy) + (DIAGONAL_COST - STRAIGHT_COST) * LESSER(dx, dy);
}

// The two ends' estimates cancel at every tile, so the sum of their least keys bounds twice the cost of any
// way that is not yet found. Ties go to the tile that is further along.
static inline void open_tile(Pathfinder *finder, End end, Point point, int64_t cost) {
  int32_t to_target = estimate(point, finder->target, finder->range);
  int32_t to_actor = estimate(point, finder->actor, 0);
  int32_t ahead = end == FROM_ACTOR ? to_target : to_actor;
  int32_t behind = end == FROM_ACTOR ? to_actor : to_target;
  int64_t key = (2 * cost + ahead - behind) * (1 << TIE_BITS) + LESSER(ahead, (1 << TIE_BITS) - 1);
  heap_push(&finder->heaps[end], (OpenTile){key, position_of(point)});
}

static inline bool improves(const Pathfinder *finder, End end, const TileNode *node, int64_t cost) {
  return (node->rounds[end] != finder->rounds[end]) | (cost < node->costs[end]);
}

// Both ends pay a tile's toll as they enter it, so where they meet it has been paid twice.
static inline void reach(Pathfinder *finder, End end, Point point, TileNode *node, int64_t cost,
                         uint32_t direction) {
  node->rounds[end] = finder->rounds[end];
  node->costs[end] = cost;
  node->arrivals[end] = (uint8_t)direction;
  node->expanded[end] = false;
  open_tile(finder, end, point, cost);
  if (node->rounds[!end] != finder->rounds[!end])
    return;
  int64_t whole = cost + node->costs[!end] - STRAIGHT_COST * node_toll(finder, node, point);
  if (whole < finder->best) {
    finder->best = whole;
    finder->meeting = point;
  }
}

static void expand(Pathfinder *finder, End end) {
  Point point = point_of(heap_pop(&finder->heaps[end]));
  TileNode *node = node_at(finder, point);
  if (node->expanded[end])
    return;
  node->expanded[end] = true;
  finder->work++;
  // Which neighbours gain is as good as random, so they are first noted without a branch.
  TileNode *neighbours[DIRECTIONS];
  int64_t costs[DIRECTIONS];
  uint32_t gaining = 0;
  uint32_t steps = ground_steps(finder->tolls->ground, point);
#pragma GCC unroll 8
  for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
    if (!(steps >> direction & 1))
      continue;
    Point next = point_step(point, direction);
    neighbours[direction] = node_at(finder, next);
    costs[direction] = node->costs[end] + step_cost(direction) +
                       STRAIGHT_COST * node_toll(finder, neighbours[direction], next);
    gaining |= (uint32_t)improves(finder, end, neighbours[direction], costs[direction]) << direction;
  }
  for (; gaining; gaining &= gaining - 1) {
    uint32_t direction = (uint32_t)__builtin_ctz(gaining);
    reach(finder, end, point_step(point, direction), neighbours[direction], costs[direction], direction);
  }
}

void pathfinder_begin(Pathfinder *finder, Tolls *tolls, Aim aim) {
  while (finder->patches_used)
    finder->by_cell[finder->patches.items[--finder->patches_used]->cell] = NULL;
  while (finder->patches.count > PATCHES_KEPT)
    free(finder->patches.items[--finder->patches.count]);
  finder->tolls = tolls;
  finder->actor = finder->target = point_of(aim.tile);
  finder->range = aim.range;
  finder->heaps[FROM_TARGET].count = 0;
  finder->rounds[FROM_ACTOR] = finder->rounds[FROM_TARGET] = 1;
  finder->work = 0;
  Box box = box_around(tolls->ground->terrain, aim.tile, aim.range);
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      if (!(ground_at(tolls->ground, point) & passage_obstacles(PASSAGE_NOW)) &&
          aim_covers(tolls->ground->terrain, aim, position_of(point)))
        reach(finder, FROM_TARGET, point, node_at(finder, point), STRAIGHT_COST * toll_at(tolls, point),
              NO_DIRECTION);
}

// Orders the target's open tiles for a new actor. No push overtakes the item that is being read.
static void aim_at_actor(Pathfinder *finder) {
  TileHeap *heap = &finder->heaps[FROM_TARGET];
  uint32_t count = heap->count;
  heap->count = 0;
  for (uint32_t i = 0; i < count; i++) {
    Point point = point_of(heap->items[i].tile);
    const TileNode *node = node_at(finder, point);
    if (!node->expanded[FROM_TARGET])
      open_tile(finder, FROM_TARGET, point, node->costs[FROM_TARGET]);
  }
}

static bool may_improve(const Pathfinder *finder) {
  const TileHeap *heaps = finder->heaps;
  return heaps[FROM_ACTOR].count && heaps[FROM_TARGET].count &&
         ((heaps[FROM_ACTOR].items[0].key >> TIE_BITS) + (heaps[FROM_TARGET].items[0].key >> TIE_BITS)) / 2 <
             finder->best;
}

static void add_step(Pathfinder *finder, Route *route, uint32_t direction, Point to) {
  uint32_t danger = danger_of(node_toll(finder, node_at(finder, to), to));
  ARRAY_PUSH(*route, (RouteStep)(danger << DIRECTION_BITS | direction));
}

static uint32_t opposite(uint32_t direction) {
  return direction ^ DIRECTIONS / 2;
}

static void reverse(Route *route) {
  for (uint32_t i = 0; i < route->count / 2; i++) {
    RouteStep step = route->items[i];
    route->items[i] = route->items[route->count - 1 - i];
    route->items[route->count - 1 - i] = step;
  }
}

static void trace(Pathfinder *finder, Route *route) {
  uint32_t arrival;
  for (Point point = finder->meeting;
       (arrival = node_at(finder, point)->arrivals[FROM_TARGET]) != NO_DIRECTION;) {
    point = point_step(point, opposite(arrival));
    add_step(finder, route, opposite(arrival), point);
  }
  reverse(route);
  for (Point point = finder->meeting;
       (arrival = node_at(finder, point)->arrivals[FROM_ACTOR]) != NO_DIRECTION;) {
    add_step(finder, route, arrival, point);
    point = point_step(point, opposite(arrival));
  }
}

bool pathfinder_route(Pathfinder *finder, Value from, uint32_t others, Route *route) {
  route->count = 0;
  finder->actor = point_of(from);
  finder->best = INT64_MAX;
  finder->rounds[FROM_ACTOR]++;
  finder->heaps[FROM_ACTOR].count = 0;
  TileNode *start = node_at(finder, finder->actor);
  reach(finder, FROM_ACTOR, finder->actor, start, 0, NO_DIRECTION);
  if (!start->expanded[FROM_TARGET]) {
    aim_at_actor(finder);
    // The actor's end goes first, as the other cannot enter a tile that the actor itself blocks. The more
    // actors there are to come, the more of the work is done at the end that they share.
    uint32_t turn = 0;
    do
      expand(finder, turn++ % (others + 2) ? FROM_TARGET : FROM_ACTOR);
    while (may_improve(finder));
  }
  if (finder->best == INT64_MAX)
    return false;
  trace(finder, route);
  return true;
}

// How far along a line of `length` steps one has come, on an axis on which it spans `extent`.
static int32_t progress(int32_t extent, int32_t step, int32_t length) {
  return (abs(extent) * step + length / 2) / length * COMPARE(extent, 0);
}

bool route_straight(Tolls *tolls, Value from, Aim aim, Route *route) {
  Point start = point_of(from);
  int32_t dx = position_x(aim.tile) - start.x;
  int32_t dy = position_y(aim.tile) - start.y;
  dx -= COMPARE(dx, 0) * (aim.range == 1);
  dy -= COMPARE(dy, 0) * (aim.range == 1);
  int32_t length = GREATER(abs(dx), abs(dy));
  route->count = 0;
  Point here = start;
  for (int32_t step = 1; !aim_covers(tolls->ground->terrain, aim, position_of(here)); step++) {
    if (step > length) {
      route->count = 0;
      return false;
    }
    Point next = {start.x + progress(dx, step, length), start.y + progress(dy, step, length)};
    uint32_t direction = direction_of(next.x - here.x, next.y - here.y);
    if (!ground_allows(tolls->ground, here, direction) || toll_at(tolls, next)) {
      route->count = 0;
      return false;
    }
    ARRAY_PUSH(*route, (RouteStep)direction);
    here = next;
  }
  reverse(route);
  return true;
}
