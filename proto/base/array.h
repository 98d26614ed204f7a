// Growable arrays and fixed lists of any type. A zeroed one is empty.
#pragma once
#include "proto/base/memory.h"

#define ARRAY(type)    \
  struct {             \
    type *items;       \
    uint32_t count;    \
    uint32_t capacity; \
  }

// Items that something else, usually an arena, owns.
#define LIST(type)  \
  struct {          \
    type *items;    \
    uint32_t count; \
  }

// Declares `item` as a pointer to each element of an ARRAY or LIST, which must not grow meanwhile.
#define EACH(item, array)                                                                                  \
  for (__typeof__(*(array).items) *item = (array).items, *item##_end = item ? item + (array).count : NULL; \
       item != item##_end; item++)

#define ARRAY_RESERVE(array, total)                                                                         \
  ((total) > (array).capacity                                                                               \
       ? (void)((array).items = array_grow((array).items, &(array).capacity, total, sizeof *(array).items)) \
       : (void)0)

#define ARRAY_PUSH(array, ...)                                                            \
  (ARRAY_RESERVE(array, (array).count + 1), (array).items[(array).count] = (__VA_ARGS__), \
   (void)(array).count++)

#define ARRAY_INSERT(array, index, ...)                                \
  (ARRAY_RESERVE(array, (array).count + 1),                            \
   memmove((array).items + (index) + 1, (array).items + (index),       \
           ((array).count - (size_t)(index)) * sizeof *(array).items), \
   (array).items[index] = (__VA_ARGS__), (void)(array).count++)

#define ARRAY_REMOVE(array, index)                                       \
  (memmove((array).items + (index), (array).items + (index) + 1,         \
           ((array).count - (size_t)(index)-1) * sizeof *(array).items), \
   (void)(array).count--)

// New elements are zeroed.
#define ARRAY_RESIZE(array, total)                                                                      \
  (ARRAY_RESERVE(array, total), array_zero((array).items, (array).count, total, sizeof *(array).items), \
   (void)((array).count = (total)))

// Empties it, and gives its memory back if that is far more than it has just needed.
#define ARRAY_EMPTY(array)                                                             \
  ((array).capacity > 4096 && (array).count < (array).capacity / 4 ? ARRAY_FREE(array) \
                                                                   : (void)((array).count = 0))

// Declares `rank` as the number of leading items for which `is_before` holds, by halving. That condition
// reads `item`, a pointer to the one at hand, and must not hold for any after one for which it fails.
#define ARRAY_RANK(rank, array, item, is_before)                      \
  uint32_t rank = 0;                                                  \
  for (uint32_t rank##_end = (array).count; rank < rank##_end;) {     \
    uint32_t rank##_middle = (rank + rank##_end) / 2;                 \
    __typeof__(*(array).items) *item = (array).items + rank##_middle; \
    if (is_before)                                                    \
      rank = rank##_middle + 1;                                       \
    else                                                              \
      rank##_end = rank##_middle;                                     \
  }

#define ARRAY_LAST(array) ((array).items[(array).count - 1])
#define ARRAY_SORT(array, compare) \
  ((array).count > 1 ? qsort((array).items, (array).count, sizeof *(array).items, compare) : (void)0)
#define ARRAY_FREE(array) \
  (free((array).items), (array).items = NULL, (void)((array).count = (array).capacity = 0))

void *array_grow(void *items, uint32_t *capacity, size_t needed, size_t item_size);
void array_zero(void *items, size_t from, size_t to, size_t item_size);
