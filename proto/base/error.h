// Errors are values: a function that can fail takes an Error and returns false or NULL.
#pragma once
#include <stdarg.h>

#include "proto/base/memory.h"

// Also the exit status of both programs.
typedef enum Status { STATUS_DONE, STATUS_NO, STATUS_BAD_INPUT, STATUS_FAILED } Status;

typedef struct Error {
  Status status;
  char message[1024]; // one line that names the place and the cause
} Error;

// Like vsnprintf, but a message that does not fit ends in "…".
void message_format(char *out, size_t size, const char *format, va_list arguments) PRINTF_LIKE(3, 0);
// Returns false, so that a caller can `return error_set(…)`.
bool error_set(Error *error, Status status, const char *format, ...) PRINTF_LIKE(3, 4);
// Writes the message to standard error, and returns its status.
Status error_print(const Error *error);
