// The HTTP exchange that opens a WebSocket (RFC 6455, section 4).
#pragma once
#include "proto/wire/link.h"

enum { UPGRADE_ACCEPT_LENGTH = 28 };

typedef enum UpgradeState {
  UPGRADE_PENDING,
  UPGRADE_DONE,
  UPGRADE_UNAVAILABLE, // as when a proxy cannot reach the server; it may work later
  UPGRADE_REFUSED,
} UpgradeState;

typedef struct Upgrade {
  UpgradeState state;
  char accept[UPGRADE_ACCEPT_LENGTH + 1]; // what the server must answer to the request's key
  Buffer response;                        // so far; when done, the bytes that came after it
} Upgrade;

// Appends the request. It holds nothing of the link's key, as proxies write requests to their logs.
void upgrade_request(Upgrade *upgrade, const ServerLink *link, Buffer *out);
// Takes more of the response while the state is pending. False if the upgrade has failed.
bool upgrade_read(Upgrade *upgrade, const char *data, size_t size, Error *error);
