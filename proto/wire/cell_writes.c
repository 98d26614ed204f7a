#include "proto/wire/cell_writes.h"

#include "proto/model/number.h"

// Setting either of these clears the other, so they count as one cell.
enum { AT_FIELD = 1, POS_FIELD };
enum { RUN_FIELD, RUN_ENTITIES, RUN_VALUES, RUN_KEYS };

static uint32_t number_of_name(CellWrites *writes, const char *name) {
  uint64_t hash = hash_string(name);
  for (uint32_t found; (found = (uint32_t)map_get(&writes->fields_by_name, hash)); hash++)
    if (strcmp(cell_writes_field_name(writes, found), name) == 0)
      return found;
  ARRAY_PUSH(writes->fields, string_copy(name));
  map_put(&writes->fields_by_name, hash, writes->fields.count);
  return writes->fields.count;
}

uint32_t cell_writes_field(CellWrites *writes, const char *name) {
  if (!writes->fields.count) {
    number_of_name(writes, "at");
    number_of_name(writes, "pos");
  }
  return number_of_name(writes, name);
}

static uint64_t key_hash(const Datum *key) {
  if (key->type == DATUM_STRING)
    return hash_string(key->string);
  return key->type == DATUM_VECTOR ? hash_bytes(key->vector, sizeof key->vector) : (uint32_t)key->whole;
}

static inline uint32_t cell_field(const CellWrite *write) {
  return write->field == AT_FIELD ? POS_FIELD : write->field;
}

static inline bool is_same_cell(const CellWrite *a, const CellWrite *b) {
  if (a->entity != b->entity || cell_field(a) != cell_field(b) || a->key.type != b->key.type)
    return false;
  if (a->key.type == DATUM_STRING)
    return strcmp(a->key.string, b->key.string) == 0;
  return a->key.type == DATUM_NONE || key_hash(&a->key) == key_hash(&b->key);
}

static inline Datum owned(const Datum *datum) {
  return datum->type == DATUM_STRING ? (Datum){DATUM_STRING, .string = string_copy(datum->string)} : *datum;
}

static inline void datum_free(const Datum *datum) {
  if (datum->type == DATUM_STRING)
    free((char *)datum->string);
}

// Adds the cell if it is new.
static uint32_t place_of(CellWrites *writes, const CellWrite *write) {
  uint64_t hash = pair_key(write->entity, (int32_t)cell_field(write));
  if (write->key.type != DATUM_NONE)
    hash = hash_combine(hash, key_hash(&write->key));
  for (uint32_t found; (found = (uint32_t)map_get(&writes->places, hash)); hash = hash_combine(hash, 0))
    if (is_same_cell(&writes->all.items[found - 1], write))
      return found - 1;
  ARRAY_PUSH(writes->all, (CellWrite){write->entity, write->field, .key = owned(&write->key)});
  map_put(&writes->places, hash, writes->all.count);
  return writes->all.count - 1;
}

// A game writes the same cells in the same order frame after frame, so the next one is tried first.
void cell_writes_add(CellWrites *writes, const CellWrite *write) {
  uint32_t place = writes->next;
  if (place >= writes->all.count || !is_same_cell(&writes->all.items[place], write))
    place = place_of(writes, write);
  CellWrite *kept = &writes->all.items[place];
  Datum value = owned(&write->value);
  datum_free(&kept->value);
  kept->field = write->field;
  kept->value = value;
  writes->next = place + 1;
}

void cell_writes_clear(CellWrites *writes) {
  EACH(write, writes->all) {
    datum_free(&write->key);
    datum_free(&write->value);
  }
  if (writes->all.count)
    ARRAY_EMPTY(writes->all);
  (writes->all.items ? map_clear : map_free)(&writes->places);
  writes->next = 0;
}

void cell_writes_free(CellWrites *writes) {
  cell_writes_clear(writes);
  ARRAY_FREE(writes->all);
  EACH(name, writes->fields)
    free(*name);
  ARRAY_FREE(writes->fields);
  map_free(&writes->fields_by_name);
  map_free(&writes->places);
}

void pack_datum(Buffer *out, const Datum *datum) {
  switch (datum->type) {
  case DATUM_NONE:
    pack_nil(out);
    break;
  case DATUM_BOOL:
    pack_bool(out, datum->whole);
    break;
  case DATUM_INT:
    pack_int(out, datum->whole);
    break;
  case DATUM_REAL:
    pack_float(out, datum->real);
    break;
  case DATUM_VECTOR:
    pack_array(out, LENGTH_OF(datum->vector));
    for (size_t axis = 0; axis < LENGTH_OF(datum->vector); axis++)
      pack_float(out, datum->vector[axis]);
    break;
  case DATUM_STRING:
    pack_string(out, datum->string);
    break;
  }
}

static bool is_float(const Packed *packed) {
  return packed->type == MSGPACK_OBJECT_FLOAT32 || packed->type == MSGPACK_OBJECT_FLOAT64;
}

static bool is_integer(const Packed *packed) {
  return packed->type == MSGPACK_OBJECT_POSITIVE_INTEGER || packed->type == MSGPACK_OBJECT_NEGATIVE_INTEGER;
}

static bool read_real(const Packed *packed, float *real) {
  *real = is_float(packed) ? (float)packed->via.f64 : (float)packed_int(packed);
  return is_float(packed) || is_integer(packed);
}

