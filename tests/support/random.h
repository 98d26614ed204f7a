// Seeded random numbers for property tests and generated workloads.
#pragma once
#include <stdint.h>

typedef struct Random {
  uint64_t state;
} Random;

int32_t random_below(Random *random, int32_t limit);
