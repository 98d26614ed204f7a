#include "server/cli/hosting/watcher.h"

#include <fts.h>
#include <strings.h>

#include "proto/base/hash.h"
#include "proto/base/memory.h"

// Looking again and again copes with editors that replace files, and with new folders, on any file system.
enum { LOOK_MS = 200, SETTLE_MS = 40 };

static bool is_content(const char *name) {
  static const char *const ENDINGS[] = {".yaml", ".yml", ".ron",  ".tmj", ".tsj",
                                        ".ogg",  ".wav", ".flac", ".mp3", ".opus"};
  const char *ending = strrchr(name, '.');
  for (size_t i = 0; ending && i < LENGTH_OF(ENDINGS); i++)
    if (strcasecmp(ending, ENDINGS[i]) == 0)
      return true;
  return false;
}

uint64_t watcher_fingerprint(const char *path) {
  uint64_t sum = 0;
  FTS *tree = fts_open((char *[]){(char *)path, NULL}, FTS_LOGICAL, NULL);
  for (FTSENT *entry; tree && (entry = fts_read(tree));) {
    if (entry->fts_level > 0 && entry->fts_name[0] == '.') {
      fts_set(tree, entry, FTS_SKIP);
    } else if (entry->fts_info == FTS_F && (entry->fts_level == 0 || is_content(entry->fts_name))) {
      const struct stat *about = entry->fts_statp;
      uint64_t hash = hash_combine(hash_string(entry->fts_path), (uint64_t)about->st_size);
      sum +=
          hash_combine(hash_combine(hash, (uint64_t)about->st_mtim.tv_sec), (uint64_t)about->st_mtim.tv_nsec);
    }
  }
  if (tree)
    fts_close(tree);
  return sum;
}

static void look(uv_timer_t *timer) {
  Watcher *watcher = timer->data;
  uint64_t before = watcher->latest;
  watcher->latest = watcher_fingerprint(watcher->path);
  uv_timer_start(timer, look, watcher->latest == before ? LOOK_MS : SETTLE_MS, 0);
  if (watcher->latest == before && watcher->latest != watcher->reported) {
    watcher->reported = watcher->latest;
    watcher->saved(watcher->context);
  }
}

void watcher_start(Watcher *watcher, uv_loop_t *loop, const char *path, uint64_t fingerprint,
                   void (*saved)(void *context), void *context) {
  *watcher = (Watcher){
      .path = path, .saved = saved, .context = context, .reported = fingerprint, .latest = fingerprint};
  uv_timer_init(loop, &watcher->timer);
  watcher->timer.data = watcher;
  uv_timer_start(&watcher->timer, look, LOOK_MS, 0);
}

void watcher_close(Watcher *watcher) {
  if (watcher->saved)
    uv_close((uv_handle_t *)&watcher->timer, NULL);
}
