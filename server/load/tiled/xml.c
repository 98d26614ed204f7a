// Reads Tiled's XML (.tmx, .tsx, .tx) into the shape of its JSON, so that all later steps are the same for
// both. An element becomes an object, with its attributes as strings. A layer's CSV stays one string.
#include <expat.h>

#include "server/load/tiled/tiled.h"

enum { LONGEST_ELEMENT_NAME = 31 };

typedef struct Element {
  char name[LONGEST_ELEMENT_NAME + 1];
  json_t *json; // its parent's, if JSON has no object for it
} Element;

typedef struct XmlReader {
  Tiled *tiled;
  const char *path;
  XML_Parser parser;
  Element open[MAX_NESTING + 1]; // those that have not ended; [0] holds the root
  int depth;
  size_t object_count;
  bool is_past_limit;
  Buffer text; // since the last tag
} XmlReader;

// An element that JSON has in a list. Any other is kept under its own name.
typedef struct ListedElement {
  const char *name;
  const char *list;
  const char *type;    // that JSON gives it, or NULL
  const char *outside; // a parent that has just one, or NULL
} ListedElement;

static const ListedElement LISTED[] = {
    {"object", "objects", .outside = "template"},
    {"property", .list = "properties"},
    {"item", .list = "value"},
    {"tile", .list = "tiles"},
    {"chunk", .list = "chunks"},
    {"tileset", "tilesets", .outside = "template"},
    {"layer", "layers", .type = "tilelayer"},
    {"objectgroup", "layers", "objectgroup", .outside = "tile"},
    {"imagelayer", "layers", .type = "imagelayer"},
    {"group", "layers", .type = "group"},
};

static Place xml_place(const XmlReader *reader) {
  return (Place){reader->path, (uint32_t)XML_GetCurrentLineNumber(reader->parser),
                 (uint32_t)XML_GetCurrentColumnNumber(reader->parser) + 1};
}

static bool is_named(const Element *element, const char *name) {
  return strcmp(element->name, name) == 0;
}

static json_t *array_under(json_t *object, const char *key) {
  if (!json_is_array(json_object_get(object, key)))
    json_object_set_new(object, key, json_array());
  return json_object_get(object, key);
}

static void add_attributes(json_t *json, const char **attributes) {
  for (; *attributes; attributes += 2)
    json_object_set_new_nocheck(json, attributes[0], json_string_nocheck(attributes[1]));
}

static void add_to_parent(const Element *parent, const Element *element) {
  for (const ListedElement *listed = LISTED; listed < LISTED + LENGTH_OF(LISTED); listed++) {
    if (!is_named(element, listed->name) || (listed->outside && is_named(parent, listed->outside)))
      continue;
    if (listed->type)
      json_object_set_new(element->json, "type", json_string(listed->type));
    json_array_append_new(array_under(parent->json, listed->list), element->json);
    return;
  }
  json_object_set_new_nocheck(parent->json, element->name, element->json);
}

// JSON has its attributes in the layer.
static void start_data(const XmlReader *reader, json_t *layer, const char **attributes) {
  json_object_set_new(layer, "encoding", json_string("csv"));
  add_attributes(layer, attributes);
  if (is_infinite(reader->open[1].json))
    array_under(layer, "chunks");
}

// The oldest encoding has an element for each tile. It is read as CSV.
static void add_tile_to_data(XmlReader *reader, const char **attributes) {
  while (*attributes && strcmp(*attributes, "gid") != 0)
    attributes += 2;
  buffer_add(&reader->text, *attributes ? attributes[1] : "0");
  buffer_add(&reader->text, ",");
}

static void stop_at_limit(XmlReader *reader) {
  reader->is_past_limit = true;
  XML_StopParser(reader->parser, false);
}

static bool may_add_object(XmlReader *reader) {
  if (++reader->object_count > MAX_TILED_OBJECTS)
    stop_at_limit(reader);
  return !reader->is_past_limit;
}

