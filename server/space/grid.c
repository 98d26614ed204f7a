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
  pool_free(&grid->spot_memory);
  free(grid->cells);
  free(grid->families);
  ARRAY_FREE(grid->ranks);
}

// There are few sizes, so that what one cell gives back soon serves another.
static uint32_t room_for(uint32_t count) {
  enum { FEW_SPOTS = 8 };
  return count <= FEW_SPOTS ? count + count % 2 : 1U << (32 - __builtin_clz(count - 1));
}

static void resize(Grid *grid, Spots *spots, uint32_t capacity) {
  Spot *items = capacity ? pool_take(&grid->spot_memory, capacity * sizeof(Spot)) : NULL;
  if (items && spots->count)
    memcpy(items, spots->items, spots->count * sizeof(Spot));
  if (spots->items)
    pool_give_back(&grid->spot_memory, spots->items, spots->capacity * sizeof(Spot));
  spots->items = items;
  spots->capacity = capacity;
}

static void leave(Grid *grid, GridCell *cell, uint32_t rank) {
  KindMask bit = kind_bit(cell->spots.items[rank].kind);
  Spot last = cell->spots.items[--cell->spots.count];
  cell->spots.items[rank] = last;
  grid->ranks.items[last.slot] = rank;
  uint32_t ample = room_for(cell->spots.count + cell->spots.count / 2);
  if (ample < cell->spots.capacity)
    resize(grid, &cell->spots, ample);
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
    if (entered->spots.count == entered->spots.capacity)
      resize(grid, &entered->spots, room_for(entered->spots.count + 1));
    *rank = entered->spots.count++;
    entered->spots.items[*rank] = spot;
    entered->kinds |= kind_bit(spot.kind);
  }
}
