// Until list_entities, `entities_by_name` only tells which names are taken, in the order of `entities`.
#include "server/load/compile/compile.h"
#include "server/load/forms.h"

static const char *const NO_KEYS[] = {NULL};

static EntityEntry *find_entry(const Loader *loader, const char *name) {
  const uint32_t *index = names_get(&loader->world->entities_by_name, name);
  return index ? &loader->entities.items[*index] : NULL;
}

static const Kind *read_own_kind(Loader *loader, const Node *node) {
  const Node *name = node_get(node, "kind");
  const Kind *kind = name ? read_kind(loader, name->text, name->place) : NULL;
  if (!kind || kind->index > WORLD_KIND)
    return kind;
  report_error(loader, name->place, "`%s` is a built-in kind; name one of your own", kind->name);
  return NULL;
}

static bool has_room_for(Loader *loader, uint32_t count, Place place) {
  if (loader->entities.count + count > MAX_ENTITIES && !loader->is_full)
    report_error(loader, place, "a world is limited to %d entities at its start", MAX_ENTITIES);
  loader->is_full |= loader->entities.count + count > MAX_ENTITIES;
  return !loader->is_full;
}

// The name is the world's to keep.
static void add_entity(Loader *loader, EntityEntry entry) {
  const char *name = entry.blueprint.name;
  const EntityEntry *other = find_entry(loader, name);
  if (other) {
    report_twice(loader, name, other->blueprint.place, entry.blueprint.place);
    return;
  }
  names_put(&loader->world->entities_by_name, name,
            arena_copy(&loader->arena, &loader->entities.count, sizeof(uint32_t)));
  ARRAY_PUSH(loader->entities, entry);
}

// A kind's own field of that name comes first.
static bool is_a_key(const Loader *loader, const Kind *kind, const char *name) {
  return !kind || !world_member(loader->world, kind, name);
}

static void declare_entity(Loader *loader, const Node *node) {
  if (!check_name(loader, node->key, node->key_place, "an entity"))
    return;
  EntityEntry entry = {{.kind = read_own_kind(loader, node), .place = node->key_place}, .node = node};
  const Node *count = is_a_key(loader, entry.blueprint.kind, "count") ? node_get(node, "count") : NULL;
  const Node *was = is_a_key(loader, entry.blueprint.kind, "was") ? node_get(node, "was") : NULL;
  Value copies = read_integer(loader, count, 0, MAX_ENTITIES, 1);
  if (!has_room_for(loader, (uint32_t)copies, node->key_place))
    return;
  for (Value number = 1; number <= copies && !has_enough_errors(loader); number++) {
    entry.blueprint.name = count ? arena_format(&loader->world->arena, "%s_%d", node->key, number)
                                 : keep_string(loader, node->key);
    if (was)
      entry.blueprint.was = read_former_entity_names(loader, entry.blueprint.name, count ? number : 0, was);
    add_entity(loader, entry);
  }
}

void declare_entities(Loader *loader) {
  const Node *world = node_get(loader->root, "world");
  const Kind *kind = loader->world->schema->kinds.items[WORLD_KIND];
  Place place = world ? world->key_place : (Place){loader->sources.items[0]->path, 1, 1};
  add_entity(loader, (EntityEntry){.blueprint = {.name = "world", .kind = kind, .place = place}});
  EACH_CHILD(node, node_get(loader->root, "entities"))
    declare_entity(loader, node);
  loader->player.node = node_get(world, "player");
  loader->player.blueprint.kind = read_own_kind(loader, loader->player.node);
  loader->world->schema->player_kind = loader->player.blueprint.kind;
}

const char *add_placed_entity(Loader *loader, const char *name, const Node *node, Value position,
                              uint32_t object) {
  if (has_enough_errors(loader) || !has_room_for(loader, 1, node->place))
    return NULL;
  const Kind *kind = read_own_kind(loader, node);
  if (!kind)
    return NULL;
  Placement placement = {.position = position,
                         .object = object,
                         .symbol = node->key ? (uint32_t)hash_string(node->key) : 0,
                         .is_made = true,
                         .is_numbered = !name};
  name = name ? keep_string(loader, name) : NULL;
  const Kind *shown = kind->seen_as; // a name must not give a disguise away
  for (uint64_t number = map_get(&loader->last_numbers, shown->index) + 1; !name; number++) {
    name = arena_format(&loader->world->arena, "%s_%u", shown->name, (unsigned)number);
    name = find_entry(loader, name) ? NULL : name;
    map_put(&loader->last_numbers, shown->index, number);
  }
  add_entity(loader, (EntityEntry){{.name = name, .kind = kind, .place = node->place, .placement = placement},
                                   .node = node});
  return name;
}

