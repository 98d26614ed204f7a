// Finds a state's entities by name. It is a hash table like Map, in half the space, as the names stay in the
// records. A zeroed one is empty.
#pragma once
#include "proto/model/value.h"

typedef struct State State;

typedef struct NameEntry {
  uint32_t hash;
  Entity entity; // NONE if it is unused
} NameEntry;

typedef struct NameIndex {
  NameEntry *entries;
  uint32_t count;
  uint32_t capacity;
} NameIndex;

// Makes room for this many entries in all.
void name_index_reserve(NameIndex *index, uint32_t count);
// Hints that the name is about to be added.
void name_index_prefetch(const NameIndex *index, const char *name);
// In place of any other of that name. Every entity in the index must have a record with its name.
void name_index_add(State *state, const char *name, Entity entity);
// Does nothing if the name has gone to another.
void name_index_remove(State *state, const char *name, Entity entity);
