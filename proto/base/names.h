// A hash map from strings, which the caller keeps alive, to pointers. A zeroed one is empty.
#pragma once
#include "proto/base/array.h"
#include "proto/base/map.h"

typedef struct Named {
  const char *name;
  const void *value;
  uint32_t next; // 1 + the index of another entry with the same hash
} Named;

typedef struct Names {
  ARRAY(Named) entries; // in the order in which they were first put
  Map by_hash;
} Names;

// NULL if absent.
void *names_get(const Names *names, const char *name);
void names_put(Names *names, const char *name, const void *value);
// The known name nearest to a mistyped one, or NULL.
const char *names_nearest(const Names *names, const char *typed);
void names_free(Names *names);
