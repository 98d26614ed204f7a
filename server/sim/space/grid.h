// The spatial index: everything that is on the map, by cells of 8 by 8 tiles.
// The order within a cell depends on history, so nothing that is simulated may depend on it.
#pragma once
#include "server/sim/space/tiles.h"

enum { CELL_BITS = 3, CELL_SIDE = 1 << CELL_BITS };

typedef struct Spot {
  Entity entity;
  Value tile;
  uint32_t slot;
  uint16_t kind;  // its index
  bool standing;  // else it is carried
  uint8_t blocks; // an Obstacle, or 0
} Spot;
typedef ARRAY(Spot) Spots;

typedef struct Grid {
  Spots *cells; // row by row
  int32_t columns;
  int32_t rows;
  ARRAY(uint32_t) ranks; // by slot: where in its cell the entity's spot is
} Grid;

void grid_init(Grid *grid, const Terrain *terrain);
void grid_free(Grid *grid);
// `from` or the spot's tile is NONE for an entity that enters or leaves the map.
void grid_move(Grid *grid, Value from, Spot spot);

static inline Spots *grid_cell(const Grid *grid, Value tile) {
  return &grid->cells[(position_y(tile) >> CELL_BITS) * grid->columns + (position_x(tile) >> CELL_BITS)];
}

// Visits each spot in the cells that a box touches, so also some outside it:
//   for (Sweep sweep = sweep_begin(grid, box); sweep_next(&sweep);)
typedef struct Sweep {
  const Spot *spot;
  uint32_t left; // in the cell, after `spot`
  const Grid *grid;
  Box cells;
  Point cell;
} Sweep;

static inline Sweep sweep_begin(const Grid *grid, Box box) {
  Box cells = box_coarse(box, CELL_BITS);
  return (Sweep){.grid = grid, .cells = cells, .cell = {cells.low.x - 1, cells.low.y}};
}

static inline bool sweep_next(Sweep *sweep) {
  if (sweep->left) {
    sweep->left--;
    sweep->spot++;
    return true;
  }
  for (;;) {
    if (++sweep->cell.x > sweep->cells.high.x)
      sweep->cell = (Point){sweep->cells.low.x, sweep->cell.y + 1};
    if (sweep->cell.y > sweep->cells.high.y)
      return false;
    const Spots *spots = &sweep->grid->cells[sweep->cell.y * sweep->grid->columns + sweep->cell.x];
    if (spots->count) {
      sweep->spot = spots->items;
      sweep->left = spots->count - 1;
      return true;
    }
  }
}

static inline bool spot_is(const Schema *schema, const Spot *spot, const Kind *kind) {
  return kind_is(schema->kinds.items[spot->kind], kind);
}
