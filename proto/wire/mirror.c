// Decodes what patch.c encodes. The bytes may come from any server or file, so every index, slot and value is
// checked against the schema and the state before it is used.
#include "proto/wire/mirror.h"

#include "proto/wire/coordinates.h"
#include "proto/wire/numbered_names.h"
#include "proto/wire/patch.h"
#include "proto/wire/translations.h"

typedef struct PatchReader {
  Mirror *mirror;
  State *state;
  ARRAY(Value) texts; // by their number in the patch
  Arena arena;
  Buffer name;
} PatchReader;

typedef LIST(const Packed) PackedItems;

static inline PackedItems items_of(const Packed *array) {
  return array && array->type == MSGPACK_OBJECT_ARRAY
             ? (PackedItems){array->via.array.ptr, array->via.array.size}
             : (PackedItems){0};
}

static inline bool is_up_to(const Packed *number, uint64_t most) {
  return number->type == MSGPACK_OBJECT_POSITIVE_INTEGER && number->via.u64 <= most;
}

static inline bool is_within(const Packed *number, int64_t least, int64_t most) {
  return is_up_to(number, (uint64_t)most) ||
         (number->type == MSGPACK_OBJECT_NEGATIVE_INTEGER && number->via.i64 >= least);
}

static inline bool advance(int32_t *slot, uint64_t gap) {
  if (gap > (uint64_t)(INT32_MAX - *slot))
    return false;
  *slot += (int32_t)gap;
  return *slot > 0;
}

static inline bool read_gap(const Packed *gap, int32_t *slot) {
  return gap->type == MSGPACK_OBJECT_POSITIVE_INTEGER && advance(slot, gap->via.u64);
}

// A slot is the entity's id, unless `ids` maps it to another.
static inline const Record *record_in(const Mirror *mirror, int32_t slot) {
  uint64_t id = map_get(&mirror->ids, (uint64_t)slot);
  return state_record(mirror->state, id ? (Entity)id : slot);
}

static bool read_host_position(const Lattice *lattice, const Packed *packed, Value *value) {
  Coordinates coordinates;
  *value = unpack_coordinates(packed, &coordinates) ? lattice_position(lattice, coordinates) : NONE;
  return *value || packed->type == MSGPACK_OBJECT_NIL;
}

static inline bool read_value(const PatchReader *reader, const Packed *packed, ValueType type, Value *value) {
  switch (type) {
  case TYPE_BOOL:
    *value = packed_bool(packed);
    return packed->type == MSGPACK_OBJECT_BOOLEAN;
  case TYPE_POSITION: {
    if (terrain_is_hosts(&reader->state->schema->terrain))
      return read_host_position(&reader->state->schema->terrain.lattice, packed, value);
    PackedItems xy = items_of(packed);
    bool given =
        xy.count == 2 && is_up_to(&xy.items[0], MAX_MAP_SIDE - 1) && is_up_to(&xy.items[1], MAX_MAP_SIDE - 1);
    *value = given ? position_at((int32_t)xy.items[0].via.u64, (int32_t)xy.items[1].via.u64) : NONE;
    return given || packed->type == MSGPACK_OBJECT_NIL;
  }
  case TYPE_NUMBER:
    *value = packed_number(packed);
    return packed->type == MSGPACK_OBJECT_FLOAT32;
  case TYPE_TEXT:
    if (!is_up_to(packed, reader->texts.count - 1))
      return false;
    *value = reader->texts.items[packed->via.u64];
    return true;
  default: {
    int64_t most = type == TYPE_WORD ? reader->state->schema->words.count - 1 : INT32_MAX;
    if (!is_within(packed, type == TYPE_INT ? INT32_MIN : 0, most))
      return false;
    *value = (Value)packed->via.i64;
    return true;
  }
  }
}

static inline const Field *read_field(const PatchReader *reader, const Packed *index) {
  const Schema *schema = reader->state->schema;
  return is_up_to(index, schema->fields.count - 1) ? schema->fields.items[index->via.u64] : NULL;
}

