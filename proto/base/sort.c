#include "proto/base/sort.h"

enum { FEW = 48 };

static void sort_by_insertion(Numbers *numbers) {
  for (uint32_t i = 1; i < numbers->count; i++) {
    uint64_t number = numbers->items[i];
    uint32_t place = i;
    for (; place && numbers->items[place - 1] > number; place--)
      numbers->items[place] = numbers->items[place - 1];
    numbers->items[place] = number;
  }
}

static void sort_by_byte(const Numbers *from, Numbers *to, int shift) {
  uint32_t starts[257] = {0};
  EACH(number, *from)
    starts[(*number >> shift & 0xFF) + 1]++;
  for (int byte = 1; byte < 256; byte++)
    starts[byte] += starts[byte - 1];
  ARRAY_RESERVE(*to, from->count);
  to->count = from->count;
  EACH(number, *from)
    to->items[starts[*number >> shift & 0xFF]++] = *number;
}

static void sort_by_radix(Numbers *numbers, Numbers *spare, int lowest_bit) {
  uint64_t varying = 0;
  EACH(number, *numbers)
    varying |= *number ^ numbers->items[0];
  for (int shift = lowest_bit; shift < 64; shift += 8) {
    if (!(varying >> shift & 0xFF))
      continue;
    sort_by_byte(numbers, spare, shift);
    Numbers sorted = *spare;
    *spare = *numbers;
    *numbers = sorted;
  }
}

void numbers_sort_unique(Numbers *numbers, Numbers *spare) {
  if (numbers->count <= FEW)
    sort_by_insertion(numbers);
  else
    sort_by_radix(numbers, spare, 0);
  uint32_t kept = 0;
  EACH(number, *numbers)
    if (!kept || numbers->items[kept - 1] != *number)
      numbers->items[kept++] = *number;
  numbers->count = kept;
}

void numbers_sort_by_high_half(Numbers *numbers, Numbers *spare) {
  sort_by_radix(numbers, spare, 32);
}
