// Reading the mirror, and the host's writes. An entity is its id, a word a String, and a position a Vector3.
#include <stdio.h>

#include "insides.h"
#include "methods.h"

TroupeInput input_of(Call *call, const Variant *variant) {
  const Godot *godot = call->godot;
  switch (godot->variant_get_type(variant)) {
  case TYPE(NIL):
    return (TroupeInput){.type = TROUPE_NONE};
  case TYPE(BOOL):
    return (TroupeInput){TROUPE_BOOL, .number = (int32_t)int_of(godot, variant)};
  case TYPE(INT):
    if (int_of(godot, variant) == (int32_t)int_of(godot, variant))
      return (TroupeInput){TROUPE_INT, .number = (int32_t)int_of(godot, variant)};
    return (TroupeInput){TROUPE_NUMBER, .real = (float)real_of(godot, variant)};
  case TYPE(FLOAT):
    return (TroupeInput){TROUPE_NUMBER, .real = (float)real_of(godot, variant)};
  case TYPE(VECTOR2):
  case TYPE(VECTOR2I):
  case TYPE(VECTOR3):
  case TYPE(VECTOR3I):
    return (TroupeInput){TROUPE_POSITION, .position = vector_of(godot, variant)};
  default:
    return (TroupeInput){TROUPE_TEXT, .text = text_of(&call->scratch, variant)};
  }
}

static Variant variant_of_value(const Godot *godot, const TroupeValue *value) {
  switch (value->type) {
  case TROUPE_BOOL:
    return variant_of_bool(godot, value->number);
  case TROUPE_INT:
  case TROUPE_ENTITY:
    return variant_of_int(godot, value->number);
  case TROUPE_NUMBER:
    return variant_of_real(godot, value->real);
  case TROUPE_WORD:
  case TROUPE_TEXT:
    return variant_of_text(godot, value->text);
  case TROUPE_POSITION:
    return variant_of_vector(godot, (TroupeVector){(float)value->x, (float)value->y, 0});
  case TROUPE_NONE:
    break;
  }
  return NOTHING;
}

static TroupeFieldId field_at(Call *call, int index) {
  return troupe_field_id(call->client, text_at(call, index));
}

static Variant find(Call *call) {
  return give_int(call, troupe_find(call->client, text_at(call, 0)));
}

// All in view, or those of a kind.
static Variant entities(Call *call) {
  const char *kind = text_at(call, 0);
  Variant result = variant_empty(call->godot, TYPE(PACKED_INT32_ARRAY));
  for (TroupeEntity entity = 0; (entity = troupe_next(call->client, entity));)
    if (!*kind || troupe_is(call->client, entity, kind))
      array_append(call->godot, &result, give_int(call, entity));
  return result;
}

// Empty if it is not in view.
static Variant info(Call *call) {
  const Godot *godot = call->godot;
  Variant result = variant_empty(godot, TYPE(DICTIONARY));
  TroupeInfo about;
  if (!troupe_info(call->client, entity_at(call, 0), &about))
    return result;
  dictionary_put_named(godot, &result, "name", give_text(call, about.name));
  dictionary_put_named(godot, &result, "kind", give_text(call, about.kind));
  dictionary_put_named(godot, &result, "title", give_text(call, about.title));
  dictionary_put_named(godot, &result, "description", give_text(call, about.description));
  dictionary_put_named(godot, &result, "doing", give_text(call, about.doing));
  dictionary_put_named(godot, &result, "in_sight", variant_of_bool(godot, about.in_sight));
  return result;
}

// For a call whose first arguments are an entity and a field.
static void warn_of_unknown_field(Call *call) {
  const char *field = text_at(call, 1);
  TroupeInfo about;
  if (!insides_lacks_field(call->client, entity_at(call, 0), field) ||
      !troupe_info(call->client, entity_at(call, 0), &about))
    return;
  char text[512];
  snprintf(text, sizeof text, "`%s` has no stored field `%s`.", about.kind, field);
  call->godot->print_warning(text, "", "TroupeClient", 0, true);
}

static Variant get_value(Call *call) {
  TroupeEntity entity = entity_at(call, 0);
  TroupeValue value = troupe_get(call->client, entity, text_at(call, 1));
  if (value.type == TROUPE_NONE)
    warn_of_unknown_field(call);
  TroupeVector position;
  if (value.type == TROUPE_POSITION &&
      troupe_get_positions(call->client, field_at(call, 1), &entity, &position, 1))
    return variant_of_vector(call->godot, position);
  return variant_of_value(call->godot, &value);
}

