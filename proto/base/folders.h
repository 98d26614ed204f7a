// Making folders, and Troupe's places under the user's home.
#pragma once
#include <sys/types.h>

#include "proto/base/buffer.h"
#include "proto/base/error.h"

// With those above it, unless they are there.
bool make_folders(const char *path, mode_t mode, Error *error);
// These append the path of a file such as "audio/12ab", and make its folders for this user alone.
bool user_state_path(Buffer *path, const char *name, Error *error);
bool user_cache_path(Buffer *path, const char *name, Error *error);
