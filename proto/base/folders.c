#include "proto/base/folders.h"

#include <errno.h>
#include <sys/stat.h>

static bool make_folders_of(char *path, Error *error) {
  for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
    *slash = 0;
    bool there = mkdir(path, 0700) == 0 || errno == EEXIST ||
                 error_set(error, STATUS_FAILED, "cannot make the folder %s: %s", path, strerror(errno));
    *slash = '/';
    if (!there)
      return false;
  }
  return true;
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
  return make_folders_of(path->data, error);
}

bool user_state_path(Buffer *path, const char *name, Error *error) {
  return user_path(path, "XDG_STATE_HOME", ".local/state", name, error);
}

bool user_cache_path(Buffer *path, const char *name, Error *error) {
  return user_path(path, "XDG_CACHE_HOME", ".cache", name, error);
}
