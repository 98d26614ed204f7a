#include "proto/base/map.h"

static bool is_full(uint64_t count, uint64_t capacity) {
  return count * 3 >= capacity * 2;
}

void map_reserve(Map *map, uint32_t count) {
  uint32_t capacity = GREATER(map->capacity, 8);
  while (is_full(count, capacity))
    capacity *= 2;
  if (capacity == map->capacity)
    return;
  Map grown = {NEW_ARRAY(MapEntry, capacity), map->count, capacity};
  for (uint32_t i = 0; i < map->capacity; i++)
    if (map->entries[i].value)
      *map_probe(&grown, map->entries[i].key) = map->entries[i];
  free(map->entries);
  *map = grown;
}

// Deletion under linear probing: later entries move back into the gap, so that no probe stops early.
static void close_gap(Map *map, uint32_t gap) {
  uint32_t mask = map->capacity - 1;
  for (uint32_t i = (gap + 1) & mask; map->entries[i].value; i = (i + 1) & mask) {
    if (((i - map_home(map, map->entries[i].key)) & mask) >= ((i - gap) & mask)) {
      map->entries[gap] = map->entries[i];
      gap = i;
    }
  }
  map->entries[gap].value = 0;
  map->count--;
}

void map_put(Map *map, uint64_t key, uint64_t value) {
  if (is_full(map->count, map->capacity))
    map_reserve(map, map->count);
  MapEntry *entry = map_probe(map, key);
  if (value) {
    map->count += !entry->value;
    *entry = (MapEntry){key, value};
  } else if (entry->value) {
    close_gap(map, (uint32_t)(entry - map->entries));
  }
}

void map_clear(Map *map) {
  if (map->count)
    memset(map->entries, 0, map->capacity * sizeof(MapEntry));
  map->count = 0;
}

void map_free(Map *map) {
  free(map->entries);
  *map = (Map){0};
}
