#include "server/world/lexer.h"

#include <ctype.h>
#include <utf8proc.h>

static const char NO_BREAK_SPACE[] = "\u00A0"; // which comes with text copied from a web page
static const char *const RESERVED[] = {"self", "world", "none", "true", "false", "not",
                                       "and",  "or",    "if",   "else", "for",   "in"};
static const char *const PAIRS[] = {"==", "!=", "<=", ">=", "+=", "-=", "..", "&&", "||"};

static bool is_digit(char character) {
  return character >= '0' && character <= '9';
}

// The size of the character, which is a letter or an accent if `is_letter` is set.
static size_t read_character(const char *text, bool *is_letter) {
  if ((unsigned char)*text < 0x80) {
    *is_letter = isalpha(*text) || *text == '_';
    return 1;
  }
  utf8proc_int32_t code;
  utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, (int)strnlen(text, 4), &code);
  utf8proc_category_t category = utf8proc_category(code);
  *is_letter = size > 0 && category >= UTF8PROC_CATEGORY_LU && category <= UTF8PROC_CATEGORY_MC;
  return size > 0 ? (size_t)size : 1;
}

const char *name_end(const char *text) {
  for (const char *at = text;;) {
    bool is_letter;
    size_t size = read_character(at, &is_letter);
    if (!is_letter && !(at > text && is_digit(*at)))
      return at;
    at += size;
  }
}

bool name_is_reserved(const char *name) {
  for (size_t i = 0; i < LENGTH_OF(RESERVED); i++)
    if (*name == *RESERVED[i] && strcmp(name, RESERVED[i]) == 0)
      return true;
  return false;
}

static const char *digits_end(const char *text) {
  while (is_digit(*text))
    text++;
  return text;
}

static Token string_at(const char *text) {
  const char *end = text + 1;
  while (*end && *end != *text)
    end += *end == '\\' && end[1] ? 2 : 1;
  return *end ? (Token){TOKEN_STRING, {text, end + 1}} : (Token){TOKEN_OPEN_STRING, {text, end}};
}

Token token_at(const char *text) {
  while (isspace((unsigned char)*text) || strncmp(text, NO_BREAK_SPACE, strlen(NO_BREAK_SPACE)) == 0)
    text += isspace((unsigned char)*text) ? 1 : strlen(NO_BREAK_SPACE);
  if (!*text)
    return (Token){TOKEN_END, {text, text}};
  const char *end = name_end(text);
  if (end > text) {
    while (*end == '.' && name_end(end + 1) > end + 1)
      end = name_end(end + 1);
    return (Token){TOKEN_NAME, {text, end}};
  }
  end = digits_end(text);
  if (*end == '.' && is_digit(end[1]))
    end = digits_end(end + 1);
  if (end > text)
    return (Token){TOKEN_NUMBER, {text, end}};
  if (*text == '"' || *text == '\'')
    return string_at(text);
  for (size_t i = 0; i < LENGTH_OF(PAIRS); i++)
    if (text[0] == PAIRS[i][0] && text[1] == PAIRS[i][1])
      return (Token){TOKEN_SYMBOL, {text, text + 2}};
  bool is_letter;
  return (Token){TOKEN_SYMBOL, {text, text + read_character(text, &is_letter)}};
}
