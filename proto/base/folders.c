#include "proto/base/folders.h"

#include <errno.h>
#include <sys/stat.h>

bool make_folders(const char *path, mode_t mode, Error *error) {
  char *part = string_copy(path);
  bool made = true;
  for (size_t length = 1; made && length <= strlen(path); length++) {
    if (path[length] && path[length] != '/')
      continue;
    part[length] = 0;
    made = mkdir(part, mode) == 0 || errno == EEXIST ||
           error_set(error, STATUS_BAD_INPUT, "cannot make the folder %s: %s", part, strerror(errno));
    part[length] = path[length];
  }
  free(part);
  return made;
}

static bool user_path(Buffer *path, const char *variable, const char *under_home, const char *name,
                      Error *error) {
  const char *base = getenv(variable);
  const char *home = getenv("HOME");
  if (base && *base == '/')
    buffer_format(path, "%s/troupe/%s", base, name);
  else if (home && *home)
    buffer_format(path, "%s/%s/troupe/%s", home, under_home, name);
  else
    return error_set(error, STATUS_FAILED, "neither %s nor HOME is set", variable);
  char *last_slash = strrchr(path->data, '/');
  *last_slash = 0;
  bool made = make_folders(path->data, 0700, error);
  *last_slash = '/';
  if (!made)
    error->status = STATUS_FAILED; // nothing that the user typed is at fault
  return made;
}

bool user_state_path(Buffer *path, const char *name, Error *error) {
  return user_path(path, "XDG_STATE_HOME", ".local/state", name, error);
}

bool user_cache_path(Buffer *path, const char *name, Error *error) {
  return user_path(path, "XDG_CACHE_HOME", ".cache", name, error);
}
