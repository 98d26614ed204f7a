// No step cuts a corner, so two tiles are joined exactly if straight steps join them.
#include "server/space/regions.h"

#include "proto/base/map.h"

enum { MAX_NEIGHBOURS = SIDES * CLUSTER_SIDE / 2 };

typedef struct PatchAt {
  Patch *patch;
  Point corner;
} PatchAt;
typedef ARRAY(PatchAt) PatchesAt;

// Spreads bits both ways along the runs of `open` that they are in, twice as far with each shift.
static uint16_t fill_row(uint32_t filled, uint32_t open) {
  uint32_t rising = open;
  uint32_t falling = open;
  for (int shift = 1; filled != open && shift < CLUSTER_SIDE; shift *= 2) {
    filled |= (filled << shift & rising) | (filled >> shift & falling);
    rising &= rising << shift;
    falling &= falling >> shift;
  }
  return (uint16_t)filled;
}

static bool fill_from(Mask *filled, const Mask *open, int y, int from) {
  uint32_t fresh = filled->rows[from] & open->rows[y] & ~(uint32_t)filled->rows[y];
  if (fresh)
    filled->rows[y] = fill_row(filled->rows[y] | fresh, open->rows[y]);
  return fresh;
}

Mask connected_part(const Mask *open, uint32_t offset) {
  Mask filled = mask_of(offset);
  uint32_t row = offset / CLUSTER_SIDE;
  filled.rows[row] = fill_row(filled.rows[row], open->rows[row]);
  for (bool grew = true; grew;) {
    grew = false;
    for (int y = 1; y < CLUSTER_SIDE; y++)
      fill_from(&filled, open, y, y - 1);
    for (int y = CLUSTER_SIDE - 2; y >= 0; y--)
      grew |= fill_from(&filled, open, y, y + 1);
  }
  return filled;
}

static void add_patches(Patches *patches, Mask open, uint32_t region) {
  for (uint32_t first; (first = mask_first(&open)) < CLUSTER_TILES;) {
    Patch patch = {.tiles = connected_part(&open, first), .region = region};
    for (uint32_t side = 0; side < SIDES; side++)
      patch.edges[side] = mask_edge(&patch.tiles, side);
    patches->items = reallocate(patches->items, patches->count + 1, sizeof patch);
    patches->items[patches->count++] = patch;
    mask_subtract(&open, &patch.tiles);
  }
}

static Patches *patches_at(const Regions *regions, Point point) {
  return &regions->clusters[cluster_index(regions->terrain, point)];
}

// Removes the patch that has the tile, and adds its tiles to the mask.
static void dissolve(Regions *regions, Point point, Mask *tiles) {
  Patches *patches = patches_at(regions, point);
  Patch *patch = patch_at(regions, point);
  mask_unite(tiles, &patch->tiles);
  *patch = patches->items[--patches->count];
}

static uint32_t neighbours_of(const Regions *regions, PatchAt from, PatchAt *out) {
  uint32_t count = 0;
  for (uint32_t side = 0; side < SIDES; side++) {
    Point corner = cluster_beside(from.corner, side);
    if (from.patch->edges[side] && on_map(regions->terrain, corner))
      EACH(patch, *patches_at(regions, corner))
        if (patch->edges[side ^ 2] & from.patch->edges[side])
          out[count++] = (PatchAt){patch, corner};
  }
  return count;
}

// Spreads from one side of a tile.
typedef struct Flood {
  PatchesAt reached;
  uint32_t spread; // how many of them it has gone on from
  uint32_t leader; // shared by floods that have met
} Flood;

typedef struct Race {
  Regions *regions;
  Flood floods[SIDES];
  uint32_t count;
} Race;

static void flood_reach(Race *race, uint32_t number, PatchAt at) {
  if (!at.patch->flood) {
    at.patch->flood = number + 1;
    ARRAY_PUSH(race->floods[number].reached, at);
    return;
  }
  uint32_t other = race->floods[at.patch->flood - 1].leader;
  uint32_t own = race->floods[number].leader;
  for (uint32_t i = 0; other != own && i < race->count; i++)
    if (race->floods[i].leader == other)
      race->floods[i].leader = own;
}

static void race_enter(Race *race, Point start) {
  uint32_t number = race->count++;
  race->floods[number].leader = number;
  flood_reach(race, number, (PatchAt){patch_at(race->regions, start), cluster_corner(start)});
}

