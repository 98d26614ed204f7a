// Which form of a word goes with a number, by the plural rules of the Unicode CLDR.
#pragma once
#include <stdint.h>

typedef enum PluralType { PLURAL_CARDINAL, PLURAL_ORDINAL } PluralType; // "2 coins", "2nd coin"

typedef enum Plural { PLURAL_ZERO, PLURAL_ONE, PLURAL_TWO, PLURAL_FEW, PLURAL_MANY, PLURAL_OTHER } Plural;

// "zero", "one", "two", "few", "many" and "other".
extern const char *const PLURAL_NAMES[PLURAL_OTHER + 1];

// `language` is a tag such as "de" or "pt-PT". One that the CLDR does not know counts as English.
// `number` is written as the reader sees it, such as "-1.50", since "1" and "1.0" can take different forms.
Plural plural_of(PluralType type, const char *language, const char *number);

// For each category, the least count from 0 to 200 that takes it, or -1. That leaves out the forms that only
// fractions or millions take.
typedef struct PluralExamples {
  int32_t numbers[PLURAL_OTHER + 1];
} PluralExamples;

PluralExamples plural_examples(PluralType type, const char *language);
