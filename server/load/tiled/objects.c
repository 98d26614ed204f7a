// Objects become entities, their properties fields. An object has what its template and tile have.
#include <strings.h>

#include "server/load/tiled/tiled.h"

enum { SHORTEST_TO_MISTYPE = 4 };

typedef struct Object {
  const json_t *sources[3]; // itself, its template's object and its tile; the last two may be NULL
  json_t *merged;           // the first two as one
  Tileset tileset;          // if it shows a tile
  Place place;
} Object;

Node *new_blueprint_node(Tiled *tiled, const char *class_name, const json_t *json) {
  Loader *loader = tiled->loader;
  const Kind *kind = schema_kind(loader->world->schema, class_name);
  if (!kind || kind->index <= WORLD_KIND)
    return NULL;
  Node *node = node_new(loader, NODE_MAP, json_place(tiled, json));
  node_put(loader, node, "kind", node_scalar(loader, kind->name, node->place));
  return node;
}

static const char *value_text(Tiled *tiled, const json_t *value) {
  Arena *arena = &tiled->loader->arena;
  if (json_is_string(value))
    return arena_string(arena, json_string_value(value));
  if (json_is_boolean(value))
    return json_is_true(value) ? "true" : "false";
  return json_is_number(value) ? arena_format(arena, "%.15g", json_number_value(value)) : "";
}

// A set is written with commas between its members.
static Node *split_list(Loader *loader, const char *text, Place place) {
  Node *list = node_new(loader, NODE_LIST, place);
  for (const char *at = text + strspn(text, ", "); *at; at += strspn(at, ", ")) {
    size_t length = strcspn(at, ",");
    node_append(loader, list, node_scalar(loader, arena_substring(&loader->arena, at, length), place));
    at += length;
  }
  return list;
}

static Node *value_node(Tiled *tiled, const json_t *value, const char *type, Place place);

static Node *property_node(Tiled *tiled, const json_t *property, Place place) {
  const char *type = string_at(property, "type");
  if (json_object_get(property, "value") || !json_object_get(property, "properties"))
    return value_node(tiled,
                      json_object_get(property, json_object_get(property, "value") ? "value" : "content"),
                      type, place);
  Node *members = node_new(tiled->loader, NODE_MAP, place);
  EACH_JSON(member, property, "properties")
    node_put(tiled->loader, members, value_text(tiled, json_object_get(member, "name")),
             property_node(tiled, member, place));
  return members;
}

static Node *value_node(Tiled *tiled, const json_t *value, const char *type, Place place) {
  Loader *loader = tiled->loader;
  Node *node = node_scalar(loader, value_text(tiled, value), place);
  node->type = json_is_object(value) ? NODE_MAP : json_is_array(value) ? NODE_LIST : NODE_SCALAR;
  for (void *entry = json_object_iter((json_t *)value); entry;
       entry = json_object_iter_next((json_t *)value, entry))
    node_put(loader, node, arena_string(&loader->arena, json_object_iter_key(entry)),
             value_node(tiled, json_object_iter_value(entry), "", place));
  for (size_t i = 0; i < json_array_size(value); i++)
    node_append(loader, node, property_node(tiled, json_array_get(value, i), place));
  if (strcmp(type, "color") == 0 && strlen(node->text) == strlen("#AARRGGBB"))
    node->text = arena_format(&loader->arena, "#%s", node->text + strlen("#AA"));
  if (strcmp(type, "object") == 0)
    ARRAY_PUSH(tiled->links, (TiledLink){node, strtoll(node->text, NULL, 10)});
  return node;
}

// Other programs read a map too, so what means nothing here is an error only if it is all but a known name.
static void report_left_out(Tiled *tiled, Place place, const char *what, const Spelling *spelling) {
  Loader *loader = tiled->loader;
  if (spelling->nearest && spelling->distance <= 1 && strlen(spelling->nearest) >= SHORTEST_TO_MISTYPE)
    report_unknown(loader, place, what, spelling);
  else
    report_warning(loader, place, "%s `%.200s`, so this is left out%s", what, spelling->typed,
                   spelling_hint(&loader->arena, spelling));
}

// A name that many objects share is reported again only while there are few warnings. Looking for what it
// may be a slip for is slow, so only so many different ones are reported.
static bool is_worth_reporting(Tiled *tiled, Place place, const char *scope, const char *name) {
  enum { FEW_WARNINGS = 500, MOST_UNKNOWN_NAMES = 1000 };
  Loader *loader = tiled->loader;
  if (has_enough_errors(loader) || tiled->unknown_names.count > MOST_UNKNOWN_NAMES)
    return false;
  uint64_t key = hash_combine(hash_string(scope), hash_string(name));
  if (map_get(&tiled->unknown_names, key))
    return loader->warning_count <= FEW_WARNINGS;
  map_put(&tiled->unknown_names, key, 1);
  if (tiled->unknown_names.count <= MOST_UNKNOWN_NAMES)
    return true;
  report_warning(loader, place, "this map has more than %d unknown names; the others are left out unchecked",
                 MOST_UNKNOWN_NAMES);
  return false;
}

