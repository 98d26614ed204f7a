// Growing bytes or text, always followed by a NUL. A zeroed buffer is empty.
#pragma once
#include <stdarg.h>

#include "proto/base/memory.h"

typedef struct Buffer {
  char *data;
  size_t size;
  size_t capacity;
} Buffer;

// Makes room for `extra` more bytes and a NUL.
void buffer_reserve(Buffer *buffer, size_t extra);

static inline void buffer_append(Buffer *buffer, const void *data, size_t size) {
  if (buffer->size + size >= buffer->capacity)
    buffer_reserve(buffer, size);
  char *end = buffer->data + buffer->size;
  buffer->size += size;
  if (size)
    memcpy(end, data, size);
  end[size] = 0;
}

// For many small writes in a row: gives the place for up to `most` more bytes. Then commit those written.
static inline char *buffer_room(Buffer *buffer, size_t most) {
  if (buffer->size + most >= buffer->capacity)
    buffer_reserve(buffer, most);
  return buffer->data + buffer->size;
}

static inline void buffer_commit(Buffer *buffer, char *end) {
  buffer->size = (size_t)(end - buffer->data);
  *end = 0;
}

void buffer_add(Buffer *buffer, const char *string);
void buffer_format(Buffer *buffer, const char *format, ...) PRINTF_LIKE(2, 3);
void buffer_vformat(Buffer *buffer, const char *format, va_list arguments) PRINTF_LIKE(2, 0);
// The contents as a string; never NULL.
const char *buffer_string(const Buffer *buffer);
void buffer_truncate(Buffer *buffer, size_t size);
void buffer_drop_front(Buffer *buffer, size_t size);
void buffer_free(Buffer *buffer);
