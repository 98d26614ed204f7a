// Clocks and scratch folders.
#pragma once
#include <time.h>

double clock_ms(clockid_t clock);
// With all that is in it.
void folder_remove(const char *path);
