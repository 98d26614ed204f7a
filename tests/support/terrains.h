// Generated maps of several shapes, and a plain search to compare ways on them with.
#pragma once
#include "server/space/reach.h"
#include "tests/support/maps.h"

typedef enum Landscape {
  LANDSCAPE_RUBBLE,
  LANDSCAPE_ROCKS,
  LANDSCAPE_ROOMS,
  LANDSCAPE_MAZE,
  LANDSCAPES
} Landscape;

// `grain` is the per cent of walls in rubble, and else the size of a rock, a room or a corridor. Free the
// walls.
Terrain terrain_generate(Landscape landscape, Random *random, int32_t width, int32_t height, int32_t grain);
// As map_open, with that map.
Sim *map_open_on(const char *yaml, const Terrain *terrain, uint32_t threads);

enum { PLAIN_BLOCKED = -1, PLAIN_UNREACHED = INT32_MAX };

// Dijkstra's algorithm, tile by tile. All is row by row.
typedef struct PlainSearch {
  const Terrain *terrain;
  int32_t *tolls;  // in tiles, or PLAIN_BLOCKED. At first only the walls are
  bool *is_narrow; // it is entered and left by straight steps, and blocks the diagonals beside it
  int32_t *costs;  // in fifths of a tile
} PlainSearch;

PlainSearch plain_search_new(const Terrain *terrain);
void plain_search_free(PlainSearch *search);
void plain_search_from(PlainSearch *search, Value start);
// The least of the costs of the tiles that the aim covers.
int32_t plain_search_cost(const PlainSearch *search, Aim aim);

static inline int32_t plain_index(const Terrain *terrain, Value tile) {
  return position_y(tile) * terrain->width + position_x(tile);
}
