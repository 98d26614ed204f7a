// A hash map to numbers that are not 0, for one search after another: emptying it takes no time.
// A zeroed one is ready to be emptied.
#pragma once
#include "proto/base/memory.h"

typedef struct ScratchEntry {
  uint64_t key;
  uint32_t value;
  uint32_t round; // the entry is unused unless this is the map's
} ScratchEntry;

typedef struct ScratchMap {
  ScratchEntry *entries;
  uint32_t capacity;
  uint32_t count;
  uint32_t round;
} ScratchMap;

void scratch_map_empty(ScratchMap *map);
void scratch_map_grow(ScratchMap *map);
void scratch_map_free(ScratchMap *map);

static inline ScratchEntry *scratch_map_probe(const ScratchMap *map, uint64_t key) {
  uint32_t index = (uint32_t)((key * UINT64_C(0x9E3779B97F4A7C15) >> 32) * map->capacity >> 32);
  while (map->entries[index].round == map->round && map->entries[index].key != key)
    index = (index + 1) & (map->capacity - 1);
  return &map->entries[index];
}

static inline uint32_t scratch_map_get(const ScratchMap *map, uint64_t key) {
  const ScratchEntry *entry = scratch_map_probe(map, key);
  return entry->round == map->round ? entry->value : 0;
}

// The key's value, which is 0 if the key is new. It may move with the next call.
static inline uint32_t *scratch_map_at(ScratchMap *map, uint64_t key) {
  if (2 * map->count >= map->capacity)
    scratch_map_grow(map);
  ScratchEntry *entry = scratch_map_probe(map, key);
  if (entry->round != map->round) {
    *entry = (ScratchEntry){key, 0, map->round};
    map->count++;
  }
  return &entry->value;
}
