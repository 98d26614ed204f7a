#include "proto/wire/cell_writes.h"

#include "proto/model/number.h"

// Setting either of these clears the other, so they count as one cell.
enum { AT_FIELD = 1, POS_FIELD };
enum { VECTOR_SIZE = 3 * sizeof(float) };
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

static uint64_t cell_hash(const CellWrite *write) {
  uint64_t hash = pair_key(write->entity, (int32_t)cell_field(write));
  return write->key.type == DATUM_NONE ? hash : hash_combine(hash, key_hash(&write->key));
}

// Adds the cell if it is new.
static uint32_t place_of(CellWrites *writes, const CellWrite *write) {
  uint64_t hash = cell_hash(write);
  for (uint32_t found; (found = (uint32_t)map_get(&writes->places, hash)); hash = hash_combine(hash, 0))
    if (is_same_cell(&writes->all.items[found - 1], write))
      return found - 1;
  ARRAY_PUSH(writes->all, (CellWrite){write->entity, write->field, .key = owned(&write->key)});
  map_put(&writes->places, hash, writes->all.count);
  return writes->all.count - 1;
}

// Takes those cells out of `places` that have not been written again.
static void forget_earlier(CellWrites *writes) {
  map_clear(&writes->places);
  for (uint32_t place = 0; place < writes->all.count; place++) {
    uint64_t hash = cell_hash(&writes->all.items[place]);
    while (map_get(&writes->places, hash))
      hash = hash_combine(hash, 0);
    map_put(&writes->places, hash, place + 1);
  }
  writes->earlier = 0;
}

void cell_writes_add(CellWrites *writes, const CellWrite *write) {
  if (writes->earlier > writes->all.count)
    forget_earlier(writes);
  uint32_t place = place_of(writes, write);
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
  writes->earlier = GREATER(writes->earlier, writes->all.count);
  writes->all.count = writes->next = 0;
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

static Datum datum_of_position(const Terrain *terrain, Value position) {
  if (!terrain_is_hosts(terrain))
    return (Datum){DATUM_VECTOR, .vector = {(float)position_x(position), (float)position_y(position)}};
  Coordinates place = lattice_coordinates(&terrain->lattice, position);
  return (Datum){DATUM_VECTOR, .vector = {(float)place.at[0], (float)place.at[1], (float)place.at[2]}};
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
    return datum_of_position(&state->schema->terrain, value);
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

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "binary lists are copied as they are");

// Appends `size` bytes from that offset in each write, as one binary value.
static inline void pack_column(Buffer *out, const CellWrite *writes, uint32_t count, size_t offset,
                               size_t size) {
  Buffer bytes = {0};
  buffer_reserve(&bytes, count * size);
  for (uint32_t i = 0; i < count; i++, bytes.size += size)
    memcpy(bytes.data + bytes.size, (const char *)&writes[i] + offset, size);
  pack_and_free(out, &bytes);
}

static void pack_run(Buffer *out, const CellWrites *writes, uint32_t first, uint32_t end) {
  const LIST(const CellWrite) run = {writes->all.items + first, end - first};
  bool has_keys = false;
  DatumType type = run.items->value.type;
  EACH(write, run) {
    has_keys |= write->key.type != DATUM_NONE;
    type = write->value.type == type ? type : DATUM_NONE;
  }
  pack_array(out, RUN_KEYS + (size_t)has_keys);
  pack_string(out, cell_writes_field_name(writes, run.items->field));
  pack_column(out, run.items, run.count, offsetof(CellWrite, entity), sizeof(Entity));
  if (type == DATUM_REAL && !has_keys) {
    pack_column(out, run.items, run.count, offsetof(CellWrite, value.real), sizeof(float));
  } else if (type == DATUM_VECTOR && !has_keys) {
    pack_column(out, run.items, run.count, offsetof(CellWrite, value.vector), VECTOR_SIZE);
  } else {
    pack_array(out, run.count);
    EACH(write, run)
      pack_datum(out, &write->value);
  }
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

// Of a list, or of a binary one whose items have that size. -1 for anything else.
static int64_t length_of(const Packed *list, size_t item_size) {
  ByteCursor bytes = packed_bytes(list);
  if (!bytes.failed)
    return bytes.left % item_size ? -1 : (int64_t)(bytes.left / item_size);
  return list && list->type == MSGPACK_OBJECT_ARRAY ? (int64_t)list->via.array.size : -1;
}

static inline bool read_entity(const Packed *list, size_t index, Entity *entity) {
  if (list->type == MSGPACK_OBJECT_BIN) {
    memcpy(entity, list->via.bin.ptr + index * sizeof *entity, sizeof *entity);
    return true;
  }
  *entity = packed_int32(&list->via.array.ptr[index]);
  return is_integer(&list->via.array.ptr[index]);
}

// The values are binary, and there are no keys.
static bool read_floats(const Packed *entities, const char *bytes, bool are_vectors, uint32_t field,
                        size_t count, CellWrites *writes) {
  for (size_t i = 0; i < count; i++) {
    Entity entity;
    Datum value = {.type = are_vectors ? DATUM_VECTOR : DATUM_REAL};
    if (are_vectors)
      memcpy(value.vector, bytes + i * VECTOR_SIZE, VECTOR_SIZE);
    else
      memcpy(&value.real, bytes + i * sizeof(float), sizeof(float));
    if (!read_entity(entities, i, &entity))
      return false;
    cell_writes_put(writes, entity, field, value);
  }
  return true;
}

static bool read_items(const Packed *run, uint32_t field, uint32_t count, CellWrites *writes, Arena *arena) {
  const Packed *keys = packed_item(run, RUN_KEYS);
  CellWrite write = {.field = field};
  for (uint32_t i = 0; i < count; i++) {
    if (!read_entity(packed_item(run, RUN_ENTITIES), i, &write.entity) ||
        !unpack_datum(packed_item(packed_item(run, RUN_VALUES), i), arena, &write.value) ||
        (keys && !unpack_datum(packed_item(keys, i), arena, &write.key)))
      return false;
    if (keys || write.value.type == DATUM_STRING)
      cell_writes_add(writes, &write);
    else
      cell_writes_put(writes, write.entity, field, write.value);
  }
  return true;
}

static bool read_run(const Packed *run, CellWrites *writes, Arena *arena, Error *error) {
  const char *name = packed_string(packed_item(run, RUN_FIELD), arena);
  const Packed *entities = packed_item(run, RUN_ENTITIES);
  const Packed *values = packed_item(run, RUN_VALUES);
  const Packed *keys = packed_item(run, RUN_KEYS);
  int64_t count = length_of(entities, sizeof(Entity));
  bool is_binary = values && values->type == MSGPACK_OBJECT_BIN;
  bool are_vectors = length_of(values, VECTOR_SIZE) == count;
  if (!name || count < 0 || !(are_vectors || length_of(values, sizeof(float)) == count) ||
      (keys && (is_binary || packed_count(keys) != count)))
    return error_set(error, STATUS_BAD_INPUT,
                     "a write is [field, entities, values] or [field, entities, values, keys], with lists of "
                     "one length");
  uint32_t field = cell_writes_field(writes, name);
  bool valid = is_binary
                   ? read_floats(entities, values->via.bin.ptr, are_vectors, field, (size_t)count, writes)
                   : read_items(run, field, (uint32_t)count, writes, arena);
  return valid || error_set(error, STATUS_BAD_INPUT,
                            "the write to `%.200s` takes entities' ids, and values that are nil, a bool, a "
                            "number, a string in UTF-8, or two or three numbers",
                            name);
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
