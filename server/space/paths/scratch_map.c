#include "server/space/paths/scratch_map.h"

enum { USUAL_CAPACITY = 1024, KEPT_CAPACITY = 4 * USUAL_CAPACITY };

void scratch_map_empty(ScratchMap *map) {
  if (!map->capacity || map->capacity > KEPT_CAPACITY || map->round == UINT32_MAX) {
    free(map->entries);
    *map = (ScratchMap){.entries = NEW_ARRAY(ScratchEntry, USUAL_CAPACITY), .capacity = USUAL_CAPACITY};
  }
  map->count = 0;
  map->round++;
}

void scratch_map_grow(ScratchMap *map) {
  ScratchMap old = *map;
  map->capacity *= 2;
  map->entries = NEW_ARRAY(ScratchEntry, map->capacity);
  for (uint32_t i = 0; i < old.capacity; i++)
    if (old.entries[i].round == old.round)
      *scratch_map_probe(map, old.entries[i].key) = old.entries[i];
  free(old.entries);
}

void scratch_map_free(ScratchMap *map) {
  free(map->entries);
  *map = (ScratchMap){0};
}
