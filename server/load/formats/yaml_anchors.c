#include "server/load/formats/yaml_anchors.h"

#include "server/load/formats/formats.h"

// One alias that is being replaced by a copy.
typedef struct Expansion {
  Loader *loader;
  Place place;
  const char *file; // for the places in the copy; see note_alias
} Expansion;

Anchor *begin_anchor(Anchors *anchors, const char *name, Place place, const char *raw) {
  Arena *arena = &anchors->loader->arena;
  Anchor *anchor = ARENA_NEW(arena, Anchor);
  *anchor = (Anchor){.name = arena_string(arena, name), .place = place, .raw = raw};
  names_put(&anchors->by_name, anchor->name, anchor);
  return anchor;
}

void complete_anchor(Anchor *anchor, const Node *value) {
  anchor->value = *value;
  anchor->is_complete = true;
}

// Aliases of aliases multiply, so a small file could ask for any amount of memory.
static bool may_copy(const Expansion *expansion, const Node *original, uint32_t depth) {
  Loader *loader = expansion->loader;
  loader->aliased_size += strlen(original->text) + (original->key ? strlen(original->key) : 0);
  if (++loader->aliased_count > MAX_ALIASED_VALUES || loader->aliased_size > MAX_ALIASED_SIZE)
    report_error(loader, expansion->place,
                 "the world's aliases expand past the limit of %d values or %d MiB of text",
                 MAX_ALIASED_VALUES, MAX_ALIASED_SIZE >> 20);
  else if (depth > MAX_NESTING)
    report_error(loader, expansion->place, "this alias expands past the limit of %d levels of nesting",
                 MAX_NESTING);
  else
    return true;
  return false;
}

static bool copy_into(const Expansion *expansion, Node *copy, const Node *original, uint32_t depth) {
  if (!may_copy(expansion, original, depth))
    return false;
  *copy = *original;
  copy->place.file = copy->key_place.file = expansion->file;
  for (const Node *child = node_take_children(copy); child; child = child->next) {
    Node *child_copy = node_new(expansion->loader, child->type, child->place);
    if (!copy_into(expansion, child_copy, child, depth + 1))
      return false;
    node_append(expansion->loader, copy, child_copy);
  }
  return true;
}

static const char *advice_for_text(const Anchors *anchors, const char *raw) {
  return arena_format(&anchors->loader->arena, "; if this is text, put it in quotes%s%s", raw ? ": " : "",
                      raw ? quoted_yaml_value(anchors->loader, anchors->text, raw) : "");
}

static void report_unknown_anchor(const Anchors *anchors, const char *name, const char *raw, Place place) {
  Loader *loader = anchors->loader;
  Spelling spelling = {.typed = name};
  spelling_offer_names(&spelling, &anchors->by_name);
  report_error(loader, place, "`*%.100s` is an alias, but this file has no anchor `&%.100s` before it%s",
               name, name,
               spelling.nearest ? spelling_hint(&loader->arena, &spelling) : advice_for_text(anchors, raw));
}

bool expand_alias(Anchors *anchors, const char *name, const char *raw, Node *node, uint32_t depth) {
  Loader *loader = anchors->loader;
  Place place = node->place;
  Anchor *anchor = names_get(&anchors->by_name, name);
  if (!anchor) {
    report_unknown_anchor(anchors, name, raw, place);
    return false;
  }
  if (!anchor->is_complete) {
    report_error(loader, place, "`*%.100s` stands inside its own anchor, so it would never end", name);
    return false;
  }
  anchor->is_used = true;
  loader->aliased_size += strlen(place.file);
  Expansion expansion = {loader, place, note_alias(loader, anchor->name, place)};
  bool copied = copy_into(&expansion, node, &anchor->value, depth);
  if (node->type != NODE_SCALAR) // what is wrong with it as a whole is wrong where it is used
    node->place = node->key_place = place;
  return copied;
}

static void merge_map(Loader *loader, Node *map, const Node *other) {
  if (other->type != NODE_MAP) {
    report_error(loader, other->place, "`<<` takes a map or a list of maps, as in `<<: *base`");
    map->faulty = true;
    return;
  }
  map->faulty |= other->faulty;
  EACH_CHILD(entry, other) {
    if (node_find(map, entry->key))
      continue;
    Node *copy = arena_copy(&loader->arena, entry, sizeof *entry); // an anchor may mark `other`
    copy->is_merged = true;
    node_append(loader, map, copy);
  }
}

void merge_entries(Loader *loader, Node *map, const Node *merged) {
  EACH_ITEM(other, merged)
    merge_map(loader, map, other);
}

void check_unused_anchors(const Anchors *anchors) {
  EACH(entry, anchors->by_name.entries) {
    const Anchor *anchor = entry->value;
    if (!anchor->is_used && anchor->value.plain && anchors->loader->warning_count <= MAX_WARNINGS)
      report_warning(anchors->loader, anchor->place, "`&%.100s` is an anchor that no alias uses%s",
                     anchor->name, advice_for_text(anchors, anchor->raw));
  }
}
