#include "client/term/text/completion.h"

#include "client/term/text/columns.h"
#include "proto/base/unicode.h"

void phrases_add(Phrases *phrases, const char *phrase) {
  Buffer printable = {0};
  unicode_printable(&printable, phrase);
  ARRAY_PUSH(phrases->all, arena_string(&phrases->arena, buffer_string(&printable)));
  buffer_free(&printable);
}

void phrases_clear(Phrases *phrases) {
  phrases->all.count = 0;
  arena_reset(&phrases->arena);
}

void phrases_free(Phrases *phrases) {
  ARRAY_FREE(phrases->all);
  arena_free(&phrases->arena);
}

static bool starts_with(const char *command, const char *typed) {
  return strncmp(command, typed, strlen(typed)) == 0;
}

static const char *next_word(const char *text) {
  return columns_next_row(text, strcspn(text, " "));
}

static bool has_words(const char *command, const char *typed) {
  for (; *typed && *command; command = next_word(command))
    if (strncmp(command, typed, strcspn(typed, " ")) == 0)
      typed = next_word(typed);
  return !*typed;
}

static void find(const Phrases *commands, const char *typed, bool (*fits)(const char *, const char *),
                 Phrases *matches) {
  Buffer folded = {0};
  EACH(command, commands->all) {
    buffer_truncate(&folded, 0);
    unicode_fold(&folded, *command);
    if (fits(buffer_string(&folded), typed))
      phrases_add(matches, *command);
  }
  buffer_free(&folded);
}

void completion_find(const Phrases *commands, const char *typed, Phrases *matches) {
  Buffer folded = {0};
  unicode_fold(&folded, typed + strspn(typed, " "));
  find(commands, buffer_string(&folded), starts_with, matches);
  if (!matches->all.count)
    find(commands, buffer_string(&folded), has_words, matches);
  buffer_free(&folded);
}

static bool all_share(const Phrases *matches, size_t size) {
  EACH(match, matches->all)
    if (strncmp(*match, matches->all.items[0], size) != 0)
      return false;
  return true;
}

void completion_shared_start(const Phrases *matches, Buffer *out) {
  if (!matches->all.count)
    return;
  const char *first = matches->all.items[0];
  size_t shared = 0;
  for (size_t size; (size = character_size(first + shared)) && all_share(matches, shared + size);)
    shared += size;
  buffer_append(out, first, shared);
}
