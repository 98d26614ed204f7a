#include "proto/base/buffer.h"

#include <stdio.h>

void buffer_reserve(Buffer *buffer, size_t extra) {
  size_t needed = buffer->size + extra + 1;
  if (needed <= buffer->capacity)
    return;
  buffer->capacity = GREATER(needed, buffer->capacity * 2 + 32);
  buffer->data = reallocate(buffer->data, buffer->capacity, 1);
  buffer->data[buffer->size] = 0;
}

void buffer_add(Buffer *buffer, const char *string) {
  buffer_append(buffer, string, strlen(string));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  buffer_vformat(buffer, format, arguments);
  va_end(arguments);
}

void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) {
  va_list measuring;
  va_copy(measuring, arguments);
  size_t size = (size_t)vsnprintf(NULL, 0, format, measuring);
  va_end(measuring);
  buffer_reserve(buffer, size);
  vsnprintf(buffer->data + buffer->size, size + 1, format, arguments);
  buffer->size += size;
}

const char *buffer_string(const Buffer *buffer) {
  return buffer->data ? buffer->data : "";
}

void buffer_truncate(Buffer *buffer, size_t size) {
  buffer->size = size;
  if (buffer->data)
    buffer->data[size] = 0;
}

void buffer_drop_front(Buffer *buffer, size_t size) {
  if (size)
    memmove(buffer->data, buffer->data + size, buffer->size - size);
  buffer_truncate(buffer, buffer->size - size);
}

void buffer_free(Buffer *buffer) {
  free(buffer->data);
  *buffer = (Buffer){0};
}
