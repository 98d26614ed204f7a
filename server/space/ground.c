#include "server/space/ground.h"

// A bit for each of a strip's tiles that has none of the obstacles.
static uint32_t open_in_strip(const uint8_t *tiles, uint8_t obstacles) {
  uint32_t open = 0;
#pragma GCC unroll 8
  for (uint32_t x = 0; x < STRIP; x++)
    open |= (uint32_t) !(tiles[x] & obstacles) << x;
  return open;
}

Mask ground_mask(const Ground *ground, Point corner, Passage passage) {
  const Terrain *terrain = ground->terrain;
  Mask open = {0};
  for (int32_t x = 0; x < CLUSTER_SIDE && on_map(terrain, (Point){corner.x + x, corner.y}); x += STRIP) {
    const uint8_t *tiles = &ground->obstacles[tile_index(terrain, (Point){corner.x + x, corner.y})];
    uint32_t on_the_map = (1U << LESSER(terrain->width - corner.x - x, STRIP)) - 1;
    for (int32_t y = 0; y < LESSER(terrain->height - corner.y, CLUSTER_SIDE); y++, tiles += STRIP)
      open.rows[y] |= (uint16_t)((open_in_strip(tiles, passage_obstacles(passage)) & on_the_map) << x);
  }
  return open;
}

static bool has_own_regions(const Ground *ground, Passage passage) {
  return passage == PASSAGE_NOW || ground->regions[passage] != ground->regions[PASSAGE_NOW];
}

bool ground_set(Ground *ground, Value tile, uint8_t obstacles) {
  Point point = point_of(tile);
  uint8_t *stored = &ground->obstacles[tile_index(ground->terrain, point)];
  uint8_t before = *stored;
  *stored = obstacles | (before & OBSTACLE_WALL);
  bool joined = false;
  for (Passage passage = 0; passage < PASSAGES; passage++) {
    bool was_open = !(before & passage_obstacles(passage));
    bool is_open = !(*stored & passage_obstacles(passage));
    if (was_open == is_open || !has_own_regions(ground, passage))
      continue;
    if (is_open)
      joined |= regions_open_tile(ground->regions[passage], point);
    else
      regions_close_tile(ground->regions[passage], point);
  }
  return joined;
}

static bool box_has_way(const Regions *regions, uint32_t region, Aim aim, int32_t radius) {
  Box box = box_around(regions->terrain, aim.tile, radius);
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      if (region_at(regions, point) == region && aim_covers(regions->terrain, aim, position_of(point)))
        return true;
  return false;
}

// Nearly always one can get onto the target or next to it, so those tiles are tried first.
static bool region_has_way(const Regions *regions, uint32_t region, Aim aim) {
  if (!region)
    return false;
  return region_at(regions, point_of(aim.tile)) == region ||
         (aim.range > 0 && box_has_way(regions, region, aim, 1)) ||
         (aim.range > 1 && box_has_way(regions, region, aim, aim.range));
}

bool ground_has_way(const Ground *ground, Passage passage, Value from, Aim aim) {
  const Regions *regions = ground->regions[passage];
  if (aim_covers(ground->terrain, aim, from))
    return true;
  uint32_t region = region_at(regions, point_of(from));
  if (region)
    return region_has_way(regions, region, aim);
  for (uint32_t side = 0; side < DIRECTIONS; side += 2)
    if (region_has_way(regions, region_at(regions, point_step(point_of(from), side)), aim))
      return true;
  return false;
}

void ground_init(Ground *ground, const Terrain *terrain, bool has_barriers) {
  *ground = (Ground){.terrain = terrain, .obstacles = NEW_ARRAY(uint8_t, tile_count(terrain))};
  const uint8_t *wall = terrain->walls;
  for (int32_t y = 0; wall && y < terrain->height; y++)
    for (int32_t x = 0; x < terrain->width; x++)
      ground->obstacles[tile_index(terrain, (Point){x, y})] = *wall++ ? OBSTACLE_WALL : 0;
  Mask *open = NEW_ARRAY(Mask, cluster_count(terrain));
  for (uint32_t i = 0; i < cluster_count(terrain); i++)
    open[i] = ground_mask(ground, cluster_by_index(terrain, i), PASSAGE_BARE);
  ground->regions[PASSAGE_NOW] = regions_new(terrain, open);
  ground->regions[PASSAGE_CLEARED] = has_barriers ? regions_new(terrain, open) : ground->regions[PASSAGE_NOW];
  ground->regions[PASSAGE_BARE] = regions_new(terrain, open);
  free(open);
}

void ground_free(Ground *ground) {
  for (Passage passage = PASSAGES; passage-- > 0;)
    if (has_own_regions(ground, passage))
      regions_free(ground->regions[passage]);
  free(ground->obstacles);
}
