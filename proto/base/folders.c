#include "proto/base/folders.h"

#include <uv.h>

enum { LONGEST_VARIABLE = 4096 };

static int make_folder(const char *path, int permissions) {
  uv_fs_t request;
  int failure = uv_fs_mkdir(NULL, &request, path, permissions, NULL);
  uv_fs_req_cleanup(&request);
  return failure == UV_EEXIST || file_status(path).type == FOLDER_FILE ? 0 : failure;
}

static bool make_parent(const char *path, int permissions, Error *error) {
  char *parent = string_copy(path);
  parent[GREATER(path_name(path) - path - 1, 0)] = 0;
  bool made = !*parent || make_folders(parent, permissions, error);
  free(parent);
  return made;
}

bool make_folders(const char *path, int permissions, Error *error) {
  int failure = make_folder(path, permissions);
  if (failure == UV_ENOENT) {
    if (!make_parent(path, permissions, error))
      return false;
    failure = make_folder(path, permissions);
  }
  return !failure ||
         error_set(error, STATUS_BAD_INPUT, "cannot make the folder %s: %s", path, failure_text(failure));
}

static bool read_variable(const char *name, char value[LONGEST_VARIABLE]) {
  return uv_os_getenv(name, value, &(size_t){LONGEST_VARIABLE}) == 0 && *value;
}

static bool user_path(Buffer *path, const char *variable, const char *under_home, const char *name,
                      Error *error) {
  char base[LONGEST_VARIABLE];
  if (read_variable(variable, base) && path_is_absolute(base))
    buffer_format(path, "%s/troupe/%s", base, name);
  else if (read_variable(HOME_VARIABLE, base))
    buffer_format(path, "%s%s/troupe/%s", base, under_home, name);
  else
    return error_set(error, STATUS_FAILED, "neither %s nor %s is set", variable, HOME_VARIABLE);
  bool made = make_parent(path->data, 0700, error);
  if (!made)
    error->status = STATUS_FAILED; // nothing that the user typed is at fault
  return made;
}

bool user_state_path(Buffer *path, const char *name, Error *error) {
  return user_path(path, "XDG_STATE_HOME", STATE_UNDER_HOME, name, error);
}

bool user_cache_path(Buffer *path, const char *name, Error *error) {
  return user_path(path, "XDG_CACHE_HOME", CACHE_UNDER_HOME, name, error);
}

int folder_list(const char *path, Arena *arena, FileNames *names) {
  uv_fs_t request;
  int count = uv_fs_scandir(NULL, &request, path, 0, NULL);
  *names = (FileNames){ARENA_ARRAY(arena, const char *, (size_t)GREATER(count, 1)), 0};
  for (uv_dirent_t entry; count > 0 && uv_fs_scandir_next(&request, &entry) == 0;)
    names->items[names->count++] = arena_string(arena, entry.name);
  uv_fs_req_cleanup(&request);
  return LESSER(count, 0);
}

typedef struct FolderWalk {
  WalkOrder (*visit)(void *context, const FolderEntry *entry);
  void *context;
  ARRAY(FileStatus) ancestors;
} FolderWalk;

static bool is_ancestor(const FolderWalk *walk, FileStatus folder) {
  EACH(ancestor, walk->ancestors)
    if (files_are_same(*ancestor, folder))
      return true;
  return false;
}

// False once the walk is to end.
static bool walk_from(FolderWalk *walk, const char *path, const char *name) {
  FolderEntry entry = {path, name, file_status(path), 0};
  WalkOrder order = walk->visit(walk->context, &entry);
  if (order != WALK_ON || entry.status.type != FOLDER_FILE || is_ancestor(walk, entry.status))
    return order != WALK_NO_FURTHER;
  Arena arena = {0};
  FileNames names;
  entry.listing_failure = folder_list(path, &arena, &names);
  bool goes_on = !entry.listing_failure || walk->visit(walk->context, &entry) != WALK_NO_FURTHER;
  ARRAY_PUSH(walk->ancestors, entry.status);
  const char *separator = *path_name(path) ? "/" : "";
  EACH(child, names)
    goes_on = goes_on && walk_from(walk, arena_format(&arena, "%s%s%s", path, separator, *child), *child);
  walk->ancestors.count--;
  arena_free(&arena);
  return goes_on;
}

void folder_walk(const char *path, WalkOrder (*visit)(void *context, const FolderEntry *entry),
                 void *context) {
  FolderWalk walk = {visit, context, .ancestors = {0}};
  walk_from(&walk, path, "");
  ARRAY_FREE(walk.ancestors);
}
