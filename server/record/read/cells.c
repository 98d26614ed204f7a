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
