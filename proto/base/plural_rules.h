// The table that scripts/plural-rules generates, for plural.c.
#pragma once
#include <stddef.h>
#include <stdint.h>

#include "proto/base/plural.h"

// The CLDR's operands of a number, such as 12.50.
typedef struct PluralOperands {
  uint64_t i; // the whole part: 12
  uint64_t v; // how many fraction digits there are: 2
  uint64_t f; // those digits: 50
  uint64_t t; // the same without trailing zeros: 5
} PluralOperands;

typedef struct PluralRules {
  const char *languages; // in lower case, each between spaces
  Plural (*cardinal)(PluralOperands n);
  Plural (*ordinal)(PluralOperands n);
} PluralRules;

extern const PluralRules PLURAL_RULES[];
extern const size_t PLURAL_RULES_COUNT;
