// The session as it was before an edit, for reading what it saved. Where a function that restores is given
// NULL for it, the world is the same.
#pragma once
#include "server/sim/sim.h"
#include "server/world/renames.h"

typedef struct Earlier {
  Renames *renames;
  const State *state; // under the old world's schema
  const Sim *live;    // whose state that is, if it is still there; else NULL
} Earlier;

// What the field that an entity had under this name has become in `state`, or NULL.
static inline const Field *field_after_edit(const Earlier *earlier, const State *state, Entity entity,
                                            const char *name) {
  const Record *old = state_record(earlier->state, entity);
  const Record *record = state_record(state, entity);
  if (!old || !record || !name)
    return NULL;
  const Pairing *fields = renames_of_fields(earlier->renames, old->kind, record->kind);
  int32_t offset = pairing_find_old(fields, name);
  return offset == UNPAIRED
             ? NULL
             : renamed_field(earlier->renames, old->kind, record->kind, old->kind->fields.items[offset]);
}
