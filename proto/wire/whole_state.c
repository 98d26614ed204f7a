// An entity mostly looks like the one of its kind before it, so only the fields that differ are written. A
// chunk is a map of
//   last_id:  of its range
//   texts:    those that cells hold, numbered from 1
//   entities: for each, the gap from the id before, its kind, a gap for each offset that differs, and a 0
//   numbers:  for each, the difference from the number in the name before; 0 is a name without one
//   names:    those without a number, each ending in a NUL
//   cells:    by field, each value's difference from the one before; a set or table is a count and pairs
// The last four are bytes, with numbers as varints. Keeping like with like lets zstd do well.
#include "proto/wire/whole_state.h"

#include "proto/base/map.h"
#include "proto/base/unicode.h"
#include "proto/base/varint.h"
#include "proto/model/number.h"
#include "proto/wire/numbered_names.h"
#include "proto/wire/translations.h"

enum { LOOK_AHEAD = 16, RECORD_BYTES_FETCHED = 192, LONGEST_DIFFERENCE = 2 * LONGEST_VARINT };
enum { MASK_BITS = 32, MANY_PAIRS = 8 };
enum { SAMPLE_GAP = 61, WORK_PER_ENTITY = 8, WORK_PER_PAIR = 3 }; // a prime, as kinds may repeat in a pattern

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
static inline char *put_difference(char *next, ValueType type, Value before, Value after) {
  int64_t difference = (int32_t)((uint32_t)after - (uint32_t)before);
  if (type == TYPE_POSITION) {
    int64_t rows = (difference + MAX_MAP_SIDE / 2) >> POSITION_BITS;
    next = varint_put(next, zigzag(rows));
    difference -= rows * MAX_MAP_SIDE;
  }
  return varint_put(next, zigzag(difference));
}

static inline void write_difference(Buffer *out, ValueType type, Value before, Value after) {
  buffer_commit(out, put_difference(buffer_room(out, LONGEST_DIFFERENCE), type, before, after));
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
  Map text_numbers; // by text, once a cell holds it
  size_t pairs;     // of the latest entity
  Buffer entities;
  Buffer numbers;
  Buffer names;
  Buffer *cells; // by field
} StateWriter;

static Value text_number(StateWriter *writer, Value text) {
  uint64_t number = map_get(&writer->text_numbers, (uint64_t)text);
  if (!number) {
    ARRAY_PUSH(writer->texts, text);
    map_put(&writer->text_numbers, (uint64_t)text, number = writer->texts.count);
  }
  return (Value)number;
}

static inline Value stored_form(StateWriter *writer, ValueType type, Value value) {
  return type == TYPE_TEXT && value ? text_number(writer, value) : value;
}

static void write_pairs(StateWriter *writer, const Field *field, Pairs pairs) {
  ValueType key_type = field->key.base;
  ValueType value_type = field->type.base;
  bool has_values = field->shape == SHAPE_TABLE;
  Buffer *out = &writer->cells[field->index];
  char *next = buffer_room(out, LONGEST_VARINT + (size_t)pairs.count * 2 * LONGEST_DIFFERENCE);
  next = varint_put(next, pairs.count);
  Pair before = {0};
  EACH(pair, pairs) {
    Pair stored = {.key = stored_form(writer, key_type, pair->key)};
    next = put_difference(next, key_type, before.key, stored.key);
    if (has_values) {
      stored.value = stored_form(writer, value_type, pair->value);
      next = put_difference(next, value_type, before.value, stored.value);
    }
    before = stored;
  }
  buffer_commit(out, next);
  writer->pairs += pairs.count;
}

// False for an empty set or table, which is left out.
static inline bool write_field(StateWriter *writer, const Record *record, uint32_t offset, Value *before) {
  const Field *field = record->kind->fields.items[offset];
  if (field->shape != SHAPE_SINGLE) {
    const Pairs *pairs = record_pairs(writer->state, record, field);
    if (pairs->count)
      write_pairs(writer, field, *pairs);
    return pairs->count;
  }
  ValueType type = field->type.base;
  Value stored_before = stored_form(writer, type, before[offset]);
  before[offset] = record->values[offset];
  write_difference(&writer->cells[field->index], type, stored_before,
                   stored_form(writer, type, before[offset]));
  return true;
}

