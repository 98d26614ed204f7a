// Small blocks that lie close together in the order in which they were taken, and are reused by size.
// A zeroed pool is empty.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/array.h"

typedef struct Pool {
  Arena arena;
  ARRAY(void *) given_back; // by size in words: the first of a chain
} Pool;

// Zeroed; aligned to 8 bytes.
void *pool_take(Pool *pool, size_t size);
void pool_give_back(Pool *pool, void *block, size_t size);
void pool_free(Pool *pool);
