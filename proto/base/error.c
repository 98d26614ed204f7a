#include "proto/base/error.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>

#include "proto/base/unicode.h"

bool error_set(Error *error, Status status, const char *format, ...) {
  Error formatted = {.status = status}; // the old message may be one of the arguments
  va_list arguments;
  va_start(arguments, format);
  vsnprintf(formatted.message, sizeof formatted.message, format, arguments);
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
