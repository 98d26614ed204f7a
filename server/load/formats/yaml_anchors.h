// YAML's anchors (`&name`) and aliases (`*name`). An alias becomes a copy of what its anchor marks, so no
// later step knows of them.
#pragma once
#include "server/load/loader.h"

typedef struct Anchor {
  const char *name;
  Place place;
  const char *raw; // its `&` in the file, or NULL
  Node value;
  bool is_complete; // its value has been read to the end
  bool is_used;
} Anchor;

// Those of one file.
typedef struct Anchors {
  Loader *loader;
  const char *text; // of the file
  Names by_name;
} Anchors;

// Call this where the value starts, and complete_anchor where it ends. It hides an earlier one of that name.
Anchor *begin_anchor(Anchors *anchors, const char *name, Place place, const char *raw);
void complete_anchor(Anchor *anchor, const Node *value);
// Fills in a node that stands where the alias does, at that depth. False after an error.
bool expand_alias(Anchors *anchors, const char *name, const char *raw, Node *node, uint32_t depth);
// `<<`: gives the map those entries that it lacks of a map, or of each map in a list.
void merge_entries(Loader *loader, Node *map, const Node *merged);
// Text that starts with `&` loses its first word to YAML, which this warns of.
void check_unused_anchors(const Anchors *anchors);
