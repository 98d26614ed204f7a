// The lifecycle of a GameServer under Agones, through its sidecar's REST API.
#pragma once
#include "server/net/server.h"

typedef struct Agones Agones;

// NULL unless the environment names a sidecar. Publishes the links as annotations, at the address that
// Agones gave the GameServer unless `keep_address`; then reports ready, and healthy while the loop runs.
Agones *agones_start(uv_loop_t *loop, const Server *server, bool keep_address);
// Both accept NULL. Call agones_close before the loop's last run. agones_finish asks Agones to delete the
// pod, so call it only once the recording is closed.
void agones_close(Agones *agones);
void agones_finish(Agones *agones);
