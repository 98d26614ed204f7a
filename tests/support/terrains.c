#include "tests/support/terrains.h"

#include "server/space/paths/queue.h"

static void fill(Terrain *terrain, Box box, bool is_wall) {
  box = box_intersection(box, (Box){{0, 0}, {terrain->width - 1, terrain->height - 1}});
  for (int32_t y = box.low.y; y <= box.high.y; y++)
    for (int32_t x = box.low.x; x <= box.high.x; x++)
      terrain->walls[y * terrain->width + x] = is_wall;
}

static void strew(Terrain *terrain, Random *random, int32_t count, int32_t size) {
  while (count--) {
    Point low = {.x = random_below(random, terrain->width)};
    low.y = random_below(random, terrain->height);
    int32_t width = random_below(random, size);
    fill(terrain, (Box){low, {low.x + width, low.y + random_below(random, size)}}, true);
  }
}

static Box chamber(Point cell, int32_t size) {
  Point low = {cell.x * (size + 1), cell.y * (size + 1)};
  return (Box){low, {low.x + size - 1, low.y + size - 1}};
}

static void dig_rooms(Terrain *terrain, Random *random, int32_t size) {
  for (Point cell = {0}; cell.y * (size + 1) < terrain->height; cell.y++) {
    for (cell.x = 0; cell.x * (size + 1) < terrain->width; cell.x++) {
      Box room = chamber(cell, size);
      Point east = {room.high.x + 1, room.low.y + random_below(random, size)};
      Point south = {room.low.x + random_below(random, size), room.high.y + 1};
      fill(terrain, room, false);
      fill(terrain, (Box){east, east}, !random_below(random, 4));
      fill(terrain, (Box){south, south}, !random_below(random, 4));
    }
  }
}

// Depth first, which gives the longest ways.
static void dig_maze(Terrain *terrain, Random *random, int32_t size) {
  ARRAY(Point) trail = {0};
  ARRAY_PUSH(trail, (Point){0, 0});
  while (trail.count) {
    Point cell = ARRAY_LAST(trail);
    uint32_t before = trail.count;
    uint32_t first = (uint32_t)random_below(random, 4);
    for (uint32_t turn = 0; turn < 4 && trail.count == before; turn++) {
      Point next = point_step(cell, (first + turn) % 4 * 2);
      Box room = chamber(next, size);
      if (on_map(terrain, room.low) && terrain->walls[room.low.y * terrain->width + room.low.x]) {
        fill(terrain, box_union(chamber(cell, size), room), false);
        ARRAY_PUSH(trail, next);
      }
    }
    trail.count -= trail.count == before;
  }
  ARRAY_FREE(trail);
}

Terrain terrain_generate(Landscape landscape, Random *random, int32_t width, int32_t height, int32_t grain) {
  int32_t tiles = width * height;
  Terrain terrain = {width, height, NEW_ARRAY(uint8_t, (size_t)tiles)};
  memset(terrain.walls, landscape == LANDSCAPE_ROOMS || landscape == LANDSCAPE_MAZE, (size_t)tiles);
  if (landscape == LANDSCAPE_RUBBLE)
    strew(&terrain, random, (int32_t)((int64_t)tiles * grain / 100), 1);
  else if (landscape == LANDSCAPE_ROCKS)
    strew(&terrain, random, tiles / grain / grain, grain);
  else if (landscape == LANDSCAPE_ROOMS)
    dig_rooms(&terrain, random, grain);
  else
    dig_maze(&terrain, random, grain);
  terrain.walls[0] = false;
  return terrain;
}

Sim *map_open_on(const char *yaml, const Terrain *terrain, uint32_t threads) {
  Buffer text = {0};
  buffer_format(&text, "%s\nmap:\n  rows:\n", yaml);
  for (int32_t y = 0; y < terrain->height; y++) {
    buffer_add(&text, "    - \"");
    for (int32_t x = 0; x < terrain->width; x++)
      buffer_add(&text, terrain->walls[y * terrain->width + x] ? "#" : ".");
    buffer_add(&text, "\"\n");
  }
  Sim *sim = map_open(text.data, 1, threads);
  buffer_free(&text);
  return sim;
}

PlainSearch plain_search_new(const Terrain *terrain) {
  size_t tiles = (size_t)terrain->width * (size_t)terrain->height;
  PlainSearch search = {terrain, NEW_ARRAY(int32_t, tiles), NEW_ARRAY(bool, tiles),
                        NEW_ARRAY(int32_t, tiles)};
  for (size_t i = 0; terrain->walls && i < tiles; i++)
    search.tolls[i] = terrain->walls[i] ? PLAIN_BLOCKED : 0;
  return search;
}

void plain_search_free(PlainSearch *search) {
  free(search->tolls);
  free(search->is_narrow);
  free(search->costs);
}

static bool is_open(const PlainSearch *search, Point point, bool diagonally) {
  int32_t index = point.y * search->terrain->width + point.x;
  return on_map(search->terrain, point) && search->tolls[index] != PLAIN_BLOCKED &&
         !(diagonally && search->is_narrow[index]);
}

void plain_search_from(PlainSearch *search, Value start) {
  const Terrain *terrain = search->terrain;
  for (int32_t i = 0; i < terrain->width * terrain->height; i++)
    search->costs[i] = PLAIN_UNREACHED;
  search->costs[plain_index(terrain, start)] = 0;
  Numbers open = {0};
  queue_push(&open, pair_key(0, start));
  while (open.count) {
    uint64_t top = queue_pop(&open);
    Point from = point_of((Value)top);
    int32_t cost = (int32_t)(top >> 32);
    for (uint32_t direction = 0;
         cost == search->costs[plain_index(terrain, (Value)top)] && direction < DIRECTIONS; direction++) {
      Point to = point_step(from, direction);
      if (!is_open(search, to, direction % 2) ||
          (direction % 2 &&
           !((!cost || is_open(search, from, true)) && is_open(search, (Point){from.x, to.y}, true) &&
             is_open(search, (Point){to.x, from.y}, true))))
        continue;
      int32_t index = plain_index(terrain, position_of(to));
      int32_t further = cost + step_cost(direction) + STRAIGHT_COST * search->tolls[index];
      if (further < search->costs[index]) {
        search->costs[index] = further;
        queue_push(&open, pair_key(further, position_of(to)));
      }
    }
  }
  ARRAY_FREE(open);
}

int32_t plain_search_cost(const PlainSearch *search, Aim aim) {
  int32_t least = PLAIN_UNREACHED;
  Box box = box_around(search->terrain, aim.tile, aim.range);
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      if (aim_covers(search->terrain, aim, position_of(point)))
        least = LESSER(least, search->costs[plain_index(search->terrain, position_of(point))]);
  return least;
}
