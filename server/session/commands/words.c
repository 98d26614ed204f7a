#include "server/session/commands/words.h"

#include <ctype.h>

#include "proto/base/unicode.h"
#include "proto/model/value.h"

// In bytes, so that one Chinese or Japanese character is enough.
enum { SHORTEST_INSIDE = 3 };

static const char *const WIDE_PUNCTUATION[] = {"。", "、", "「", "」"};

// Scripts without spaces, whose characters take three bytes, have none before a number either: `りんご2`.
static char *part_numbers(Arena *arena, const char *text) {
  char *parted = arena_zeroed(arena, strlen(text) + strlen(text) / 4 + 1);
  char *end = parted;
  for (const char *at = text; *at; at++) {
    if (isdigit((unsigned char)*at) && at - text >= 3 && ((unsigned char)at[-3] & 0xF0) == 0xE0)
      *end++ = ' ';
    *end++ = *at;
  }
  return parted;
}

Words words_split(Arena *arena, const char *text) {
  Buffer folded = {0};
  unicode_fold(&folded, text);
  char *copy = part_numbers(arena, buffer_string(&folded));
  const char **items = ARENA_ARRAY(arena, const char *, strlen(copy) / 2 + 1);
  buffer_free(&folded);
  for (size_t i = 0; i < LENGTH_OF(WIDE_PUNCTUATION); i++)
    for (char *mark = copy; (mark = strstr(mark, WIDE_PUNCTUATION[i]));)
      memset(mark, ' ', strlen(WIDE_PUNCTUATION[i]));
  // A hyphen parts words, unless it begins one, as a minus sign does.
  for (char *hyphen = strchr(copy, '-'); hyphen; hyphen = strchr(hyphen + 1, '-'))
    if (hyphen > copy && hyphen[-1] != ' ')
      *hyphen = ' ';
  uint32_t count = 0;
  for (char *word, *rest = copy; (word = strsep(&rest, " \t\r\n_.,;:!?\""));)
    if (*word)
      items[count++] = word;
  return (Words){items, count};
}

// An article is skipped only where it matches nothing, so one language's cannot harm another's words.
bool word_is_article(const char *word) {
  static const char *const ARTICLES[] = {"the", "a",    "an",    "der",   "die",   "das", "den", "dem",
                                         "ein", "eine", "einen", "einem", "einer", "le",  "la",  "les",
                                         "un",  "une",  "el",    "los",   "las",   "una", "il",  "lo",
                                         "gli", "o",    "os",    "um",    "uma",   "de",  "het", "een"};
  for (size_t i = 0; i < LENGTH_OF(ARTICLES); i++)
    if (strcmp(word, ARTICLES[i]) == 0)
      return true;
  return false;
}

bool word_means_oneself(const char *word) {
  return strcmp(word, "me") == 0 || strcmp(word, "myself") == 0;
}

bool words_are_number(Words words, int32_t *number) {
  if (words.count != 1)
    return false;
  char *end;
  *number = value_saturate(strtoll(words.items[0], &end, 10));
  return !*end;
}

bool words_are_position(Words words, int32_t *position) {
  uint64_t xy[2];
  for (uint32_t i = 0; i < LENGTH_OF(xy); i++) {
    if (words.count != LENGTH_OF(xy))
      return false;
    const char *digits = words.items[i] + strspn(words.items[i], "[(");
    char *end;
    xy[i] = strtoull(digits, &end, 10);
    if (end == digits || end[strspn(end, "])")] || xy[i] >= MAX_MAP_SIDE)
      return false;
  }
  *position = position_at((int32_t)xy[0], (int32_t)xy[1]);
  return true;
}

Words words_without_repeats(Arena *arena, Words words) {
  const char **kept = ARENA_ARRAY(arena, const char *, words.count);
  uint32_t count = 0;
  EACH(word, words) {
    uint32_t same = 0;
    while (same < count && strcmp(kept[same], *word) != 0)
      same++;
    if (same == count)
      kept[count++] = *word;
  }
  return (Words){kept, count};
}

static Match match_word(const char *typed, Words name) {
  Match best = MATCH_NONE;
  EACH(word, name) {
    if (strcmp(*word, typed) == 0)
      return MATCH_PART;
    const char *found = typed[1] ? strstr(*word, typed) : NULL;
    if (!found || word_is_article(*word))
      continue;
    if (found == *word)
      best = MATCH_BEGINNINGS;
    else if (!best && strlen(typed) >= SHORTEST_INSIDE)
      best = MATCH_INSIDE;
  }
  return best;
}

static bool leaves_out_a_word(Words typed, Words name) {
  for (uint32_t i = 0; i < name.count; i++)
    if (match_word(name.items[i], typed) != MATCH_PART && (i > 0 || !word_is_article(name.items[i])))
      return true;
  return false;
}

Match words_match(Words typed, Words name) {
  if (!typed.count || !match_word(ARRAY_LAST(typed), name))
    return MATCH_NONE;
  if (typed.count > 1 && word_is_article(typed.items[0]) && match_word(typed.items[0], name) != MATCH_PART)
    typed = words_slice(typed, 1, typed.count);
  Match match = MATCH_PART;
  EACH(word, typed) {
    Match of_word = match_word(*word, name);
    match = LESSER(match, of_word);
  }
  if (match == MATCH_PART && !leaves_out_a_word(typed, name))
    return MATCH_WHOLE;
  return typed.count == 1 && word_is_article(typed.items[0]) ? MATCH_NONE : match;
}

Words words_cut(Arena *arena, Words words, uint32_t index, size_t offset) {
  const char **items = ARENA_ARRAY(arena, const char *, words.count + 1);
  memcpy(items, words.items, index * sizeof *items);
  memcpy(items + index + 1, words.items + index, (words.count - index) * sizeof *items);
  items[index] = arena_substring(arena, words.items[index], offset);
  items[index + 1] += offset;
  return (Words){items, words.count + 1};
}

const char *words_join(Arena *arena, Words words) {
  Buffer joined = {0};
  EACH(word, words) {
    buffer_add(&joined, joined.size ? " " : "");
    buffer_add(&joined, *word);
  }
  const char *kept = arena_string(arena, buffer_string(&joined));
  buffer_free(&joined);
  return kept;
}
