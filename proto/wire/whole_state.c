// An entity mostly looks like the one of its kind before it, so only the fields that differ are written. The
// value is a map of
//   last_id
//   texts:    those that cells hold, numbered from 1
//   entities: for each, the gap from the id before, its kind, a gap for each offset that differs, and a 0
//   numbers:  for each, the difference from the number in the name before; 0 is a name without one
//   names:    those without a number, each ending in a NUL
//   cells:    by field, each value's difference from the one before; a set or table is a count and pairs
// The last four are bytes, with numbers as varints. Keeping like with like lets zstd do well.
#include "proto/wire/whole_state.h"

#include "proto/base/unicode.h"
#include "proto/base/varint.h"
#include "proto/model/number.h"
#include "proto/wire/numbered_names.h"
#include "proto/wire/translations.h"

enum { LOOK_AHEAD = 16, CACHE_LINE = 64 };

// The latest entity of one kind.
typedef struct Precedent {
  Value *values; // by offset; 0 for a set or table
  Value name_number;
} Precedent;

static Precedent *precedent_of(Precedent *by_kind, const Kind *kind, Arena *arena) {
  Precedent *precedent = &by_kind[kind->index];
  if (!precedent->values)
    precedent->values = ARENA_ARRAY(arena, Value, kind->fields.count);
  return precedent;
}

// Differences wrap around, so that any two values have one.
static void write_difference(Buffer *out, ValueType type, Value before, Value after) {
  int64_t difference = (int32_t)((uint32_t)after - (uint32_t)before);
  if (type == TYPE_POSITION) {
    int64_t rows = (difference + MAX_MAP_SIDE / 2) >> POSITION_BITS;
    varint_write(out, zigzag(rows));
    difference -= rows * MAX_MAP_SIDE;
  }
  varint_write(out, zigzag(difference));
}

static Value read_difference(ByteCursor *in, ValueType type, Value before) {
  uint32_t rows = type == TYPE_POSITION ? (uint32_t)unzigzag(varint_read(in)) : 0;
  return (Value)((uint32_t)before + rows * MAX_MAP_SIDE + (uint32_t)unzigzag(varint_read(in)));
}

typedef struct StateWriter {
  const State *state;
  Arena arena;
  Precedent *precedents;
  Values texts;
  Value *text_numbers; // by text; 0 until a cell holds it
  Buffer entities;
  Buffer numbers;
  Buffer names;
  Buffer *cells; // by field
} StateWriter;

static Value stored_form(StateWriter *writer, ValueType type, Value value) {
  if (type != TYPE_TEXT || !value)
    return value;
  if (!writer->text_numbers[value]) {
    ARRAY_PUSH(writer->texts, value);
    writer->text_numbers[value] = (Value)writer->texts.count;
  }
  return writer->text_numbers[value];
}

static void write_value(StateWriter *writer, const Field *field, ValueType type, Value before, Value after) {
  write_difference(&writer->cells[field->index], type, stored_form(writer, type, before),
                   stored_form(writer, type, after));
}

static void write_pairs(StateWriter *writer, const Field *field, const Pairs *pairs) {
  varint_write(&writer->cells[field->index], pairs->count);
  Pair before = {0};
  EACH(pair, *pairs) {
    write_value(writer, field, field->key.base, before.key, pair->key);
    if (field->shape == SHAPE_TABLE)
      write_value(writer, field, field->type.base, before.value, pair->value);
    before = *pair;
  }
}

static void write_fields(StateWriter *writer, const Record *record, Value *before) {
  uint32_t count = record->kind->fields.count;
  for (uint32_t offset = 0, next = 0; offset < count; offset++) {
    Value value = record->values[offset];
    if (value == before[offset])
      continue;
    const Field *field = record->kind->fields.items[offset];
    if (field->shape == SHAPE_SINGLE) {
      write_value(writer, field, field->type.base, before[offset], value);
      before[offset] = value;
    } else if (record_pairs(writer->state, record, field)->count) {
      write_pairs(writer, field, record_pairs(writer->state, record, field));
    } else {
      continue;
    }
    varint_write(&writer->entities, offset + 1 - next);
    next = offset + 1;
  }
  varint_write(&writer->entities, 0);
}

