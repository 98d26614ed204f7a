// Custom properties become an entity's first values. JSON gives no types to the members of a class, so what a
// value means comes from its field, as it does in YAML.
#include "server/load/forms.h"
#include "server/load/tiled/tiled.h"

typedef struct Property {
  const char *name; // with the names of the classes around it
  const json_t *value;
  const char *type;
  const json_t *custom_type; // its class or enum in the project, or NULL
  const json_t *written;     // what gives it its place
  bool is_default;           // of a class
} Property;

const json_t *properties_of(const json_t *json) {
  const json_t *members = json_object_get(json, "members");
  return members ? members : json_object_get(json, "properties");
}

int flag_value(const json_t *property) {
  const json_t *value = json_object_get(property, "value");
  Value number;
  if (json_is_boolean(value))
    return json_is_true(value);
  if (json_is_number(value) || number_parse(string_at(property, "value"), &number))
    return number_at(property, "value") != 0;
  return parse_bool(string_at(property, "value"));
}

// Maps and projects spell the key differently.
static Property property_from(const Tiled *tiled, const json_t *json) {
  const char *custom =
      string_at(json, json_object_get(json, "propertyType") ? "propertyType" : "propertytype");
  return (Property){string_at(json, "name"), json_object_get(json, "value"), string_at(json, "type"),
                    custom_type(tiled, "property", custom), .written = json};
}

static Property member_of(const Tiled *tiled, Property whole, const char *name, const json_t *value) {
  Property member = property_from(tiled, class_member(tiled, whole.custom_type, name));
  member.name = name;
  member.value = value;
  member.written = whole.written;
  member.is_default = whole.is_default;
  return member;
}

static const char *value_text(Tiled *tiled, const json_t *value) {
  Arena *arena = &tiled->loader->arena;
  if (json_is_string(value))
    return arena_string(arena, json_string_value(value));
  if (json_is_boolean(value))
    return json_is_true(value) ? "true" : "false";
  return json_is_number(value) ? arena_format(arena, "%.15g", json_number_value(value)) : "";
}

// An enum may be saved as the index of its value, or as a bit for each. Gives their names, with commas.
static const char *enum_text(Tiled *tiled, const json_t *type, const char *text) {
  enum { MOST_FLAGS = 32 };
  int64_t number;
  if (strcmp(string_at(type, "storageType"), "int") != 0 || !parse_integer(text, &number))
    return text;
  const json_t *values = json_object_get(type, "values");
  if (!json_is_true(json_object_get(type, "valuesAsFlags"))) {
    const json_t *name = json_array_get(values, (size_t)number);
    return name ? value_text(tiled, name) : text;
  }
  const char *names = "";
  for (size_t bit = 0; bit < MOST_FLAGS; bit++)
    if ((uint64_t)number >> bit & 1)
      names = arena_format(&tiled->loader->arena, "%s%s%s", names, *names ? "," : "",
                           value_text(tiled, json_array_get(values, bit)));
  return names;
}

static const char *respelled(Tiled *tiled, const char *text, Type type) {
  if (type.base != TYPE_WORD)
    return text;
  Value word = schema_word(tiled->loader->world->schema, text);
  return word && type_has_word(type, word) ? text : snake_cased(tiled, text);
}

static Type type_of_values(const Field *field) {
  return field->shape == SHAPE_SET ? field->key : field->type;
}

static Node *scalar_node(Tiled *tiled, Property property, const Field *field, const char *text) {
  Loader *loader = tiled->loader;
  Type type = type_of_values(field);
  bool is_color = strcmp(property.type, "color") == 0 || field->index == FIELD_COLOR;
  if (is_color && *text == '#' && strlen(text) == strlen("#AARRGGBB"))
    text = arena_format(&loader->arena, "#%s", text + strlen("#AA"));
  Node *node = node_scalar(loader, respelled(tiled, text, type), json_place(tiled, property.written));
  if (type.base == TYPE_ENTITY || strcmp(property.type, "object") == 0)
    ARRAY_PUSH(tiled->references, node);
  return node;
}

// A set is written with commas between its members.
static Node *set_node(Tiled *tiled, Property property, const Field *field, const char *text) {
  Loader *loader = tiled->loader;
  Node *list = node_new(loader, NODE_LIST, json_place(tiled, property.written));
  for (const char *at = text + strspn(text, ", "); *at; at += strspn(at, ", ")) {
    size_t length = strcspn(at, ",");
    if (!may_visit(tiled, PROPERTY_WORK, property.written))
      break;
    node_append(loader, list,
                scalar_node(tiled, property, field, arena_substring(&loader->arena, at, length)));
    at += length;
  }
  return list;
}

static Node *value_node(Tiled *tiled, Property property, const Field *field);

static Node *list_node(Tiled *tiled, Property property, const Field *field) {
  Node *list = node_new(tiled->loader, NODE_LIST, json_place(tiled, property.written));
  for (size_t i = 0; i < json_array_size(property.value) && may_visit(tiled, PROPERTY_WORK, property.written);
       i++) {
    Property item = property_from(tiled, json_array_get(property.value, i));
    item.written = property.written;
    node_append(tiled->loader, list, value_node(tiled, item, field));
  }
  return list;
}

// For a table, or a text by language.
static Node *map_node(Tiled *tiled, Property property, const Field *field) {
  Loader *loader = tiled->loader;
  Node *map = node_new(loader, NODE_MAP, json_place(tiled, property.written));
  const char *key;
  const json_t *value;
  json_object_foreach((json_t *)property.value, key, value) {
    const char *name = respelled(tiled, arena_string(&loader->arena, key), field->key);
    if (may_visit(tiled, PROPERTY_WORK, property.written) && !node_find(map, name))
      node_put(loader, map, name, value_node(tiled, member_of(tiled, property, key, value), field));
  }
  return map;
}

