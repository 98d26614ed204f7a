#include "server/host/links.h"

#include "proto/base/folders.h"

const char *links_path(Recorder *recorder, Arena *arena, Error *error) {
  const char *name = arena_format(arena, "servers/%016llx-%lld.json",
                                  (unsigned long long)hash_string(recorder_status(recorder).path),
                                  (long long)recorder_session(recorder));
  Buffer path = {0};
  const char *found = user_state_path(&path, name, error) ? arena_string(arena, path.data) : NULL;
  buffer_free(&path);
  return found;
}

void links_keep(const Server *server, Recorder *recorder, Log *log) {
  Arena arena = {0};
  Error error;
  const char *path = links_path(recorder, &arena, &error);
  if (!path || !server_keep_secrets(server, path, &error))
    log_format(log, "warning: --resume will make new links, as these cannot be kept: %s", error.message);
  arena_free(&arena);
}

static void add_link(json_t *links, const char *key, void (*format)(Buffer *, const ServerLink *),
                     const ServerLink *link) {
  Buffer text = {0};
  format(&text, link);
  json_object_set_new(links, key, json_string(text.data));
  buffer_free(&text);
}

json_t *links_json(const ServerLink *links) {
  static const char *const KEYS[ROLE_COUNT][2] = {
      {"url", "web_url"}, {"spectator_url", "web_spectator_url"}, {"host_url", "web_host_url"}};
  json_t *all = json_object();
  for (Role role = 0; role < ROLE_COUNT; role++) {
    add_link(all, KEYS[role][0], link_format, &links[role]);
    add_link(all, KEYS[role][1], link_format_for_browser, &links[role]);
  }
  return all;
}
