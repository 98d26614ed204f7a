#include "proto/base/memory.h"

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "proto/base/error.h"

enum { LARGE_BLOCK = 4 << 20 };

static void *or_exit(void *memory) {
  if (!memory) {
    fputs("troupe: out of memory\n", stderr);
    _Exit(STATUS_FAILED);
  }
  return memory;
}

// Asks for huge pages for a large block. A large world is accessed at random, and its ticks are a tenth
// faster with them.
static void *advised(void *memory, size_t size) {
  if (size >= LARGE_BLOCK) {
    size_t before = (uintptr_t)memory % (size_t)getpagesize();
    madvise((char *)memory - before, before + size, MADV_HUGEPAGE);
  }
  return memory;
}

void *allocate(size_t count, size_t size) {
  return advised(or_exit(calloc(GREATER(count, 1), GREATER(size, 1))), count * size);
}

void *reallocate(void *memory, size_t count, size_t size) {
  return advised(or_exit(reallocarray(memory, GREATER(count, 1), GREATER(size, 1))), count * size);
}

char *string_copy(const char *string) {
  return or_exit(strdup(string));
}
