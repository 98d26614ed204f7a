// Delta encoding, arranged so that nearly every number fits in one byte of msgpack. A client keeps each
// entity in a numbered slot, and each list names slots in ascending order by the gap from the one before.
// Changes are grouped into a column for each field, and an integer is sent as its difference. A step to a
// neighbouring tile, the commonest change, is one number: gap * 8 + direction. Each text is sent once in a
// patch. The lens leaves out whatever the reader may not see.
#include "proto/wire/patch.h"

#include <assert.h>

#include "proto/wire/coordinates.h"
#include "proto/wire/numbered_names.h"
#include "proto/wire/translations.h"

enum { LARGE_LIST = 1 << 18, SHORT_ARRAY = 15 };

static inline int64_t gap_to(GapList *list, int32_t slot) {
  assert(slot > 0 && slot >= list->slot);
  int64_t gap = slot - list->slot;
  list->slot = slot;
  return gap;
}

// Leaves room for the header of an array whose length is not yet known.
static size_t open_array(Buffer *out) {
  buffer_append(out, "", 1);
  return out->size;
}

static void close_array(Buffer *out, size_t start, uint32_t count) {
  size_t end = out->size;
  pack_array(out, count);
  char header[5];
  size_t header_size = out->size - end;
  memcpy(header, out->data + end, header_size);
  if (count > SHORT_ARRAY)
    memmove(out->data + start + header_size - 1, out->data + start, end - start);
  memcpy(out->data + start - 1, header, header_size);
  buffer_truncate(out, end + header_size - 1);
}

static uint32_t text_number(PatchWriter *writer, Value text, bool is_image) {
  uint32_t use = 2 * (uint32_t)text + is_image;
  if (text && !writer->text_numbers.items[use]) {
    ARRAY_PUSH(writer->texts, use);
    writer->text_numbers.items[use] = writer->texts.count;
  }
  return writer->text_numbers.items[use];
}

static inline void put_value(PatchWriter *writer, Buffer *out, ValueType type, Value value) {
  if (type == TYPE_BOOL) {
    pack_bool(out, value);
  } else if (type == TYPE_NUMBER) {
    pack_number(out, value);
  } else if (type != TYPE_POSITION) {
    pack_int(out, type == TYPE_TEXT ? (int64_t)text_number(writer, value, false) : value);
  } else if (value && terrain_is_hosts(&writer->state->schema->terrain)) {
    const Lattice *lattice = &writer->state->schema->terrain.lattice;
    pack_coordinates(out, lattice, lattice_coordinates(lattice, value));
  } else if (value) {
    pack_array(out, 2);
    pack_int(out, position_x(value));
    pack_int(out, position_y(value));
  } else {
    pack_nil(out);
  }
}

// A recording keeps an image's path. Clients get its address.
static inline void put_cell(PatchWriter *writer, Buffer *out, const Field *field, Value value) {
  if (field->is_image && field->type.base == TYPE_TEXT && writer->lens.reach != SEEN_BY_ENGINE)
    pack_int(out, text_number(writer, value, true));
  else
    put_value(writer, out, field->type.base, value);
}

// A reference to what the reader may not see is shown as none.
static inline Value shown(const PatchWriter *writer, const Type *type, Value value) {
  return type->base == TYPE_ENTITY && lens_hides(&writer->lens, writer->state, value) ? NONE : value;
}

void patch_begin(PatchWriter *writer, const State *state, Lens lens) {
  assert(patch_is_empty(writer));
  writer->state = state;
  writer->lens = lens;
  if (writer->columns.count < state->schema->fields.count)
    ARRAY_RESIZE(writer->columns, state->schema->fields.count);
  if (writer->text_numbers.count < 2 * state->texts.all.count)
    ARRAY_RESIZE(writer->text_numbers, 2 * state->texts.all.count);
}

void patch_drop(PatchWriter *writer, int32_t slot) {
  pack_int(&writer->gone.items, gap_to(&writer->gone, slot));
  writer->gone.count++;
}

static void put_name(Buffer *out, const Record *record, const Kind *kind) {
  int32_t number = number_in_name(record->name, kind->name);
  if (number)
    pack_int(out, number);
  else
    pack_string(out, record->name);
}

