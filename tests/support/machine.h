// Clocks, memory and scratch folders.
#pragma once
#include <stdbool.h>
#include <stdint.h>
#include <time.h>

typedef struct Error Error;

double clock_ms(clockid_t clock);
// All that the process has allocated and not freed.
size_t heap_bytes(void);
// With all that is in it.
void folder_remove(const char *path);
// Sorts the samples.
double percentile(double *samples, int32_t count, int32_t per_cent);
// Prints the error, and ends the program with its status.
void exit_unless(bool done, const Error *error);
