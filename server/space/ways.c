// Ways for the planner.
#include "server/space/paths.h"

typedef struct WayTile {
  int64_t cost;
  Value tile;
  uint32_t parent;
  int32_t length;
} WayTile;

static bool may_enter(const Sim *sim, const WayQuery *query, Value tile) {
  uint8_t there = ground_at(&sim->space->ground, point_of(tile));
  if (there & OBSTACLE_WALL || (there & OBSTACLE_FIXED && !query->through_fixed))
    return false;
  EACH(spot, grid_cell(&sim->space->grid, tile)->spots)
    if (spot->tile == tile && spot->blocks & passage_obstacles(PASSAGE_NOW) &&
        !(query->may_pass && query->may_pass(query->context, spot->entity)))
      return false;
  return true;
}

static Way search(const Sim *sim, const WayQuery *query, Value from, Aim aim, Entities *obstacles) {
  const Ground *ground = &sim->space->ground;
  ARRAY(WayTile) tiles = {0};
  Map known = {0};
  Way way = {0};
  uint32_t best = 0;
  ARRAY_PUSH(tiles, (WayTile){.tile = from});
  for (uint32_t i = 0; i < tiles.count; i++, way.work++) {
    WayTile here = tiles.items[i];
    if ((best && here.cost >= tiles.items[best].cost) ||
        (i && map_get(&known, (uint64_t)here.tile) != (uint64_t)here.cost))
      continue;
    if (aim_covers(ground->terrain, aim, here.tile))
      best = i;
    uint32_t steps = ground_steps(ground, point_of(here.tile));
    for (uint32_t direction = 0; direction < DIRECTIONS; direction++) {
      Point point = point_step(point_of(here.tile), direction);
      Value tile = position_of(point);
      bool is_open = steps >> direction & 1;
      if (!is_open && (direction % 2 || !on_map(ground->terrain, point) || !may_enter(sim, query, tile)))
        continue;
      int32_t extra = ground_at(ground, point) & OBSTACLE_FIXED ? 20 : !is_open;
      int64_t cost = here.cost + step_cost(direction) + STRAIGHT_COST * extra;
      if (map_get(&known, (uint64_t)tile) && map_get(&known, (uint64_t)tile) <= (uint64_t)cost)
        continue;
      map_put(&known, (uint64_t)tile, (uint64_t)cost);
      ARRAY_PUSH(tiles, (WayTile){cost, tile, i, here.length + step_cost(direction)});
    }
  }
  way.exists = best;
  way.length = (tiles.items[best].length + STRAIGHT_COST / 2) / STRAIGHT_COST;
  for (uint32_t first = obstacles ? obstacles->count : 0; obstacles && best; best = tiles.items[best].parent)
    EACH(spot, grid_cell(&sim->space->grid, tiles.items[best].tile)->spots)
      if (spot->tile == tiles.items[best].tile && spot->blocks & passage_obstacles(PASSAGE_NOW))
        ARRAY_INSERT(*obstacles, first, spot->entity);
  ARRAY_FREE(tiles);
  map_free(&known);
  return way;
}

Way space_way(const Sim *sim, const WayQuery *query, Entities *obstacles, Reads *reads) {
  const Ground *ground = &sim->space->ground;
  const Record *record = state_record(sim->state, query->actor);
  Value from = query->from ? query->from : space_tile_of(sim, query->actor, NULL);
  Aim aim = aim_of(sim, query->target, query->reach, NULL);
  if (query->from ? aim.tile && aim_covers(ground->terrain, aim, from)
                  : space_within_reach(sim, query->actor, query->target, query->reach, NULL))
    return (Way){.exists = true, .work = 1};
  Way way = {.work = 1};
  if (from && aim.tile && !is_rooted(sim_traits(sim, record))) {
    way.exists = query->through_fixed ||
                 ground_has_way(ground, query->may_pass ? PASSAGE_CLEARED : PASSAGE_NOW, from, aim);
    if (way.exists && (query->may_pass || query->measures))
      way = search(sim, query, from, aim, obstacles);
  }
  if (way.exists)
    return way;
  space_within_reach(sim, query->actor, query->target, query->reach, reads);
  if (from && aim.tile)
    reads_add_openings(sim, from, aim, reads);
  return way;
}
