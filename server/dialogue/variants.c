#include "server/dialogue/variants.h"

#include "proto/base/hash.h"

// Follows one place back through the swaps of a Fisher-Yates shuffle, which saves keeping the deck.
static uint32_t shuffled(uint64_t seed, uint32_t round, uint32_t count, uint32_t place) {
  uint64_t round_seed = hash_combine(seed, round);
  for (uint32_t i = 1; i < count; i++) {
    uint32_t other = (uint32_t)(hash_combine(round_seed, i) % (i + 1));
    if (place == i)
      place = other;
    else if (place == other)
      place = i;
  }
  return place;
}

uint32_t variants_pick(uint64_t seed, uint32_t count, uint32_t draws) {
  uint32_t round = draws / count;
  uint32_t place = draws % count;
  // Two can only take turns.
  if (count <= 2 || !round)
    return shuffled(seed, 0, count, place);
  // A round that would begin as the last one ended swaps its first two, which leaves its own end alone.
  if (place < 2 && shuffled(seed, round, count, 0) == shuffled(seed, round - 1, count, count - 1))
    place = 1 - place;
  return shuffled(seed, round, count, place);
}
