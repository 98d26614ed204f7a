#include "server/host/watcher.h"

// Polling works on any file system, and copes with new folders and with editors that replace files.
enum { LOOK_MS = 200, SETTLE_MS = 40 };
// A file that is emptied or gone is most often in the middle of being saved or checked out.
enum { ABSENCE_MS = 3000 };

static bool lacks_any(const Map *files, const Map *earlier) {
  for (uint32_t i = 0; i < earlier->capacity; i++)
    if (earlier->entries[i].value && !map_get(files, earlier->entries[i].key))
      return true;
  return false;
}

static void look(uv_timer_t *timer) {
  FileWatcher *watcher = timer->data;
  uint64_t now = uv_now(timer->loop);
  FileStates states = dependencies_look(&watcher->dependencies);
  bool lacks_file = lacks_any(&states.filled, &watcher->dependencies.as_loaded.filled);
  map_free(&states.filled);
  bool is_stable = states.fingerprint == watcher->latest;
  watcher->latest = states.fingerprint;
  if (!is_stable)
    watcher->changed_at = now;
  uv_timer_start(timer, look, is_stable ? LOOK_MS : SETTLE_MS, 0);
  if (!is_stable || watcher->latest == watcher->reported ||
      (lacks_file && now - watcher->changed_at < ABSENCE_MS))
    return;
  watcher->reported = watcher->latest;
  watcher->saved(watcher->context);
}

void watcher_start(FileWatcher *watcher, uv_loop_t *loop, void (*saved)(void *context), void *context) {
  watcher->saved = saved;
  watcher->context = context;
  watcher->reported = watcher->latest = watcher->dependencies.as_loaded.fingerprint;
  uv_timer_init(loop, &watcher->timer);
  watcher->timer.data = watcher;
  uv_timer_start(&watcher->timer, look, LOOK_MS, 0);
}

void watcher_follow(FileWatcher *watcher, Dependencies *dependencies) {
  dependencies_free(&watcher->dependencies);
  watcher->dependencies = *dependencies;
  *dependencies = (Dependencies){0};
  watcher->reported = watcher->latest = watcher->dependencies.as_loaded.fingerprint;
}

void watcher_close(FileWatcher *watcher) {
  if (watcher->saved)
    uv_close((uv_handle_t *)&watcher->timer, NULL);
}
