// The value is bytes. For each cell they have, as varints: the field; twice the entity's difference from the
// one before, plus 1 if the value follows; any key; and the value. A text is its length and its bytes.
#include "server/record/file/inputs.h"

#include "proto/base/unicode.h"
#include "proto/wire/recorded.h"
#include "server/record/file/tokens.h"

static void write_value(Buffer *out, const State *state, ValueType type, Value value) {
  if (type != TYPE_TEXT) {
    varint_write(out, zigzag(value));
    return;
  }
  const char *text = texts_get(&state->texts, value, 0);
  varint_write(out, strlen(text));
  buffer_add(out, text);
}

void pack_written(Buffer *out, const HostCells *written, const State *state) {
  Buffer bytes = {0};
  buffer_reserve(&bytes, 2 * (size_t)written->count + LONGEST_VARINT);
  Entity previous = NONE;
  EACH(cell, *written) {
    const Field *field = state->schema->fields.items[cell->field];
    bool has_value = state_get(state, cell->entity, field, cell->key) != cell->value;
    varint_write(&bytes, cell->field);
    varint_write(&bytes, 2 * zigzag((int64_t)cell->entity - previous) + has_value);
    if (field->shape != SHAPE_SINGLE)
      write_value(&bytes, state, field->key.base, cell->key);
    if (has_value)
      write_value(&bytes, state, field->type.base, cell->value);
    previous = cell->entity;
  }
  pack_and_free(out, &bytes);
}

// Also gives the value by the state's own numbers.
static Datum read_value(ByteCursor *in, const State *state, ValueType type, Arena *arena, Value *value) {
  uint64_t number = varint_read(in);
  if (type != TYPE_TEXT) {
    *value = value_saturate(unzigzag(number));
    in->failed |= (type == TYPE_WORD && (uint32_t)*value >= state->schema->words.count) ||
                  (type == TYPE_POSITION && *value < 0);
    return in->failed ? (Datum){0} : datum_of_value(state, type, *value);
  }
  const char *start = (const char *)cursor_take(in, number);
  in->failed |= start && !unicode_valid(start, number);
  const char *text = in->failed ? "" : arena_substring(arena, start, number);
  *value = texts_find_plain(&state->texts, text);
  return (Datum){DATUM_STRING, .string = text};
}

static void read_cells(ByteCursor *in, const State *state, CellWrites *out, Arena *arena) {
  const Field *field = NULL;
  CellWrite write = {0};
  while (in->left && !in->failed) {
    uint64_t index = varint_read(in);
    uint64_t step = varint_read(in);
    in->failed |= index >= state->schema->fields.count;
    if (in->failed)
      return;
    if (field != state->schema->fields.items[index]) {
      field = state->schema->fields.items[index];
      write.field = cell_writes_field(out, field->name);
    }
    write.entity = value_saturate(write.entity + unzigzag(step / 2));
    Value key = NONE;
    Value value;
    write.key =
        field->shape == SHAPE_SINGLE ? (Datum){0} : read_value(in, state, field->key.base, arena, &key);
    write.value = step % 2
                      ? read_value(in, state, field->type.base, arena, &value)
                      : datum_of_value(state, field->type.base, state_get(state, write.entity, field, key));
    cell_writes_add(out, &write);
  }
}

bool written_decode(ByteCursor entry, const State *state, CellWrites *out) {
  if (!entry.left || token_expect(&entry, PACKED_ARRAY) <= CHANGES_ITEMS)
    return true;
  for (int item = 0; item < CHANGES_ITEMS; item++)
    cursor_take_value(&entry);
  ByteCursor cells = token_expect_contents(&entry, PACKED_BYTES);
  Arena arena = {0};
  read_cells(&cells, state, out, &arena);
  arena_free(&arena);
  return !entry.failed && !cells.failed;
}
