// Warnings for whoever runs the program.
#pragma once
#include "proto/base/memory.h"

// Takes one line or several. Any thread may call it.
typedef void Log(const char *text);

// The Log that gives each line to the game's hook, or else to standard error.
void log_write(const char *text);
void log_format(Log *log, const char *format, ...) PRINTF_LIKE(2, 3);