static void write_entity(StateWriter *writer, const Record *record, Entity previous) {
  Precedent *precedent = precedent_of(writer->precedents, record->kind, &writer->arena);
  varint_write(&writer->entities, (uint64_t)(record->id - previous));
  varint_write(&writer->entities, record->kind->index);
  Value number = number_in_name(record->name, record->kind->name);
  write_difference(&writer->numbers, TYPE_INT, precedent->name_number, number);
  precedent->name_number = number;
  if (!number)
    buffer_append(&writer->names, record->name, strlen(record->name) + 1);
  write_fields(writer, record, precedent->values);
}

static void write_entities(StateWriter *writer) {
  const State *state = writer->state;
  Entity previous = NONE;
  EACH(id, state->populations[ROOT_KIND].ids) {
    const char *ahead = id_end - id > LOOK_AHEAD ? (const char *)state_remains(state, id[LOOK_AHEAD]) : NULL;
    for (int line = 0; ahead && line < 3; line++)
      __builtin_prefetch(ahead + line * CACHE_LINE);
    const Record *record = state_record(state, *id);
    if (record) {
      write_entity(writer, record, previous);
      previous = *id;
    }
  }
}

static void move_cells(Buffer *out, Buffer *cells, uint32_t field_count) {
  size_t used = 0;
  for (uint32_t field = 0; field < field_count; field++)
    used += cells[field].size > 0;
  pack_map(out, used);
  for (uint32_t field = 0; field < field_count; field++) {
    if (cells[field].size) {
      pack_int(out, field);
      pack_and_free(out, &cells[field]);
    }
  }
}

void pack_whole_state(Buffer *out, const State *state) {
  const Schema *schema = state->schema;
  StateWriter writer = {.state = state};
  writer.precedents = ARENA_ARRAY(&writer.arena, Precedent, schema->kinds.count);
  writer.text_numbers = ARENA_ARRAY(&writer.arena, Value, state->texts.all.count);
  writer.cells = ARENA_ARRAY(&writer.arena, Buffer, schema->fields.count);
  write_entities(&writer);
  pack_map(out, 6);
  pack_string(out, "last_id");
  pack_int(out, state->last_id);
  pack_string(out, "texts");
  pack_array(out, writer.texts.count);
  EACH(text, writer.texts)
    pack_translations(out, state->texts.all.items[*text].strings, state->texts.language_count);
  pack_string(out, "entities");
  pack_and_free(out, &writer.entities);
  pack_string(out, "numbers");
  pack_and_free(out, &writer.numbers);
  pack_string(out, "names");
  pack_and_free(out, &writer.names);
  pack_string(out, "cells");
  move_cells(out, writer.cells, schema->fields.count);
  ARRAY_FREE(writer.texts);
  arena_free(&writer.arena);
}

typedef struct StateReader {
  State *state;
  Arena arena;
  Precedent *precedents; // with texts by their stored numbers
  Values texts;          // by those numbers
  ByteCursor entities;
  ByteCursor numbers;
  ByteCursor names;
  ByteCursor *cells;
  Buffer name;
} StateReader;

static bool is_valid(const StateReader *reader, ValueType type, Value value) {
  switch (type) {
  case TYPE_BOOL:
    return (uint32_t)value <= 1;
  case TYPE_WORD:
    return (uint32_t)value < reader->state->schema->words.count;
  case TYPE_TEXT:
    return (uint32_t)value < reader->texts.count;
  case TYPE_ENTITY:
    return value >= 0;
  case TYPE_POSITION:
    return value >= 0 && value <= position_at(MAX_MAP_SIDE - 1, MAX_MAP_SIDE - 1);
  case TYPE_NUMBER:
    return value == number_of(number_real(value));
  default:
    return true;
  }
}

static bool read_value(StateReader *reader, const Field *field, ValueType type, Value *value) {
  ByteCursor *in = &reader->cells[field->index];
  *value = read_difference(in, type, *value);
  return !in->failed && is_valid(reader, type, *value);
}

static Value live_form(const StateReader *reader, ValueType type, Value value) {
  return type == TYPE_TEXT ? reader->texts.items[value] : value;
}

static bool read_pairs(StateReader *reader, Entity entity, const Field *field) {
  Pair pair = {.value = field->shape == SHAPE_SET};
  for (uint64_t left = varint_read(&reader->cells[field->index]); left; left--) {
    if (!read_value(reader, field, field->key.base, &pair.key) ||
        (field->shape == SHAPE_TABLE && !read_value(reader, field, field->type.base, &pair.value)) ||
        !is_valid(reader, field->type.base, pair.value))
      return false;
    state_set(reader->state, entity, field, live_form(reader, field->key.base, pair.key),
              live_form(reader, field->type.base, pair.value));
  }
  return true;
}

