// The HTTP requests that libwebsockets has parsed.
#pragma once
#include <libwebsockets.h>

#include "server/net/transport/connection.h"

// Sends the headers and leaves the body in the connection's outbox. False if it cannot.
bool http_respond(Connection *connection, const char *path);
// Refuses the request, if it may not become a WebSocket.
bool http_allow_upgrade(Connection *connection);
