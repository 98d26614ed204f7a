// Whole files, with errors that name them.
#pragma once
#include "proto/base/buffer.h"
#include "proto/base/error.h"

// Appends the file, refusing one of more than `limit` bytes.
bool file_read(const char *path, size_t limit, Buffer *out, Error *error);
// The path "-" is standard output.
bool file_write(const char *path, const void *data, size_t size, Error *error);