static void start_element(void *data, const char *name, const char **attributes) {
  XmlReader *reader = data;
  if (reader->depth == MAX_NESTING) {
    stop_at_limit(reader);
    return;
  }
  const Element *parent = &reader->open[reader->depth];
  Element *element = &reader->open[++reader->depth];
  *element = (Element){.json = parent->json};
  memcpy(element->name, name, strnlen(name, LONGEST_ELEMENT_NAME));
  if (is_named(element, "tile") && (is_named(parent, "data") || is_named(parent, "chunk"))) {
    add_tile_to_data(reader, attributes);
    return;
  }
  buffer_truncate(&reader->text, 0);
  bool is_root = reader->depth == 1;
  if (!is_root && is_named(element, "data")) {
    start_data(reader, parent->json, attributes);
  } else if ((is_root || !is_named(element, "properties")) && may_add_object(reader)) {
    element->json = json_object();
    note_json_place(reader->tiled, element->json, xml_place(reader));
    add_attributes(element->json, attributes);
    if (is_root)
      json_object_set_new(parent->json, "root", element->json);
    else
      add_to_parent(parent, element);
  }
}

static json_t *text_read(const XmlReader *reader) {
  return json_stringn_nocheck(buffer_string(&reader->text), reader->text.size);
}

// For a property without a `value`: a class has its members inside, and text of several lines is its content.
static json_t *inner_value(const XmlReader *reader, const json_t *property) {
  const char *type = string_at(property, "type");
  if (strcmp(type, "list") == 0)
    return json_array();
  if (strcmp(type, "class") != 0)
    return text_read(reader);
  json_t *members = json_object();
  EACH_JSON(member, property, "properties")
    json_object_set_nocheck(members, string_at(member, "name"), json_object_get(member, "value"));
  return members;
}

// From `points="0,0 16,8"`.
static json_t *read_points(XmlReader *reader, const char *text) {
  json_t *points = json_array();
  for (char *end; may_add_object(reader); text = end) {
    double x = strtod(text, &end);
    if (*end != ',')
      break;
    double y = strtod(end + 1, &end);
    json_array_append_new(points, json_pack("{s:f, s:f}", "x", x, "y", y));
  }
  return points;
}

static void end_element(void *data, const char *name) {
  (void)name;
  XmlReader *reader = data;
  if (reader->is_past_limit) // Expat still ends an empty element
    return;
  const Element *element = &reader->open[reader->depth--];
  json_t *json = element->json;
  json_t *parent = reader->open[reader->depth].json;
  if (is_named(element, "data") || is_named(element, "chunk")) {
    json_object_set_new(json, "data", text_read(reader));
    buffer_truncate(&reader->text, 0);
  } else if ((is_named(element, "property") || is_named(element, "item")) &&
             !json_object_get(json, "value")) {
    json_object_set_new(json, "value", inner_value(reader, json));
  } else if (is_named(element, "polygon") || is_named(element, "polyline")) {
    json_object_set_new(parent, element->name, read_points(reader, string_at(json, "points")));
  } else if (is_named(element, "image")) {
    json_object_set(parent, "imagewidth", json_object_get(json, "width"));
    json_object_set(parent, "imageheight", json_object_get(json, "height"));
    json_object_set_new(parent, "image", json_string(string_at(json, "source")));
  }
}

static void add_text(void *data, const char *text, int length) {
  buffer_append(&((XmlReader *)data)->text, text, (size_t)length);
}

json_t *read_tiled_xml(Tiled *tiled, const Source *source) {
  XmlReader reader = {tiled, source->path, XML_ParserCreate(NULL), .open = {{.json = json_object()}}};
  XML_SetUserData(reader.parser, &reader);
  XML_SetElementHandler(reader.parser, start_element, end_element);
  XML_SetCharacterDataHandler(reader.parser, add_text);
  json_t *root = NULL;
  if (XML_Parse(reader.parser, source->data, (int)source->size, true) == XML_STATUS_OK)
    root = json_incref(json_object_get(reader.open[0].json, "root"));
  else if (reader.is_past_limit)
    report_error(tiled->loader, xml_place(&reader),
                 "this is past the limit of %d levels of nesting or %d objects", MAX_NESTING,
                 MAX_TILED_OBJECTS);
  else
    report_error(tiled->loader, xml_place(&reader), "this is not valid XML: %s",
                 XML_ErrorString(XML_GetErrorCode(reader.parser)));
  json_decref(reader.open[0].json);
  buffer_free(&reader.text);
  XML_ParserFree(reader.parser);
  return root;
}
