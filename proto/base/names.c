#include "proto/base/names.h"

#include "proto/base/spelling.h"

static Named *find(const Names *names, const char *name, uint64_t hash) {
  for (uint64_t link = map_get(&names->by_hash, hash); link; link = names->entries.items[link - 1].next)
    if (strcmp(names->entries.items[link - 1].name, name) == 0)
      return &names->entries.items[link - 1];
  return NULL;
}

void *names_get(const Names *names, const char *name) {
  const Named *entry = find(names, name, hash_string(name));
  return entry ? (void *)entry->value : NULL;
}

void names_put(Names *names, const char *name, const void *value) {
  uint64_t hash = hash_string(name);
  Named *entry = find(names, name, hash);
  if (entry) {
    entry->value = value;
    return;
  }
  ARRAY_PUSH(names->entries, (Named){name, value, (uint32_t)map_get(&names->by_hash, hash)});
  map_put(&names->by_hash, hash, names->entries.count);
}

const char *names_nearest(const Names *names, const char *typed) {
  Spelling spelling = {.typed = typed};
  EACH(entry, names->entries)
    spelling_offer(&spelling, entry->name);
  return spelling.nearest;
}

void names_free(Names *names) {
  ARRAY_FREE(names->entries);
  map_free(&names->by_hash);
}