static EntityEntry *find_placeable(const Loader *loader, const char *name) {
  EntityEntry *entry = find_entry(loader, name);
  if (!entry && strcmp(name, "player") == 0)
    entry = (EntityEntry *)&loader->player;
  return entry && entry->node && !entry->blueprint.placement.is_made ? entry : NULL;
}

const Kind *placeable_kind(const Loader *loader, const char *name) {
  const EntityEntry *entry = find_placeable(loader, name);
  return entry ? entry->blueprint.kind : NULL;
}

const Node *placeable_node(const Loader *loader, const char *name) {
  return find_placeable(loader, name)->node;
}

// A copy, as entities may share a node.
static const Node *with_values(Loader *loader, const Node *node, const Node *values) {
  Node *both = node_new(loader, NODE_MAP, node->place);
  EACH_CHILD(value, node)
    if (!node_is_blank(value) || !node_find(values, value->key))
      node_append(loader, both, arena_copy(&loader->arena, value, sizeof *value));
  EACH_CHILD(value, values) {
    if (node_get(node, value->key))
      report_twice(loader, value->key, node_find(node, value->key)->key_place, value->key_place);
    else
      node_append(loader, both, arena_copy(&loader->arena, value, sizeof *value));
  }
  return both;
}

void place_named_entity(Loader *loader, const char *name, Value position, const Node *values) {
  EntityEntry *entry = find_placeable(loader, name);
  const Node *written = node_get(entry->node, node_get(entry->node, "pos") ? "pos" : "at");
  if (entry->blueprint.placement.position)
    report_error(loader, values->place,
                 "`%s` is on the map more than once; for several of a kind, name the kind", name);
  else if (written)
    report_twice(loader, arena_format(&loader->arena, "%s.pos", name), written->key_place, values->place);
  else if (values->count)
    entry->node = with_values(loader, entry->node, values);
  entry->blueprint.placement.position = position;
}

void list_entities(Loader *loader) {
  World *world = loader->world;
  Blueprint *entities = ARENA_ARRAY(&world->arena, Blueprint, loader->entities.count);
  for (uint32_t i = 0; i < loader->entities.count; i++) {
    entities[i] = loader->entities.items[i].blueprint;
    world->entities_by_name.entries.items[i].value = &entities[i];
  }
  world->entities.items = entities;
  world->entities.count = loader->entities.count;
}

static Starts read_starts(Loader *loader, const Kind *kind, const Node *node, const char *const *other_keys) {
  StartArray all = {0};
  EACH_CHILD(entry, node)
    if (strcmp(entry->key, "kind") != 0 && !is_among_keys(other_keys, entry->key))
      read_start(loader, kind, entry, loader->world->traits[kind->index].starts, &all);
  if (node_get(node, "at") && node_get(node, "pos"))
    report_error(loader, node_get(node, "pos")->key_place, "an entity has `at` or `pos`, not both");
  Starts starts;
  ARENA_KEEP(&loader->world->arena, starts, all);
  ARRAY_FREE(all);
  return starts;
}

Blueprint read_blueprint(Loader *loader, const Node *node, const char *const *other_keys) {
  Blueprint blueprint = {.kind = read_own_kind(loader, node), .place = node->place};
  if (blueprint.kind)
    blueprint.starts = read_starts(loader, blueprint.kind, node, other_keys);
  return blueprint;
}

void count_cells(Loader *loader, const Blueprint *blueprint, uint32_t count) {
  const Kind *kind = blueprint->kind;
  bool was_within = loader->cell_count <= MAX_CELLS;
  uint64_t each =
      kind->fields.count + loader->world->traits[kind->index].starts.count + blueprint->starts.count;
  loader->cell_count += each * count;
  if (was_within && loader->cell_count > MAX_CELLS)
    report_error(loader, blueprint->place,
                 "the entities are past the limit of %d fields and first values in all", MAX_CELLS);
}