static bool read_fields(StateReader *reader, Entity entity, const Kind *kind, Value *values) {
  for (uint64_t next = 0, gap; (gap = varint_read(&reader->entities));) {
    if (gap > kind->fields.count - next)
      return false;
    next += gap;
    const Field *field = kind->fields.items[next - 1];
    if (!(field->shape == SHAPE_SINGLE ? read_value(reader, field, field->type.base, &values[field->offset])
                                       : read_pairs(reader, entity, field)))
      return false;
  }
  for (uint32_t offset = 0; offset < kind->fields.count; offset++) {
    const Field *field = kind->fields.items[offset];
    if (values[offset])
      state_set(reader->state, entity, field, 0, live_form(reader, field->type.base, values[offset]));
  }
  return !reader->entities.failed;
}

// NULL if it is damaged.
static const char *read_name(StateReader *reader, const Kind *kind, Value *number) {
  *number = read_difference(&reader->numbers, TYPE_INT, *number);
  if (reader->numbers.failed || *number < 0)
    return NULL;
  if (*number)
    return numbered_name(&reader->name, kind->name, (uint32_t)*number);
  size_t length = reader->names.left ? strnlen((const char *)reader->names.at, reader->names.left) : 0;
  const char *name = (const char *)cursor_take(&reader->names, length + 1);
  return name && unicode_valid(name, length) ? name : NULL;
}

static bool read_entity(StateReader *reader) {
  State *state = reader->state;
  uint64_t gap = varint_read(&reader->entities);
  uint64_t index = varint_read(&reader->entities);
  if (!gap || gap > (uint64_t)(INT32_MAX - state->last_id) || index >= state->schema->kinds.count)
    return false;
  const Kind *kind = state->schema->kinds.items[index];
  Precedent *precedent = precedent_of(reader->precedents, kind, &reader->arena);
  const char *name = read_name(reader, kind, &precedent->name_number);
  return name && read_fields(reader, state_add(state, state->last_id + (Entity)gap, kind, name)->id, kind,
                             precedent->values);
}

static bool read_texts(StateReader *reader, const Packed *texts) {
  ARRAY_PUSH(reader->texts, NONE);
  for (uint32_t i = 0; i < packed_count(texts); i++) {
    const char *const *strings =
        packed_translations(packed_item(texts, i), reader->state->texts.language_count, &reader->arena);
    if (!strings)
      return false;
    ARRAY_PUSH(reader->texts, texts_add(&reader->state->texts, strings));
  }
  return true;
}

static bool find_cells(StateReader *reader, const Packed *cells) {
  if (!cells || cells->type != MSGPACK_OBJECT_MAP)
    return false;
  for (uint32_t i = 0; i < cells->via.map.size; i++) {
    uint64_t field = (uint64_t)packed_int(&cells->via.map.ptr[i].key);
    if (field >= reader->state->schema->fields.count)
      return false;
    reader->cells[field] = packed_bytes(&cells->via.map.ptr[i].val);
  }
  return true;
}

bool unpack_whole_state(const Packed *packed, State *state, Error *error) {
  StateReader reader = {state, .entities = packed_bytes(packed_get(packed, "entities")),
                        .numbers = packed_bytes(packed_get(packed, "numbers")),
                        .names = packed_bytes(packed_get(packed, "names"))};
  reader.precedents = ARENA_ARRAY(&reader.arena, Precedent, state->schema->kinds.count);
  reader.cells = ARENA_ARRAY(&reader.arena, ByteCursor, state->schema->fields.count);
  state_reserve(state, (uint32_t)reader.numbers.left); // at least a byte for each entity
  bool valid = !reader.entities.failed && read_texts(&reader, packed_get(packed, "texts")) &&
               find_cells(&reader, packed_get(packed, "cells"));
  while (valid && reader.entities.left) {
    valid = read_entity(&reader);
    state_drop_log(state);
  }
  state->last_id = GREATER(state->last_id, packed_int32(packed_get(packed, "last_id")));
  ARRAY_FREE(reader.texts);
  buffer_free(&reader.name);
  arena_free(&reader.arena);
  return valid || error_set(error, STATUS_BAD_INPUT, "a keyframe's state is damaged");
}
