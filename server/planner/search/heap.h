// A binary heap that gives the least key first.
#pragma once
#include "proto/base/array.h"

typedef struct HeapEntry {
  uint64_t key;
  uint32_t item;
  uint32_t detail;
} HeapEntry;
typedef ARRAY(HeapEntry) Heap;

static inline void heap_push(Heap *heap, HeapEntry entry) {
  ARRAY_RESERVE(*heap, heap->count + 1);
  uint32_t at = heap->count++;
  for (; at && heap->items[(at - 1) / 2].key > entry.key; at = (at - 1) / 2)
    heap->items[at] = heap->items[(at - 1) / 2];
  heap->items[at] = entry;
}

static inline HeapEntry heap_pop(Heap *heap) {
  HeapEntry *items = heap->items;
  HeapEntry least = items[0];
  uint32_t count = --heap->count;
  HeapEntry last = items[count];
  uint32_t at = 0;
  for (uint32_t child = 1; child < count; child = 2 * at + 1) {
    child += items[child + 1].key < items[child].key; // the one past the end is `last`
    if (items[child].key >= last.key)
      break;
    items[at] = items[child];
    at = child;
  }
  items[at] = last;
  return least;
}