static bool read_vector(const Packed *packed, Datum *datum) {
  *datum = (Datum){DATUM_VECTOR, .vector = {0}};
  uint32_t count = packed_count(packed);
  bool valid = count == 2 || count == 3;
  for (uint32_t axis = 0; valid && axis < count; axis++)
    valid = read_real(&packed->via.array.ptr[axis], &datum->vector[axis]);
  return valid;
}

bool unpack_datum(const Packed *packed, Arena *arena, Datum *datum) {
  if (is_integer(packed) && packed_int32(packed) == packed_int(packed)) {
    *datum = (Datum){DATUM_INT, .whole = packed_int32(packed)};
    return true;
  }
  switch (packed->type) {
  case MSGPACK_OBJECT_NIL:
    *datum = (Datum){0};
    return true;
  case MSGPACK_OBJECT_BOOLEAN:
    *datum = (Datum){DATUM_BOOL, .whole = packed->via.boolean};
    return true;
  case MSGPACK_OBJECT_STR:
    *datum = (Datum){DATUM_STRING, .string = packed_string(packed, arena)};
    return datum->string != NULL;
  case MSGPACK_OBJECT_ARRAY:
    return read_vector(packed, datum);
  default:
    datum->type = DATUM_REAL;
    return read_real(packed, &datum->real);
  }
}

Datum datum_of_value(const State *state, ValueType type, Value value) {
  if (!value)
    return (Datum){0};
  switch (type) {
  case TYPE_WORD:
    return (Datum){DATUM_STRING, .string = state->schema->words.items[value]};
  case TYPE_TEXT:
    return (Datum){DATUM_STRING, .string = texts_get(&state->texts, value, 0)};
  case TYPE_POSITION:
    return (Datum){DATUM_VECTOR, .vector = {(float)position_x(value), (float)position_y(value)}};
  case TYPE_NUMBER:
    return (Datum){DATUM_REAL, .real = (float)number_real(value)};
  default:
    return (Datum){type == TYPE_BOOL ? DATUM_BOOL : DATUM_INT, .whole = value};
  }
}

// Where the writes from `first` on stop being of one field.
static uint32_t run_end(const CellWrites *writes, uint32_t first) {
  uint32_t end = first;
  while (end < writes->all.count && writes->all.items[end].field == writes->all.items[first].field)
    end++;
  return end;
}

static void pack_run(Buffer *out, const CellWrites *writes, uint32_t first, uint32_t end) {
  const LIST(const CellWrite) run = {writes->all.items + first, end - first};
  bool has_keys = false;
  EACH(write, run)
    has_keys |= write->key.type != DATUM_NONE;
  pack_array(out, RUN_KEYS + (size_t)has_keys);
  pack_string(out, cell_writes_field_name(writes, run.items->field));
  pack_array(out, run.count);
  EACH(write, run)
    pack_int(out, write->entity);
  pack_array(out, run.count);
  EACH(write, run)
    pack_datum(out, &write->value);
  if (!has_keys)
    return;
  pack_array(out, run.count);
  EACH(write, run)
    pack_datum(out, &write->key);
}

void pack_cell_writes(Buffer *out, const CellWrites *writes) {
  size_t runs = 0;
  for (uint32_t first = 0; first < writes->all.count; first = run_end(writes, first))
    runs++;
  pack_array(out, runs);
  for (uint32_t first = 0, end; first < writes->all.count; first = end)
    pack_run(out, writes, first, end = run_end(writes, first));
}

static bool read_run(const Packed *run, CellWrites *writes, Arena *arena, Error *error) {
  const char *name = packed_string(packed_item(run, RUN_FIELD), arena);
  const Packed *entities = packed_item(run, RUN_ENTITIES);
  const Packed *values = packed_item(run, RUN_VALUES);
  const Packed *keys = packed_item(run, RUN_KEYS);
  uint32_t count = packed_count(entities);
  if (!name || !values || entities->type != MSGPACK_OBJECT_ARRAY || packed_count(values) != count ||
      (keys && packed_count(keys) != count))
    return error_set(error, STATUS_BAD_INPUT,
                     "a write is [field, entities, values] or [field, entities, values, keys], with lists of "
                     "one length");
  CellWrite write = {.field = cell_writes_field(writes, name)};
  for (uint32_t i = 0; i < count; i++) {
    write.entity = packed_int32(&entities->via.array.ptr[i]);
    if (!is_integer(&entities->via.array.ptr[i]) ||
        !unpack_datum(&values->via.array.ptr[i], arena, &write.value) ||
        (keys && !unpack_datum(&keys->via.array.ptr[i], arena, &write.key)))
      return error_set(error, STATUS_BAD_INPUT,
                       "item %u of the write to `%.200s` needs an entity's id, and nil, a bool, a number, a "
                       "string in UTF-8, or two or three numbers",
                       i, name);
    cell_writes_add(writes, &write);
  }
  return true;
}

bool unpack_cell_writes(const Packed *packed, CellWrites *writes, Error *error) {
  Arena arena = {0};
  bool valid = (packed && packed->type == MSGPACK_OBJECT_ARRAY) ||
               error_set(error, STATUS_BAD_INPUT, "`write` takes a list of writes");
  for (uint32_t i = 0; valid && i < packed_count(packed); i++)
    valid = read_run(packed_item(packed, i), writes, &arena, error);
  arena_free(&arena);
  return valid;
}
