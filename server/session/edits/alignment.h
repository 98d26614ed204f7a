// Where the tiles of a map are after rows or columns have been put in or taken out.
#pragma once
#include "server/world/renames.h"

typedef struct Counterpart {
  int32_t index; // of a line that was taken out: that of the one before it, or 0
  bool is_gone;
} Counterpart;

// By old coordinate. All is zero unless both worlds have maps, or the host owns the space of both.
typedef struct Alignment {
  Counterpart *columns;
  Counterpart *rows;
  int32_t width;
  int32_t height;
  const Lattice *old; // these two are in place of the rest
  const Lattice *edited;
} Alignment;

Alignment alignment_new(const Renames *renames);
void alignment_free(Alignment *alignment);
// NONE if the tile is gone.
Value aligned_tile(const Alignment *alignment, Value old);
// For a tile that is gone, the one beside it. NONE if there is no map.
Value aligned_neighbour(const Alignment *alignment, Value old);
