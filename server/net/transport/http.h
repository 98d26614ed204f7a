// The HTTP requests that libwebsockets has parsed.
#pragma once
#include <libwebsockets.h>

#include "server/net/transport/connection.h"

typedef struct HttpHeader {
  char text[512];
} HttpHeader;

// Empty if it is missing, and "?" if it is too long, which then matches no origin or host.
HttpHeader http_header(const Connection *connection, enum lws_token_indexes which);
// Sends the headers and leaves the body in the connection's outbox. False if it cannot.
bool http_respond(Connection *connection, const char *path);