// A bit for each of at most MASK_BITS values that differs. It compares four at once, and without branches.
static inline uint32_t differences(const Value *values, const Value *others, uint32_t count) {
  typedef uint32_t Four __attribute__((vector_size(16), aligned(4), may_alias));
  Four bits = {1, 2, 4, 8};
  Four found = {0};
  uint32_t i = 0;
  for (; i + 4 <= count; i += 4, bits <<= 4)
    found |= (Four)(*(const Four *)(values + i) != *(const Four *)(others + i)) & bits;
  uint32_t mask = found[0] | found[1] | found[2] | found[3];
  for (; i < count; i++)
    mask |= (uint32_t)(values[i] != others[i]) << i;
  return mask;
}

static char *write_fields(StateWriter *writer, const Record *record, Value *before, char *next) {
  uint32_t count = record->kind->fields.count;
  for (uint32_t first = 0, passed = 0; first < count; first += MASK_BITS) {
    uint32_t mask = differences(record->values + first, before + first, LESSER(count - first, MASK_BITS));
    for (; mask; mask &= mask - 1) {
      uint32_t offset = first + (uint32_t)__builtin_ctz(mask);
      if (write_field(writer, record, offset, before)) {
        next = varint_put(next, offset + 1 - passed);
        passed = offset + 1;
      }
    }
  }
  return varint_put(next, 0);
}

static void write_entity(StateWriter *writer, const Record *record, Entity previous) {
  Precedent *precedent = precedent_of(writer->precedents, record->kind, &writer->arena);
  char *next = buffer_room(&writer->entities, (size_t)(record->kind->fields.count + 3) * LONGEST_VARINT);
  next = varint_put(next, (uint64_t)(record->id - previous));
  next = varint_put(next, record->kind->index);
  Value number = number_in_name(record->name, record->kind->name);
  write_difference(&writer->numbers, TYPE_INT, precedent->name_number, number);
  precedent->name_number = number;
  if (!number)
    buffer_append(&writer->names, record->name, strlen(record->name) + 1);
  buffer_commit(&writer->entities, write_fields(writer, record, precedent->values, next));
}

// Fetches in two stages, as a record leads to its tables, and those to their pairs.
static void prefetch_tables(const State *state, const Record *next, const Record *after_next) {
  if (!next || !after_next)
    return;
  EACH(field, after_next->kind->fields)
    if ((*field)->shape != SHAPE_SINGLE)
      prefetch(record_pairs(state, after_next, *field));
  EACH(field, next->kind->fields) {
    const Pairs *pairs = (*field)->shape != SHAPE_SINGLE ? record_pairs(state, next, *field) : NULL;
    if (pairs)
      prefetch_bytes(pairs->items, pairs->count * sizeof(Pair));
  }
}

// The index of the first id above this one, among those of all entities.
static uint32_t rank_after(const State *state, Entity entity) {
  ARRAY_RANK(rank, state->populations[ROOT_KIND].ids, id, *id <= entity);
  return rank;
}

static void write_entities(StateWriter *writer, Entity after, Entity last) {
  const State *state = writer->state;
  const Entity *ids = state->populations[ROOT_KIND].ids.items;
  Entity previous = after;
  for (uint32_t i = rank_after(state, after), end = rank_after(state, last); i < end; i++) {
    const Record *ahead = i + LOOK_AHEAD < end ? state_remains(state, ids[i + LOOK_AHEAD]) : NULL;
    if (ahead)
      prefetch_bytes(ahead, RECORD_BYTES_FETCHED);
    if (ahead && writer->pairs >= MANY_PAIRS) // the next entities are likely to have many too
      prefetch_tables(state, state_remains(state, ids[i + 1]), state_remains(state, ids[i + 2]));
    writer->pairs = 0;
    const Record *record = state_record(state, ids[i]);
    if (record) {
      write_entity(writer, record, previous);
      previous = ids[i];
    }
  }
}

