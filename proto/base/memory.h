// Allocation that never returns NULL; rescue.h says what happens when memory runs out.
#pragma once
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#define LENGTH_OF(array) (sizeof(array) / sizeof(array)[0])
#define LESSER(a, b) ((a) < (b) ? (a) : (b))
#define GREATER(a, b) ((a) > (b) ? (a) : (b))
#define COMPARE(a, b) (((a) > (b)) - ((a) < (b)))
#define PRINTF_LIKE(format_index, first) __attribute__((format(printf, format_index, first)))

// Zeroed. Release with free().
#define NEW(type) ((type *)allocate(1, sizeof(type)))
#define NEW_ARRAY(type, count) ((type *)allocate(count, sizeof(type)))

void *allocate(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
char *string_copy(const char *string);
void deallocate(void *memory);

// For what another library has allocated, as json_dumps and realpath do.
static inline void free_foreign(void *memory) {
  free(memory);
}

// A game may bring its own allocator, so no `free` may go straight to the C library's.
#define free(memory) deallocate(memory)

// The empty statement keeps GCC from dropping calls of functions that do nothing else.
static inline void prefetch(const void *memory) {
  __builtin_prefetch(memory);
  __asm__ volatile("");
}

// Also takes the memory away from other cores that have read it, for which a write would have to wait.
static inline void prefetch_to_write(const void *memory) {
  __builtin_prefetch(memory, 1);
  __asm__ volatile("");
}

// The same for as much of a block as the processor would not soon fetch by itself.
static inline void prefetch_bytes(const void *memory, size_t size) {
  enum { LINE = 64, MOST = 8 * LINE };
  if (!size)
    return;
  size_t last = LESSER(size, (size_t)MOST) - 1;
  for (size_t offset = 0; offset < last; offset += LINE)
    prefetch((const char *)memory + offset);
  prefetch((const char *)memory + last);
}
