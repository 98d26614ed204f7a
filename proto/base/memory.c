#include "proto/base/memory.h"

#include "proto/base/hooks.h"
#include "proto/base/platform/process.h"
#include "proto/base/rescue.h"

enum { LARGE_BLOCK = 4 << 20 };

Hooks process_hooks; // NOLINT(cppcoreguidelines-avoid-non-const-global-variables)

// Asks for huge pages for a large block. A large world is accessed at random, and its ticks are a tenth
// faster with them.
static void *advised(void *memory, size_t size) {
  if (memory && size >= LARGE_BLOCK)
    memory_prefer_huge_pages(memory, size);
  return memory;
}

static void *try_once(void *memory, size_t size, bool zeroed) {
  if (!process_hooks.reallocate)
    return advised(zeroed ? calloc(1, size) : realloc(memory, size), size);
  void *block = process_hooks.reallocate(process_hooks.context, memory, size);
  return block && zeroed ? memset(block, 0, size) : block;
}

static void *obtain(void *memory, size_t count, size_t item_size, bool zeroed) {
  size_t size;
  if (__builtin_mul_overflow(GREATER(count, 1), GREATER(item_size, 1), &size))
    out_of_memory();
  void *block;
  while (!(block = try_once(memory, size, zeroed)))
    if (!process_hooks.out_of_memory || !process_hooks.out_of_memory(process_hooks.context, size))
      out_of_memory();
  return block;
}

void *allocate(size_t count, size_t size) {
  return obtain(NULL, count, size, true);
}

void *reallocate(void *memory, size_t count, size_t size) {
  return obtain(memory, count, size, false);
}

char *string_copy(const char *string) {
  size_t size = strlen(string) + 1;
  return memcpy(reallocate(NULL, size, 1), string, size);
}

void deallocate(void *memory) {
  if (!process_hooks.reallocate)
    free_foreign(memory);
  else if (memory)
    process_hooks.reallocate(process_hooks.context, memory, 0);
}
