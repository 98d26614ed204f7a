#include "proto/base/unicode.h"

#include <utf8proc.h>

// The size of the first character, whose code point is -1 if it is not UTF-8.
static size_t decode(const char *text, size_t size, utf8proc_int32_t *code) {
  utf8proc_ssize_t used = utf8proc_iterate((const utf8proc_uint8_t *)text, (utf8proc_ssize_t)size, code);
  return used > 0 ? (size_t)used : 1;
}

bool unicode_valid(const char *text, size_t size) {
  utf8proc_int32_t code = 0;
  for (size_t at = 0; at < size && code >= 0;)
    at += decode(text + at, size - at, &code);
  return code >= 0;
}

size_t unicode_length(const char *text) {
  size_t length = 0;
  for (; *text; text++)
    length += (*text & 0xC0) != 0x80;
  return length;
}

static bool steers(utf8proc_int32_t code) {
  bool overrides_direction = (code >= 0x202A && code <= 0x202E) || (code >= 0x2066 && code <= 0x2069);
  return code < 0 || overrides_direction || utf8proc_category(code) == UTF8PROC_CATEGORY_CC;
}

void unicode_printable(Buffer *out, const char *text) {
  size_t size = strlen(text);
  for (size_t at = 0; at < size;) {
    utf8proc_int32_t code;
    size_t used = decode(text + at, size - at, &code);
    if (code == '\n' || code == '\t' || code == 0x2028 || code == 0x2029)
      buffer_add(out, " ");
    else if (steers(code))
      buffer_add(out, "\uFFFD");
    else
      buffer_append(out, text + at, used);
    at += used;
  }
}

void unicode_upper(Buffer *out, const char *text) {
  for (size_t size = strlen(text), at = 0; at < size;) {
    utf8proc_int32_t code;
    at += decode(text + at, size - at, &code);
    utf8proc_uint8_t capital[4];
    buffer_append(out, capital,
                  (size_t)utf8proc_encode_char(code < 0 ? 0xFFFD : utf8proc_toupper(code), capital));
  }
}

void unicode_fold(Buffer *out, const char *text) {
  char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
  buffer_add(out, folded ? folded : text);
  free_foreign(folded);
}
