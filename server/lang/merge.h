// The one rule by which the writes of a list of effects to one cell make its new value. The last replacement
// comes first, unless an earlier one prevails; what is added and subtracted follows; the sum is clamped once.
#pragma once

#include "server/lang/operators.h"

typedef enum Merging { MERGE_REPLACES, MERGE_PREVAILS, MERGE_ADDS, MERGE_SUBTRACTS } Merging;

typedef struct Merge {
  Value base;
  bool of_numbers;
  bool has_prevailed;
  int64_t added;
} Merge;

static inline Merge merge_begin(ValueType type, Value present) {
  return (Merge){present, .of_numbers = type == TYPE_NUMBER};
}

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
  case MERGE_SUBTRACTS: {
    int64_t amount = merging == MERGE_ADDS ? value : -(int64_t)value;
    merge->added =
        merge->of_numbers ? operator_apply(EXPR_NUMBER_ADD, merge->added, amount) : merge->added + amount;
    break;
  }
  }
}

static inline Value merge_result(const Merge *merge, Value min, Value max) {
  int64_t sum = merge->of_numbers ? operator_apply(EXPR_NUMBER_ADD, merge->base, merge->added)
                                  : merge->base + merge->added;
  return (Value)GREATER(min, LESSER(max, sum));
}
