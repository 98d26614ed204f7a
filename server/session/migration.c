// Engine 1 kept triggers and dialogue in one part, `story`, whose `minds` had the columns of a speaker and
// then the notes.
#include "server/session/migration.h"
#include "proto/base/arena.h"

// A copy of the map with one more entry.
static Packed with_entry(const Packed *map, const char *key, const Packed *value, Arena *arena) {
  uint32_t size = map->via.map.size;
  msgpack_object_kv *entries = ARENA_ARRAY(arena, msgpack_object_kv, size + 1);
  for (uint32_t i = 0; i < size; i++)
    entries[i] = map->via.map.ptr[i];
  entries[size] = (msgpack_object_kv){{MSGPACK_OBJECT_STR, .via.str = {(uint32_t)strlen(key), key}}, *value};
  return (Packed){MSGPACK_OBJECT_MAP, .via.map = {size + 1, entries}};
}

const Packed *parts_migrated(const Packed *parts, Arena *arena) {
  const Packed *story = packed_get(parts, "story");
  const Packed *minds = packed_get(story, "minds");
  if (!minds)
    return parts;
  Packed triggers = with_entry(story, "notes", minds, arena);
  Packed dialogue = with_entry(story, "speakers", minds, arena);
  Packed half = with_entry(parts, "triggers", &triggers, arena);
  Packed whole = with_entry(&half, "dialogue", &dialogue, arena);
  return arena_copy(arena, &whole, sizeof whole);
}
