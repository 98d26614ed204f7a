// Clocks, memory and scratch folders.
#pragma once
#include <time.h>

double clock_ms(clockid_t clock);
// All that the process has allocated and not freed.
size_t heap_bytes(void);
// With all that is in it.
void folder_remove(const char *path);
