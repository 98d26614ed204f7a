// Notices when the files that a world was loaded from have been saved.
#pragma once
#include <uv.h>

#include "server/load/dependencies.h"

typedef struct FileWatcher {
  Dependencies dependencies; // of the latest load, even if that failed
  uv_timer_t timer;
  void (*saved)(void *context);
  void *context;
  uint64_t reported; // fingerprints
  uint64_t latest;
  uint64_t changed_at; // in the loop's milliseconds
} FileWatcher;

// The watcher is zeroed but for its `dependencies`. It calls `saved` once those have changed and then stopped
// changing. If a file was emptied or deleted, it waits a few seconds longer for it to come back.
void watcher_start(FileWatcher *watcher, uv_loop_t *loop, void (*saved)(void *context), void *context);
// Takes over those of a new load, in place of its own.
void watcher_follow(FileWatcher *watcher, Dependencies *dependencies);
// For one that may not have been started. Free its `dependencies` afterwards.
void watcher_close(FileWatcher *watcher);
