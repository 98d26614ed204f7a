// No step cuts a corner, so two tiles are joined exactly if straight steps join them.
#include "server/space/ground.h"

enum { SIDES = 4, MARK_SHIFT = 4 };

typedef ARRAY(Value) Tiles;

// Spreads from one side of a tile. While it does, the tiles that it has reached carry its number in the
// upper bits of their obstacles.
typedef struct Flood {
  Tiles reached;
  uint32_t spread; // how many of them it has gone on from
  uint32_t leader; // shared by floods that have met
} Flood;

typedef struct Race {
  Ground *ground;
  uint8_t obstacles;
  Flood floods[SIDES];
  uint32_t count;
} Race;

static void flood_reach(Race *race, uint32_t number, Point point) {
  uint8_t there = ground_at(race->ground, point);
  if (there & race->obstacles)
    return;
  uint32_t mark = there >> MARK_SHIFT;
  if (!mark) {
    race->ground->obstacles[tile_index(race->ground->terrain, point)] |=
        (uint8_t)((number + 1) << MARK_SHIFT);
    ARRAY_PUSH(race->floods[number].reached, position_of(point));
    return;
  }
  uint32_t other = race->floods[mark - 1].leader;
  uint32_t own = race->floods[number].leader;
  for (uint32_t i = 0; other != own && i < race->count; i++)
    if (race->floods[i].leader == other)
      race->floods[i].leader = own;
}

static void race_enter(Race *race, Point start) {
  uint32_t number = race->count++;
  race->floods[number].leader = number;
  flood_reach(race, number, start);
}

static void flood_spread(Race *race, uint32_t number) {
  Flood *flood = &race->floods[number];
  if (flood->spread == flood->reached.count)
    return;
  Point from = point_of(flood->reached.items[flood->spread++]);
  for (uint32_t direction = 0; direction < DIRECTIONS; direction += 2)
    flood_reach(race, number, point_step(from, direction));
}

// Spreads the floods in turn until at most one region is unfinished, and returns the leader of that one
// or of any. So the work is that of the smaller regions, however large the largest.
static uint32_t race_run(Race *race) {
  for (;;) {
    uint32_t unfinished = 0;
    for (uint32_t i = 0; i < race->count; i++)
      if (race->floods[i].spread < race->floods[i].reached.count)
        unfinished |= 1U << race->floods[i].leader;
    if (!(unfinished & (unfinished - 1)))
      return unfinished ? (uint32_t)__builtin_ctz(unfinished) : race->floods[0].leader;
    for (uint32_t i = 0; i < race->count; i++)
      flood_spread(race, i);
  }
}

// Gives the tiles of each leader but the winner that leader's region.
static void race_finish(Race *race, uint32_t *regions, uint32_t winner, const uint32_t *region_by_leader) {
  for (uint32_t i = 0; i < race->count; i++) {
    Flood *flood = &race->floods[i];
    EACH(tile, flood->reached) {
      size_t index = tile_index(race->ground->terrain, point_of(*tile));
      race->ground->obstacles[index] &= (1 << MARK_SHIFT) - 1;
      if (flood->leader != winner)
        regions[index] = region_by_leader[flood->leader];
    }
    ARRAY_FREE(flood->reached);
  }
}

// The tile has just been blocked.
static void split(Ground *ground, Passage passage, Point point) {
  Race race = {.ground = ground, .obstacles = passage_obstacles(passage)};
  uint32_t open = ground_open_around(ground, point, race.obstacles);
  uint32_t corners = open & uncut_steps(open);
  Point starts[SIDES];
  uint32_t count = 0;
  for (uint32_t side = 0; side < DIRECTIONS; side += 2)
    if (open >> side & 1 && !(corners >> (side + 1) & 1)) // else the next side round stands for it
      starts[count++] = point_step(point, side);
  if (count < 2)
    return;
  uint32_t fresh[SIDES];
  for (uint32_t i = 0; i < count; i++) {
    race_enter(&race, starts[i]);
    fresh[i] = ++ground->last_region;
  }
  race_finish(&race, ground->regions[passage], race_run(&race), fresh);
}

// The tile is about to be opened. Returns whether it joins regions.
static bool join(Ground *ground, Passage passage, Point point) {
  Race race = {.ground = ground, .obstacles = passage_obstacles(passage)};
  uint32_t *regions = ground->regions[passage];
  uint32_t found[SIDES] = {0};
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    Point neighbour = point_step(point, side);
    if (ground_at(ground, neighbour) & race.obstacles)
      continue;
    uint32_t region = regions[tile_index(ground->terrain, neighbour)];
    bool known = false;
    for (uint32_t i = 0; i < race.count; i++)
      known |= found[i] == region;
    if (!known) {
      found[race.count] = region;
      race_enter(&race, neighbour);
    }
  }
  uint32_t winner = race_run(&race);
  uint32_t region = race.count ? found[winner] : ++ground->last_region;
  race_finish(&race, regions, winner, (uint32_t[SIDES]){region, region, region, region});
  regions[tile_index(ground->terrain, point)] = region;
  return race.count > 1;
}

static uint32_t passages_kept(const Ground *ground) {
  return ground->regions[PASSAGE_NOW] == ground->regions[PASSAGE_CLEARED] ? 1 : PASSAGES;
}