static Starts with_start(Loader *loader, Starts starts, BuiltinField field, Value value) {
  if (!value || loader->cell_count > MAX_CELLS)
    return starts;
  Start *all = ARENA_ARRAY(&loader->world->arena, Start, starts.count + 1);
  for (uint32_t i = 0; i < starts.count; i++)
    all[i] = starts.items[i];
  all[starts.count] = (Start){.field = schema_builtin(loader->world->schema, field), .value = value};
  return (Starts){all, starts.count + 1};
}

// A title that only other languages have: the translation of its name, with the number that `count` gave it.
static Value translated_name(Loader *loader, const EntityEntry *entry) {
  if (!entry->name_label)
    return NONE;
  const char *number = entry->blueprint.name + strlen(entity_stem(entry));
  const char *strings[MAX_LANGUAGES];
  for (uint32_t language = 0; language < loader->world->texts.language_count; language++) {
    const Node *text = in_language(loader, entry->name_label, language);
    strings[language] = !text     ? ""
                        : *number ? arena_format(&loader->arena, "%s %s", text->text, number + 1)
                                  : text->text;
  }
  return texts_add(&loader->world->texts, strings);
}

// 1 + the index of what it starts inside, or NONE.
static Value first_container(const World *world, const Blueprint *entity) {
  Value container = NONE;
  const Starts lists[] = {world->traits[entity->kind->index].starts, entity->starts};
  for (size_t i = 0; i < LENGTH_OF(lists); i++)
    EACH(start, lists[i])
      if (start->field->index == FIELD_AT || start->field->index == FIELD_POS)
        container = start->field->index == FIELD_AT ? start->value : NONE;
  return container;
}

static void check_containers(Loader *loader) {
  const World *world = loader->world;
  uint32_t *reached_from = ARENA_ARRAY(&loader->arena, uint32_t, world->entities.count + 1);
  for (uint32_t first = 1; first <= world->entities.count; first++) {
    Value at = (Value)first;
    while (at && !reached_from[at]) {
      reached_from[at] = first;
      at = first_container(world, &world->entities.items[at - 1]);
    }
    if (at && reached_from[at] == first)
      report_error(loader, world->entities.items[at - 1].place, "`%s` starts inside itself: follow its `at`",
                   world->entities.items[at - 1].name);
  }
}

static Starts read_own_starts(Loader *loader, const Blueprint *entity, const Node *node) {
  const char *keys[3] = {0};
  size_t count = 0;
  if (is_a_key(loader, entity->kind, "count"))
    keys[count++] = "count";
  if (is_a_key(loader, entity->kind, "was") && !entity->placement.is_made)
    keys[count++] = "was";
  return read_starts(loader, entity->kind, node, keys);
}

void compile_entities(Loader *loader) {
  World *world = loader->world;
  Map first_of_node = {0}; // to the starts that entities with one node share
  for (uint32_t i = 1; i < world->entities.count; i++) {
    Blueprint *entity = (Blueprint *)&world->entities.items[i];
    EntityEntry *entry = &loader->entities.items[i];
    if (!entity->kind)
      continue;
    Value position = entity->placement.position;
    bool is_copy = entry->node == entry[-1].node;
    uint64_t first = is_copy ? i - 1 : position ? map_get(&first_of_node, (uintptr_t)entry->node) : 0;
    entry->blueprint.starts =
        first ? loader->entities.items[first].blueprint.starts : read_own_starts(loader, entity, entry->node);
    if (position && !first)
      map_put(&first_of_node, (uintptr_t)entry->node, i);
    count_cells(loader, &entry->blueprint, 1);
    entity->starts = with_start(loader, entry->blueprint.starts, FIELD_POS, position);
    entity->starts = with_start(loader, entity->starts, FIELD_TITLE, translated_name(loader, entry));
  }
  map_free(&first_of_node);
  if (loader->player.blueprint.kind) {
    Blueprint player = read_blueprint(loader, loader->player.node, NO_KEYS);
    player.starts = with_start(loader, player.starts, FIELD_POS, loader->player.blueprint.placement.position);
    world->player = arena_copy(&world->arena, &player, sizeof player);
  }
  if (!loader->error_count)
    check_containers(loader);
}
