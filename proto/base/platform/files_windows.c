#include <uv.h>

#include "proto/base/platform/files.h"

const char PATH_SEPARATORS[] = "/\\";
const char HOME_VARIABLE[] = "LOCALAPPDATA";
const char STATE_UNDER_HOME[] = "";
const char CACHE_UNDER_HOME[] = "";

bool path_is_absolute(const char *path) {
  return *path == '/' || *path == '\\' || (*path && path[1] == ':');
}

const char *failure_text(int failure) {
  return uv_strerror(failure);
}

// Nobody else can read a locked byte, so these lie far past the end of the file.
static OVERLAPPED byte_for(int64_t number) {
  uint64_t offset = (UINT64_C(1) << 62) + (uint64_t)number;
  return (OVERLAPPED){.Offset = (DWORD)offset, .OffsetHigh = (DWORD)(offset >> 32)};
}

int file_take_lock(int file, int64_t number) {
  OVERLAPPED byte = byte_for(number);
  if (LockFileEx(uv_get_osfhandle(file), LOCKFILE_EXCLUSIVE_LOCK | LOCKFILE_FAIL_IMMEDIATELY, 0, 1, 0, &byte))
    return 0;
  return GetLastError() == ERROR_LOCK_VIOLATION ? UV_EAGAIN : uv_translate_sys_error((int)GetLastError());
}

bool file_lock_is_taken(int file, int64_t number) {
  OVERLAPPED byte = byte_for(number);
  int failure = file_take_lock(file, number);
  if (!failure)
    UnlockFileEx(uv_get_osfhandle(file), 0, 1, 0, &byte);
  return failure == UV_EAGAIN;
}
