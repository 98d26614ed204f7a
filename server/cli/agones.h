// The lifecycle of a GameServer under Agones, through its sidecar's REST API.
#pragma once
#include "server/host/host.h"

typedef struct Agones Agones;

// NULL unless the environment names a sidecar. Publishes the links as annotations, reports ready, and holds
// the session until the GameServer is allocated. Reports healthy while the loop runs.
Agones *agones_start(uv_loop_t *loop, Host *host, const ServerOptions *options);

// The rest accept NULL.

// The loop's time at which the GameServer was seen to be allocated, or 0.
uint64_t agones_allocated_at(const Agones *agones);
// Call before the loop's last run.
void agones_close(Agones *agones);
// Asks Agones to delete the pod, so call it only once the recording is closed.
void agones_finish(Agones *agones);