// A set's members have the value true.
static Variant get_members(Call *call) {
  warn_of_unknown_field(call);
  const char *field = text_at(call, 1);
  Variant result = variant_empty(call->godot, TYPE(DICTIONARY));
  TroupeValue key;
  TroupeValue value;
  for (size_t i = 0; troupe_member(call->client, entity_at(call, 0), field, i, &key, &value); i++)
    dictionary_put(call->godot, &result, variant_of_value(call->godot, &key),
                   variant_of_value(call->godot, &value));
  return result;
}

static Variant set_value(Call *call) {
  TroupeInput value = input_of(call, call->arguments[2]);
  troupe_set(call->client, entity_at(call, 0), field_at(call, 1), &value);
  feed_note_write(call->instance->feed, call->client, entity_at(call, 0), text_at(call, 1));
  return NOTHING;
}

static Variant set_member(Call *call) {
  TroupeInput key = input_of(call, call->arguments[2]);
  TroupeInput value = input_of(call, call->arguments[3]);
  troupe_set_member(call->client, entity_at(call, 0), field_at(call, 1), &key, &value);
  return NOTHING;
}

typedef struct Placements {
  const TroupeEntity *entities;
  const TroupeVector *positions;
  size_t count;
} Placements;

static Placements placements_of(Call *call) {
  const Godot *godot = call->godot;
  size_t count = size_of(godot, call->arguments[0]);
  if (count != size_of(godot, call->arguments[1])) {
    godot->print_error("This takes a position for each entity.", "", "TroupeClient", 0, true);
    return (Placements){0};
  }
  if (!count)
    return (Placements){0};
  const void *ids = contents_of(godot, call->arguments[0], TYPE(PACKED_INT32_ARRAY));
  const void *places = contents_of(godot, call->arguments[1], TYPE(PACKED_VECTOR3_ARRAY));
  return (Placements){godot->packed_int32_array_operator_index_const(ids, 0),
                      godot->packed_vector3_array_operator_index_const(places, 0), count};
}

static Variant set_positions(Call *call) {
  Placements all = placements_of(call);
  troupe_set_positions(call->client, troupe_field_id(call->client, "pos"), all.entities, all.positions,
                       all.count);
  return NOTHING;
}

static Variant feed(Call *call) {
  Placements all = placements_of(call);
  feed_positions(call->instance->feed, call->client, all.entities, all.positions, all.count);
  return NOTHING;
}

static Variant set_sight(Call *call) {
  troupe_set_sight(call->client, entity_at(call, 0), entity_at(call, 1), int_at(call, 2));
  return NOTHING;
}

static Variant set_way_cost(Call *call) {
  troupe_set_way_cost(call->client, entity_at(call, 0), entity_at(call, 1),
                      (float)real_of(call->godot, call->arguments[2]));
  return NOTHING;
}

#define ENTITY(name) \
  { name, TYPE(INT) }
#define FIELD \
  { "field", TYPE(STRING) }
#define ANY(name) \
  { name, TYPE(NIL) }

const Method WORLD_METHODS[] = {
    {"find", find, NEEDS_CLIENT, TYPE(INT), 1, {{"name", TYPE(STRING)}}},
    {"entities", entities, NEEDS_CLIENT, TYPE(PACKED_INT32_ARRAY), 0, {{"kind", TYPE(STRING)}}},
    {"info", info, NEEDS_CLIENT, TYPE(DICTIONARY), 1, {ENTITY("entity")}},
    {"get_value", get_value, NEEDS_CLIENT, TYPE(NIL), 2, {ENTITY("entity"), FIELD}},
    {"get_members", get_members, NEEDS_CLIENT, TYPE(DICTIONARY), 2, {ENTITY("entity"), FIELD}},
    {"set_value", set_value, NEEDS_CLIENT, TYPE(NIL), 3, {ENTITY("entity"), FIELD, ANY("value")}},
    {"set_member",
     set_member,
     NEEDS_CLIENT,
     TYPE(NIL),
     4,
     {ENTITY("entity"), FIELD, ANY("key"), ANY("value")}},
    {"set_positions",
     set_positions,
     NEEDS_CLIENT,
     TYPE(NIL),
     2,
     {{"entities", TYPE(PACKED_INT32_ARRAY)}, {"positions", TYPE(PACKED_VECTOR3_ARRAY)}}},
    {"feed_positions",
     feed,
     NEEDS_CLIENT,
     TYPE(NIL),
     2,
     {{"entities", TYPE(PACKED_INT32_ARRAY)}, {"positions", TYPE(PACKED_VECTOR3_ARRAY)}}},
    {"set_sight",
     set_sight,
     NEEDS_CLIENT,
     TYPE(NIL),
     3,
     {ENTITY("viewer"), ENTITY("target"), {"sees", TYPE(BOOL)}}},
    {"set_way_cost",
     set_way_cost,
     NEEDS_CLIENT,
     TYPE(NIL),
     3,
     {ENTITY("walker"), ENTITY("target"), {"cost", TYPE(FLOAT)}}},
    {0}};
