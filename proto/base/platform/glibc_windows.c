#include "proto/base/platform/glibc.h"

enum { SMALL_SORT_BYTES = 1024 };

// `spare` has room for half of the items.
static void sort_halves(char *items, size_t count, size_t size, int (*compare)(const void *, const void *),
                        char *spare) {
  if (count < 2)
    return;
  size_t half = count / 2;
  char *right = items + half * size;
  sort_halves(items, half, size, compare, spare);
  sort_halves(right, count - half, size, compare, spare);
  const char *right_end = items + count * size;
  const char *left_end = mempcpy(spare, items, half * size);
  for (char *left = spare, *out = items; left < left_end; out += size) {
    char **least = right < right_end && compare(left, right) > 0 ? &right : &left;
    memcpy(out, *least, size);
    *least += size;
  }
}

void merge_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *)) {
  _Alignas(max_align_t) char small[SMALL_SORT_BYTES];
  char *spare = count / 2 * size <= sizeof small ? small : reallocate(NULL, count / 2, size);
  sort_halves(items, count, size, compare, spare);
  if (spare != small)
    free(spare);
}

void *memmem(const void *bytes, size_t size, const void *sought, size_t sought_size) {
  for (size_t at = 0; at + sought_size <= size; at++)
    if (memcmp((const char *)bytes + at, sought, sought_size) == 0)
      return (char *)bytes + at;
  return NULL;
}

void *memrchr(const void *bytes, int sought, size_t size) {
  while (size--)
    if (((const char *)bytes)[size] == (char)sought)
      return (char *)bytes + size;
  return NULL;
}

char *stpcpy(char *out, const char *text) {
  size_t length = strlen(text);
  return (char *)memcpy(out, text, length + 1) + length;
}

char *strchrnul(const char *text, int sought) {
  return (char *)text + strcspn(text, (char[]){(char)sought, 0});
}

char *strsep(char **rest, const char *separators) {
  char *part = *rest;
  if (part && (*rest = strpbrk(part, separators)))
    *(*rest)++ = 0;
  return part;
}
