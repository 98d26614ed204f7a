// Who may make an HTTP request or open a WebSocket. The headers are those that libwebsockets has parsed.
#pragma once
#include "server/net/transport/connection.h"

// Why the request may not have the server's pages, for people to read; NULL if it may.
const char *guard_request(const Connection *connection);
// The same for a WebSocket. One that comes through a proxy is from now on counted against its client's
// address. Pages are not, since a proxy passes on at once all that a browser asks for.
const char *guard_websocket(Connection *connection);
// Whether the operator has named that origin.
bool guard_lists_origin(const ListenerOptions *options, const char *origin);
