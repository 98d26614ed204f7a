#include "proto/base/map.h"

static void grow(Map *map) {
  uint32_t capacity = map->capacity ? map->capacity * 2 : 8;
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
  if (map->count * 3 >= map->capacity * 2)
    grow(map);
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
