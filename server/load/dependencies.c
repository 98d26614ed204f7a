#include "server/load/dependencies.h"

#include "proto/base/folders.h"
#include "server/load/limits.h"

static void note_file(FileStates *states, const char *path, FileStatus status) {
  uint64_t hash = hash_string(path);
  if (status.size > 0)
    map_put(&states->filled, hash, 1);
  hash = hash_combine(hash_combine(hash, (uint64_t)status.size), status.modified);
  states->fingerprint += hash_combine(hash_combine(hash, status.inode), (uint64_t)status.permissions);
}

typedef struct FolderScan {
  FileFilter *is_wanted;
  FileStates *states;
  uint32_t seen;
} FolderScan;

static WalkOrder scan_entry(void *context, const FolderEntry *entry) {
  FolderScan *scan = context;
  if (++scan->seen > MAX_FILES) // the loader refuses such a folder
    return WALK_NO_FURTHER;
  if (is_hidden_file(entry->name))
    return WALK_PAST;
  if (entry->listing_failure || (entry->status.type != FOLDER_FILE && scan->is_wanted(entry->name)))
    note_file(scan->states, entry->path, entry->status);
  return WALK_ON;
}

static void scan_one_folder(Dependency folder, FileStates *states) {
  Arena arena = {0};
  FileNames names;
  folder_list(folder.path, &arena, &names);
  EACH(name, names) {
    if (is_hidden_file(*name) || !folder.is_wanted(*name))
      continue;
    const char *path = arena_format(&arena, "%s/%s", folder.path, *name);
    note_file(states, path, file_status(path));
  }
  arena_free(&arena);
}

static void scan(Dependency dependency, FileStates *states) {
  if (!dependency.is_wanted)
    note_file(states, dependency.path, file_status(dependency.path));
  else if (dependency.is_deep)
    folder_walk(dependency.path, scan_entry, &(FolderScan){dependency.is_wanted, states, 0});
  else
    scan_one_folder(dependency, states);
}

void dependencies_add(Dependencies *dependencies, Dependency dependency) {
  if (!dependencies || (!dependency.is_wanted && names_get(&dependencies->paths, dependency.path)))
    return;
  dependency.path = arena_string(&dependencies->arena, dependency.path);
  if (!dependency.is_wanted)
    names_put(&dependencies->paths, dependency.path, dependency.path);
  ARRAY_PUSH(dependencies->all, dependency);
  scan(dependency, &dependencies->as_loaded);
}

FileStates dependencies_look(const Dependencies *dependencies) {
  FileStates states = {0};
  EACH(dependency, dependencies->all)
    scan(*dependency, &states);
  return states;
}

void dependencies_free(Dependencies *dependencies) {
  ARRAY_FREE(dependencies->all);
  names_free(&dependencies->paths);
  map_free(&dependencies->as_loaded.filled);
  arena_free(&dependencies->arena);
  *dependencies = (Dependencies){0};
}
