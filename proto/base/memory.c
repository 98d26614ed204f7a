#include "proto/base/memory.h"

#include <stdio.h>

#include "proto/base/error.h"

static void *or_exit(void *memory) {
  if (!memory) {
    fputs("troupe: out of memory\n", stderr);
    _Exit(STATUS_FAILED);
  }
  return memory;
}

void *allocate(size_t count, size_t size) {
  return or_exit(calloc(GREATER(count, 1), GREATER(size, 1)));
}

void *reallocate(void *memory, size_t count, size_t size) {
  return or_exit(reallocarray(memory, GREATER(count, 1), GREATER(size, 1)));
}

char *string_copy(const char *string) {
  return or_exit(strdup(string));
}
