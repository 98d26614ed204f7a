// A server's links, and the file that keeps their keys so that a resumed session has the same links. That
// file is in the user's state folder and not in the recording, because recordings get passed around.
#pragma once
#include "server/net/server.h"
#include "server/record/recorder.h"

// The file for the recorder's session, or NULL if the user has no state folder.
const char *links_path(Recorder *recorder, Arena *arena, Error *error);
// Writes that file, or a warning to `log`.
void links_keep(const Server *server, Recorder *recorder, Log *log);
// Takes a link for each role. Gives `url`, `spectator_url` and `host_url`, and each with `web_` for browsers.
json_t *links_json(const ServerLink *links);