static size_t work_to_pack(const State *state, const Record *record) {
  size_t work = WORK_PER_ENTITY;
  EACH(field, record->kind->fields)
    if ((*field)->shape != SHAPE_SINGLE)
      work += (size_t)record_pairs(state, record, *field)->count * WORK_PER_PAIR;
  return work;
}

// It judges by a sample, as a look at every record would take half as long as packing them.
void state_chunk_ends(const State *state, Entity after, size_t work, Entities *out) {
  const Entities *ids = &state->populations[ROOT_KIND].ids;
  size_t taken = 0;
  for (uint32_t i = rank_after(state, after); i + SAMPLE_GAP < ids->count; i += SAMPLE_GAP) {
    if (i + LOOK_AHEAD * SAMPLE_GAP < ids->count)
      prefetch(state_remains(state, ids->items[i + LOOK_AHEAD * SAMPLE_GAP]));
    const Record *record = state_record(state, ids->items[i]);
    taken += record ? SAMPLE_GAP * work_to_pack(state, record) : 0;
    if (taken >= work) {
      ARRAY_PUSH(*out, ids->items[i + SAMPLE_GAP - 1]);
      taken = 0;
    }
  }
  ARRAY_PUSH(*out, state->last_id);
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

void pack_state_chunk(Buffer *out, const State *state, Entity after, Entity last) {
  const Schema *schema = state->schema;
  StateWriter writer = {.state = state};
  writer.precedents = ARENA_ARRAY(&writer.arena, Precedent, schema->kinds.count);
  writer.cells = ARENA_ARRAY(&writer.arena, Buffer, schema->fields.count);
  write_entities(&writer, after, last);
  pack_map(out, 6);
  pack_string(out, "last_id");
  pack_int(out, last);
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
  map_free(&writer.text_numbers);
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
  Buffer next_name;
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

// Call after an entity's name. In a large state, each name's place in the index is a cache miss.
static void prefetch_next_name(StateReader *reader) {
  ByteCursor entities = reader->entities;
  ByteCursor numbers = reader->numbers;
  for (uint64_t gap = 1; gap;)
    gap = varint_read(&entities);
  varint_read(&entities);
  uint64_t index = varint_read(&entities);
  const Schema *schema = reader->state->schema;
  if (index >= schema->kinds.count)
    return;
  Value number = read_difference(&numbers, TYPE_INT, reader->precedents[index].name_number);
  name_index_prefetch(&reader->state->by_name,
                      numbered_name(&reader->next_name, schema->kinds.items[index]->name, (uint32_t)number));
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
  if (!name)
    return false;
  prefetch_next_name(reader);
  return read_fields(reader, state_add(state, state->last_id + (Entity)gap, kind, name)->id, kind,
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

size_t state_chunk_size(const Packed *chunk) {
  return packed_bytes(packed_get(chunk, "numbers")).left; // at least a byte for each
}

bool unpack_state_chunk(const Packed *chunk, State *state, Error *error) {
  StateReader reader = {state, .entities = packed_bytes(packed_get(chunk, "entities")),
                        .numbers = packed_bytes(packed_get(chunk, "numbers")),
                        .names = packed_bytes(packed_get(chunk, "names"))};
  reader.precedents = ARENA_ARRAY(&reader.arena, Precedent, state->schema->kinds.count);
  reader.cells = ARENA_ARRAY(&reader.arena, ByteCursor, state->schema->fields.count);
  bool valid = !reader.entities.failed && read_texts(&reader, packed_get(chunk, "texts")) &&
               find_cells(&reader, packed_get(chunk, "cells"));
  while (valid && reader.entities.left) {
    valid = read_entity(&reader);
    state_drop_log(state);
  }
  state->last_id = GREATER(state->last_id, packed_int32(packed_get(chunk, "last_id")));
  ARRAY_FREE(reader.texts);
  buffer_free(&reader.name);
  buffer_free(&reader.next_name);
  arena_free(&reader.arena);
  return valid || error_set(error, STATUS_BAD_INPUT, "a keyframe's state is damaged");
}
