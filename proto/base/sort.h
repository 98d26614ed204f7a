// Sorting numbers in linear time.
#pragma once
#include "proto/base/array.h"

typedef ARRAY(uint64_t) Numbers;

// Ascending, without repeats. `spare` is working memory, which may be swapped with `numbers`.
void numbers_sort_unique(Numbers *numbers, Numbers *spare);
// Those with the same upper 32 bits keep their order.
void numbers_sort_by_high_half(Numbers *numbers, Numbers *spare);
