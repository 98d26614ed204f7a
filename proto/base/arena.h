// Memory that is handed out in pieces and given back all at once. A zeroed arena is empty.
#pragma once
#include "proto/base/memory.h"

typedef struct ArenaBlock ArenaBlock;
typedef struct Arena {
  ArenaBlock *block;
  char *next;
  size_t left;
} Arena;

#define ARENA_NEW(arena, type) ((type *)arena_zeroed(arena, sizeof(type)))
#define ARENA_ARRAY(arena, type, count) ((type *)arena_zeroed(arena, sizeof(type) * (size_t)(count)))
// Makes a LIST hold a copy of an ARRAY's items.
#define ARENA_KEEP(arena, list, array)                                                     \
  ((list).items = arena_copy(arena, (array).items, (array).count * sizeof *(array).items), \
   (void)((list).count = (array).count))

void arena_grow(Arena *arena, size_t size);

// Not zeroed; aligned to 8 bytes.
static inline void *arena_take(Arena *arena, size_t size) {
  size = (size + 7) & ~(size_t)7;
  if (size >= arena->left)
    arena_grow(arena, size);
  void *memory = arena->next;
  arena->next += size;
  arena->left -= size;
  return memory;
}

static inline void *arena_zeroed(Arena *arena, size_t size) {
  return memset(arena_take(arena, size), 0, size);
}

void *arena_copy(Arena *arena, const void *data, size_t size);
char *arena_string(Arena *arena, const char *string);
char *arena_substring(Arena *arena, const char *start, size_t length);
char *arena_format(Arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
// Empties the arena but keeps its latest block for reuse.
void arena_reset(Arena *arena);
void arena_free(Arena *arena);
