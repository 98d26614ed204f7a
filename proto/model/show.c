#include "proto/model/show.h"

#include <stdio.h>

#include "proto/model/labels.h"
#include "proto/model/number.h"

static const char *entity_name(const State *state, Entity entity) {
  const Record *record = state_remains(state, entity);
  return record ? record->name : NULL;
}

const char *name_after_kind(const Record *record) {
  const char *stem = record->kind->seen_as->name;
  size_t length = strlen(stem);
  if (strncmp(record->name, stem, length) != 0)
    return NULL;
  const char *rest = record->name + length;
  bool is_number = *rest == '_' && rest[1] && !rest[1 + strspn(rest + 1, "0123456789")];
  return is_number || !*rest ? rest + is_number : NULL;
}

void show_title(Buffer *out, const State *state, Entity entity, uint32_t language) {
  const Record *record = state_remains(state, entity);
  const char *title = record ? texts_get(&state->texts, record->values[FIELD_TITLE], language)
                             : schema_phrase(state->schema, language, "none");
  if (!record || *title) {
    buffer_add(out, title);
    return;
  }
  const char *kind = label_in(record->kind->seen_as->label, language);
  const char *number = kind ? name_after_kind(record) : NULL;
  if (number)
    buffer_format(out, "%s%s%s", kind, *number ? " " : "", number);
  else
    label_show(out, NULL, record->name, language);
}

void show_value(Buffer *out, const State *state, ValueType type, Value value) {
  const char *name = type == TYPE_ENTITY ? entity_name(state, value) : NULL;
  if (type == TYPE_BOOL)
    buffer_add(out, value ? "true" : "false");
  else if (type == TYPE_INT)
    buffer_format(out, "%d", value);
  else if (type == TYPE_NUMBER)
    buffer_format(out, "%.*g", DBL_DIG, number_decimal(value));
  else if (type == TYPE_WORD)
    buffer_add(out, state->schema->words.items[value]);
  else if (type == TYPE_TEXT)
    buffer_format(out, "\"%s\"", texts_get(&state->texts, value, 0));
  else if (type == TYPE_POSITION && value && terrain_is_hosts(&state->schema->terrain))
    lattice_show(out, &state->schema->terrain.lattice,
                 lattice_coordinates(&state->schema->terrain.lattice, value));
  else if (type == TYPE_POSITION && value)
    buffer_format(out, "[%d, %d]", position_x(value), position_y(value));
  else
    buffer_add(out, name ? name : "none");
}

static int compare_strings(const void *a, const void *b) {
  return strcmp(*(char *const *)a, *(char *const *)b);
}

