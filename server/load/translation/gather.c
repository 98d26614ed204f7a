// Finds the texts of everything but dialogue. Where players would read a name for want of a title or a label,
// that name is the source, and the tree gets an empty one for the translations to go into.
#include "server/load/translation/catalog.h"
#include "server/world/phrases.h"

static const char *join(Loader *loader, const char *path, const char *part) {
  return arena_format(&loader->arena, "%s/%s", path, part);
}

static const char *quoted(Loader *loader, const char *key) {
  return arena_format(&loader->arena, "`%s`", key);
}

static Node *empty_map(Loader *loader, Place place) {
  return node_new(loader, NODE_MAP, place);
}

// Makes it if it is missing or blank.
static Node *child_of(Loader *loader, Node *map, const char *key) {
  Node *child = node_find(map, key);
  if (child && node_is_blank(child))
    node_become(child, empty_map(loader, child->place));
  return child ? child : node_put(loader, map, key, empty_map(loader, map->key_place));
}

static void gather_key(Loader *loader, const char *path, const Node *map, const char *key, TextSort sort,
                       const char *guidance) {
  Node *holder = node_get(map, key);
  if (holder)
    catalog_add_held(loader, holder,
                     (CatalogText){join(loader, path, key), quoted(loader, key), guidance, .sort = sort});
}

// `noun` is what has the name, such as "field".
static void gather_name(Loader *loader, const char *id, Node *holder, const char *noun, const char *name,
                        Place place) {
  char *spaced = arena_string(&loader->arena, strrchr(name, '.') ? strrchr(name, '.') + 1 : name);
  for (char *at = spaced; (at = strchr(at, '_'));)
    *at = ' ';
  const char *what = arena_format(&loader->arena, "the %s `%s`", noun, name);
  catalog_add_held(loader, holder,
                   (CatalogText){id, what, arena_format(&loader->arena, "What players call %s.", what),
                                 .source = xliff_text(&loader->arena, spaced), .place = place});
}

static void gather_value(Loader *loader, const char *id, const Field *field, Node *value) {
  if (node_is_blank(value) || field->index == FIELD_GLYPH || field->index == FIELD_COLOR || field->is_image)
    return;
  CatalogText text = {id, quoted(loader, field->name), .sort = TEXT_SINGLE};
  if (field->index == FIELD_ALIASES) {
    text.sort = TEXT_LIST;
    text.guidance = "Other names that players may type: as many as you like, one to a line.";
    catalog_add_held(loader, value, text);
  } else if (field->type.base == TYPE_TEXT && field->shape == SHAPE_SINGLE) {
    catalog_add_held(loader, value, text);
  } else if (field->type.base == TYPE_TEXT && value->type == NODE_MAP) {
    EACH_CHILD(cell, value) {
      text.id = join(loader, id, cell->key);
      catalog_add_held(loader, cell, text);
    }
  }
}

// `group` is "" or ends in a dot. Keys that are no fields are passed over.
static void gather_starts(Loader *loader, const char *path, const Kind *kind, const char *group,
                          const Node *map) {
  for (Node *entry = kind && map && map->type == NODE_MAP ? map->first : NULL; entry; entry = entry->next) {
    const char *name = *group ? arena_format(&loader->arena, "%s%s", group, entry->key) : entry->key;
    const Member *member = world_member(loader->world, kind, name);
    const Field *field = member ? member->field : NULL;
    if (member && member->is_group)
      gather_starts(loader, path, kind, arena_format(&loader->arena, "%s.", name), entry);
    else if (field && (field->type.base == TYPE_TEXT || field->key.base == TYPE_TEXT))
      gather_value(loader, join(loader, path, name), field, entry);
  }
}

static const char *path_of_kind(Loader *loader, const Kind *kind) {
  return kind->index == WORLD_KIND ? "world" : join(loader, "kinds", kind->name);
}

static bool gives(const Loader *loader, const Kind *kind, const char *key) {
  for (; kind; kind = kind->parent) {
    const Node *node = loader->kind_nodes.items[kind->index];
    if (given_in_language(loader, node_get(node, key), 0) ||
        given_in_language(loader, node_get(node_get(node, "start"), key), 0))
      return true;
  }
  return false;
}

static void gather_derived(Loader *loader, const char *path, const Node *group) {
  EACH_CHILD(node, group) {
    if (node->type == NODE_MAP)
      gather_derived(loader, join(loader, path, node->key), node);
    else
      gather_quoted(loader, join(loader, path, node->key), node, false);
  }
}

