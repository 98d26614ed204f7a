// The spatial index: everything that is on the map, by cells of 8 by 8 tiles.
// The order within a cell depends on history, so nothing that is simulated may depend on it.
#pragma once
#include "proto/base/pool.h"
#include "server/lang/lengths.h"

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

// A bit for each kind's index, modulo 64, so that a search can pass over a cell without reading its spots.
typedef uint64_t KindMask;

typedef struct GridCell {
  Spots spots;
  KindMask kinds;
} GridCell;

typedef struct Grid {
  const Schema *schema;
  KindMask *families; // by kind: itself and its descendants
  GridCell *cells;    // row by row
  int32_t columns;
  int32_t rows;
  Pool spot_memory;
  int32_t bits;          // of a tile's x and y that lie within a cell
  ARRAY(uint32_t) ranks; // by slot: where in its cell the entity's spot is
} Grid;

void grid_init(Grid *grid, const Schema *schema);
void grid_free(Grid *grid);
// `from` or the spot's tile is NONE for an entity that enters or leaves the map.
void grid_move(Grid *grid, Value from, Spot spot);

static inline GridCell *grid_cell(const Grid *grid, Value tile) {
  return &grid->cells[(position_y(tile) >> grid->bits) * grid->columns + (position_x(tile) >> grid->bits)];
}

// The first fetches the cells around a tile, which may be NONE. Once they have come, the second fetches its
// own cell's spots.
static inline void grid_prefetch_cells(const Grid *grid, Value tile) {
  if (!tile)
    return;
  const GridCell *own = grid_cell(grid, tile);
  prefetch(own);
  prefetch(&own->kinds);
  int32_t row = position_y(tile) >> grid->bits;
  int32_t above = GREATER(position_y(tile) - 1, 0) >> grid->bits;
  int32_t below = LESSER((position_y(tile) + 1) >> grid->bits, grid->rows - 1);
  prefetch(own + (above + below - 2 * row) * grid->columns); // at most one of them is another row
}

static inline void grid_prefetch_spots(const Grid *grid, Value tile) {
  const Spots *spots = tile ? &grid_cell(grid, tile)->spots : NULL;
  if (!spots || !spots->count)
    return;
  prefetch(spots->items);
  prefetch(spots->items + spots->count / 2);
  prefetch(spots->items + spots->count - 1);
}

// Once the two cells and the slot's rank have come, fetches what grid_move will write.
static inline void grid_prefetch_move(const Grid *grid, uint32_t slot, Value from, Value to) {
  const GridCell *left = grid_cell(grid, from);
  const GridCell *entered = grid_cell(grid, to);
  prefetch_to_write(left->spots.items + grid->ranks.items[slot]);
  if (entered == left)
    return;
  prefetch_to_write(left);
  prefetch_to_write(entered);
  prefetch_to_write(&grid->ranks.items[slot]);
  grid_prefetch_spots(grid, from);
  if (entered->spots.count)
    prefetch_to_write(entered->spots.items + entered->spots.count);
}

static inline KindMask kind_bit(uint32_t kind) {
  return (KindMask)1 << kind % 64;
}

static inline bool spot_is(const Grid *grid, const Spot *spot, const Kind *kind) {
  return grid->families[kind->index] & kind_bit(spot->kind) &&
         kind_is(grid->schema->kinds.items[spot->kind], kind);
}

// Visits each spot of a kind, or with NULL of any, in the cells that a box touches, so also some outside it:
//   for (Sweep sweep = sweep_begin(grid, box, kind); sweep_next(&sweep);)
typedef struct Sweep {
  const Spot *spot;
  const Spot *next;
  const Spot *end;
  const Grid *grid;
  const Kind *kind;
  KindMask family;
  Box cells;
  Point cell;
} Sweep;

static inline Sweep sweep_begin(const Grid *grid, Box box, const Kind *kind) {
  Box cells = box_coarse(box, CELL_BITS);
  return (Sweep){.grid = grid,
                 .kind = kind,
                 .family = grid->families[kind ? kind->index : ROOT_KIND],
                 .cells = cells,
                 .cell = {cells.low.x - 1, cells.low.y}};
}

// Goes on to the next cell that may hold the kind. False if there is none.
__attribute__((always_inline)) static inline bool sweep_enter_cell(Sweep *sweep) {
  const GridCell *cell;
  do {
    if (++sweep->cell.x > sweep->cells.high.x)
      sweep->cell = (Point){sweep->cells.low.x, sweep->cell.y + 1};
    if (sweep->cell.y > sweep->cells.high.y)
      return false;
    cell = &sweep->grid->cells[sweep->cell.y * sweep->grid->columns + sweep->cell.x];
  } while (!(cell->kinds & sweep->family));
  sweep->next = cell->spots.items;
  sweep->end = sweep->next + cell->spots.count;
  return true;
}

__attribute__((always_inline)) static inline bool sweep_next(Sweep *sweep) {
  do {
    while (sweep->next != sweep->end) {
      const Spot *spot = sweep->spot = sweep->next++;
      if (!sweep->kind || spot_is(sweep->grid, spot, sweep->kind))
        return true;
    }
  } while (sweep_enter_cell(sweep));
  return false;
}

// The same, but it leaves out most of those that are more than `radius` columns or rows from the centre. That
// is quicker for a small radius, as it is easier to foresee than which kind comes next. With a radius of 0 it
// gives only those at the centre.
__attribute__((always_inline)) static inline bool sweep_next_around(Sweep *sweep, Value centre,
                                                                    int32_t radius) {
  Value corner = centre - radius * (MAX_MAP_SIDE + 1);
  do {
    while (sweep->next != sweep->end) {
      const Spot *spot = sweep->spot = sweep->next++;
      uint32_t offset = (uint32_t)spot->tile - (uint32_t)corner;
      uint32_t furthest = GREATER(offset % MAX_MAP_SIDE, offset / MAX_MAP_SIDE);
      if (furthest <= 2 * (uint32_t)radius && spot_is(sweep->grid, spot, sweep->kind))
        return true;
    }
  } while (sweep_enter_cell(sweep));
  return false;
}
