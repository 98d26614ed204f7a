#include "proto/base/error.h"

#include <errno.h>
#include <stdio.h>

#include "proto/base/unicode.h"

void message_format(char *out, size_t size, const char *format, va_list arguments) {
  if ((size_t)vsnprintf(out, size, format, arguments) < size)
    return;
  size_t end = size - sizeof "…";
  while (end > 0 && (out[end] & 0xC0) == 0x80) // the middle of a character
    end--;
  memcpy(out + end, "…", sizeof "…");
}

bool error_set(Error *error, Status status, const char *format, ...) {
  Error formatted = {.status = status}; // the old message may be one of the arguments
  va_list arguments;
  va_start(arguments, format);
  message_format(formatted.message, sizeof formatted.message, format, arguments);
  va_end(arguments);
  *error = formatted;
  return false;
}

Status error_print(const Error *error) {
  Buffer line = {0};
  unicode_printable(&line, error->message);
  fprintf(stderr, "%s: %s\n", program_invocation_short_name, buffer_string(&line));
  buffer_free(&line);
  return error->status;
}
