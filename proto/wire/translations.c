#include "proto/wire/translations.h"

void pack_translations(Buffer *out, const char *const *strings, uint32_t count) {
  uint32_t alike = 1;
  while (alike < count && strcmp(strings[alike], strings[0]) == 0)
    alike++;
  if (alike >= count) {
    pack_string(out, strings[0]);
    return;
  }
  pack_array(out, count);
  for (uint32_t i = 0; i < count; i++)
    pack_string(out, strings[i]);
}

const char *const *packed_translations(const Packed *packed, uint32_t count, Arena *arena) {
  const char *only = packed_string(packed, arena);
  const char **strings = ARENA_ARRAY(arena, const char *, GREATER(count, 1));
  for (uint32_t i = 0; i < GREATER(count, 1); i++) {
    strings[i] = only ? only : packed_string(packed_item(packed, i), arena);
    if (!strings[i])
      return NULL;
  }
  return strings;
}
