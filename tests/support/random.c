#include "tests/support/random.h"

#include "proto/base/hash.h"

int32_t random_below(Random *random, int32_t limit) {
  random->state += 0x9E3779B97F4A7C15U;
  return (int32_t)(hash_number(random->state) % (uint64_t)limit);
}
