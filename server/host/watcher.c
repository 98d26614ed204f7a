#include "server/host/watcher.h"

#include <strings.h>

#include "proto/base/folders.h"
#include "proto/base/hash.h"

// Polling works on any file system, and copes with new folders and with editors that replace files.
enum { LOOK_MS = 200, SETTLE_MS = 40 };
// A file that is emptied or gone is most often in the middle of being saved or checked out.
enum { ABSENCE_MS = 3000 };

static bool is_content(const char *name) {
  static const char *const ENDINGS[] = {".yaml", ".yml", ".yarn", ".ron", ".tmj",  ".tsj", ".tsx",
                                        ".tj",   ".tx",  ".png",  ".jpg", ".jpeg", ".gif", ".webp",
                                        ".svg",  ".xlf", ".ogg",  ".wav", ".flac", ".mp3", ".opus"};
  const char *ending = strrchr(name, '.');
  for (size_t i = 0; ending && i < LENGTH_OF(ENDINGS); i++)
    if (strcasecmp(ending, ENDINGS[i]) == 0)
      return true;
  return false;
}

typedef struct FolderScan {
  Map *files;
  uint64_t sum;
} FolderScan;

static WalkOrder scan_entry(void *context, const FolderEntry *entry) {
  FolderScan *scan = context;
  if (entry->name[0] == '.')
    return WALK_PAST;
  if (entry->status.type == ORDINARY_FILE && (!*entry->name || is_content(entry->name))) {
    uint64_t hash = hash_string(entry->path);
    map_put(scan->files, hash, entry->status.size > 0);
    scan->sum += hash_combine(hash_combine(hash, (uint64_t)entry->status.size), entry->status.modified);
  }
  return WALK_ON;
}

// Returns the fingerprint. `files` gets the hash of the path of each file that is not empty.
static uint64_t scan_files(const char *path, Map *files) {
  FolderScan scan = {files, 0};
  folder_walk(path, scan_entry, &scan);
  return scan.sum;
}

uint64_t watcher_fingerprint(const char *path) {
  Map files = {0};
  uint64_t fingerprint = scan_files(path, &files);
  map_free(&files);
  return fingerprint;
}

static bool lacks_any(const Map *files, const Map *earlier) {
  for (uint32_t i = 0; i < earlier->capacity; i++)
    if (earlier->entries[i].value && !map_get(files, earlier->entries[i].key))
      return true;
  return false;
}

static void look(uv_timer_t *timer) {
  FileWatcher *watcher = timer->data;
  uint64_t now = uv_now(timer->loop);
  uint64_t before = watcher->latest;
  Map files = {0};
  watcher->latest = scan_files(watcher->path, &files);
  bool is_stable = watcher->latest == before;
  if (!is_stable)
    watcher->changed_at = now;
  uv_timer_start(timer, look, is_stable ? LOOK_MS : SETTLE_MS, 0);
  if (!is_stable || watcher->latest == watcher->reported ||
      (now - watcher->changed_at < ABSENCE_MS && lacks_any(&files, &watcher->files))) {
    map_free(&files);
    return;
  }
  map_free(&watcher->files);
  watcher->files = files;
  watcher->reported = watcher->latest;
  watcher->saved(watcher->context);
}

void watcher_start(FileWatcher *watcher, uv_loop_t *loop, const char *path, uint64_t fingerprint,
                   void (*saved)(void *context), void *context) {
  *watcher = (FileWatcher){
      .path = path, .saved = saved, .context = context, .reported = fingerprint, .latest = fingerprint};
  scan_files(path, &watcher->files);
  uv_timer_init(loop, &watcher->timer);
  watcher->timer.data = watcher;
  uv_timer_start(&watcher->timer, look, LOOK_MS, 0);
}

void watcher_close(FileWatcher *watcher) {
  map_free(&watcher->files);
  if (watcher->saved)
    uv_close((uv_handle_t *)&watcher->timer, NULL);
}
