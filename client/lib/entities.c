// The mirror, as the caller reads it. It holds one language, so that is number 0.
#include "client/lib/internal.h"
#include "proto/model/number.h"
#include "proto/model/show.h"

static const Record *record_of(const TroupeClient *client, TroupeEntity entity) {
  return client->mirror.state ? state_record(client->mirror.state, entity) : NULL;
}

TroupeEntity troupe_next(const TroupeClient *client, TroupeEntity previous) {
  const State *state = client->mirror.state;
  int64_t end = state ? (int64_t)state->pages.count << PAGE_BITS : 0;
  for (int64_t id = (int64_t)GREATER(previous, 0) + 1; id < end; id++)
    if (!state->pages.items[id >> PAGE_BITS])
      id |= PAGE_SIZE_IN_RECORDS - 1;
    else if (state_record(state, (Entity)id))
      return (Entity)id;
  return NONE;
}

TroupeEntity troupe_find(const TroupeClient *client, const char *name) {
  return client->mirror.state ? state_find(client->mirror.state, name) : NONE;
}

TroupeEntity troupe_holder(const TroupeClient *client, TroupeEntity entity) {
  const Record *record = record_of(client, entity);
  return record ? record->values[FIELD_AT] : NONE;
}

bool troupe_position(const TroupeClient *client, TroupeEntity entity, int32_t *x, int32_t *y) {
  const Record *record = record_of(client, entity);
  if (!record || !record->values[FIELD_POS] || terrain_is_hosts(&client->schema->terrain))
    return false;
  *x = position_x(record->values[FIELD_POS]);
  *y = position_y(record->values[FIELD_POS]);
  return true;
}

bool troupe_is(const TroupeClient *client, TroupeEntity entity, const char *kind) {
  const Record *record = record_of(client, entity);
  const Kind *ancestor = record ? schema_kind(client->schema, kind) : NULL;
  return ancestor && kind_is(record->kind, ancestor);
}

static TroupeType public_type(ValueType type) {
  static const TroupeType TYPES[] = {
      [TYPE_BOOL] = TROUPE_BOOL,     [TYPE_INT] = TROUPE_INT,       [TYPE_WORD] = TROUPE_WORD,
      [TYPE_TEXT] = TROUPE_TEXT,     [TYPE_ENTITY] = TROUPE_ENTITY, [TYPE_POSITION] = TROUPE_POSITION,
      [TYPE_NUMBER] = TROUPE_NUMBER,
  };
  return TYPES[type];
}

static TroupeValue public_value(const State *state, ValueType type, Value value) {
  TroupeValue shown = {.type = public_type(type), .text = ""};
  if (type == TYPE_BOOL || type == TYPE_INT || type == TYPE_ENTITY)
    shown.number = value;
  if (type == TYPE_NUMBER)
    shown.real = (float)number_real(value);
  if (type == TYPE_BOOL || type_is_numeric(type))
    return shown;
  if (value == NONE && type != TYPE_TEXT) {
    shown.type = TROUPE_NONE;
  } else if (type == TYPE_WORD) {
    shown.text = state->schema->words.items[value];
  } else if (type == TYPE_TEXT) {
    shown.text = texts_get(&state->texts, value, 0);
  } else if (type == TYPE_POSITION) {
    Datum position = datum_of_value(state, type, value);
    shown.x = (int32_t)lroundf(position.vector[0]);
    shown.y = (int32_t)lroundf(position.vector[1]);
  } else if (state_remains(state, value)) {
    shown.text = state_remains(state, value)->name;
  }
  return shown;
}

bool troupe_info(TroupeClient *client, TroupeEntity entity, TroupeInfo *info) {
  GUARD(client, false);
  const State *state = client->mirror.state;
  const Record *record = state ? state_remains(state, entity) : NULL;
  if (!record)
    return false;
  const Value *values = record->values;
  TroupeValue position = public_value(state, TYPE_POSITION, values[FIELD_POS]);
  buffer_truncate(&client->title, 0);
  show_title(&client->title, state, entity, 0);
  *info = (TroupeInfo){
      .id = entity,
      .name = record->name,
      .kind = record->kind->name,
      .title = arena_string(&client->scratch, buffer_string(&client->title)),
      .description = texts_get(&state->texts, values[FIELD_DESCRIPTION], 0),
      .glyph = texts_get(&state->texts, values[FIELD_GLYPH], 0),
      .color = texts_get(&state->texts, values[FIELD_COLOR], 0),
      .doing = public_value(state, TYPE_WORD, values[FIELD_DOING]).text,
      .at = values[FIELD_AT],
      .on_map = position.type != TROUPE_NONE && !terrain_is_hosts(&state->schema->terrain),
      .x = position.x,
      .y = position.y,
      .away = values[FIELD_AWAY],
      .in_sight = mirror_acquaintance(&client->mirror, entity) == IN_SIGHT,
  };
  return true;
}

