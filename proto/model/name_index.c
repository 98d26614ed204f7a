#include "proto/model/name_index.h"

#include "proto/model/state.h"

void name_index_reserve(NameIndex *index, uint32_t count) {
  uint32_t capacity = GREATER(index->capacity, 8);
  while ((uint64_t)count * 3 >= (uint64_t)capacity * 2)
    capacity *= 2;
  if (capacity == index->capacity)
    return;
  NameEntry *entries = NEW_ARRAY(NameEntry, capacity);
  for (uint32_t i = 0; i < index->capacity; i++) {
    if (!index->entries[i].entity)
      continue;
    uint32_t place = index->entries[i].hash & (capacity - 1);
    while (entries[place].entity)
      place = (place + 1) & (capacity - 1);
    entries[place] = index->entries[i];
  }
  free(index->entries);
  *index = (NameIndex){entries, index->count, capacity};
}

// The name's entry, or else the unused one that it would get.
static NameEntry *probe(const State *state, const char *name, uint32_t hash) {
  const NameIndex *index = &state->by_name;
  for (uint32_t place = hash;; place++) {
    NameEntry *entry = &index->entries[place & (index->capacity - 1)];
    if (!entry->entity ||
        (entry->hash == hash && strcmp(state_remains(state, entry->entity)->name, name) == 0))
      return entry;
  }
}

Entity state_find(const State *state, const char *name) {
  return state->by_name.count ? probe(state, name, (uint32_t)hash_string(name))->entity : NONE;
}

void name_index_prefetch(const NameIndex *index, const char *name) {
  if (index->capacity)
    prefetch(&index->entries[(uint32_t)hash_string(name) & (index->capacity - 1)]);
}

void name_index_add(State *state, const char *name, Entity entity) {
  name_index_reserve(&state->by_name, state->by_name.count + 1);
  uint32_t hash = (uint32_t)hash_string(name);
  NameEntry *entry = probe(state, name, hash);
  state->by_name.count += !entry->entity;
  *entry = (NameEntry){hash, entity};
}

// Later entries move back into the gap, so that no probe stops early.
void name_index_remove(State *state, const char *name, Entity entity) {
  NameIndex *index = &state->by_name;
  uint32_t gap = (uint32_t)(probe(state, name, (uint32_t)hash_string(name)) - index->entries);
  if (index->entries[gap].entity != entity)
    return;
  uint32_t mask = index->capacity - 1;
  for (uint32_t i = (gap + 1) & mask; index->entries[i].entity; i = (i + 1) & mask) {
    if (((i - index->entries[i].hash) & mask) >= ((i - gap) & mask)) {
      index->entries[gap] = index->entries[i];
      gap = i;
    }
  }
  index->entries[gap].entity = NONE;
  index->count--;
}
