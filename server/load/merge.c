// Definitions keep the order in which they are first written, and that order is simulated. So
// translations are set aside and merged last: wherever they stand, they move nothing.
#include "server/load/loader.h"

static const char *const TEXT_KEYS[] = {"title",     "description", "aliases", "verbs", "tell",
                                        "tell_self", "else",        "lines",   "text",  "label"};

typedef struct Depth {
  uint32_t level;
  uint32_t first_of_values; // the level from which keys are inside starting values, which may be texts
} Depth;

static bool holds_text(const Node *map, Depth depth) {
  for (size_t i = 0; map->key && i < LENGTH_OF(TEXT_KEYS); i++)
    if (strcmp(map->key, TEXT_KEYS[i]) == 0)
      return true;
  return depth.level >= depth.first_of_values;
}

static Depth depth_in(const Node *child, Depth depth) {
  depth.level++;
  if (depth.level == 1 && strcmp(child->key, "entities") == 0)
    depth.first_of_values = 3;
  if (strcmp(child->key, "labels") == 0 && depth.level > 3)
    depth.first_of_values = LESSER(depth.first_of_values, depth.level + 1);
  if (strcmp(child->key, "start") == 0 || (depth.level == 2 && strcmp(child->key, "player") == 0))
    depth.first_of_values = LESSER(depth.first_of_values, depth.level + (*child->key == 'p'));
  return depth;
}

// Needs that each have an `else` in other languages only add to those with the same `check`.
static bool translates_needs(const Loader *loader, const Node *node) {
  if (strcmp(node->key, "needs") != 0 || !node->count)
    return false;
  EACH_ITEM(need, node) {
    const Node *texts = node_get(need, "else");
    if (need->count != 2 || !node_get(need, "check") || !texts || texts->type != NODE_MAP || !texts->count)
      return false;
    EACH_CHILD(text, texts)
      if (language_named(loader, text->key) <= 0)
        return false;
  }
  return true;
}

// Moves them to a tree of their own, which is NULL if there are none. A map that this empties goes too.
static Node *take_translations(Loader *loader, Node *map, Depth depth) {
  Node *taken = NULL;
  bool by_language = holds_text(map, depth);
  for (Node *child = node_take_children(map), *next; child; child = next) {
    next = child->next;
    bool is_translation =
        (by_language && language_named(loader, child->key) > 0) || translates_needs(loader, child);
    Node *part = is_translation ? child : NULL;
    if (!is_translation && child->type == NODE_MAP)
      part = take_translations(loader, child, depth_in(child, depth));
    if (!is_translation && (!part || child->count))
      node_append(loader, map, child);
    if (part && !taken) {
      taken = node_new(loader, NODE_MAP, map->place);
      taken->key = map->key;
      taken->key_place = map->key_place;
    }
    if (part)
      node_append(loader, taken, part);
  }
  return taken;
}

static void merge_maps(Loader *loader, Node *into, Node *from, bool translating);

static void report_clash(Loader *loader, const Node *first, const Node *second, const char *name) {
  const Node *map = first->type == NODE_MAP ? first : second;
  Depth outside_values = {0, UINT32_MAX};
  if (map->type == NODE_MAP && map->first && holds_text(map, outside_values) &&
      language_named(loader, map->first->key) < 0)
    report_error(loader, map->first->key_place, "`%.60s` is not one of the world's `languages`",
                 map->first->key);
  else
    report_twice(loader, name, first->key_place, second->key_place);
}

static void merge_values(Loader *loader, const Node *parent, Node *into, Node *from, bool translating);

static const char *check_of(const Node *need) {
  const Node *first = node_first_item(node_get(need, "check"));
  return first ? first->text : "";
}

static void merge_needs(Loader *loader, const Node *into, const Node *from) {
  EACH_ITEM(translated, from) {
    const Node *original = NULL;
    EACH_ITEM(need, into)
      if (!original && node_get(need, "else") && strcmp(check_of(need), check_of(translated)) == 0)
        original = need;
    if (original)
      merge_values(loader, original, node_get(original, "else"), node_get(translated, "else"), true);
    else
      report_error(loader, translated->place,
                   "there is no `else` to translate with exactly this `check` among the needs at %s:%u",
                   shown_path(loader, into->place.file), into->place.line);
  }
}

static void merge_values(Loader *loader, const Node *parent, Node *into, Node *from, bool translating) {
  if (node_is_blank(from))
    return;
  if (node_is_blank(into)) {
    node_become(into, from);
  } else if (translating && translates_needs(loader, from)) {
    merge_needs(loader, into, from);
  } else if (into->type == NODE_MAP && from->type == NODE_MAP) {
    merge_maps(loader, into, from, translating);
  } else if (parent == loader->root && into->type == NODE_LIST && from->type == NODE_LIST) {
    for (Node *item = from->first, *next; item; item = next) {
      next = item->next;
      node_append(loader, into, item);
    }
  } else if (translating && from->type == NODE_MAP && language_named(loader, from->first->key) > 0) {
    Node *original = arena_copy(&loader->arena, into, sizeof *into);
    node_become(into, node_new(loader, NODE_MAP, into->place));
    node_put(loader, into, loader->world->schema->languages.items[0], original);
    merge_maps(loader, into, from, translating);
  } else {
    report_clash(loader, into, from,
                 parent->key ? arena_format(&loader->arena, "%s.%s", parent->key, from->key) : from->key);
  }
}

static void merge_maps(Loader *loader, Node *into, Node *from, bool translating) {
  into->faulty |= from->faulty;
  into->from_ron |= from->from_ron;
  for (Node *child = from->first, *next; child; child = next) {
    next = child->next;
    Node *existing = node_find(into, child->key);
    if (existing)
      merge_values(loader, into, existing, child, translating);
    else
      node_append(loader, into, child);
  }
}

void merge_documents(Loader *loader, Node **documents, uint32_t count) {
  loader->root = node_new(loader, NODE_MAP, (Place){.file = ""});
  Node **translations = ARENA_ARRAY(&loader->arena, Node *, count);
  for (uint32_t i = 0; i < count; i++) {
    if (loader->world->schema->languages.count > 1)
      translations[i] = take_translations(loader, documents[i], (Depth){0, UINT32_MAX});
    merge_maps(loader, loader->root, documents[i], false);
  }
  for (uint32_t i = 0; i < count; i++)
    if (translations[i])
      merge_maps(loader, loader->root, translations[i], true);
}