static bool read_texts(PatchReader *reader, PackedItems texts) {
  ARRAY_PUSH(reader->texts, NONE);
  EACH(text, texts) {
    const char *const *strings =
        packed_translations(text, reader->state->texts.language_count, &reader->arena);
    if (!strings)
      return false;
    ARRAY_PUSH(reader->texts, texts_add(&reader->state->texts, strings));
  }
  return true;
}

static void drop(Mirror *mirror, Entity entity) {
  if (mirror->known_by_name.count)
    map_put(&mirror->known_by_name, (uint64_t)entity, 0);
  state_remove(mirror->state, entity);
}

static bool read_gone(Mirror *mirror, PackedItems gaps) {
  int32_t slot = 0;
  EACH(gap, gaps) {
    const Record *record = read_gap(gap, &slot) ? record_in(mirror, slot) : NULL;
    if (!record)
      return false;
    drop(mirror, record->id);
    if (mirror->ids.count)
      map_put(&mirror->ids, (uint64_t)slot, 0);
  }
  return true;
}

static bool read_whole_field(const PatchReader *reader, Entity entity, const Field *field,
                             const Packed *packed) {
  Value value = 1;
  if (field->shape == SHAPE_SINGLE) {
    if (!read_value(reader, packed, field->type.base, &value))
      return false;
    state_set(reader->state, entity, field, 0, value);
    return true;
  }
  PackedItems pairs = items_of(packed);
  uint32_t width = field->shape == SHAPE_TABLE ? 2 : 1;
  for (uint32_t i = 0; i + width <= pairs.count; i += width) {
    Value key;
    if (!read_value(reader, &pairs.items[i], field->key.base, &key) ||
        (width == 2 && !read_value(reader, &pairs.items[i + 1], field->type.base, &value)))
      return false;
    state_set(reader->state, entity, field, key, value);
  }
  return true;
}

static const char *read_name(PatchReader *reader, const Packed *name, const Kind *kind) {
  if (!is_up_to(name, INT32_MAX))
    return packed_string(name, &reader->arena);
  return numbered_name(&reader->name, kind->name, (uint32_t)name->via.u64);
}

static bool read_entry(PatchReader *reader, PackedItems entry, int32_t *slot) {
  Mirror *mirror = reader->mirror;
  const Schema *schema = reader->state->schema;
  if (entry.count < ENTRY_FIELDS || !read_gap(&entry.items[ENTRY_GAP], slot) ||
      !is_up_to(&entry.items[ENTRY_KIND], schema->kinds.count - 1) ||
      !is_up_to(&entry.items[ENTRY_SIGHT], IN_SIGHT))
    return false;
  bool has_id = is_up_to(&entry.items[ENTRY_ID], INT32_MAX);
  Entity id = has_id ? (Entity)entry.items[ENTRY_ID].via.u64 : *slot;
  const Kind *kind = schema->kinds.items[entry.items[ENTRY_KIND].via.u64];
  const char *name = read_name(reader, &entry.items[ENTRY_NAME], kind);
  if (!id || !name)
    return false;
  // An entity keeps its slot while it is held, and a slot is given up before it is used again.
  drop(mirror, id);
  if (has_id || mirror->ids.count)
    map_put(&mirror->ids, (uint64_t)*slot, has_id ? (uint64_t)id : 0);
  state_add(reader->state, id, kind, name);
  for (uint32_t i = ENTRY_FIELDS; i + 1 < entry.count; i += 2) {
    const Field *field = read_field(reader, &entry.items[i]);
    if (!field || !read_whole_field(reader, id, field, &entry.items[i + 1]))
      return false;
  }
  if (entry.items[ENTRY_SIGHT].via.u64 == KNOWN_BY_NAME)
    map_put(&mirror->known_by_name, (uint64_t)id, true);
  if (entry.items[ENTRY_SIGHT].via.u64 == PASSED_THROUGH)
    drop(mirror, id);
  return true;
}

static bool read_entered(PatchReader *reader, PackedItems entries) {
  int32_t slot = 0;
  EACH(entry, entries)
    if (!read_entry(reader, items_of(entry), &slot))
      return false;
  return true;
}

