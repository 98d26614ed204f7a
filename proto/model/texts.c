#include "proto/model/texts.h"

// `step` is 1 for a string per language, and 0 for one string that stands for all.
typedef struct Wording {
  const char *const *strings;
  uint32_t step;
} Wording;

static const char *in_language(Wording wording, uint32_t language) {
  const char *string = wording.strings[language * wording.step];
  return string ? string : wording.strings[0];
}

static bool is_worded(const Texts *texts, Value text, Wording wording) {
  for (uint32_t language = 0; language < texts->language_count; language++)
    if (strcmp(texts_get(texts, text, language), in_language(wording, language)) != 0)
      return false;
  return true;
}

// The key under which the wording is, or else belongs.
static uint64_t key_of(const Texts *texts, Wording wording) {
  uint64_t key = 0;
  for (uint32_t language = 0; language < texts->language_count; language++)
    key = hash_combine(key, hash_string(in_language(wording, language)));
  for (uint64_t found; (found = map_get(&texts->by_content, key)); key++)
    if (is_worded(texts, (Value)(found - 1), wording))
      break;
  return key;
}

static Value add(Texts *texts, Wording wording) {
  uint64_t key = key_of(texts, wording);
  uint64_t found = map_get(&texts->by_content, key);
  if (found)
    return (Value)(found - 1);
  const char *first = wording.strings[0];
  Text text = {ARENA_ARRAY(&texts->arena, const char *, texts->language_count),
               *first ? hash_string(first) : 0};
  for (uint32_t language = 0; language < texts->language_count; language++) {
    const char *string = in_language(wording, language);
    text.strings[language] =
        language && string == first ? text.strings[0] : arena_string(&texts->arena, string);
  }
  ARRAY_PUSH(texts->all, text);
  map_put(&texts->by_content, key, texts->all.count);
  return (Value)texts->all.count - 1;
}

void texts_init(Texts *texts, uint32_t language_count) {
  *texts = (Texts){.language_count = GREATER(language_count, 1)};
  texts_add_plain(texts, "");
}

void texts_free(Texts *texts) {
  ARRAY_FREE(texts->all);
  map_free(&texts->by_content);
  arena_free(&texts->arena);
}

Value texts_add(Texts *texts, const char *const *strings) {
  return add(texts, (Wording){strings, 1});
}

Value texts_add_plain(Texts *texts, const char *string) {
  return add(texts, (Wording){&string, 0});
}

Value texts_find_plain(const Texts *texts, const char *string) {
  uint64_t found = map_get(&texts->by_content, key_of(texts, (Wording){&string, 0}));
  return found ? (Value)(found - 1) : NONE;
}
