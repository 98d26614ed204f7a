// Copies cells from one state to another that numbers its kinds, fields, words and texts in its own way.
// Entities have the same ids in both.
#pragma once
#include "proto/model/state.h"

typedef struct Transfer Transfer;

Transfer *transfer_new(const State *from, State *to);
void transfer_free(Transfer *transfer);
// From now on a text takes its translations from one that `to` already has with the same first language.
void transfer_adopt_translations(Transfer *transfer);

// By offset in the new kind: the old kind's field of the same name, shape and types, or NULL.
const Field *const *transfer_origins(Transfer *transfer, const Kind *old_kind, const Kind *new_kind);

typedef enum Fit {
  FIT_EXACT,
  FIT_CLAMPED, // a number was brought within the new bounds
  FIT_LOST,    // a word or an entity that the field can no longer hold was left out
} Fit;

// The worst fit of the field's cells.
Fit transfer_cells(Transfer *transfer, const Record *old, const Field *origin, const Field *field);
