#include "proto/wire/json.h"

static json_t *map_json(const msgpack_object_map *map) {
  json_t *json = json_object();
  for (uint32_t i = 0; i < map->size; i++) {
    const Packed *key = &map->ptr[i].key;
    if (key->type == MSGPACK_OBJECT_STR && key->via.str.size)
      json_object_setn_new(json, key->via.str.ptr, key->via.str.size, packed_json(&map->ptr[i].val));
  }
  return json;
}

// NULL for what JSON cannot hold.
static json_t *convert(const Packed *packed) {
  switch (packed->type) {
  case MSGPACK_OBJECT_BOOLEAN:
    return json_boolean(packed->via.boolean);
  case MSGPACK_OBJECT_POSITIVE_INTEGER:
  case MSGPACK_OBJECT_NEGATIVE_INTEGER:
    return json_integer(packed->via.i64);
  case MSGPACK_OBJECT_FLOAT32:
  case MSGPACK_OBJECT_FLOAT64:
    return json_real(packed->via.f64);
  case MSGPACK_OBJECT_STR:
    return json_stringn(packed->via.str.size ? packed->via.str.ptr : "", packed->via.str.size);
  case MSGPACK_OBJECT_MAP:
    return map_json(&packed->via.map);
  case MSGPACK_OBJECT_ARRAY: {
    json_t *json = json_array();
    for (uint32_t i = 0; i < packed->via.array.size; i++)
      json_array_append_new(json, packed_json(&packed->via.array.ptr[i]));
    return json;
  }
  default:
    return NULL;
  }
}

json_t *packed_json(const Packed *packed) {
  json_t *json = packed ? convert(packed) : NULL;
  return json ? json : json_null();
}

static int write_to_buffer(void *out, const char *data, size_t size) {
  buffer_append(out, data, size);
  return 0;
}

void pack_json(Buffer *out, const json_t *json) {
  if (json_is_object(json)) {
    pack_map(out, json_object_size(json));
    const char *key;
    json_t *value;
    json_object_foreach((json_t *)json, key, value) {
      pack_string(out, key);
      pack_json(out, value);
    }
  } else if (json_is_array(json)) {
    pack_array(out, json_array_size(json));
    for (size_t i = 0; i < json_array_size(json); i++)
      pack_json(out, json_array_get(json, i));
  } else if (json_is_integer(json)) {
    pack_int(out, json_integer_value(json));
  } else if (json_is_real(json)) {
    msgpack_pack_double(&(msgpack_packer){out, write_to_buffer}, json_real_value(json));
  } else if (json_is_boolean(json)) {
    pack_bool(out, json_is_true(json));
  } else {
    pack_string(out, json_string_value(json));
  }
}