// Returns false, having written nothing, if there is no pair to show.
static bool put_pairs(PatchWriter *writer, Buffer *out, const Pairs *pairs, const Field *field) {
  size_t before = out->size;
  pack_int(out, field->index);
  size_t start = open_array(out);
  uint32_t count = 0;
  EACH(pair, *pairs) {
    if (shown(writer, &field->key, pair->key) != pair->key || !shown(writer, &field->type, pair->value))
      continue;
    put_value(writer, out, field->key.base, pair->key);
    if (field->shape == SHAPE_TABLE)
      put_value(writer, out, field->type.base, pair->value);
    count += field->shape == SHAPE_TABLE ? 2 : 1;
  }
  if (count)
    close_array(out, start, count);
  else
    buffer_truncate(out, before);
  return count > 0;
}

static bool put_field(PatchWriter *writer, Buffer *out, const Record *record, const Field *field) {
  const Field *own = record->kind->seen_as == record->kind ? field : kind_counterpart(record->kind, field);
  if (!own || !record->values[own->offset] || !lens_shows_field(&writer->lens, record->id, field))
    return false;
  if (field->shape != SHAPE_SINGLE)
    return put_pairs(writer, out, record_pairs(writer->state, record, own), field);
  Value value = shown(writer, &field->type, record->values[own->offset]);
  if (value) {
    pack_int(out, field->index);
    put_cell(writer, out, field, value);
  }
  return value != NONE;
}

void patch_enter(PatchWriter *writer, int32_t slot, const Record *record, Acquaintance sight) {
  Buffer *out = &writer->entered.items;
  size_t start = open_array(out);
  pack_int(out, gap_to(&writer->entered, slot));
  if (slot == record->id)
    pack_nil(out);
  else
    pack_int(out, record->id);
  const Kind *kind = lens_kind(&writer->lens, record);
  pack_int(out, kind->index);
  put_name(out, record, kind);
  pack_int(out, sight);
  uint32_t count = ENTRY_FIELDS;
  uint32_t offsets = sight == IN_SIGHT ? kind->fields.count : FIELD_TITLE + 1;
  for (uint32_t offset = 0; offset < offsets; offset++)
    if ((kind != record->kind || record->values[offset]) &&
        put_field(writer, out, record, kind->fields.items[offset]))
      count += 2;
  close_array(out, start, count);
  writer->entered.count++;
}

void patch_step(PatchWriter *writer, int32_t slot, uint32_t direction) {
  assert(direction < DIRECTIONS);
  pack_int(&writer->steps.items, gap_to(&writer->steps, slot) * DIRECTIONS + direction);
  writer->steps.count++;
}

// A recording has a move in the host's space as the difference of two Values. There are few of those, so they
// compress far better than floats.
static inline bool is_recorded_move(const PatchWriter *writer, const Field *field) {
  return field->index == FIELD_POS && writer->lens.reach == SEEN_BY_ENGINE &&
         terrain_is_hosts(&writer->state->schema->terrain);
}

static void put_in_column(PatchWriter *writer, int32_t slot, const Change *cell) {
  const Field *field = writer->state->schema->fields.items[cell->field];
  if (!lens_shows_field(&writer->lens, cell->entity, field))
    return;
  bool keyed = field->shape != SHAPE_SINGLE;
  Value after = shown(writer, &field->type, cell->after);
  if (after == shown(writer, &field->type, cell->before) ||
      (keyed && shown(writer, &field->key, cell->key) != cell->key))
    return;
  GapList *column = &writer->columns.items[cell->field];
  if (!column->count)
    ARRAY_PUSH(writer->fields, cell->field);
  pack_int(&column->items, gap_to(column, slot));
  if (keyed)
    put_value(writer, &column->items, field->key.base, cell->key);
  if (!keyed && (field->type.base == TYPE_INT || is_recorded_move(writer, field)))
    pack_int(&column->items, (int64_t)after - cell->before);
  else
    put_cell(writer, &column->items, field, after);
  column->count += keyed ? 3 : 2;
}

void patch_change(PatchWriter *writer, int32_t slot, const Change *cell) {
  uint32_t direction = cell->field == FIELD_POS ? step_direction(writer->state, cell) : NO_DIRECTION;
  if (direction != NO_DIRECTION)
    patch_step(writer, slot, direction);
  else
    put_in_column(writer, slot, cell);
}

static int compare_cells(const void *first, const void *second) {
  const Change *a = first;
  const Change *b = second;
  return a->field != b->field ? COMPARE(a->field, b->field) : COMPARE(a->key, b->key);
}

