// Hash maps to numbers that are not 0, which stands for "absent". A zeroed map is empty.
// Their order depends on their history, so nothing that is simulated may depend on it.
#pragma once
#include "proto/base/hash.h"
#include "proto/base/memory.h"

typedef struct MapEntry {
  uint64_t key;
  uint64_t value;
} MapEntry;

typedef struct Map {
  MapEntry *entries; // `capacity` of them; those with value 0 are unused
  uint32_t count;
  uint32_t capacity;
} Map;

static inline uint32_t map_home(const Map *map, uint64_t key) {
  return (uint32_t)hash_number(key) & (map->capacity - 1);
}

static inline MapEntry *map_probe(const Map *map, uint64_t key) {
  uint32_t index = map_home(map, key);
  while (map->entries[index].value && map->entries[index].key != key)
    index = (index + 1) & (map->capacity - 1);
  return &map->entries[index];
}

static inline uint64_t map_get(const Map *map, uint64_t key) {
  return map->count ? map_probe(map, key)->value : 0;
}

// Putting 0 removes the key.
void map_put(Map *map, uint64_t key, uint64_t value);
// Makes room for this many entries in all.
void map_reserve(Map *map, uint32_t count);
void map_clear(Map *map);
void map_free(Map *map);
