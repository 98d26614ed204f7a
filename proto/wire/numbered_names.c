#include "proto/wire/numbered_names.h"

int32_t number_in_name(const char *name, const char *kind) {
  for (; *kind && *name == *kind; kind++)
    name++;
  if (*kind || name[0] != '_' || name[1] == '0')
    return 0;
  int64_t number = 0;
  for (name++; *name >= '0' && *name <= '9' && number <= INT32_MAX; name++)
    number = number * 10 + (*name - '0');
  return *name || number > INT32_MAX ? 0 : (int32_t)number;
}

// By hand, as printf would take a third of the time that reading a keyframe needs.
const char *numbered_name(Buffer *out, const char *kind, uint32_t number) {
  char digits[12];
  char *first = digits + sizeof digits;
  do
    *--first = (char)('0' + number % 10);
  while (number /= 10);
  *--first = '_';
  out->size = 0;
  buffer_add(out, kind);
  buffer_append(out, first, (size_t)(digits + sizeof digits - first));
  return out->data;
}
