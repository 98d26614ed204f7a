// Which open tiles are joined by a way, kept up as tiles open and close. Each cluster's open tiles fall into
// a few connected patches, and patches that touch have the same region. So a change floods patches, not
// tiles.
#pragma once
#include "server/space/masks.h"
#include "server/space/reach.h"

typedef struct Patch {
  Mask tiles;
  uint16_t edges[SIDES];
  uint32_t region; // never 0. The numbers depend on history
  uint32_t flood;  // while regions are mended: the one that has reached it, plus one
} Patch;
typedef LIST(Patch) Patches;

typedef struct Regions {
  const Terrain *terrain;
  Patches *clusters;
  uint32_t last_region;
} Regions;

// `open` has a mask for each cluster.
Regions *regions_new(const Terrain *terrain, const Mask *open);
void regions_free(Regions *regions);
void regions_close_tile(Regions *regions, Point point);
// Returns whether that joined two regions.
bool regions_open_tile(Regions *regions, Point point);
// If the tiles that `starts` covers lead to at most `most` patches, gives a box that holds all of that.
bool regions_enclose(const Regions *regions, Aim starts, uint32_t most, Box *out);
// The tile, and those of the mask that straight steps join to it.
Mask connected_part(const Mask *open, uint32_t offset);

// NULL if the tile is not open.
static inline Patch *patch_at(const Regions *regions, Point point) {
  if (!on_map(regions->terrain, point))
    return NULL;
  EACH(patch, regions->clusters[cluster_index(regions->terrain, point)])
    if (mask_has(&patch->tiles, offset_of(point)))
      return patch;
  return NULL;
}

// Covers the tile or, if that is not open, those onto which one may get from it.
static inline Aim regions_outset(const Regions *regions, Value from) {
  return (Aim){from, !patch_at(regions, point_of(from))};
}

// 0 if the tile is not open.
static inline uint32_t region_at(const Regions *regions, Point point) {
  const Patch *patch = patch_at(regions, point);
  return patch ? patch->region : 0;
}
