// Interned texts, each with a string per language. Text 0 is the empty one.
// Their numbers depend on translations and history, so nothing that is simulated may depend on their order.
#pragma once
#include "proto/base/map.h"
#include "proto/model/value.h"

typedef struct Text {
  const char **strings; // one per language, with fallbacks filled in; NULL if the number is free
  uint64_t hash;        // of the first language alone: what the simulation knows of a text
} Text;

typedef struct Texts {
  uint32_t language_count;
  ARRAY(Text) all;
  Map by_content;
  uint32_t pinned; // texts below this number are never freed
  ARRAY(Value) free_numbers;
  size_t kept_bytes; // by the last sweep
  size_t added_bytes;
} Texts;

void texts_init(Texts *texts, uint32_t language_count);
void texts_free(Texts *texts);
// Copies a string per language. NULL stands for the first language's.
Value texts_add(Texts *texts, const char *const *strings);
// The same string in every language.
Value texts_add_plain(Texts *texts, const char *string);
// NONE if texts_add_plain was never given it.
Value texts_find_plain(const Texts *texts, const char *string);

// Whether more has been added since the last sweep than that kept, and than `allowance`.
bool texts_want_sweep(const Texts *texts, size_t allowance);
// Frees each text that is neither held nor pinned. Its number may be used again.
void texts_sweep(Texts *texts, const bool *held);

static inline const char *texts_get(const Texts *texts, Value text, uint32_t language) {
  return texts->all.items[text].strings[language];
}