CellChanges patch_shown_cells(PatchWriter *writer, const EntityChanges *touched) {
  const Kind *kind = lens_kind(&writer->lens, touched->record);
  if (kind == touched->record->kind)
    return touched->cells;
  writer->disguised.count = 0;
  EACH(cell, touched->cells) {
    const Field *field = kind_counterpart(kind, writer->state->schema->fields.items[cell->field]);
    if (field) {
      ARRAY_PUSH(writer->disguised, *cell);
      ARRAY_LAST(writer->disguised).field = field->index;
    }
  }
  ARRAY_SORT(writer->disguised, compare_cells);
  return (CellChanges){writer->disguised.items, writer->disguised.count};
}

bool patch_is_empty(const PatchWriter *writer) {
  return !writer->gone.count && !writer->entered.count && !writer->steps.count && !writer->fields.count;
}

static void move_list(GapList *list, Buffer *out) {
  pack_array(out, list->count);
  buffer_append(out, list->items.data, list->items.size);
  if (list->items.capacity > LARGE_LIST)
    buffer_free(&list->items);
  list->items.size = list->count = 0;
  list->slot = 0;
}

static void put_text(const PatchWriter *writer, Buffer *out, uint32_t use) {
  const Texts *texts = &writer->state->texts;
  Value text = (Value)(use / 2);
  if (use % 2) {
    const char *address = names_get(&writer->state->schema->images, texts_get(texts, text, 0));
    pack_string(out, address ? address : "");
  } else if (writer->lens.language == EVERY_LANGUAGE) {
    pack_translations(out, texts->all.items[text].strings, texts->language_count);
  } else {
    pack_string(out, texts_get(texts, text, (uint32_t)writer->lens.language));
  }
}

void patch_end(PatchWriter *writer, Buffer *out) {
  pack_array(out, PART_COUNT);
  pack_array(out, writer->texts.count);
  EACH(text, writer->texts) {
    put_text(writer, out, *text);
    writer->text_numbers.items[*text] = 0;
  }
  move_list(&writer->gone, out);
  move_list(&writer->entered, out);
  move_list(&writer->steps, out);
  pack_array(out, (size_t)writer->fields.count * 2);
  EACH(field, writer->fields) {
    pack_int(out, *field);
    move_list(&writer->columns.items[*field], out);
  }
  writer->texts.count = writer->fields.count = 0;
}

void patch_writer_free(PatchWriter *writer) {
  buffer_free(&writer->gone.items);
  buffer_free(&writer->entered.items);
  buffer_free(&writer->steps.items);
  EACH(column, writer->columns)
    buffer_free(&column->items);
  ARRAY_FREE(writer->columns);
  ARRAY_FREE(writer->fields);
  ARRAY_FREE(writer->texts);
  ARRAY_FREE(writer->text_numbers);
  ARRAY_FREE(writer->disguised);
}

static inline bool is_included(const Record *record, Filter filter) {
  return !record->removed && (!filter.includes || filter.includes(filter.context, record, NULL));
}

void patch_snapshot(PatchWriter *writer, const State *state, Lens lens, Filter filter) {
  patch_begin(writer, state, lens);
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND])
    if (is_included(record, filter))
      patch_enter(writer, record->id, record, IN_SIGHT);
}

static void patch_changes(PatchWriter *writer, const EntityChanges *touched) {
  CellChanges cells = patch_shown_cells(writer, touched);
  EACH(cell, cells)
    patch_change(writer, touched->record->id, cell);
  if (writer->lens.reach == SEEN_BY_ENGINE)
    EACH(cell, engine_cells(touched))
      patch_change(writer, touched->record->id, cell);
}

void patch_delta(PatchWriter *writer, const State *state, Lens lens, Filter filter, const Digest *digest) {
  patch_begin(writer, state, lens);
  EACH(touched, digest->entities) {
    digest_prefetch(digest, touched);
    const Record *record = touched->record;
    bool is = is_included(record, filter);
    bool was = !touched->added && (!filter.includes || filter.includes(filter.context, record, touched));
    if (is && (!was || (touched->marked && lens.reach < SEEN_BY_HOST)))
      patch_enter(writer, record->id, record, IN_SIGHT);
    else if (is)
      patch_changes(writer, touched);
    else if (was)
      patch_drop(writer, record->id);
    else if (lens.reach == SEEN_BY_ENGINE) // the tick's events may name it
      patch_enter(writer, record->id, record, PASSED_THROUGH);
  }
}