static const Member *find_field(Tiled *tiled, const Kind *kind, const json_t *property) {
  Loader *loader = tiled->loader;
  const char *name = string_at(property, "name");
  const Member *member = world_member(loader->world, kind, name);
  member = member ? member : world_member(loader->world, kind, snake_cased(tiled, name));
  if (member || !is_worth_reporting(tiled, json_place(tiled, property), kind->name, name))
    return member;
  Spelling spelling = {.typed = name};
  EACH(field, kind->fields)
    if ((*field)->seen_by != SEEN_BY_ENGINE && !(*field)->is_image)
      spelling_offer(&spelling, (*field)->name);
  report_left_out(tiled, json_place(tiled, property),
                  arena_format(&loader->arena, "`%s` has no field", kind->name), &spelling);
  return NULL;
}

// Returns whether the property is the look `image`.
static bool add_image_property(Tiled *tiled, const Kind *kind, const json_t *property, Node *node) {
  if (!image_field(tiled->loader, kind, string_at(property, "name")))
    return false;
  if (!node_find(node, IMAGE_FIELD))
    node_put(tiled->loader, node, IMAGE_FIELD,
             node_scalar(tiled->loader, value_text(tiled, json_object_get(property, "value")),
                         json_place(tiled, property)));
  return true;
}

void add_properties(Tiled *tiled, const Kind *kind, const json_t *json, Node *node) {
  EACH_JSON(property, json, "properties") {
    if (!may_visit(tiled, PROPERTY_WORK, json) || add_image_property(tiled, kind, property, node))
      continue;
    const Member *member = find_field(tiled, kind, property);
    if (!member || node_find(node, member->name))
      continue;
    Node *value = property_node(tiled, property, json_place(tiled, property));
    bool is_set = member->field && member->field->shape == SHAPE_SET;
    if (is_set && value->type == NODE_SCALAR && strchr(value->text, ','))
      value = split_list(tiled->loader, value->text, value->place);
    node_put(tiled->loader, node, member->name, value);
  }
}

static Object read_object(Tiled *tiled, const json_t *json) {
  enum { MOST_TEMPLATE_KEYS = 64 }; // each is copied for every object; Tiled writes about a dozen
  Object object = {.sources = {json}, .merged = json_object(), .place = json_place(tiled, json)};
  const char *path = string_at(json, "template");
  const json_t *template = *path ? read_tiled_file(tiled, path, object.place) : NULL;
  object.sources[1] = json_object_get(template, "object");
  if (json_object_size(object.sources[1]) > MOST_TEMPLATE_KEYS)
    report_error(tiled->loader, object.place, "the object of the template `%.200s` has more than %d keys",
                 path, MOST_TEMPLATE_KEYS);
  else if (template)
    json_object_update(object.merged, (json_t *)object.sources[1]);
  json_object_update(object.merged, (json_t *)json);
  uint32_t gid = (uint32_t)integer_at(object.merged, "gid");
  if (gid && !json_object_get(json, "gid"))
    object.tileset = read_tileset(tiled, json_object_get(template, "tileset"));
  else if (tileset_of(tiled, gid))
    object.tileset = *tileset_of(tiled, gid);
  object.sources[2] = object.tileset.json ? tile_of(&object.tileset, gid) : NULL;
  return object;
}

static const Tileset *tileset_shown(const Object *object) {
  return object->tileset.json ? &object->tileset : NULL;
}

static void add_own_image(Tiled *tiled, const Kind *kind, const Object *object, Node *node) {
  add_tile_image(tiled, kind, tileset_shown(object), (uint32_t)integer_at(object->merged, "gid"), node);
}

static void add_all_properties(Tiled *tiled, const Kind *kind, const Object *object, Node *node) {
  for (size_t i = 0; i < LENGTH_OF(object->sources); i++)
    add_properties(tiled, kind, object->sources[i], node);
}

static void note_name(Tiled *tiled, const Object *object, const char *name) {
  ARRAY_PUSH(tiled->object_names, name);
  map_put(&tiled->names_by_object, (uint64_t)integer_at(object->merged, "id"), tiled->object_names.count);
}

static bool is_free_name(const Tiled *tiled, const char *name) {
  const World *world = tiled->loader->world;
  return *name && !*name_end(name) && strlen(name) <= LONGEST_NAME && !name_is_reserved(name) &&
         !names_get(&world->entities_by_name, name) && !schema_kind(world->schema, name);
}

