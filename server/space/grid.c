#include "server/space/grid.h"

void grid_init(Grid *grid, const Schema *schema) {
  grid->schema = schema;
  grid->bits = CELL_BITS + schema->terrain.fine_bits;
  grid->columns = (schema->terrain.width + (1 << grid->bits) - 1) >> grid->bits;
  grid->rows = (schema->terrain.height + (1 << grid->bits) - 1) >> grid->bits;
  grid->cells = NEW_ARRAY(GridCell, (size_t)grid->columns * (size_t)grid->rows);
  grid->families = NEW_ARRAY(KindMask, schema->kinds.count);
  EACH(kind, schema->kinds)
    for (const Kind *ancestor = *kind; ancestor; ancestor = ancestor->parent)
      grid->families[ancestor->index] |= kind_bit((*kind)->index);
}

void grid_free(Grid *grid) {
  for (int32_t i = 0; i < grid->columns * grid->rows; i++)
    free(grid->cells[i].spots.items);
  free(grid->cells);
  free(grid->families);
  ARRAY_FREE(grid->ranks);
}

static void leave(Grid *grid, GridCell *cell, uint32_t rank) {
  KindMask bit = kind_bit(cell->spots.items[rank].kind);
  Spot last = cell->spots.items[--cell->spots.count];
  cell->spots.items[rank] = last;
  grid->ranks.items[last.slot] = rank;
  for (uint32_t i = cell->spots.count; i-- > 0;)
    if (kind_bit(cell->spots.items[i].kind) == bit)
      return;
  cell->kinds &= ~bit;
}

void grid_move(Grid *grid, Value from, Spot spot) {
  if (spot.slot >= grid->ranks.count)
    ARRAY_RESIZE(grid->ranks, spot.slot + 1);
  uint32_t *rank = &grid->ranks.items[spot.slot];
  GridCell *left = from ? grid_cell(grid, from) : NULL;
  GridCell *entered = spot.tile ? grid_cell(grid, spot.tile) : NULL;
  if (left && left == entered) {
    left->spots.items[*rank] = spot;
    return;
  }
  if (left)
    leave(grid, left, *rank);
  if (entered) {
    *rank = entered->spots.count;
    ARRAY_PUSH(entered->spots, spot);
    entered->kinds |= kind_bit(spot.kind);
  }
}
