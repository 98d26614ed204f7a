#include <ctype.h>

#include "server/load/loader.h"

enum { MOST_KEYS_WITHOUT_INDEX = 16 };

Node *node_new(Loader *loader, NodeType type, Place place) {
  Node *node = arena_take(&loader->arena, sizeof *node);
  *node = (Node){.type = type, .text = "", .place = place, .key_place = place};
  loader->node_count++;
  return node;
}

Node *node_scalar(Loader *loader, const char *text, Place place) {
  Node *node = node_new(loader, NODE_SCALAR, place);
  node->text = text;
  return node;
}

void node_append(Loader *loader, Node *parent, Node *child) {
  child->next = NULL;
  *(parent->last ? &parent->last->next : &parent->first) = child;
  parent->last = child;
  parent->count++;
  if (parent->index) {
    names_put(parent->index, child->key, child);
  } else if (parent->type == NODE_MAP && parent->count > MOST_KEYS_WITHOUT_INDEX) {
    parent->index = ARENA_NEW(&loader->arena, Names);
    ARRAY_PUSH(loader->indexes, parent->index);
    EACH_CHILD(entry, parent)
      names_put(parent->index, entry->key, entry);
  }
}

Node *node_put(Loader *loader, Node *map, const char *key, Node *child) {
  child->key = key;
  node_append(loader, map, child);
  return child;
}

Node *node_take_children(Node *node) {
  Node *first = node->first;
  node->first = node->last = NULL;
  node->index = NULL;
  node->count = 0;
  return first;
}

void node_become(Node *node, const Node *other) {
  Node before = *node;
  *node = *other;
  node->key = before.key;
  node->key_place = before.key_place;
  node->next = before.next;
}

Node *node_find(const Node *map, const char *key) {
  if (!map || map->type != NODE_MAP)
    return NULL;
  if (map->index)
    return names_get(map->index, key);
  EACH_CHILD(child, map)
    if (*child->key == *key && strcmp(child->key, key) == 0)
      return child;
  return NULL;
}

Node *node_get(const Node *map, const char *key) {
  Node *node = node_find(map, key);
  return node_is_blank(node) ? NULL : node;
}

bool node_is_blank(const Node *node) {
  if (!node || node->type != NODE_SCALAR)
    return !node;
  const char *at = node->text;
  while (isspace((unsigned char)*at))
    at++;
  return !*at;
}

Place place_after(Place place, const char *start, const char *end) {
  for (const char *at = start; at < end; at++) {
    bool breaks = *at == '\n' || (*at == '\r' && at[1] != '\n');
    place.line += breaks;
    place.column = breaks ? 1 : place.column + ((*at & 0xC0) != 0x80);
  }
  return place;
}

// Quoting and folding add or change only quotes, escapes and white space, so the text's other
// characters are found in the file in their order.
Place node_place_of(const Node *scalar, size_t offset) {
  if (!scalar->raw)
    return scalar->place;
  const char *at = scalar->raw;
  const char *end = at + scalar->raw_length;
  if (!scalar->plain)
    at += *at == '|' || *at == '>' ? strcspn(at, "\r\n") : 1;
  for (size_t i = 0; i <= offset && scalar->text[i] && at < end; i++) {
    const char *found =
        isspace((unsigned char)scalar->text[i]) ? NULL : memchr(at, scalar->text[i], (size_t)(end - at));
    if (found)
      at = found + (i < offset);
  }
  return place_after(scalar->place, scalar->raw, at);
}