// A name that is not written as the world's names are is also the entity's title.
static void add_entity(Tiled *tiled, const Object *object, Node *node, Value position) {
  Loader *loader = tiled->loader;
  const char *written = arena_string(&loader->arena, string_at(object->merged, "name"));
  const char *name = snake_cased(tiled, written);
  const Kind *kind = schema_kind(loader->world->schema, node->first->text);
  add_all_properties(tiled, kind, object, node);
  add_own_image(tiled, kind, object, node);
  bool is_free = is_free_name(tiled, name);
  if (*written && (!is_free || strcmp(name, written) != 0) && !node_find(node, "title"))
    node_put(loader, node, "title", node_scalar(loader, written, object->place));
  name = add_placed_entity(loader, is_free ? name : NULL, node, position,
                           (uint32_t)integer_at(object->merged, "id"));
  if (name)
    note_name(tiled, object, name);
}

// The name of the entity in the YAML that the object stands for, or NULL.
static const char *declared_name(Tiled *tiled, const Object *object) {
  const char *written = string_at(object->merged, "name");
  const char *names[] = {arena_string(&tiled->loader->arena, written), snake_cased(tiled, written)};
  for (size_t i = 0; i < LENGTH_OF(names); i++)
    if (placeable_kind(tiled->loader, names[i]))
      return names[i];
  return NULL;
}

static void report_stray(Tiled *tiled, const Object *object, const char *class_name) {
  const World *world = tiled->loader->world;
  Spelling spelling = {.typed = *class_name ? class_name : string_at(object->merged, "name")};
  if (!is_worth_reporting(tiled, object->place, *class_name ? "a class" : "a name", spelling.typed))
    return;
  spelling_offer(&spelling, *class_name ? "wall" : "player");
  spelling_offer_names(&spelling, *class_name ? &world->schema->kinds_by_name : &world->entities_by_name);
  if (spelling.nearest &&
      strcasecmp(spelling.nearest, spelling.typed) == 0) // as `player` where there is none
    spelling.nearest = NULL;
  report_left_out(tiled, object->place, *class_name ? "there is no kind" : "there is no entity", &spelling);
}

static void place_object(Tiled *tiled, Layer layer, const Object *object) {
  Loader *loader = tiled->loader;
  const char *class_name = "";
  int is_wall = -1;
  for (size_t i = 0; i < LENGTH_OF(object->sources); i++) {
    class_name = *class_name ? class_name : class_of(tiled, object->sources[i]);
    is_wall = is_wall >= 0 ? is_wall : wall_mark(tiled, object->sources[i]);
  }
  Outline outline = outline_of(tiled, layer, object->merged, tileset_shown(object));
  outline.place = object->place;
  Value position = outline_position(tiled, outline);
  const char *declared = declared_name(tiled, object);
  Node *node = declared ? node_new(loader, NODE_MAP, object->place)
                        : new_blueprint_node(tiled, class_name, object->sources[0]);
  if (node && !position) {
    report_error(loader, object->place, "the middle of this object is off the map");
  } else if (declared) {
    add_all_properties(tiled, placeable_kind(loader, declared), object, node);
    if (!placeable_has_image(loader, declared))
      add_own_image(tiled, placeable_kind(loader, declared), object, node);
    place_named_entity(loader, declared, position, node);
    note_name(tiled, object, declared);
  } else if (node) {
    add_entity(tiled, object, node, position);
  } else if (is_wall < 0 ? layer.of_walls : is_wall) {
    fill_with_walls(tiled, outline);
    draw_object(tiled, layer, outline, tileset_shown(object));
  } else if (*class_name || *string_at(object->merged, "name")) {
    report_stray(tiled, object, class_name);
  } else {
    draw_object(tiled, layer, outline, tileset_shown(object));
  }
}

void read_object_layer(Tiled *tiled, Layer layer) {
  EACH_JSON(json, layer.json, "objects") {
    Object object = read_object(tiled, json);
    if (may_visit(tiled,
                  PROPERTY_WORK *
                      (1 + (int64_t)json_array_size(json_object_get(object.sources[1], "properties"))),
                  json))
      place_object(tiled, layer, &object);
    json_decref(object.merged);
  }
}

void resolve_links(Tiled *tiled) {
  EACH(link, tiled->links) {
    uint64_t index = map_get(&tiled->names_by_object, (uint64_t)link->object_id);
    if (link->object_id && !index)
      report_error(tiled->loader, link->scalar->place, "this names object %lld, which is no entity",
                   (long long)link->object_id);
    link->scalar->text = link->object_id && index ? tiled->object_names.items[index - 1] : "none";
  }
}
