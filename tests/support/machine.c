#include "tests/support/machine.h"

#include <ftw.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#include "proto/base/error.h"
#include "proto/base/memory.h"

double clock_ms(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

// The sanitizers have a heap of their own.
// NOLINTNEXTLINE(bugprone-reserved-identifier): the sanitizers chose the name
size_t __sanitizer_get_current_allocated_bytes(void)
    __attribute__((weak)); // NOLINT(bugprone-reserved-identifier)

size_t heap_bytes(void) {
  struct mallinfo2 heap = mallinfo2();
  return __sanitizer_get_current_allocated_bytes ? __sanitizer_get_current_allocated_bytes()
                                                 : heap.uordblks + heap.hblkhd;
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  return remove(path);
}

void folder_remove(const char *path) {
  nftw(path, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
}

static int compare_doubles(const void *a, const void *b) {
  return COMPARE(*(const double *)a, *(const double *)b);
}

double percentile(double *samples, int32_t count, int32_t per_cent) {
  qsort(samples, (size_t)count, sizeof *samples, compare_doubles);
  return samples[(count * per_cent + 99) / 100 - 1];
}

void exit_unless(bool done, const Error *error) {
  if (!done)
    exit((int)error_print(error));
}
