#include "server/record/read/cells.h"

#include "proto/model/show.h"

static bool has_key(const FieldRef *ref, const State *state, const Field *field, Value key) {
  Buffer shown = {0};
  show_value(&shown, state, field->key.base, key);
  bool same = strcmp(buffer_string(&shown), ref->key) == 0;
  buffer_free(&shown);
  return same;
}

bool field_ref_changed_by(const FieldRef *ref, const State *state, const Change *change) {
  if (change->type != CHANGE_SET || change->entity != ref->entity)
    return false;
  const Field *field = state->schema->fields.items[change->field];
  return strcmp(field->name, ref->field) == 0 && (!ref->key || has_key(ref, state, field, change->key));
}

Value field_ref_value(const FieldRef *ref, const State *state, const Field *field) {
  if (field->shape != SHAPE_SINGLE)
    EACH(pair, *state_pairs(state, ref->entity, field))
      if (has_key(ref, state, field, pair->key))
        return pair->value;
  return 0;
}
