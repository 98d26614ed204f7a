// JSON escapes an emoji as a surrogate pair, `\ud83d\ude00`, which libyaml refuses. So it is given a copy of
// the file that has `\U0001F600\0` there. That is as long, so all places stay right, and each scalar is
// mended once its style is known.
#include <stdio.h>

#include "server/load/formats/formats.h"

enum { HALF_LENGTH = 6, PAIR_LENGTH = 2 * HALF_LENGTH };
enum { HIGH_SURROGATES = 0xD800, LOW_SURROGATES = 0xDC00, SURROGATE_COUNT = 0x400, FIRST_PAIRED = 0x10000 };

static const char PADDING[] = "\\0";

// Which of the surrogates from `first` on is escaped here, or -1.
static long surrogate_at(const char *at, long first) {
  if (strncmp(at, "\\u", 2) != 0 || strnlen(at, HALF_LENGTH) < HALF_LENGTH)
    return -1;
  const char digits[] = {at[2], at[3], at[4], at[5], 0};
  long index = strtol(digits, NULL, 16) - first;
  return index >= 0 && index < SURROGATE_COUNT ? index : -1;
}

static const char *next_pair(const char *at, const char *end) {
  for (; (at = memchr(at, '\\', (size_t)(end - at))); at++)
    if (surrogate_at(at, HIGH_SURROGATES) >= 0 && surrogate_at(at + HALF_LENGTH, LOW_SURROGATES) >= 0)
      return at;
  return NULL;
}

const char *replace_surrogate_pairs(Loader *loader, const Source *source) {
  const char *end = source->data + source->size;
  char *copy = NULL;
  for (const char *at = source->data; (at = next_pair(at, end)); at += PAIR_LENGTH) {
    copy = copy ? copy : arena_copy(&loader->arena, source->data, source->size);
    long code = FIRST_PAIRED + surrogate_at(at, HIGH_SURROGATES) * SURROGATE_COUNT +
                surrogate_at(at + HALF_LENGTH, LOW_SURROGATES);
    char escape[2 * PAIR_LENGTH];
    snprintf(escape, sizeof escape, "\\U%08lX%s", code, PADDING);
    memcpy(copy + (at - source->data), escape, PAIR_LENGTH);
  }
  return copy ? copy : source->data;
}

size_t drop_pair_padding(char *text, size_t length) {
  size_t kept = 0;
  for (size_t i = 0; i < length; i++) {
    bool follows_four_bytes = kept >= 4 && (text[kept - 4] & 0xF8) == 0xF0;
    if (text[i] || !follows_four_bytes)
      text[kept++] = text[i];
  }
  text[kept] = 0;
  return kept;
}

void restore_surrogate_pairs(char *text, Span raw) {
  const size_t padding_offset = PAIR_LENGTH - strlen(PADDING);
  for (char *at = text; (at = strstr(at, "\\U")); at++) {
    if (strnlen(at, PAIR_LENGTH) < PAIR_LENGTH || strncmp(at + padding_offset, PADDING, strlen(PADDING)) != 0)
      continue;
    const char *pair = next_pair(raw.start, raw.end);
    if (!pair)
      return;
    memcpy(at, pair, PAIR_LENGTH);
    raw.start = pair + 1;
  }
}
