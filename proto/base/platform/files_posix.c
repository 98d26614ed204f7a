#include <errno.h>
#include <fcntl.h>
#include <string.h>

#include "proto/base/platform/files.h"

const char PATH_SEPARATORS[] = "/";
const char HOME_VARIABLE[] = "HOME";
const char STATE_UNDER_HOME[] = "/.local/state";
const char CACHE_UNDER_HOME[] = "/.cache";

bool path_is_absolute(const char *path) {
  return *path == '/';
}

const char *failure_text(int failure) {
  return strerror(-failure);
}

static struct flock byte_at(int64_t offset) {
  return (struct flock){.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = offset, .l_len = 1};
}

int file_take_lock(int file, int64_t number) {
  struct flock lock = byte_at(number);
  return fcntl(file, F_OFD_SETLK, &lock) == 0 ? 0 : -errno;
}

bool file_lock_is_taken(int file, int64_t number) {
  struct flock lock = byte_at(number);
  return fcntl(file, F_OFD_GETLK, &lock) == 0 && lock.l_type != F_UNLCK;
}
