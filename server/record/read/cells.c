#include "server/record/read/cells.h"

#include "proto/model/show.h"

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void show_cells(Buffer *out, const State *state, const Record *record, const Field *field) {
  if (field->shape == SHAPE_SINGLE) {
    show_value(out, state, field->type.base, record->values[field->offset]);
    return;
  }
  ARRAY(char *) cells = {0};
  EACH(pair, *record_pairs(state, record, field)) {
    Buffer cell = {0};
    show_value(&cell, state, field->key.base, pair->key);
    if (field->shape == SHAPE_TABLE) {
      buffer_add(&cell, ": ");
      show_value(&cell, state, field->type.base, pair->value);
    }
    ARRAY_PUSH(cells, cell.data);
  }
  ARRAY_SORT(cells, compare_strings);
  buffer_add(out, field->shape == SHAPE_SET ? "[" : "{");
  EACH(cell, cells) {
    buffer_format(out, "%s%s", cell == cells.items ? "" : ", ", *cell);
    free(*cell);
  }
  buffer_add(out, field->shape == SHAPE_SET ? "]" : "}");
  ARRAY_FREE(cells);
}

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
