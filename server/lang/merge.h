// The one rule by which the writes of a list of effects to one cell make its new value. The last replacement
// comes first, unless an earlier one prevails; what is added and subtracted follows; the sum is clamped once.
#pragma once

#include "server/lang/operators.h"

typedef enum Merging { MERGE_REPLACES, MERGE_PREVAILS, MERGE_ADDS, MERGE_SUBTRACTS } Merging;

// Start with the cell's present value as `base`.
typedef struct Merge {
  Value base;
  bool has_prevailed;
  int64_t added;
} Merge;

static inline bool merging_adds(Merging merging) {
  return merging == MERGE_ADDS || merging == MERGE_SUBTRACTS;
}

static inline void merge_write(Merge *merge, Merging merging, Value value) {
  switch (merging) {
  case MERGE_REPLACES:
  case MERGE_PREVAILS:
    merge->base = merge->has_prevailed ? merge->base : value;
    merge->has_prevailed |= merging == MERGE_PREVAILS;
    break;
  case MERGE_ADDS:
    merge->added += value;
    break;
  case MERGE_SUBTRACTS:
    merge->added -= value;
    break;
  }
}

static inline Value merge_result(const Merge *merge, Value min, Value max) {
  return (Value)GREATER(min, LESSER(max, merge->base + merge->added));
}
