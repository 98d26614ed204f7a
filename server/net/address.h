// Where the server listens, and what its links call it.
#pragma once
#include <uv.h>

#include "proto/base/error.h"

// Reads HOST:PORT, or HOST alone.
bool address_resolve(uv_loop_t *loop, const char *text, struct sockaddr_storage *address, Error *error);
// The address to put in links. For 0.0.0.0 or ::, that is this machine's first address that is not loopback.
void address_to_advertise(const struct sockaddr_storage *address, char *out, size_t size);
