// A binary heap of numbers, least first. Searches pack a key and an index into each.
#pragma once
#include "proto/base/sort.h"

static inline void queue_rise(uint64_t *items, uint32_t hole, uint64_t item) {
  for (; hole && item < items[(hole - 1) / 2]; hole = (hole - 1) / 2)
    items[hole] = items[(hole - 1) / 2];
  items[hole] = item;
}

static inline void queue_push(Numbers *queue, uint64_t item) {
  ARRAY_RESERVE(*queue, queue->count + 1);
  queue_rise(queue->items, queue->count++, item);
}

// Sinks the hole all the way, which needs no branch that is hard to predict; the last item seldom rises far.
static inline uint64_t queue_pop(Numbers *queue) {
  uint64_t *items = queue->items;
  uint64_t top = items[0];
  uint32_t count = --queue->count;
  uint32_t hole = 0;
  for (uint32_t child = 1; child < count; child = 2 * hole + 1) {
    child += items[child + 1] < items[child]; // the last item is still there to be read
    if (child == count)
      break;
    items[hole] = items[child];
    hole = child;
  }
  queue_rise(items, hole, items[count]);
  return top;
}

// Pushes the item and pops the least, which is quickest if that is the item itself.
static inline uint64_t queue_exchange(Numbers *queue, uint64_t item) {
  if (!queue->count || item < queue->items[0])
    return item;
  ARRAY_PUSH(*queue, item);
  return queue_pop(queue);
}
