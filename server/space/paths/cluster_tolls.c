// The tolls of all of a cluster's tiles, without evaluating `avoid` for each.
#include "server/space/paths/tolls.h"

// The tiles on which any of the avoided layers is not 0.
static Mask influenced_tiles(const Tolls *tolls, Point corner) {
  const Space *space = tolls->sim->space;
  int32_t rows = LESSER(space->terrain->height - corner.y, CLUSTER_SIDE);
  Mask influenced = {0};
  for (uint32_t layers = tolls->avoided_layers; layers; layers &= layers - 1) {
    for (int32_t left = 0; left < LESSER(space->terrain->width - corner.x, CLUSTER_SIDE); left += STRIP) {
      size_t index = tile_index(space->terrain, (Point){corner.x + left, corner.y});
      for (int32_t y = 0; y < rows; y++, index += STRIP)
        influenced.rows[y] |=
            (uint16_t)(layer_row_mask(&space->influence.layers[__builtin_ctz(layers)], index) << left);
    }
  }
  return influenced;
}

// Only for the tiles that are on the map, in whole strips. Returns whether any is not 0.
static bool copy_layer(const Tolls *tolls, Point corner, Value *by_offset) {
  const Terrain *terrain = tolls->terrain;
  int32_t rows = LESSER(terrain->height - corner.y, CLUSTER_SIDE);
  bool any = false;
  for (int32_t left = 0; left < LESSER(terrain->width - corner.x, CLUSTER_SIDE); left += STRIP) {
    size_t index = tile_index(terrain, (Point){corner.x + left, corner.y});
    any |= layer_copy_rows(tolls->layer, index, rows, by_offset + left, CLUSTER_SIDE);
  }
  return any;
}

// The tolls that `avoid` has given, by a hash of the influence that it read. A cluster has few different
// ones.
enum { REMEMBERED_TOLLS = 32 };
typedef struct KnownTolls {
  uint64_t influences[REMEMBERED_TOLLS];
  int32_t tolls[REMEMBERED_TOLLS];
} KnownTolls;

static int32_t toll_by_influence(Tolls *tolls, KnownTolls *known, Point point) {
  const InfluenceLayer *all = tolls->sim->space->influence.layers;
  size_t index = tile_index(tolls->terrain, point);
  uint64_t hash = 1;
  for (uint32_t layers = tolls->avoided_layers; layers; layers &= layers - 1)
    hash = hash_number(hash + (uint32_t)layer_value(&all[__builtin_ctz(layers)], index));
  size_t place = hash % REMEMBERED_TOLLS;
  if (known->influences[place] != hash) {
    known->influences[place] = hash;
    known->tolls[place] = toll_at(tolls, point);
  }
  return known->tolls[place];
}

// Tiles without influence all have the same toll, so one of them stands for the rest. False if it is clear at
// once that none has a toll.
static bool evaluate_tolls(Tolls *tolls, Point corner, const Mask *open, Value *by_offset) {
  Mask alike = {0};
  bool goes_by_influence = tolls->avoided_layers && !tolls->sim->world->shuns_fast_paths;
  if (goes_by_influence) {
    Mask influenced = influenced_tiles(tolls, corner);
    alike = *open;
    mask_subtract(&alike, &influenced);
  }
  uint32_t sample = mask_first(&alike);
  int32_t common = sample < CLUSTER_TILES ? toll_at(tolls, point_at_offset(corner, sample)) : 0;
  if (!common && !memcmp(&alike, open, sizeof alike))
    return false;
  for (uint32_t offset = 0; offset < CLUSTER_TILES; offset++)
    by_offset[offset] = common;
  KnownTolls known = {0};
  for (uint32_t y = 0; y < CLUSTER_SIDE; y++) {
    for (uint32_t bits = open->rows[y] & ~(uint32_t)alike.rows[y]; bits; bits &= bits - 1) {
      uint32_t offset = y * CLUSTER_SIDE + (uint32_t)__builtin_ctz(bits);
      Point point = point_at_offset(corner, offset);
      by_offset[offset] = goes_by_influence ? toll_by_influence(tolls, &known, point) : toll_at(tolls, point);
    }
  }
  return true;
}

static uint32_t work_of_cluster(const Tolls *tolls, bool has_tolls) {
  enum { LOOKING = 8, COPYING = 16, EVALUATING_SOME = 64, EVALUATING_ALL = CLUSTER_TILES };
  if (!tolls->avoided_layers)
    return EVALUATING_ALL;
  if (!has_tolls)
    return LOOKING;
  return tolls->layer ? COPYING : EVALUATING_SOME;
}

bool tolls_of_cluster(Tolls *tolls, Point corner, const Mask *open, TileTolls *out, uint32_t *work) {
  Value by_offset[CLUSTER_TILES] = {0};
  bool may_have = tolls->layer && !tolls->sim->world->shuns_fast_paths
                      ? copy_layer(tolls, corner, by_offset)
                      : evaluate_tolls(tolls, corner, open, by_offset);
  bool has_tolls = may_have && tile_tolls_fill(out, open, by_offset);
  *work += work_of_cluster(tolls, has_tolls);
  return has_tolls;
}
