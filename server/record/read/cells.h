// A whole field of an entity as an author would write it, the engine's own fields too.
#pragma once
#include "proto/model/state.h"

// 3, [ada, bo] or {ada: 2}. The order depends on no numbering, so equal fields read alike.
void show_cells(Buffer *out, const State *state, const Record *record, const Field *field);

// A field of an entity, or one cell of a set or table. It goes by names, so it stays valid across a change of
// schema.
typedef struct FieldRef {
  Entity entity;
  const char *field;
  const char *key; // as show_value writes it; NULL for the whole field
} FieldRef;

bool field_ref_changed_by(const FieldRef *ref, const State *state, const Change *change);
// The value of its one cell.
Value field_ref_value(const FieldRef *ref, const State *state, const Field *field);
