// One connection's bytes, without ever blocking. They go to a session in this process, or to a socket by way
// of WebSocket and TLS, if the link asks for those.
#pragma once
#include <openssl/types.h>

#include "client/lib/local.h"
#include "client/lib/upgrade.h"
#include "proto/base/platform/sockets.h"
#include "proto/wire/websocket.h"

typedef struct Transport {
  const ServerLink *link;
  LocalHost *local;       // NULL for a server elsewhere
  Connection *connection; // to that, in place of a socket; NULL while closed
  int socket;             // -1 while closed
  bool reached;           // the server has accepted it
  bool distrusts;         // it failed because of the server's certificate
  SSL *tls;
  bool secured;
  Upgrade upgrade;
  WebSocketReader websocket;
  Buffer outgoing;  // what the caller wants sent
  Buffer wrapped;   // over WebSocket, the request and the frames that are ready for TLS or the socket
  Buffer encrypted; // under TLS, what is ready for the socket
  uint64_t bytes_sent;
  uint64_t bytes_received;
} Transport;

typedef enum Received { RECEIVED_NOTHING, RECEIVED_ALL, RECEIVED_SOME, RECEIVED_FAILURE } Received;

static inline bool transport_is_open(const Transport *transport) {
  return transport->socket >= 0 || transport->connection;
}

bool transport_open(Transport *transport, const struct addrinfo *address, Error *error);
bool transport_send(Transport *transport, Error *error);
Received transport_receive(Transport *transport, FrameReader *frames, Error *error);
// Sends what it can, and tells a WebSocket's server that nothing more will come.
void transport_finish(Transport *transport);
// What to wait for, as for poll().
short transport_interest(const Transport *transport);
void transport_close(Transport *transport);
