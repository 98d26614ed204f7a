// Notices when a world's files have been saved.
#pragma once
#include <uv.h>

#include "proto/base/map.h"

typedef struct FileWatcher {
  uv_timer_t timer;
  const char *path;
  void (*saved)(void *context);
  void *context;
  uint64_t reported; // fingerprints of the files' names, sizes and times
  uint64_t latest;
  uint64_t changed_at; // in the loop's milliseconds
  Map files;           // those that were not empty at the last report
} FileWatcher;

// A hash of the files' names, sizes and times. Take it before the world is loaded, so that no edit is missed.
uint64_t watcher_fingerprint(const char *path);
// Calls `saved` once the files differ from the fingerprint and have stopped changing. If one was emptied or
// deleted, it waits a few seconds longer for it to come back.
void watcher_start(FileWatcher *watcher, uv_loop_t *loop, const char *path, uint64_t fingerprint,
                   void (*saved)(void *context), void *context);
void watcher_close(FileWatcher *watcher);