bool troupe_field(const TroupeClient *client, TroupeEntity entity, size_t index, TroupeField *field) {
  static const TroupeShape SHAPES[] = {
      [SHAPE_SINGLE] = TROUPE_SINGLE, [SHAPE_SET] = TROUPE_SET, [SHAPE_TABLE] = TROUPE_TABLE};
  const Record *record = record_of(client, entity);
  for (uint32_t offset = BUILTIN_FIELD_COUNT; record && offset < record->kind->fields.count; offset++) {
    const Field *own = record->kind->fields.items[offset];
    if (own->seen_by == SEEN_BY_ENGINE || own->is_image || index--)
      continue;
    ValueType type = own->shape == SHAPE_SET ? own->key.base : own->type.base;
    *field = (TroupeField){own->name, SHAPES[own->shape], public_type(type), {own->min}, {own->max}};
    if (type == TYPE_NUMBER) {
      field->real_min = (float)number_real(own->min);
      field->real_max = (float)number_real(own->max);
    }
    return true;
  }
  return false;
}

static const Field *field_of(const TroupeClient *client, TroupeEntity entity, const char *name) {
  const Record *record = record_of(client, entity);
  const Field *field = record ? kind_field(record->kind, name) : NULL;
  return field && field->seen_by != SEEN_BY_ENGINE ? field : NULL;
}

TroupeValue troupe_get(const TroupeClient *client, TroupeEntity entity, const char *field) {
  const State *state = client->mirror.state;
  const Field *found = field_of(client, entity, field);
  if (!found || found->shape != SHAPE_SINGLE)
    return (TroupeValue){.text = ""};
  return public_value(state, found->type.base, state_get(state, entity, found, 0));
}

bool troupe_member(const TroupeClient *client, TroupeEntity entity, const char *field, size_t index,
                   TroupeValue *key, TroupeValue *value) {
  const State *state = client->mirror.state;
  const Field *found = field_of(client, entity, field);
  const Pairs *pairs = found && found->shape != SHAPE_SINGLE ? state_pairs(state, entity, found) : NULL;
  if (!pairs || index >= pairs->count)
    return false;
  *key = public_value(state, found->key.base, pairs->items[index].key);
  if (value)
    *value = public_value(state, found->type.base, pairs->items[index].value);
  return true;
}

bool troupe_change(const TroupeClient *client, size_t index, TroupeChange *change) {
  const State *state = client->mirror.state;
  if (!state || index >= state->changes.count)
    return false;
  const Change *logged = &state->changes.items[index];
  const TroupeValue none = {.text = ""};
  *change = (TroupeChange){
      logged->type == CHANGE_ADD ? TROUPE_ENTERED : TROUPE_LEFT, logged->entity, "", none, none, none};
  if (logged->type != CHANGE_SET)
    return true;
  const Field *field = client->schema->fields.items[logged->field];
  change->type = TROUPE_CHANGED;
  change->field = field->name;
  change->key = field->shape == SHAPE_SINGLE ? none : public_value(state, field->key.base, logged->key);
  change->before = public_value(state, field->type.base, logged->before);
  change->after = public_value(state, field->type.base, logged->after);
  return true;
}

bool troupe_map_size(const TroupeClient *client, int32_t *width, int32_t *height) {
  *width = client->terrain.width;
  *height = client->terrain.height;
  return *width > 0;
}

bool troupe_is_wall(const TroupeClient *client, int32_t x, int32_t y) {
  const Terrain *terrain = &client->terrain;
  bool inside = x >= 0 && y >= 0 && x < terrain->width && y < terrain->height;
  return inside && terrain->walls && terrain->walls[y * terrain->width + x];
}
