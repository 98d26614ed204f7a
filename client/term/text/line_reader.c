#include "client/term/text/line_reader.h"

#include <errno.h>
#include <unistd.h>

enum { MAX_LINE_BYTES = 1 << 16 };

static void keep(LineReader *reader, char byte) {
  bool ends_line = byte == '\n' || byte == '\r';
  bool ends_crlf = byte == '\n' && reader->after_return;
  reader->after_return = byte == '\r';
  if (ends_crlf)
    return;
  reader->unfinished = ends_line ? 0 : reader->unfinished + 1;
  if (ends_line)
    buffer_add(&reader->text, "\n");
  else if (reader->unfinished <= MAX_LINE_BYTES)
    buffer_append(&reader->text, byte ? &byte : "\xFF", 1); // a NUL must not hide the rest of its line
}

void line_reader_fill(LineReader *reader) {
  buffer_drop_front(&reader->text, reader->taken);
  reader->taken = 0;
  char chunk[4096];
  ssize_t size = read(reader->descriptor, chunk, sizeof chunk);
  for (ssize_t i = 0; i < size; i++)
    keep(reader, chunk[i]);
  reader->ended = size == 0 || (size < 0 && errno != EINTR && errno != EAGAIN);
  if (reader->ended && reader->unfinished)
    keep(reader, '\n');
}

static char *trim(char *start, char *end) {
  while (end > start && (end[-1] == ' ' || end[-1] == '\t'))
    end--;
  *end = 0;
  if (strncmp(start, "\uFEFF", strlen("\uFEFF")) == 0)
    start += strlen("\uFEFF");
  return start + strspn(start, " \t");
}

const char *line_reader_next(LineReader *reader) {
  char *start = reader->text.size ? reader->text.data + reader->taken : NULL;
  char *end = start ? strchr(start, '\n') : NULL;
  if (!end)
    return NULL;
  reader->taken += (size_t)(end - start) + 1;
  return trim(start, end);
}

void line_reader_free(LineReader *reader) {
  buffer_free(&reader->text);
}
