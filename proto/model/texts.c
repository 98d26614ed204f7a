#include "proto/model/texts.h"

#include <string.h>

enum { LEAST_GARBAGE_BYTES = 64 << 10, OVERHEAD_BYTES = 64 };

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

static bool has_own_string(Wording wording, uint32_t language) {
  return !language || strcmp(in_language(wording, language), wording.strings[0]) != 0;
}

static size_t size_of(const Texts *texts, Wording wording) {
  size_t size = texts->language_count * sizeof(char *);
  for (uint32_t language = 0; language < texts->language_count; language++)
    size += has_own_string(wording, language) ? strlen(in_language(wording, language)) + 1 : 0;
  return size;
}

// One block holds the pointers and then the strings.
static Text text_of(const Texts *texts, Wording wording) {
  const char **strings = allocate(1, size_of(texts, wording));
  char *next = (char *)(strings + texts->language_count);
  for (uint32_t language = 0; language < texts->language_count; language++) {
    strings[language] = has_own_string(wording, language) ? next : strings[0];
    if (strings[language] == next)
      next = stpcpy(next, in_language(wording, language)) + 1;
  }
  return (Text){strings, *strings[0] ? hash_string(strings[0]) : 0};
}

static Value add(Texts *texts, Wording wording) {
  uint64_t key = key_of(texts, wording);
  uint64_t found = map_get(&texts->by_content, key);
  if (found)
    return (Value)(found - 1);
  if (!texts->free_numbers.count) {
    ARRAY_PUSH(texts->free_numbers, (Value)texts->all.count);
    ARRAY_PUSH(texts->all, (Text){0});
  }
  Value text = texts->free_numbers.items[--texts->free_numbers.count];
  texts->all.items[text] = text_of(texts, wording);
  map_put(&texts->by_content, key, (uint64_t)text + 1);
  texts->added_bytes += OVERHEAD_BYTES + size_of(texts, wording);
  return text;
}

void texts_init(Texts *texts, uint32_t language_count) {
  *texts = (Texts){.language_count = GREATER(language_count, 1), .pinned = 1};
  texts_add_plain(texts, "");
}

void texts_free(Texts *texts) {
  EACH(text, texts->all)
    free(text->strings);
  ARRAY_FREE(texts->all);
  ARRAY_FREE(texts->free_numbers);
  map_free(&texts->by_content);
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

bool texts_want_sweep(const Texts *texts, size_t allowance) {
  return texts->pinned < texts->all.count &&
         texts->added_bytes > texts->kept_bytes + allowance + LEAST_GARBAGE_BYTES;
}

void texts_sweep(Texts *texts, const bool *held) {
  texts->kept_bytes = texts->added_bytes = 0;
  texts->free_numbers.count = 0;
  map_clear(&texts->by_content);
  for (uint32_t number = texts->all.count; number-- > 0;) {
    Text *text = &texts->all.items[number];
    if (number < texts->pinned || held[number]) {
      map_put(&texts->by_content, key_of(texts, (Wording){text->strings, 1}), number + 1);
      texts->kept_bytes += OVERHEAD_BYTES + size_of(texts, (Wording){text->strings, 1});
    } else {
      free(text->strings);
      *text = (Text){0};
      ARRAY_PUSH(texts->free_numbers, (Value)number);
    }
  }
}
