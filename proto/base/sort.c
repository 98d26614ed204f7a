#include "proto/base/sort.h"

enum { FEW = 48, MANY = 2048, NARROW_DIGIT = 8, WIDE_DIGIT = 11 }; // digits are in bits

static void sort_by_insertion(Numbers *numbers) {
  for (uint32_t i = 1; i < numbers->count; i++) {
    uint64_t number = numbers->items[i];
    uint32_t place = i;
    for (; place && numbers->items[place - 1] > number; place--)
      numbers->items[place] = numbers->items[place - 1];
    numbers->items[place] = number;
  }
}

static void sort_by_digit(const Numbers *from, Numbers *to, int shift, int bits) {
  uint32_t mask = (1U << bits) - 1;
  uint32_t starts[1 << WIDE_DIGIT];
  memset(starts, 0, sizeof *starts << bits);
  EACH(number, *from)
    starts[*number >> shift & mask]++;
  for (uint32_t digit = 0, start = 0; digit <= mask; digit++) {
    uint32_t count = starts[digit];
    starts[digit] = start;
    start += count;
  }
  ARRAY_RESERVE(*to, from->count);
  to->count = from->count;
  uint64_t *sorted = to->items;
  EACH(number, *from)
    sorted[starts[*number >> shift & mask]++] = *number;
}

// Each digit begins at the next bit in which the numbers differ.
static void sort_by_radix(Numbers *numbers, Numbers *spare, int lowest_bit) {
  uint64_t varying = 0;
  EACH(number, *numbers)
    varying |= *number ^ numbers->items[0];
  int bits = numbers->count < MANY ? NARROW_DIGIT : WIDE_DIGIT;
  for (varying = varying >> lowest_bit << lowest_bit; varying;) {
    int shift = __builtin_ctzll(varying);
    varying &= ~(((UINT64_C(1) << bits) - 1) << shift);
    sort_by_digit(numbers, spare, shift, bits);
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