static void flood_spread(Race *race, uint32_t number) {
  Flood *flood = &race->floods[number];
  if (flood->spread == flood->reached.count)
    return;
  PatchAt neighbours[MAX_NEIGHBOURS];
  uint32_t count = neighbours_of(race->regions, flood->reached.items[flood->spread++], neighbours);
  for (uint32_t i = 0; i < count; i++)
    flood_reach(race, number, neighbours[i]);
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

// Gives the patches of each leader but the winner that leader's region.
static void race_finish(Race *race, uint32_t winner, const uint32_t *region_by_leader) {
  for (Flood *flood = race->floods; flood < race->floods + race->count; flood++) {
    EACH(at, flood->reached) {
      at->patch->flood = 0;
      if (flood->leader != winner)
        at->patch->region = region_by_leader[flood->leader];
    }
    ARRAY_FREE(flood->reached);
  }
}

void regions_close_tile(Regions *regions, Point point) {
  uint32_t region = region_at(regions, point);
  Mask rest = {0};
  Mask closed = mask_of(offset_of(point));
  dissolve(regions, point, &rest);
  mask_subtract(&rest, &closed);
  add_patches(patches_at(regions, point), rest, region);
  Race race = {.regions = regions};
  uint32_t fresh[SIDES];
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    bool joins_next_side = patch_at(regions, point_step(point, side + 1)) &&
                           patch_at(regions, point_step(point, (side + 2) % DIRECTIONS));
    if (patch_at(regions, point_step(point, side)) && !joins_next_side) {
      fresh[race.count] = ++regions->last_region;
      race_enter(&race, point_step(point, side));
    }
  }
  race_finish(&race, race_run(&race), fresh);
}

bool regions_open_tile(Regions *regions, Point point) {
  Race race = {.regions = regions};
  uint32_t found[SIDES] = {0};
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    uint32_t region = region_at(regions, point_step(point, side));
    bool is_known = !region;
    for (uint32_t i = 0; i < race.count; i++)
      is_known |= found[i] == region;
    if (!is_known) {
      found[race.count] = region;
      race_enter(&race, point_step(point, side));
    }
  }
  uint32_t winner = race_run(&race);
  uint32_t region = race.count ? found[winner] : ++regions->last_region;
  race_finish(&race, winner, (uint32_t[SIDES]){region, region, region, region});
  Mask joined = mask_of(offset_of(point));
  for (uint32_t side = 0; side < DIRECTIONS; side += 2) {
    Point neighbour = point_step(point, side);
    if (patch_at(regions, neighbour) && patches_at(regions, neighbour) == patches_at(regions, point))
      dissolve(regions, neighbour, &joined);
  }
  add_patches(patches_at(regions, point), joined, region);
  return race.count > 1;
}

static void reach_once(Map *seen, PatchesAt *reached, PatchAt at) {
  if (!at.patch || map_get(seen, (uintptr_t)at.patch))
    return;
  map_put(seen, (uintptr_t)at.patch, true);
  ARRAY_PUSH(*reached, at);
}

bool regions_enclose(const Regions *regions, Aim starts, uint32_t most, Box *out) {
  Map seen = {0};
  PatchesAt reached = {0};
  Box all = box_around(regions->terrain, starts.tile, starts.range);
  for (Point point = all.low; point.y <= all.high.y && reached.count <= most; point.y++)
    for (point.x = all.low.x; point.x <= all.high.x; point.x++)
      if (aim_covers(regions->terrain, starts, position_of(point)))
        reach_once(&seen, &reached, (PatchAt){patch_at(regions, point), cluster_corner(point)});
  for (uint32_t next = 0; next < reached.count && reached.count <= most; next++) {
    Point corner = reached.items[next].corner;
    all = box_union(all, (Box){corner, point_at_offset(corner, CLUSTER_TILES - 1)});
    PatchAt neighbours[MAX_NEIGHBOURS];
    uint32_t count = neighbours_of(regions, reached.items[next], neighbours);
    for (uint32_t i = 0; i < count; i++)
      reach_once(&seen, &reached, neighbours[i]);
  }
  bool is_enclosed = reached.count <= most;
  *out = all;
  map_free(&seen);
  ARRAY_FREE(reached);
  return is_enclosed;
}

static void number_region(Regions *regions, PatchAt start, PatchesAt *open) {
  start.patch->region = ++regions->last_region;
  ARRAY_PUSH(*open, start);
  while (open->count) {
    PatchAt neighbours[MAX_NEIGHBOURS];
    uint32_t count = neighbours_of(regions, open->items[--open->count], neighbours);
    for (uint32_t i = 0; i < count; i++) {
      if (!neighbours[i].patch->region)
        ARRAY_PUSH(*open, neighbours[i]);
      neighbours[i].patch->region = regions->last_region;
    }
  }
}

Regions *regions_new(const Terrain *terrain, const Mask *open) {
  uint32_t count = cluster_count(terrain);
  Regions *regions = NEW(Regions);
  *regions = (Regions){.terrain = terrain, .clusters = NEW_ARRAY(Patches, count)};
  for (uint32_t i = 0; i < count; i++)
    add_patches(&regions->clusters[i], open[i], 0);
  PatchesAt scratch = {0};
  for (uint32_t i = 0; i < count; i++)
    EACH(patch, regions->clusters[i])
      if (!patch->region)
        number_region(regions, (PatchAt){patch, cluster_by_index(terrain, i)}, &scratch);
  ARRAY_FREE(scratch);
  return regions;
}

void regions_free(Regions *regions) {
  for (uint32_t i = 0; i < cluster_count(regions->terrain); i++)
    free(regions->clusters[i].items);
  free(regions->clusters);
  free(regions);
}
