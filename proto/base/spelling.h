// Finds the known name that a mistyped one was meant to be.
#pragma once
#include <stddef.h>

// Start with {.typed = …}, offer every known name, then read `nearest`: NULL if none is close.
typedef struct Spelling {
  const char *typed;
  const char *nearest;
  size_t distance;
} Spelling;

void spelling_offer(Spelling *spelling, const char *known);
