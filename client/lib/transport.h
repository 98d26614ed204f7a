// One connection's bytes, over TCP or TLS or to a session in this process, without ever blocking.
#pragma once
#include <openssl/types.h>

#include "client/lib/local.h"
#include "proto/base/platform/sockets.h"
#include "proto/wire/framing.h"
#include "proto/wire/link.h"

typedef struct Transport {
  const ServerLink *link;
  LocalHost *local;       // NULL for a server elsewhere
  Connection *connection; // to that, in place of a socket; NULL while closed
  int socket;             // -1 while closed
  bool reached;           // the server has accepted it
  bool distrusts;         // it failed because of the server's certificate
  SSL *tls;
  bool secured;
  Buffer outgoing;  // what the caller wants sent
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
// What to wait for, as for poll().
short transport_interest(const Transport *transport);
void transport_close(Transport *transport);
