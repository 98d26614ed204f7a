// What a load depended on: the files that it read or looked for, and the folders that it searched. While none
// of them changes, loading again gives the same result.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/names.h"

typedef bool FileFilter(const char *name);

typedef struct Dependency {
  const char *path;
  FileFilter *is_wanted; // in a folder; NULL for one file
  bool is_deep;          // the search takes in the folders inside
} Dependency;

// How the files were at one moment.
typedef struct FileStates {
  uint64_t fingerprint; // of their names, sizes and times
  Map filled;           // the hashes of the paths of those that were not empty
} FileStates;

// A zeroed one is empty.
typedef struct Dependencies {
  ARRAY(Dependency) all;
  Names paths;
  FileStates as_loaded;
  Arena arena;
} Dependencies;

// Call this before reading, so that no edit is missed. It does nothing for NULL.
void dependencies_add(Dependencies *dependencies, Dependency dependency);
// The caller frees `filled`.
FileStates dependencies_look(const Dependencies *dependencies);
void dependencies_free(Dependencies *dependencies);

// Editors' backups and locks, and the folders of version control, which no search finds.
static inline bool is_hidden_file(const char *name) {
  return *name == '.' || *name == '#';
}