static bool read_steps(const Mirror *mirror, PackedItems steps) {
  const Field *position = schema_builtin(mirror->state->schema, FIELD_POS);
  int32_t slot = 0;
  EACH(step, steps) {
    if (step->type != MSGPACK_OBJECT_POSITIVE_INTEGER || !advance(&slot, step->via.u64 / DIRECTIONS))
      return false;
    const Record *record = record_in(mirror, slot);
    if (!record || !record->values[FIELD_POS])
      return false;
    int32_t tile = (int32_t)(step->via.u64 % DIRECTIONS);
    tile += tile >= MIDDLE_TILE;
    int32_t x = position_x(record->values[FIELD_POS]) + tile % 3 - 1;
    int32_t y = position_y(record->values[FIELD_POS]) + tile / 3 - 1;
    if ((uint32_t)x >= MAX_MAP_SIDE || (uint32_t)y >= MAX_MAP_SIDE)
      return false;
    state_set(mirror->state, record->id, position, 0, position_at(x, y));
  }
  return true;
}

static inline bool is_move_from(const PatchReader *reader, const Record *record, const Packed *difference) {
  Value position = record->values[FIELD_POS];
  return terrain_is_hosts(&reader->state->schema->terrain) &&
         is_within(difference, -position, position_at(MAX_MAP_SIDE - 1, MAX_MAP_SIDE - 1) - position);
}

static bool read_column(const PatchReader *reader, const Field *field, PackedItems cells) {
  bool keyed = field->shape != SHAPE_SINGLE;
  uint32_t width = keyed ? 3 : 2;
  int32_t slot = 0;
  for (uint32_t i = 0; i + width <= cells.count; i += width) {
    const Record *record = read_gap(&cells.items[i], &slot) ? record_in(reader->mirror, slot) : NULL;
    const Packed *packed = &cells.items[i + width - 1];
    Value key = 0;
    Value value;
    if (!record || !kind_is(record->kind, field->owner) ||
        (keyed && !read_value(reader, &cells.items[i + 1], field->key.base, &key)))
      return false;
    if (!keyed && field->type.base == TYPE_INT && is_within(packed, -(int64_t)UINT32_MAX, UINT32_MAX))
      value = value_saturate(record->values[field->offset] + packed->via.i64);
    else if (field->index == FIELD_POS && is_move_from(reader, record, packed))
      value = record->values[FIELD_POS] + (Value)packed->via.i64;
    else if (!read_value(reader, packed, field->type.base, &value))
      return false;
    state_set(reader->state, record->id, field, key, value);
  }
  return cells.count % width == 0;
}

static bool read_columns(const PatchReader *reader, PackedItems columns) {
  for (uint32_t i = 0; i + 1 < columns.count; i += 2) {
    const Field *field = read_field(reader, &columns.items[i]);
    if (!field || !read_column(reader, field, items_of(&columns.items[i + 1])))
      return false;
  }
  return columns.count % 2 == 0;
}

bool mirror_apply(Mirror *mirror, const Packed *patch, Error *error) {
  PatchReader reader = {.mirror = mirror, .state = mirror->state};
  PackedItems parts = items_of(patch);
  bool valid = parts.count >= PART_COUNT && read_texts(&reader, items_of(&parts.items[PART_TEXTS])) &&
               read_gone(mirror, items_of(&parts.items[PART_GONE])) &&
               read_entered(&reader, items_of(&parts.items[PART_ENTERED])) &&
               read_steps(mirror, items_of(&parts.items[PART_STEPS])) &&
               read_columns(&reader, items_of(&parts.items[PART_COLUMNS]));
  ARRAY_FREE(reader.texts);
  arena_free(&reader.arena);
  buffer_free(&reader.name);
  return valid ||
         error_set(error, STATUS_BAD_INPUT, "a patch is damaged, or does not fit the state before it");
}

Acquaintance mirror_acquaintance(const Mirror *mirror, Entity entity) {
  if (!state_record(mirror->state, entity))
    return UNKNOWN;
  return map_get(&mirror->known_by_name, (uint64_t)entity) ? KNOWN_BY_NAME : IN_SIGHT;
}

void mirror_free(Mirror *mirror) {
  state_free(mirror->state);
  map_free(&mirror->ids);
  map_free(&mirror->known_by_name);
  mirror->state = NULL;
}
