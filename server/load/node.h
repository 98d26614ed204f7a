// What every format is read into: a tree of scalars, lists and maps that knows where it was written.
#pragma once
#include "server/lang/effects.h"

typedef struct Loader Loader;

typedef enum NodeType { NODE_SCALAR, NODE_LIST, NODE_MAP } NodeType;

typedef struct Node Node;

// What is known of a text that translates another one for one.
typedef struct Translation {
  const Node *original; // NULL if that is a name, or the engine's English
  bool from_file;       // it comes from XLIFF, and is refused if it does not fit the original
  bool is_draft;        // it may be for an earlier original, so it is passed over instead
} Translation;

struct Node {
  NodeType type;
  uint32_t count;   // of children
  const char *text; // of a scalar; in RON, also a struct's name. Never NULL
  Place place;
  const char *key; // in its map
  Place key_place;
  Node *first;
  Node *last;
  Node *next;
  Names *index;                   // of a map with many keys
  const char *raw;                // a YAML scalar in its file, with any quotes; else NULL
  const Translation *translation; // or NULL
  uint32_t raw_length;
  uint8_t language; // that it is written in
  bool plain;       // without quotes
  bool faulty;      // an error in it has been reported, so what it lacks is not
  bool is_implied;  // by another key; the author has not written it
  bool is_merged;   // into its map by YAML's `<<`, so the map's own entry replaces it
  bool from_ron;    // a dialogue with that format's defaults
};

// Both take NULL. EACH_ITEM is for "one, or a list of them".
#define EACH_CHILD(child, node) for (Node *child = node_first(node); child; child = child->next)
#define EACH_ITEM(item, node)                                                      \
  for (const Node *item##_all = (node), *item = node_first_item(item##_all); item; \
       item = item == item##_all ? NULL : item->next)

Node *node_new(Loader *loader, NodeType type, Place place);
Node *node_scalar(Loader *loader, const char *text, Place place);
// A map's child has its key already, which the map lacks.
void node_append(Loader *loader, Node *parent, Node *child);
// Appends the child under a key that stands at its own place, and gives it back.
Node *node_put(Loader *loader, Node *map, const char *key, Node *child);
// Empties a list or map, and gives its former first child.
Node *node_take_children(Node *node);
// Gives a node another's contents, keeping its key and its place in its parent.
void node_become(Node *node, const Node *other);

// NULL unless `map` is a map with that key.
Node *node_find(const Node *map, const char *key);
// The same, but NULL for a blank value too.
Node *node_get(const Node *map, const char *key);
// Whether it is NULL, or a scalar of white space at most.
bool node_is_blank(const Node *node);
// Where this byte of a scalar's text was written.
Place node_place_of(const Node *scalar, size_t offset);

static inline Node *node_first(const Node *node) {
  return node ? node->first : NULL;
}

static inline uint32_t node_count(const Node *node) {
  return node ? node->count : 0;
}

static inline const Node *node_first_item(const Node *node) {
  return node_is_blank(node) ? NULL : node->type == NODE_LIST ? node->first : node;
}

// Moves a place over the bytes from `start` to `end`.
Place place_after(Place place, const char *start, const char *end);
