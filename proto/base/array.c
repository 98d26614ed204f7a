#include "proto/base/array.h"

enum { LARGE_ARRAY = 256 << 10 };

void *array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  // A large block is moved by remapping, not copying, so it can grow in small steps and waste little.
  size_t step = *capacity * item_size < LARGE_ARRAY ? *capacity / 2 + 2 : *capacity / 16 + 1;
  size_t grown = GREATER(needed, *capacity + step);
  *capacity = (uint32_t)LESSER(grown, UINT32_MAX);
  return reallocate(items, grown, item_size);
}

void array_zero(void *items, size_t from, size_t to, size_t item_size) {
  if (to > from)
    memset((char *)items + from * item_size, 0, (to - from) * item_size);
}
