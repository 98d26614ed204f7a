// A tick's net changes, grouped by entity: each cell once, with its value before and after the tick.
#pragma once
#include "proto/model/state.h"

typedef LIST(const Change) CellChanges;

typedef struct EntityChanges {
  const Record *record; // says whether it was removed
  CellChanges cells;    // by field, then key; none whose value ended as it began
  // The number of changes to the engine's own fields, which are stored after `cells`. They are kept apart
  // because a player in a busy place has thousands, and other clients' patches should not have to skip them.
  uint32_t engine_cell_count;
  bool added;
  bool marked; // named by the caller of digest_make
} EntityChanges;

static inline CellChanges engine_cells(const EntityChanges *touched) {
  return (CellChanges){touched->cells.items + touched->cells.count, touched->engine_cell_count};
}

typedef ARRAY(Change) Changes;

// A zeroed one is empty.
typedef struct Digest {
  ARRAY(EntityChanges) entities; // in order of creation
  Changes cells;
  Changes spare;
} Digest;

enum { DIGEST_LOOK_AHEAD = 24 };

// For a loop over the entities, in which each record would be a cache miss.
static inline void digest_prefetch(const Digest *digest, const EntityChanges *current) {
  if (digest->entities.items + digest->entities.count - current <= DIGEST_LOOK_AHEAD)
    return;
  const Record *coming = current[DIGEST_LOOK_AHEAD].record;
  prefetch(coming);
  prefetch(coming->values);
}

// Valid until the state is settled. `marked`, which may be NULL, names entities to list even if unchanged.
void digest_make(Digest *digest, const State *state, const Entities *marked);
// The value that a built-in single field had before the tick.
Value value_before_tick(const EntityChanges *touched, BuiltinField field);
void digest_free(Digest *digest);
