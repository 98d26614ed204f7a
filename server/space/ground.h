// Which tiles are blocked, and which of the others are joined by a way, kept up as obstacles come and go.
#pragma once
#include "server/space/regions.h"

typedef enum Obstacle {
  OBSTACLE_WALL = 1,
  OBSTACLE_FIXED = 2,   // always solid, and no walker: a tree
  OBSTACLE_BARRIER = 4, // a shut door, or a walker who stands still and cannot be pushed
  OBSTACLE_WALKER = 8,  // makes way or moves on, so that ways lead through it
  ANY_OBSTACLE = 15,
} Obstacle;

// Whether to take the map as it is, without its barriers, or with only its walls.
typedef enum Passage { PASSAGE_NOW, PASSAGE_CLEARED, PASSAGE_BARE, PASSAGES } Passage;

typedef struct Ground {
  const Terrain *terrain;
  uint8_t *obstacles;
  Regions *regions[PASSAGES]; // where there can be no barrier, the first two are one
} Ground;

void ground_init(Ground *ground, const Terrain *terrain, bool has_barriers);
void ground_free(Ground *ground);
// Replaces what blocks a tile, but for a wall. Returns whether that joined two regions.
bool ground_set(Ground *ground, Value tile, uint8_t obstacles);
// Whether there is a way to a tile that the aim covers. What blocks `from` does not matter.
bool ground_has_way(const Ground *ground, Passage passage, Value from, Aim aim);
// The open tiles of a cluster.
Mask ground_mask(const Ground *ground, Point corner, Passage passage);

static inline uint8_t passage_obstacles(Passage passage) {
  return (OBSTACLE_WALL | OBSTACLE_FIXED | OBSTACLE_BARRIER) >> passage;
}

// The map's edge is a wall.
static inline uint8_t ground_at(const Ground *ground, Point point) {
  return on_map(ground->terrain, point) ? ground->obstacles[tile_index(ground->terrain, point)]
                                        : OBSTACLE_WALL;
}

// A bit for each direction in which the neighbour has none of these obstacles.
static inline uint32_t ground_open_around(const Ground *ground, Point point, uint8_t obstacles) {
  const Terrain *terrain = ground->terrain;
  uint32_t open = 0;
  if (point.x < 1 || point.y < 1 || point.x >= terrain->width - 1 || point.y >= terrain->height - 1) {
    for (uint32_t direction = 0; direction < DIRECTIONS; direction++)
      open |= (uint32_t) !(ground_at(ground, point_step(point, direction)) & obstacles) << direction;
    return open;
  }
  const uint8_t *west = &ground->obstacles[tile_index(terrain, (Point){point.x - 1, point.y})];
  const uint8_t *here = &ground->obstacles[tile_index(terrain, point)];
  const uint8_t *east = &ground->obstacles[tile_index(terrain, (Point){point.x + 1, point.y})];
  uint8_t around[DIRECTIONS] = {here[-STRIP], east[-STRIP], east[0], east[STRIP],
                                here[STRIP],  west[STRIP],  west[0], west[-STRIP]};
#pragma GCC unroll 8
  for (uint32_t direction = 0; direction < DIRECTIONS; direction++)
    open |= (uint32_t) !(around[direction] & obstacles) << direction;
  return open;
}

// Of such bits, those of the steps that cut no corner.
static inline uint32_t uncut_steps(uint32_t open) {
  enum { STRAIGHT_BITS = 0x55 };
  return STRAIGHT_BITS | (open << 1 & (open >> 1 | open << (DIRECTIONS - 1)));
}

// A bit for each direction in which one can step without anyone making way.
static inline uint32_t ground_free_steps(const Ground *ground, Point point) {
  uint32_t open = ground_open_around(ground, point, ANY_OBSTACLE);
  return open & uncut_steps(open);
}

// Whether none of these obstacles blocks the step.
static inline bool ground_allows(const Ground *ground, Point from, uint32_t direction, uint8_t obstacles) {
  Point to = point_step(from, direction);
  uint8_t there = ground_at(ground, to);
  if (direction % 2)
    there |= ground_at(ground, (Point){from.x, to.y}) | ground_at(ground, (Point){to.x, from.y});
  return !(there & obstacles);
}
