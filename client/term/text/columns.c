#include "client/term/text/columns.h"

#include <locale.h>
#include <string.h>
#include <utf8proc.h>
#include <wchar.h>

void columns_use_utf8(void) {
  setlocale(LC_CTYPE, "C.UTF-8");
}

static size_t decode(const char *text, utf8proc_int32_t *code) {
  utf8proc_ssize_t size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, code);
  return size > 0 ? (size_t)size : 1;
}

size_t character_size(const char *text) {
  if (!*text)
    return 0;
  utf8proc_int32_t previous;
  utf8proc_int32_t state = 0;
  size_t size = decode(text, &previous);
  while (text[size]) {
    utf8proc_int32_t code;
    size_t used = decode(text + size, &code);
    if (utf8proc_grapheme_break_stateful(previous, code, &state))
      break;
    size += used;
    previous = code;
  }
  return size;
}

size_t character_before(const char *text, size_t offset) {
  size_t start = 0;
  for (size_t next = 0; next < offset; next += character_size(text + next))
    start = next;
  return start;
}

// Curses places characters by wcwidth, and gives one that it does not know one column.
int columns_of(const char *text, size_t size) {
  int columns = 0;
  for (size_t at = 0; at < size;) {
    utf8proc_int32_t code;
    at += decode(text + at, &code);
    int width = wcwidth((wchar_t)code);
    columns += width < 0 ? 1 : width;
  }
  return columns;
}

size_t columns_fit(const char *text, int columns) {
  size_t fitted = 0;
  for (size_t size; (size = character_size(text + fitted)); fitted += size) {
    columns -= columns_of(text + fitted, size);
    if (columns < 0)
      break;
  }
  return fitted;
}

size_t columns_wrap(const char *text, int columns) {
  size_t fitted = columns_fit(text, columns);
  if (!fitted)
    return character_size(text);
  if (!text[fitted] || text[fitted] == ' ')
    return fitted;
  const char *space = memrchr(text, ' ', fitted);
  return space && space > text + strspn(text, " ") ? (size_t)(space - text) : fitted;
}

const char *columns_next_row(const char *text, size_t size) {
  return text + size + strspn(text + size, " ");
}

void capitalize(Buffer *text) {
  if (!text->size)
    return;
  utf8proc_int32_t first;
  size_t size = decode(text->data, &first);
  utf8proc_uint8_t capital[4];
  if (first > 0 && (size_t)utf8proc_encode_char(utf8proc_totitle(first), capital) == size)
    memcpy(text->data, capital, size);
}
