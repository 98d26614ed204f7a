#include "proto/base/arena.h"

#include <stdarg.h>
#include <stdio.h>

enum { SMALLEST_BLOCK = 512, LARGEST_DOUBLING = 4 << 20 };

struct ArenaBlock {
  ArenaBlock *previous;
  size_t size;
  size_t doubled; // the size that it would have had, but for one large piece
  char memory[];
};

void arena_grow(Arena *arena, size_t size) {
  size_t doubled = arena->block ? LESSER(arena->block->doubled * 2, LARGEST_DOUBLING) : SMALLEST_BLOCK;
  size_t block_size = GREATER(doubled, size + 8);
  ArenaBlock *block = reallocate(NULL, 1, sizeof(ArenaBlock) + block_size);
  *block = (ArenaBlock){arena->block, block_size, doubled};
  *arena = (Arena){block, block->memory, block_size};
}

void *arena_copy(Arena *arena, const void *data, size_t size) {
  void *copy = arena_take(arena, size);
  return size ? memcpy(copy, data, size) : copy;
}

char *arena_string(Arena *arena, const char *string) {
  return arena_copy(arena, string, strlen(string) + 1);
}

char *arena_substring(Arena *arena, const char *start, size_t length) {
  char *copy = arena_zeroed(arena, length + 1);
  return length ? memcpy(copy, start, length) : copy;
}

char *arena_format(Arena *arena, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(NULL, 0, format, arguments) + 1;
  va_end(arguments);
  char *string = arena_take(arena, size);
  va_start(arguments, format);
  vsnprintf(string, size, format, arguments);
  va_end(arguments);
  return string;
}

static void free_blocks(ArenaBlock *block) {
  while (block) {
    ArenaBlock *previous = block->previous;
    free(block);
    block = previous;
  }
}

void arena_reset(Arena *arena) {
  ArenaBlock *block = arena->block;
  if (!block)
    return;
  free_blocks(block->previous);
  block->previous = NULL;
  *arena = (Arena){block, block->memory, block->size};
}

void arena_free(Arena *arena) {
  free_blocks(arena->block);
  *arena = (Arena){0};
}
