#include "proto/base/log.h"

#include <stdio.h>

#include "proto/base/buffer.h"
#include "proto/base/hooks.h"

void log_write(const char *text) {
  Buffer line = {0};
  for (size_t length; *text; text += length + (text[length] != 0)) {
    length = strcspn(text, "\n");
    buffer_truncate(&line, 0);
    buffer_append(&line, text, length);
    if (process_hooks.log)
      process_hooks.log(process_hooks.context, line.data);
    else
      fprintf(stderr, "%s\n", line.data);
  }
  buffer_free(&line);
}

void log_format(Log *log, const char *format, ...) {
  Buffer text = {0};
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(&text, format, arguments);
  va_end(arguments);
  log(buffer_string(&text));
  buffer_free(&text);
}
