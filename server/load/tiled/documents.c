#include <expat.h>

#include "server/load/tiled/tiled.h"

Place json_place(const Tiled *tiled, const json_t *object) {
  uint64_t index = map_get(&tiled->places, (uintptr_t)object);
  return tiled->all_places.items[index ? index - 1 : 0];
}

static void note_place(Tiled *tiled, const json_t *object, Place place) {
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
    note_place(tiled, json, (Place){cursor->place.file, cursor->place.line, cursor->place.column - 1});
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

typedef struct XmlReader {
  Tiled *tiled;
  const char *path;
  XML_Parser parser;
  json_t *open[MAX_NESTING + 1]; // the elements that have not ended; [0] holds the root
  int depth;
} XmlReader;

static Place xml_place(const XmlReader *reader) {
  return (Place){reader->path, (uint32_t)XML_GetCurrentLineNumber(reader->parser),
                 (uint32_t)XML_GetCurrentColumnNumber(reader->parser) + 1};
}

static json_t *array_under(json_t *object, const char *key) {
  if (!json_is_array(json_object_get(object, key)))
    json_object_set_new(object, key, json_array());
  return json_object_get(object, key);
}

static void start_element(void *data, const char *name, const char **attributes) {
  static const char *const LISTED[][2] = {
      {"tile", "tiles"}, {"property", "properties"}, {"object", "objects"}};
  XmlReader *reader = data;
  if (reader->depth == MAX_NESTING || ++reader->tiled->loader->node_count > MAX_NODES) {
    XML_StopParser(reader->parser, false);
    return;
  }
  json_t *parent = reader->open[reader->depth];
  if (strcmp(name, "properties") == 0) {
    reader->open[++reader->depth] = parent;
    return;
  }
  json_t *element = reader->open[++reader->depth] = json_object();
  note_place(reader->tiled, element, xml_place(reader));
  for (; *attributes; attributes += 2)
    json_object_set_new(element, attributes[0], json_string(attributes[1]));
  for (size_t i = 0; i < LENGTH_OF(LISTED); i++)
    if (strcmp(name, LISTED[i][0]) == 0)
      json_array_append(array_under(parent, LISTED[i][1]), element);
  json_object_set_new(parent, reader->depth == 1 ? "root" : name, element);
}

static void end_element(void *data, const char *name) {
  (void)name;
  XmlReader *reader = data;
  reader->depth -= reader->depth > 0;
}

// Text of several lines is a property's content instead of its "value".
static void add_content(void *data, const char *text, int length) {
  XmlReader *reader = data;
  json_t *element = reader->open[reader->depth];
  const char *before = string_at(element, "content");
  if (strlen(before) < 1 << 16)
    json_object_set_new(element, "content", json_sprintf("%s%.*s", before, length, text));
}

static json_t *read_xml(Tiled *tiled, const Source *source) {
  XmlReader reader = {tiled, source->path, XML_ParserCreate(NULL), {json_object()}, 0};
  XML_SetUserData(reader.parser, &reader);
  XML_SetElementHandler(reader.parser, start_element, end_element);
  XML_SetCharacterDataHandler(reader.parser, add_content);
  json_t *root = NULL;
  if (XML_Parse(reader.parser, source->data, (int)source->size, true) == XML_STATUS_OK)
    root = json_incref(json_object_get(reader.open[0], "root"));
  else if (XML_GetErrorCode(reader.parser) == XML_ERROR_ABORTED)
    report_error(tiled->loader, xml_place(&reader),
                 "this is past the limit of %d levels of nesting or %d values", MAX_NESTING, MAX_NODES);
  else
    report_error(tiled->loader, xml_place(&reader), "this is not valid XML: %s",
                 XML_ErrorString(XML_GetErrorCode(reader.parser)));
  json_decref(reader.open[0]);
  XML_ParserFree(reader.parser);
  return root;
}

const json_t *read_tiled_file(Tiled *tiled, const char *path, Place named_at) {
  const char *why;
  const Source *source = find_asset(tiled->loader, path, named_at.file, &why);
  if (!source) {
    report_error(tiled->loader, named_at, "cannot use `%.200s`: %s", path, why);
    return NULL;
  }
  if (!json_object_get(tiled->files, source->path)) {
    bool is_xml = path_ends_with(path, ".tsx") || path_ends_with(path, ".tx") || path_ends_with(path, ".xml");
    json_t *json = is_xml ? read_xml(tiled, source) : read_json(tiled, source);
    json_object_set_new_nocheck(tiled->files, source->path, json ? json : json_null());
  }
  const json_t *json = json_object_get(tiled->files, source->path);
  return json_is_null(json) ? NULL : json;
}