static void gather_kind(Loader *loader, const Kind *kind, Node *node) {
  static const char *const LOOKS[] = {
      [FIELD_TITLE] = "title", [FIELD_DESCRIPTION] = "description", [FIELD_ALIASES] = "aliases"};
  const char *path = path_of_kind(loader, kind);
  if (kind->index != WORLD_KIND)
    gather_name(loader, join(loader, path, "label"), child_of(loader, node, "label"), "kind", kind->name,
                node->key_place);
  else if (!gives(loader, kind, "title"))
    gather_name(loader, "world/title", child_of(loader, node, "title"), "entity", "world", node->key_place);
  for (BuiltinField look = 0; look < LENGTH_OF(LOOKS); look++)
    gather_value(loader, join(loader, path, LOOKS[look]), schema_builtin(loader->world->schema, look),
                 node_get(node, LOOKS[look]));
  gather_starts(loader, join(loader, path, "start"), kind, "", node_get(node, "start"));
  gather_derived(loader, join(loader, path, "derived"), node_get(node, "derived"));
}

// All lists that leave the word without a label share one.
static void gather_plain_word(Loader *loader, const char *word, Place place) {
  if (strcmp(word, "none") == 0 || names_get(&loader->plain_word_labels, word))
    return;
  Node *holder = empty_map(loader, place);
  names_put(&loader->plain_word_labels, word, holder);
  gather_name(loader, join(loader, "words", word), holder, "word", word, place);
}

static void gather_words(Loader *loader, const char *path, Type type, Place place, Names *labelled) {
  EACH(word, type.words) {
    const char *name = loader->world->schema->words.items[*word];
    Node *label = word_label_node(loader, type, *word);
    if (!label) {
      gather_plain_word(loader, name, place);
      continue;
    }
    names_put(labelled, name, label);
    gather_name(loader, arena_format(&loader->arena, "%s/words/%s", path, name), label, "word", name,
                label->place);
  }
}

// `labelled` gets the words that have a label.
static void gather_fields(Loader *loader, Names *labelled) {
  Map labels_by_node = {0}; // to 1 + the index of the field: a kind in disguise borrows the same declarations
  const Kind *owner = NULL;
  bool shows_all = false;
  EACH(entry, loader->fields) {
    const Field *field = entry->field;
    if (path_ends_with(entry->member->place.file, ".yarn")) // a script compares its variables' values
      continue;
    if (entry->node->is_implied) { // players are never shown its name
      gather_words(loader, "", field->type, entry->node->key_place, labelled);
      continue;
    }
    uint64_t lender = map_get(&labels_by_node, (uintptr_t)entry->node);
    if (lender) {
      entry->label = loader->fields.items[lender - 1].label;
      continue;
    }
    map_put(&labels_by_node, (uintptr_t)entry->node, (uint64_t)(entry - loader->fields.items) + 1);
    shows_all = field->owner == owner ? shows_all : !kind_has_labelled_field(field->owner);
    owner = field->owner;
    const char *path = arena_format(&loader->arena, "%s/fields/%s", path_of_kind(loader, owner), field->name);
    Place place = entry->node->key_place;
    if (field->seen_by <= SEEN_BY_SELF && (field->labelled || shows_all)) {
      entry->label = entry->label ? entry->label : empty_map(loader, place);
      gather_name(loader, join(loader, path, "label"), entry->label, "field", field->name, place);
    }
    gather_value(loader, join(loader, path, "start"), field, node_get(entry->node, "start"));
    gather_words(loader, path, field->type, place, labelled);
    gather_words(loader, join(loader, path, "keys"), field->key, place, labelled);
  }
  map_free(&labels_by_node);
}

// A language with cases needs aliases where the first has none. Tools take no unit without a source.
static void offer_aliases(Loader *loader, const char *path, const EntityEntry *entry) {
  const Node *title = given_in_language(loader, node_get(entry->node, "title"), 0);
  const char *source = arena_format(&loader->arena, "(other names for %s)",
                                    title ? catalog_text_of(loader, title) : entity_stem(entry));
  catalog_add_held(
      loader, child_of(loader, (Node *)entry->node, "aliases"),
      (CatalogText){join(loader, path, "aliases"), "`aliases`",
                    "Optional: other names that players may type, such as case forms, one to a line.",
                    TEXT_LIST, .is_optional = true, .source = source, .place = entry->blueprint.place});
}

// One that is named after its kind goes by that kind's label.
static void gather_entity(Loader *loader, EntityEntry *entry) {
  const Blueprint *entity = &entry->blueprint;
  const char *stem = entity_stem(entry);
  const char *path = join(loader, "entities", stem);
  Node *title = node_get(entry->node, "title");
  if (!given_in_language(loader, title, 0) && !entity->placement.is_numbered &&
      strcmp(stem, entity->kind->seen_as->name) != 0 && !gives(loader, entity->kind, "title") &&
      !gives(loader, entity->kind->seen_as, "title")) {
    entry->name_label = title ? NULL : empty_map(loader, entity->place);
    gather_name(loader, join(loader, path, "title"), title ? title : entry->name_label, "entity", stem,
                entity->place);
  }
  gather_starts(loader, path, entity->kind, "", entry->node);
  if (!entity->placement.is_numbered && !given_in_language(loader, node_get(entry->node, "aliases"), 0) &&
      !gives(loader, entity->kind, "aliases"))
    offer_aliases(loader, path, entry);
}