bool ground_set(Ground *ground, Value tile, uint8_t obstacles) {
  Point point = point_of(tile);
  uint8_t *stored = &ground->obstacles[tile_index(ground->terrain, point)];
  uint8_t before = *stored;
  uint8_t after = obstacles | (before & OBSTACLE_WALL);
  bool joined = false;
  for (Passage passage = 0; passage < passages_kept(ground); passage++)
    if (before & passage_obstacles(passage) && !(after & passage_obstacles(passage)))
      joined |= join(ground, passage, point);
  *stored = after;
  for (Passage passage = 0; passage < passages_kept(ground); passage++)
    if (!(before & passage_obstacles(passage)) && after & passage_obstacles(passage))
      split(ground, passage, point);
  return joined;
}

// The regions into which one can step from a tile.
typedef struct Sides {
  uint32_t regions[SIDES];
  uint32_t count;
} Sides;

static uint32_t region_at(const Ground *ground, Passage passage, Point point) {
  return ground_at(ground, point) & passage_obstacles(passage)
             ? UINT32_MAX
             : ground->regions[passage][tile_index(ground->terrain, point)];
}

static bool box_has_way(const Ground *ground, Passage passage, const Sides *sides, Aim aim, Box box) {
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      for (uint32_t i = 0; i < sides->count; i++)
        if (region_at(ground, passage, point) == sides->regions[i] &&
            aim_covers(ground->terrain, aim, position_of(point)))
          return true;
  return false;
}

bool ground_has_way(const Ground *ground, Passage passage, Value from, Aim aim) {
  Sides sides = {0};
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    uint32_t region = region_at(ground, passage, point_step(point_of(from), side));
    if (region != UINT32_MAX)
      sides.regions[sides.count++] = region;
  }
  return aim_covers(ground->terrain, aim, from) ||
         box_has_way(ground, passage, &sides, aim,
                     box_around(ground->terrain, aim.tile, LESSER(aim.range, 1))) ||
         (aim.range > 1 &&
          box_has_way(ground, passage, &sides, aim, box_around(ground->terrain, aim.tile, aim.range)));
}

int32_t ground_enclosure(const Ground *ground, Value from, uint32_t most) {
  Map seen = {0};
  Tiles open = {0};
  int32_t radius = 0;
  ARRAY_PUSH(open, from);
  while (open.count && seen.count <= most) {
    Value tile = open.items[--open.count];
    radius = GREATER(radius, tile_distance(from, tile) + 1);
    for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
      Point next = point_step(point_of(tile), side);
      if (ground_at(ground, next) & passage_obstacles(PASSAGE_CLEARED) ||
          map_get(&seen, (uint64_t)position_of(next)))
        continue;
      map_put(&seen, (uint64_t)position_of(next), true);
      ARRAY_PUSH(open, position_of(next));
    }
  }
  radius = open.count ? -1 : radius;
  map_free(&seen);
  ARRAY_FREE(open);
  return radius;
}

static void number_region(Ground *ground, Point start, Tiles *open) {
  uint32_t region = ++ground->last_region;
  ARRAY_PUSH(*open, position_of(start));
  ground->regions[PASSAGE_NOW][tile_index(ground->terrain, start)] = region;
  while (open->count) {
    Point from = point_of(open->items[--open->count]);
    for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
      Point to = point_step(from, side);
      if (!ground_at(ground, to) && !ground->regions[PASSAGE_NOW][tile_index(ground->terrain, to)]) {
        ground->regions[PASSAGE_NOW][tile_index(ground->terrain, to)] = region;
        ARRAY_PUSH(*open, position_of(to));
      }
    }
  }
}

static void lay_walls(Ground *ground) {
  const Terrain *terrain = ground->terrain;
  const uint8_t *wall = terrain->walls;
  for (int32_t y = 0; y < terrain->height; y++)
    for (int32_t x = 0; x < terrain->width; x++)
      ground->obstacles[tile_index(terrain, (Point){x, y})] = *wall++ ? OBSTACLE_WALL : 0;
  Tiles open = {0};
  for (int32_t y = 0; y < terrain->height; y++) {
    for (int32_t x = 0; x < terrain->width; x++) {
      size_t index = tile_index(terrain, (Point){x, y});
      if (!ground->obstacles[index] && !ground->regions[PASSAGE_NOW][index])
        number_region(ground, (Point){x, y}, &open);
    }
  }
  ARRAY_FREE(open);
}

void ground_init(Ground *ground, const Terrain *terrain, bool has_barriers) {
  size_t count = tile_count(terrain);
  *ground = (Ground){.terrain = terrain, .obstacles = NEW_ARRAY(uint8_t, count)};
  ground->regions[PASSAGE_NOW] = NEW_ARRAY(uint32_t, count);
  ground->regions[PASSAGE_CLEARED] = has_barriers ? NEW_ARRAY(uint32_t, count) : ground->regions[PASSAGE_NOW];
  if (!terrain->walls)
    return;
  lay_walls(ground);
  if (has_barriers)
    memcpy(ground->regions[PASSAGE_CLEARED], ground->regions[PASSAGE_NOW], count * sizeof(uint32_t));
}

void ground_free(Ground *ground) {
  for (uint32_t passage = passages_kept(ground); passage-- > 0;)
    free(ground->regions[passage]);
  free(ground->obstacles);
}
