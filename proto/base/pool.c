#include "proto/base/pool.h"

#if defined(__SANITIZE_ADDRESS__)
#include <sanitizer/asan_interface.h>
#else
#define ASAN_POISON_MEMORY_REGION(block, size) ((void)(block), (void)(size))
#define ASAN_UNPOISON_MEMORY_REGION(block, size) ((void)(block), (void)(size))
#endif

static uint32_t words_in(size_t size) {
  return (uint32_t)(GREATER(size, 1) + 7) / 8;
}

void *pool_take(Pool *pool, size_t size) {
  uint32_t words = words_in(size);
  void **block = words < pool->given_back.count ? pool->given_back.items[words] : NULL;
  if (!block)
    return arena_zeroed(&pool->arena, words * 8);
  ASAN_UNPOISON_MEMORY_REGION(block, words * 8);
  pool->given_back.items[words] = *block;
  return memset(block, 0, words * 8);
}

void pool_give_back(Pool *pool, void *block, size_t size) {
  uint32_t words = words_in(size);
  if (words >= pool->given_back.count)
    ARRAY_RESIZE(pool->given_back, words + 1);
  *(void **)block = pool->given_back.items[words];
  pool->given_back.items[words] = block;
  ASAN_POISON_MEMORY_REGION(block, words * 8);
}

void pool_free(Pool *pool) {
  arena_free(&pool->arena);
  ARRAY_FREE(pool->given_back);
}
