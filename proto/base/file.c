#include "proto/base/file.h"

#include <errno.h>
#include <stdio.h>

bool file_read(const char *path, size_t limit, Buffer *out, Error *error) {
  FILE *file = fopen(path, "rbe");
  char chunk[16384];
  size_t total = 0;
  for (size_t size; file && total <= limit && (size = fread(chunk, 1, sizeof chunk, file)); total += size)
    buffer_append(out, chunk, size);
  int cause = !file || ferror(file) ? errno : 0;
  if (file)
    fclose(file);
  if (cause)
    return error_set(error, STATUS_BAD_INPUT, "cannot read %s: %s", path, strerror(cause));
  return total <= limit ||
         error_set(error, STATUS_BAD_INPUT, "%s is larger than the limit of %zu bytes", path, limit);
}

bool file_write(const char *path, const void *data, size_t size, Error *error) {
  FILE *file = strcmp(path, "-") == 0 ? stdout : fopen(path, "wbe");
  bool written = file && fwrite(data, 1, size, file) == size;
  if (file && (file == stdout ? fflush(file) : fclose(file)) != 0)
    written = false;
  return written || error_set(error, STATUS_FAILED, "cannot write %s: %s", path, strerror(errno));
}
