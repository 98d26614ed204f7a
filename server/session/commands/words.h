// What players type, as words in which letter case and punctuation do not matter.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/array.h"

typedef LIST(const char *const) Words;

// How well typed words name something.
typedef enum Match { MATCH_NONE, MATCH_INSIDE, MATCH_BEGINNINGS, MATCH_PART, MATCH_WHOLE } Match;

Words words_split(Arena *arena, const char *text);
bool word_is_article(const char *word);
bool word_means_oneself(const char *word);
// Whether they are one word, which is a whole number.
bool words_are_number(Words words, int32_t *number);
// `3 4`, `3,4` or `[3, 4]`.
bool words_are_position(Words words, int32_t *position);
// They match the same names, but for a doubled article.
Words words_without_repeats(Arena *arena, Words words);
Match words_match(Words typed, Words name);
// The same, with one of them cut in two at this byte.
Words words_cut(Arena *arena, Words words, uint32_t index, size_t offset);
// Joined by spaces.
const char *words_join(Arena *arena, Words words);

static inline Words words_slice(Words words, uint32_t from, uint32_t to) {
  return (Words){words.items + from, to - from};
}
