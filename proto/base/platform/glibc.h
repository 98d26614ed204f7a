// What the source takes from glibc, and Windows's C library lacks. There, every file is compiled with this
// first.
#pragma once
#include <malloc.h> // before `free` becomes a macro
#include <math.h>

#include "proto/base/memory.h"

// mingw-w64's own printf is in use, which reads formats as glibc's does.
#undef PRINTF_LIKE
#define PRINTF_LIKE(format_index, first) __attribute__((format(gnu_printf, format_index, first)))

// mingw-w64's versions raise -Wconversion.
#undef isfinite
#undef isinf
#undef isnan
#undef signbit
#define isfinite __builtin_isfinite
#define isinf __builtin_isinf
#define isnan __builtin_isnan
#define signbit __builtin_signbit

#define le32toh(number) (number)
#define program_invocation_short_name "troupe"

// glibc's keeps equal items in their order, and results must not differ between systems.
#define qsort merge_sort
void merge_sort(void *items, size_t count, size_t size, int (*compare)(const void *, const void *));

void *memmem(const void *bytes, size_t size, const void *sought, size_t sought_size);
void *memrchr(const void *bytes, int sought, size_t size);
char *stpcpy(char *out, const char *text);
char *strchrnul(const char *text, int sought);
char *strsep(char **rest, const char *separators);
