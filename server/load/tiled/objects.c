// Objects become entities, walls or scenery. An object has what its template, its tile and its class have.
#include "server/load/tiled/tiled.h"

const Kind *kind_of_class(const Tiled *tiled, const char *class_name) {
  const Kind *kind = schema_kind(tiled->loader->world->schema, class_name);
  return kind && kind->index > WORLD_KIND ? kind : NULL;
}

Node *new_blueprint_node(Tiled *tiled, const Kind *kind, const json_t *json) {
  Loader *loader = tiled->loader;
  Node *node = node_new(loader, NODE_MAP, json_place(tiled, json));
  node_put(loader, node, "kind", node_scalar(loader, kind->name, node->place));
  return node;
}

// Older versions of Tiled save no size for an object that is as large as its tile.
static void find_tile(Tiled *tiled, Object *object, const json_t *template) {
  uint32_t gid = object->gid = (uint32_t)integer_at(object->merged, "gid");
  if (gid && !json_object_get(object->sources[FROM_OBJECT], "gid"))
    object->tileset = read_tileset(tiled, json_object_get(template, "tileset"));
  else if (tileset_of(tiled, gid))
    object->tileset = *tileset_of(tiled, gid);
  if (!object->tileset.json)
    return;
  object->sources[FROM_TILE] = tile_of(&object->tileset, gid);
  if (number_at(object->merged, "width") == 0)
    json_object_set_new(object->merged, "width", json_real(tile_width_of(&object->tileset, gid)));
  if (number_at(object->merged, "height") == 0)
    json_object_set_new(object->merged, "height", json_real(tile_height_of(&object->tileset, gid)));
}

static void find_class(Tiled *tiled, Object *object) {
  const json_t *classed = NULL;
  for (size_t i = 0; i < FROM_CLASS && !*written_class(classed); i++)
    classed = object->sources[i];
  object->class_name = class_of(tiled, classed);
  object->sources[FROM_CLASS] = custom_type(tiled, "object", written_class(classed));
}

static Object read_object(Tiled *tiled, const json_t *json) {
  enum { MOST_TEMPLATE_KEYS = 64 }; // each is copied for every object; Tiled writes about a dozen
  Object object = {.sources = {json}, .merged = json_object(), .place = json_place(tiled, json)};
  const char *path = string_at(json, "template");
  const json_t *template = *path ? read_tiled_file(tiled, path, object.place) : NULL;
  object.sources[FROM_TEMPLATE] = json_object_get(template, "object");
  if (json_object_size(object.sources[FROM_TEMPLATE]) > MOST_TEMPLATE_KEYS)
    report_error(tiled->loader, object.place, "the object of the template `%.200s` has more than %d keys",
                 path, MOST_TEMPLATE_KEYS);
  else if (template)
    json_object_update(object.merged, (json_t *)object.sources[FROM_TEMPLATE]);
  json_object_update(object.merged, (json_t *)json);
  find_tile(tiled, &object, template);
  find_class(tiled, &object);
  return object;
}

void each_object(Tiled *tiled, Layer layer, void (*visit)(Tiled *tiled, Layer layer, const Object *object)) {
  EACH_JSON(json, layer.json, "objects") {
    if (tiled->work > MAX_TILED_WORK)
      return;
    Object object = read_object(tiled, json);
    int64_t corners = (int64_t)(json_array_size(json_object_get(object.merged, "polygon")) +
                                json_array_size(json_object_get(object.merged, "polyline")));
    if (may_visit(tiled, PROPERTY_WORK + corners, json))
      visit(tiled, layer, &object);
    json_decref(object.merged);
  }
}

static void add_own_image(Tiled *tiled, const Kind *kind, const Object *object, Node *node) {
  add_tile_image(tiled, kind, object->tileset.json ? &object->tileset : NULL, object->gid, node);
}

static void add_all_properties(Tiled *tiled, FirstValues to, const Object *object) {
  for (size_t i = 0; i < OBJECT_SOURCES; i++)
    add_properties(tiled, to, object->sources[i]);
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
static void add_entity(Tiled *tiled, const Object *object, const Kind *kind, Value position) {
  Loader *loader = tiled->loader;
  const char *written = arena_string(&loader->arena, string_at(object->merged, "name"));
  const char *name = snake_cased(tiled, written);
  Node *node = new_blueprint_node(tiled, kind, object->sources[FROM_OBJECT]);
  add_all_properties(tiled, (FirstValues){.kind = kind, .node = node}, object);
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

static void place_declared(Tiled *tiled, const Object *object, const char *name, Value position) {
  Loader *loader = tiled->loader;
  FirstValues values = {placeable_kind(loader, name), node_new(loader, NODE_MAP, object->place),
                        placeable_node(loader, name)};
  add_all_properties(tiled, values, object);
  if (!node_get(values.declared, "image") || !image_field(loader, values.kind, "image"))
    add_own_image(tiled, values.kind, object, values.node);
  ARRAY_PUSH(tiled->placed, (PlacedName){name, position, values.node});
  note_name(tiled, object, name);
}

bool object_is_entity(Tiled *tiled, const Object *object) {
  return kind_of_class(tiled, object->class_name) || declared_name(tiled, object);
}

// As wall_mark. A name counts only without a class, which says better what the object is.
static int object_wall_mark(Tiled *tiled, const Object *object) {
  int mark = -1;
  for (size_t i = 0; i < OBJECT_SOURCES; i++) {
    int own = wall_mark(tiled, object->sources[i]);
    mark = mark < 0 ? own : mark;
  }
  bool is_named_so = !*object->class_name && names_walls(tiled, string_at(object->merged, "name"));
  return mark < 0 && is_named_so ? 1 : mark;
}

static void place_scenery(Tiled *tiled, Layer layer, Outline outline, int mark) {
  const Object *object = outline.object;
  if (mark < 0 ? layer.of_walls : mark) {
    fill_with_walls(tiled, outline);
  } else if (mark < 0 && has_collision_shapes(object->sources[FROM_TILE])) {
    fill_collision_shapes(tiled, outline);
  } else if (*object->class_name || *string_at(object->merged, "name")) {
    Stray stray = {string_at(object->merged, "name"), object->class_name, object->place};
    if (!offer_player_start(tiled, stray, tile_position(tiled, outline_middle(tiled, outline))))
      report_stray(tiled, stray);
    return;
  }
  draw_object(tiled, layer, outline);
}

void place_object(Tiled *tiled, Layer layer, const Object *object) {
  Outline outline = outline_of(tiled, layer, object);
  int mark = object_wall_mark(tiled, object);
  Value position = tile_position(tiled, outline_middle(tiled, outline));
  const char *declared = declared_name(tiled, object);
  const Kind *kind = kind_of_class(tiled, object->class_name);
  if (!declared && !kind)
    place_scenery(tiled, layer, outline, mark);
  else if (!position)
    report_error(tiled->loader, object->place, "the middle of this object is off the map");
  else if (declared)
    place_declared(tiled, object, declared, position);
  else
    add_entity(tiled, object, kind, position);
}
