// Breadth first over locales, each of which is a whole region or an obstacle's tile.
#include "server/space/paths/door_search.h"

// A region, or a tile above these bits; 0 is none.
typedef uint64_t Locale;
enum { REGION_BITS = 32 };

// One of a list of the obstacles next to a region.
typedef struct Doorway {
  Value tile;
  uint32_t next; // an index plus one
} Doorway;

typedef struct DoorSearch {
  const Tolls *tolls;
  ARRAY(Doorway) doorways;
  Map first_doorways; // by region
  Map parents;        // of the locales that have been reached
  Numbers reached;
} DoorSearch;

static uint8_t passable(const Tolls *tolls) {
  return OBSTACLE_BARRIER | (tolls->query->through_fixed ? OBSTACLE_FIXED : 0);
}

static Locale locale_at(const Tolls *tolls, Point point) {
  const Ground *ground = &tolls->sim->space->ground;
  uint8_t there = ground_at(ground, point) & passage_obstacles(PASSAGE_NOW);
  return there && !(there & ~passable(tolls)) ? (Locale)position_of(point) << REGION_BITS
                                              : region_at(ground->regions[PASSAGE_NOW], point);
}

// In the order of their tiles, as that of the index depends on history.
static void list_doorways(DoorSearch *search) {
  const Space *space = search->tolls->sim->space;
  Numbers tiles = {0};
  Numbers spare = {0};
  for (int32_t i = 0; i < space->grid.columns * space->grid.rows; i++)
    EACH(spot, space->grid.cells[i].spots)
      if (spot->blocks & passable(search->tolls))
        ARRAY_PUSH(tiles, (uint64_t)spot->tile);
  numbers_sort_unique(&tiles, &spare);
  EACH(tile, tiles) {
    for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
      uint32_t region =
          region_at(space->ground.regions[PASSAGE_NOW], point_step(point_of((Value)*tile), side));
      if (!region)
        continue;
      ARRAY_PUSH(search->doorways,
                 (Doorway){(Value)*tile, (uint32_t)map_get(&search->first_doorways, region)});
      map_put(&search->first_doorways, region, search->doorways.count);
    }
  }
  ARRAY_FREE(tiles);
  ARRAY_FREE(spare);
}

static void reach(DoorSearch *search, Point point, Locale parent) {
  Locale locale = locale_at(search->tolls, point);
  if (!locale || map_get(&search->parents, locale) ||
      (locale >> REGION_BITS && search->tolls->passing(search->tolls, point) == BARRED))
    return;
  map_put(&search->parents, locale, parent);
  ARRAY_PUSH(search->reached, locale);
}

static void go_on_from(DoorSearch *search, Locale locale) {
  Value tile = (Value)(locale >> REGION_BITS);
  for (uint32_t side = 0; tile && side < DIRECTIONS; side += 2)
    reach(search, point_step(point_of(tile), side), locale);
  for (uint64_t at = map_get(&search->first_doorways, locale); at; at = search->doorways.items[at - 1].next)
    reach(search, point_of(search->doorways.items[at - 1].tile), locale);
}

bool door_search(const Tolls *tolls, Value from, Aim aim, Numbers *tiles, uint32_t *work) {
  const Ground *ground = &tolls->sim->space->ground;
  DoorSearch search = {.tolls = tolls};
  list_doorways(&search);
  Map goals = {0};
  Box box = box_around(ground->terrain, aim.tile, aim.range);
  for (Point point = box.low; point.y <= box.high.y; point.y++)
    for (point.x = box.low.x; point.x <= box.high.x; point.x++)
      map_put(&goals, aim_covers(ground->terrain, aim, position_of(point)) ? locale_at(tolls, point) : 0,
              true);
  Locale start = (Locale)from << REGION_BITS;
  map_put(&search.parents, start, start);
  go_on_from(&search, start);
  uint32_t next = 0;
  while (next < search.reached.count && !map_get(&goals, search.reached.items[next]))
    go_on_from(&search, search.reached.items[next++]);
  bool is_found = next < search.reached.count;
  tiles->count = 0;
  for (Locale at = is_found ? search.reached.items[next] : start; at != start;
       at = map_get(&search.parents, at))
    if (at >> REGION_BITS)
      ARRAY_PUSH(*tiles, at >> REGION_BITS);
  *work += cluster_count(ground->terrain) / 4 + 2 * search.doorways.count;
  map_free(&goals);
  map_free(&search.parents);
  map_free(&search.first_doorways);
  ARRAY_FREE(search.doorways);
  ARRAY_FREE(search.reached);
  return is_found;
}
