// The order in which a line's variants are said.
#pragma once
#include <stdint.h>

// Which of `count` variants comes after `draws` earlier ones. Each round has all of them, shuffled by the
// seed, and none comes twice running.
uint32_t variants_pick(uint64_t seed, uint32_t count, uint32_t draws);
