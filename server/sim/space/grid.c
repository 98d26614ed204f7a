#include "server/sim/space/grid.h"

void grid_init(Grid *grid, const Terrain *terrain) {
  grid->columns = (terrain->width + CELL_SIDE - 1) / CELL_SIDE;
  grid->rows = (terrain->height + CELL_SIDE - 1) / CELL_SIDE;
  grid->cells = NEW_ARRAY(Spots, (size_t)grid->columns * (size_t)grid->rows);
}

void grid_free(Grid *grid) {
  for (int32_t i = 0; i < grid->columns * grid->rows; i++)
    free(grid->cells[i].items);
  free(grid->cells);
  ARRAY_FREE(grid->ranks);
}

void grid_move(Grid *grid, Value from, Spot spot) {
  if (spot.slot >= grid->ranks.count)
    ARRAY_RESIZE(grid->ranks, spot.slot + 1);
  uint32_t *rank = &grid->ranks.items[spot.slot];
  Spots *left = from ? grid_cell(grid, from) : NULL;
  Spots *entered = spot.tile ? grid_cell(grid, spot.tile) : NULL;
  if (left && left == entered) {
    left->items[*rank] = spot;
    return;
  }
  if (left) {
    Spot last = left->items[--left->count];
    left->items[*rank] = last;
    grid->ranks.items[last.slot] = *rank;
  }
  if (entered) {
    *rank = entered->count;
    ARRAY_PUSH(*entered, spot);
  }
}