void show_pairs(Buffer *out, const State *state, const Field *field, const Pairs *pairs) {
  if (field->shape == SHAPE_SINGLE) {
    show_value(out, state, field->type.base, pairs->items[0].value);
    return;
  }
  ARRAY(char *) cells = {0};
  EACH(pair, *pairs) {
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

void show_cells(Buffer *out, const State *state, const Record *record, const Field *field) {
  if (field->shape == SHAPE_SINGLE)
    show_value(out, state, field->type.base, record->values[field->offset]);
  else
    show_pairs(out, state, field, record_pairs(state, record, field));
}

static json_t *position_json(const Terrain *terrain, Value position) {
  if (!terrain_is_hosts(terrain))
    return json_pack("[ii]", position_x(position), position_y(position));
  Coordinates coordinates = lattice_coordinates(&terrain->lattice, position);
  json_t *json = json_array();
  for (uint32_t axis = 0; axis < terrain->lattice.dimensions; axis++)
    json_array_append_new(json, json_real(coordinates.at[axis]));
  return json;
}

json_t *value_json(const State *state, ValueType type, Value value, uint32_t language) {
  switch (type) {
  case TYPE_BOOL:
    return json_boolean(value);
  case TYPE_INT:
    return json_integer(value);
  case TYPE_NUMBER:
    return json_real(number_decimal(value));
  case TYPE_WORD:
    return value ? json_string(state->schema->words.items[value]) : json_null();
  case TYPE_TEXT:
    return json_string(texts_get(&state->texts, value, language));
  case TYPE_POSITION:
    return value ? position_json(&state->schema->terrain, value) : json_null();
  default:
    return json_pack("s?", entity_name(state, value));
  }
}

static int compare_json_strings(const void *a, const void *b) {
  return strcmp(json_string_value(*(json_t *const *)a), json_string_value(*(json_t *const *)b));
}

static json_t *set_json(const State *state, const Field *field, const Pairs *pairs, uint32_t language) {
  ARRAY(json_t *) members = {0};
  EACH(pair, *pairs)
    ARRAY_PUSH(members, value_json(state, field->key.base, pair->key, language));
  if (field->key.base == TYPE_TEXT) // their numbers differ between a session and its recording
    ARRAY_SORT(members, compare_json_strings);
  json_t *set = json_array();
  EACH(member, members)
    json_array_append_new(set, *member);
  ARRAY_FREE(members);
  return set;
}

static json_t *table_json(const State *state, const Field *field, const Pairs *pairs, uint32_t language) {
  json_t *table = json_object();
  Buffer key = {0};
  EACH(pair, *pairs) {
    buffer_truncate(&key, 0);
    show_value(&key, state, field->key.base, pair->key);
    json_object_set_new(table, buffer_string(&key),
                        value_json(state, field->type.base, pair->value, language));
  }
  buffer_free(&key);
  return table;
}

json_t *pairs_json(const State *state, const Field *field, const Pairs *pairs, uint32_t language) {
  if (field->shape == SHAPE_SINGLE)
    return value_json(state, field->type.base, pairs->items[0].value, language);
  return (field->shape == SHAPE_SET ? set_json : table_json)(state, field, pairs, language);
}

json_t *field_json(const State *state, const Record *record, const Field *field, uint32_t language) {
  if (field->index == FIELD_TITLE) {
    Buffer title = {0};
    show_title(&title, state, record->id, language);
    json_t *json = json_string(buffer_string(&title));
    buffer_free(&title);
    return json;
  }
  if (field->shape == SHAPE_SINGLE)
    return value_json(state, field->type.base, record->values[field->offset], language);
  return pairs_json(state, field, record_pairs(state, record, field), language);
}

static void put_at_path(json_t *object, const char *path, json_t *value) {
  for (const char *dot; (dot = strchr(path, '.')); path = dot + 1) {
    size_t length = (size_t)(dot - path);
    if (!json_object_getn(object, path, length))
      json_object_setn_new(object, path, length, json_object());
    object = json_object_getn(object, path, length);
  }
  json_object_set_new(object, path, value);
}

json_t *entity_json(const State *state, const Record *record, uint32_t language) {
  json_t *entity = json_pack("{ss}", "kind", record->kind->name);
  EACH(field, record->kind->fields)
    if ((*field)->seen_by != SEEN_BY_ENGINE && !(*field)->is_image)
      put_at_path(entity, (*field)->name, field_json(state, record, *field, language));
  return entity;
}

static int append_json(const char *data, size_t size, void *out) {
  buffer_append(out, data, size);
  return 0;
}

void json_append(Buffer *out, json_t *value) {
  json_dump_callback(value, append_json, out, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
  json_decref(value);
}

// An entity at a time, so that a large world never stands in memory as a tree.
void state_dump(Buffer *out, const State *state, Tick tick) {
  buffer_format(out, "{\"tick\":%d,\"entities\":{", tick);
  const char *separator = "";
  EACH_MEMBER(record, state, state->schema->kinds.items[ROOT_KIND]) {
    buffer_add(out, separator);
    json_append(out, json_string(record->name));
    buffer_add(out, ":");
    json_append(out, entity_json(state, record, 0));
    separator = ",";
  }
  buffer_add(out, "}}\n");
}

void json_print_line(json_t *value) {
  Buffer line = {0};
  json_append(&line, value);
  puts(buffer_string(&line));
  buffer_free(&line);
}
