#include "server/cli/hosting/links.h"

#include "proto/base/folders.h"

const char *links_path(Recorder *recorder, Arena *arena, Error *error) {
  const char *name = arena_format(arena, "servers/%016lx-%ld.json",
                                  (unsigned long)hash_string(recorder_status(recorder).path),
                                  (long)recorder_session(recorder));
  Buffer path = {0};
  const char *found = user_state_path(&path, name, error) ? arena_string(arena, path.data) : NULL;
  buffer_free(&path);
  return found;
}

void links_keep(const Server *server, Recorder *recorder) {
  Arena arena = {0};
  Error error;
  const char *path = links_path(recorder, &arena, &error);
  if (!path || !server_keep_secrets(server, path, &error))
    fprintf(stderr, "warning: --resume will make new links, as these cannot be kept: %s\n", error.message);
  arena_free(&arena);
}
