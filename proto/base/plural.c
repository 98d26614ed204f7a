#include "proto/base/plural.h"

#include <ctype.h>

#include "proto/base/buffer.h"
#include "proto/base/plural_rules.h"

const char *const PLURAL_NAMES[] = {"zero", "one", "two", "few", "many", "other"};

// No rule looks at more than the last few digits, so a long number keeps those and stays large.
static uint64_t add_digit(uint64_t number, char digit) {
  const uint64_t large = 1000000000000;
  number = number * 10 + (uint64_t)(digit - '0');
  return number < large ? number : large + number % large;
}

static PluralOperands operands_of(const char *number) {
  PluralOperands operands = {0};
  const char *at = number + strspn(number, "+-");
  for (; isdigit((unsigned char)*at); at++)
    operands.i = add_digit(operands.i, *at);
  if (*at != '.')
    return operands;
  for (at++; isdigit((unsigned char)*at); at++) {
    operands.v++;
    operands.f = add_digit(operands.f, *at);
    if (*at != '0')
      operands.t = operands.f;
  }
  return operands;
}

static const PluralRules *rules_named(const char *spaced) {
  for (size_t i = 0; i < PLURAL_RULES_COUNT; i++)
    if (strstr(PLURAL_RULES[i].languages, spaced))
      return &PLURAL_RULES[i];
  return NULL;
}

// Drops subtags from the end until the rest is known: "pt-PT" has rules of its own, and "pt-BR" those of
// "pt".
static const PluralRules *rules_of(const char *language) {
  Buffer tag = {0};
  buffer_format(&tag, " %s-", language);
  for (char *at = tag.data; *at; at++)
    *at = (char)(*at == '_' ? '-' : tolower((unsigned char)*at));
  const PluralRules *rules = NULL;
  for (char *dash = strrchr(tag.data, '-'); dash && !rules; dash = strrchr(tag.data, '-')) {
    dash[0] = ' ';
    dash[1] = 0;
    rules = rules_named(tag.data);
  }
  buffer_free(&tag);
  return rules ? rules : rules_named(" en ");
}

Plural plural_of(PluralType type, const char *language, const char *number) {
  const PluralRules *rules = rules_of(language);
  return (type == PLURAL_CARDINAL ? rules->cardinal : rules->ordinal)(operands_of(number));
}

PluralExamples plural_examples(PluralType type, const char *language) {
  enum { LARGEST_EXAMPLE = 200 };
  const PluralRules *rules = rules_of(language);
  PluralExamples examples = {{-1, -1, -1, -1, -1, -1}};
  for (int32_t number = LARGEST_EXAMPLE; number >= 0; number--) {
    PluralOperands operands = {.i = (uint64_t)number};
    examples.numbers[(type == PLURAL_CARDINAL ? rules->cardinal : rules->ordinal)(operands)] = number;
  }
  return examples;
}