static Node *value_node(Tiled *tiled, Property property, const Field *field) {
  if (json_is_array(property.value))
    return list_node(tiled, property, field);
  if (json_is_object(property.value))
    return map_node(tiled, property, field);
  const char *text = value_text(tiled, property.value);
  if (!may_visit(tiled, (int64_t)strlen(text), property.written))
    text = "";
  if (type_of_values(field).base == TYPE_WORD)
    text = enum_text(tiled, property.custom_type, text);
  return field->shape == SHAPE_SET && strchr(text, ',') ? set_node(tiled, property, field, text)
                                                        : scalar_node(tiled, property, field, text);
}

// The field or group that a property is for, or NULL.
static const Member *find_member(Tiled *tiled, const Kind *kind, Property property) {
  Loader *loader = tiled->loader;
  const Member *member = world_member(loader->world, kind, property.name);
  member = member ? member : world_member(loader->world, kind, snake_cased(tiled, property.name));
  Place place = json_place(tiled, property.written);
  if (member || !is_worth_reporting(tiled, place, kind->name, property.name))
    return member;
  const Key *key = find_key(KIND_FORM.keys, snake_cased(tiled, property.name));
  if (key) {
    report_warning(
        loader, place,
        "`%s` is a key of a kind, not a field, so this is left out; set it on the kind `%s` in the YAML",
        key->name, kind->name);
    return NULL;
  }
  Spelling spelling = {.typed = property.name};
  EACH(field, kind->fields)
    if ((*field)->seen_by != SEEN_BY_ENGINE && !(*field)->is_image)
      spelling_offer(&spelling, (*field)->name);
  report_left_out(tiled, place, arena_format(&loader->arena, "`%s` has no field", kind->name), &spelling);
  return NULL;
}

// What a map of first values gives for a field such as `job.post`, with or without nesting.
static const Node *given_value(Tiled *tiled, const Node *values, const char *name) {
  const Node *value = node_get(values, name);
  const char *dot = strchr(name, '.');
  if (value || !values || !dot)
    return value;
  const char *group = arena_substring(&tiled->loader->arena, name, (size_t)(dot - name));
  return given_value(tiled, node_get(values, group), dot + 1);
}

static void put_value(Tiled *tiled, FirstValues to, Property property, const char *name, const Field *field) {
  const Node *declared = given_value(tiled, to.declared, field->is_image ? "image" : name);
  bool is_empty = json_is_string(property.value) && !json_string_length(property.value);
  if (node_find(to.node, name) || (property.is_default && (declared || is_empty)))
    return;
  if (declared && !field->is_image)
    report_twice(tiled->loader, name, declared->key_place, json_place(tiled, property.written));
  else
    node_put(tiled->loader, to.node, name, value_node(tiled, property, field));
}

static void add_property(Tiled *tiled, FirstValues to, Property property);

static void add_to_group(Tiled *tiled, FirstValues to, const Member *group, Property member) {
  member.name = arena_format(&tiled->loader->arena, "%s.%s", group->name, member.name);
  add_property(tiled, to, member);
}

static void add_members(Tiled *tiled, FirstValues to, const Member *group, Property property) {
  const char *name;
  const json_t *value;
  json_object_foreach((json_t *)property.value, name, value) {
    add_to_group(tiled, to, group, member_of(tiled, property, name, value));
  }
  EACH_JSON(json, property.custom_type, "members") {
    Property member = property_from(tiled, json);
    member.is_default = true;
    if (!json_object_get(property.value, member.name))
      add_to_group(tiled, to, group, member);
  }
}

static void add_property(Tiled *tiled, FirstValues to, Property property) {
  Loader *loader = tiled->loader;
  if (!may_visit(tiled, PROPERTY_WORK, property.written))
    return;
  const Field *image = image_field(loader, to.kind, property.name);
  if (image) {
    put_value(tiled, to, property, IMAGE_FIELD, image);
    return;
  }
  const Member *member = find_member(tiled, to.kind, property);
  if (!member || member->faulty)
    return;
  if (member->field)
    put_value(tiled, to, property, member->name, member->field);
  else if (member->is_group && json_is_object(property.value))
    add_members(tiled, to, member, property);
  else if (!property.is_default)
    report_error(loader, json_place(tiled, property.written), "`%s` is %s", member->name,
                 member->is_group ? "a group, so it takes a class" : "derived, so it takes no value");
}

void add_properties(Tiled *tiled, FirstValues to, const json_t *json) {
  const json_t *properties = properties_of(json);
  for (size_t i = 0; i < json_array_size(properties) && tiled->work <= MAX_TILED_WORK; i++) {
    Property property = property_from(tiled, json_array_get(properties, i));
    property.is_default = json_object_get(json, "members") != NULL;
    add_property(tiled, to, property);
  }
}

// No name starts with a digit, so a number is an object's id.
static const char *referred_name(Tiled *tiled, const Node *reference) {
  int64_t id;
  if (!parse_integer(reference->text, &id))
    return names_get(&tiled->loader->world->entities_by_name, reference->text)
               ? reference->text
               : snake_cased(tiled, reference->text);
  uint64_t index = id ? map_get(&tiled->names_by_object, (uint64_t)id) : 0;
  if (id && !index)
    report_error(tiled->loader, reference->place, "this names object %lld, which is no entity",
                 (long long)id);
  return index ? tiled->object_names.items[index - 1] : "none";
}

void resolve_references(Tiled *tiled) {
  EACH(reference, tiled->references)
    (*reference)->text = referred_name(tiled, *reference);
}
