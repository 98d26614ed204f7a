// Reads Tiled's files, and knows where each of their objects was written.
#include "server/load/tiled/tiled.h"

Place json_place(const Tiled *tiled, const json_t *object) {
  uint64_t index = map_get(&tiled->places, (uintptr_t)object);
  return tiled->all_places.items[index ? index - 1 : 0];
}

void note_json_place(Tiled *tiled, const json_t *object, Place place) {
  ARRAY_PUSH(tiled->all_places, place);
  map_put(&tiled->places, (uintptr_t)object, tiled->all_places.count);
}

double number_at(const json_t *object, const char *key) {
  const json_t *value = json_object_get(object, key);
  double number = json_is_string(value) ? strtod(json_string_value(value), NULL) : json_number_value(value);
  return number > -1e12 && number < 1e12 ? number : 0;
}

int64_t integer_at(const json_t *object, const char *key) {
  return (int64_t)number_at(object, key);
}

const char *string_at(const json_t *object, const char *key) {
  const char *string = json_string_value(json_object_get(object, key));
  return string ? string : "";
}

bool is_visible(const json_t *json) {
  return !json_is_false(json_object_get(json, "visible")) && strcmp(string_at(json, "visible"), "0") != 0;
}

bool is_infinite(const json_t *map) {
  return json_is_true(json_object_get(map, "infinite")) || integer_at(map, "infinite") != 0;
}

typedef struct Cursor {
  const char *at;
  Place place;
} Cursor;

static void move_past_brace(Cursor *cursor) {
  const char *at = cursor->at;
  for (bool in_string = false; *at && (in_string || *at != '{'); at++) {
    in_string ^= *at == '"';
    at += *at == '\\';
  }
  cursor->place = place_after(cursor->place, cursor->at, at + 1);
  cursor->at = at + 1;
}

// jansson keeps no places, but it keeps objects in the order of their braces.
static void note_places(Tiled *tiled, json_t *json, Cursor *cursor) {
  if (json_is_object(json)) {
    move_past_brace(cursor);
    note_json_place(tiled, json, (Place){cursor->place.file, cursor->place.line, cursor->place.column - 1});
  }
  for (void *entry = json_object_iter(json); entry; entry = json_object_iter_next(json, entry))
    note_places(tiled, json_object_iter_value(entry), cursor);
  for (size_t i = 0; i < json_array_size(json); i++)
    note_places(tiled, json_array_get(json, i), cursor);
}

// jansson takes many times a file's size, so its punctuation is counted first.
static bool is_within_limits(const char *text) {
  size_t values = 0;
  size_t objects = 0;
  for (; *text; text++) {
    values += *text == ',';
    objects += *text == '{' || *text == '[';
  }
  return values <= MAX_TILED_VALUES && objects <= MAX_TILED_OBJECTS;
}

static json_t *read_json(Tiled *tiled, const Source *source) {
  const char *text = source_text(source);
  if (!is_within_limits(text)) {
    report_error(tiled->loader, (Place){source->path, 1, 1},
                 "this is past the limit of %d values or %d objects; have Tiled compress its layers",
                 MAX_TILED_VALUES, MAX_TILED_OBJECTS);
    return NULL;
  }
  json_error_t error;
  json_t *json =
      json_loadb(text, source->size - (size_t)(text - source->data), JSON_REJECT_DUPLICATES, &error);
  if (json)
    note_places(tiled, json, &(Cursor){text, {source->path, 1, 1}});
  else
    report_error(tiled->loader,
                 (Place){source->path, (uint32_t)GREATER(error.line, 1), (uint32_t)GREATER(error.column, 1)},
                 "this is not valid JSON: %s", error.text);
  return json;
}

static bool is_xml(const char *path) {
  return path_ends_with(path, ".tmx") || path_ends_with(path, ".tsx") || path_ends_with(path, ".tx") ||
         path_ends_with(path, ".xml");
}

const json_t *read_tiled_file(Tiled *tiled, const char *path, Place named_at) {
  const char *why;
  const Source *source = find_asset(tiled->loader, path, named_at.file, &why);
  if (!source) {
    report_error(tiled->loader, named_at, "cannot use `%.200s`: %s", path, why);
    return NULL;
  }
  if (!json_object_get(tiled->files, source->path)) {
    json_t *json = is_xml(path) ? read_tiled_xml(tiled, source) : read_json(tiled, source);
    json_object_set_new_nocheck(tiled->files, source->path, json ? json : json_null());
  }
  const json_t *json = json_object_get(tiled->files, source->path);
  return json_is_null(json) ? NULL : json;
}
