#include "proto/base/array.h"

void *array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size) {
  size_t grown = GREATER(needed, (size_t)*capacity + *capacity / 2 + 2);
  *capacity = (uint32_t)LESSER(grown, UINT32_MAX);
  return reallocate(items, grown, item_size);
}

void array_zero(void *items, size_t from, size_t to, size_t item_size) {
  if (to > from)
    memset((char *)items + from * item_size, 0, (to - from) * item_size);
}
