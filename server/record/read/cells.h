// Names a field, or one of its cells, in a recording.
#pragma once
#include "proto/model/state.h"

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
