// Making and reading folders, and Troupe's places under the user's home.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/array.h"
#include "proto/base/file.h"

// With those above it, unless they are there.
bool make_folders(const char *path, int permissions, Error *error);
// These append the path of a file such as "audio/12ab", and make its folders for this user alone.
bool user_state_path(Buffer *path, const char *name, Error *error);
bool user_cache_path(Buffer *path, const char *name, Error *error);

typedef LIST(const char *) FileNames;
// Returns a failure, or 0.
int folder_list(const char *path, Arena *arena, FileNames *names);

typedef struct FolderEntry {
  const char *path;
  const char *name; // "" for where the walk starts
  FileStatus status;
  int listing_failure; // a folder that cannot be read is visited a second time, with this
} FolderEntry;

typedef enum WalkOrder { WALK_ON, WALK_PAST, WALK_NO_FURTHER } WalkOrder;
// Visits the path and all below it, following links but not in circles. WALK_PAST keeps it out of a folder.
void folder_walk(const char *path, WalkOrder (*visit)(void *context, const FolderEntry *entry),
                 void *context);