static void gather_entities(Loader *loader, const Node *world) {
  for (uint32_t i = 1; i < loader->entities.count; i++) {
    EntityEntry *entry = &loader->entities.items[i];
    if (entry->node == entry[-1].node) {
      entry->name_label = entry[-1].name_label;
    } else if (!map_get(&loader->catalog->gathered, (uintptr_t)entry->node)) {
      map_put(&loader->catalog->gathered, (uintptr_t)entry->node, entry->blueprint.placement.is_numbered);
      gather_entity(loader, entry);
    }
  }
  if (node_get(world, "player"))
    gather_starts(loader, "world/player", loader->player.blueprint.kind, "", loader->player.node);
  uint32_t number = 0;
  EACH_CHILD(scatter, node_get(loader->root, "scatter"))
    gather_starts(loader, arena_format(&loader->arena, "scatter/%u", ++number),
                  schema_kind(loader->world->schema, node_get(scatter, "kind")->text), "", scatter);
}

// A parameter's word is called what a field calls it, unless it has a label of its own.
static void gather_parameters(Loader *loader, const char *path, const Node *with, const Names *labelled) {
  EACH_CHILD(parameter, with)
    EACH_CHILD(item, parameter) {
      const char *word = item->first ? item->first->key : item->text;
      Node *label = node_get(item->first, "label");
      if (label)
        gather_name(loader, arena_format(&loader->arena, "%s/with/%s/%s", path, parameter->key, word), label,
                    "word", word, label->place);
      else if (*word && !names_get(labelled, word))
        gather_plain_word(loader, word, item->place);
    }
}

static void gather_action(Loader *loader, const char *path, Node *action) {
  gather_name(loader, join(loader, path, "label"), child_of(loader, action, "label"), "action", action->key,
              action->key_place);
  gather_key(loader, path, action, "verbs", TEXT_LIST,
             "What players type: as many as you like, one to a line.");
  uint32_t number = 0;
  EACH_ITEM(need, node_get(action, "needs"))
    catalog_add_held(loader, node_get(need, "else"),
                     (CatalogText){arena_format(&loader->arena, "%s/needs/%u", path, ++number), "`else`",
                                   .guidance = "Why a player cannot do it."});
  gather_key(loader, path, action, "tell", TEXT_SINGLE, "What onlookers read.");
  gather_key(loader, path, action, "tell_self", TEXT_SINGLE, "What the player who does it reads.");
}

static void gather_definitions(Loader *loader, const char *sort, const Names *labelled) {
  EACH_CHILD(node, node_get(loader->root, sort)) {
    const char *path = join(loader, sort, node->key);
    gather_parameters(loader, path, node_get(node, "with"), labelled);
    if (strcmp(sort, "actions") == 0)
      gather_action(loader, path, node);
    else if (strncmp(sort, "dialogue", strlen("dialogue")) == 0)
      gather_dialogue(loader, path, node);
    if (strcmp(sort, "functions") == 0)
      gather_quoted(loader, path, node_get(node, "is"), false);
    else if (node_get(node, "effects"))
      gather_quoted(loader, join(loader, path, "effects"), node_get(node, "effects"), true);
  }
}

static void gather_phrases(Loader *loader, Node *phrases) {
  for (const Phrase *phrase = PHRASES; phrase->name; phrase++)
    catalog_add_held(loader, child_of(loader, phrases, phrase->name),
                     (CatalogText){join(loader, "phrases", phrase->name), quoted(loader, phrase->name),
                                   phrase->guidance, TEXT_PHRASE, .source = phrase->english,
                                   .place.file = ""});
}

void gather_texts(Loader *loader) {
  static const char *const SORTS[] = {"actions", "rules", "functions", "dialogue_sets", "dialogue"};
  Node *world = child_of(loader, loader->root, "world");
  if (!world->key_place.line)
    world->key_place = loader->entities.items[0].blueprint.place;
  loader->kind_nodes.items[WORLD_KIND] = world;
  EACH(kind, loader->world->schema->kinds)
    if ((*kind)->index != ROOT_KIND && *kind != loader->world->minds.deed.kind)
      gather_kind(loader, *kind, (Node *)loader->kind_nodes.items[(*kind)->index]);
  Names labelled = {0};
  gather_fields(loader, &labelled);
  gather_entities(loader, world);
  for (size_t i = 0; i < LENGTH_OF(SORTS); i++)
    gather_definitions(loader, SORTS[i], &labelled);
  names_free(&labelled);
  gather_yarn(loader);
  gather_phrases(loader, child_of(loader, world, "phrases"));
}
