// Paths and locks. A failure is one of libuv's negative codes, and 0 is none.
#pragma once
#include <stdbool.h>
#include <stdint.h>

// Any of these parts two names in a path. '/' is always among them.
extern const char PATH_SEPARATORS[];
bool path_is_absolute(const char *path);

// The environment variable that names the user's own folder, and the ways from there to a program's data.
extern const char HOME_VARIABLE[];
extern const char STATE_UNDER_HOME[];
extern const char CACHE_UNDER_HOME[];

const char *failure_text(int failure);

// An open file has a lock for each number. None hinders reading or writing, and all end when the file is
// closed. UV_EAGAIN if another has it.
int file_take_lock(int file, int64_t number);
bool file_lock_is_taken(int file, int64_t number);
