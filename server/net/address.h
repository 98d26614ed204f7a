// Where the server listens, and what its links call it.
#pragma once
#include <uv.h>

#include "proto/wire/link.h"

// Reads HOST:PORT, or HOST alone.
bool address_resolve(uv_loop_t *loop, const char *text, struct sockaddr_storage *address, Error *error);
// The address to put in links. For 0.0.0.0 or ::, that is this machine's first address that is not loopback.
void address_to_advertise(const struct sockaddr_storage *address, char *out, size_t size);
// Makes the server's own link into the one for `--public`, which is HOST, HOST:PORT or a URL. A port of 0
// stands for the one that the server listens on.
bool address_make_public(ServerLink *link, const char *text, Error *error);
