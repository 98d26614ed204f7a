// One connection's bytes, over TCP or TLS, without ever blocking.
#pragma once
#include <netdb.h>
#include <openssl/types.h>

#include "proto/wire/framing.h"
#include "proto/wire/link.h"

typedef struct Transport {
  const ServerLink *link;
  int socket;     // -1 while closed
  bool reached;   // the server has accepted it
  bool distrusts; // it failed because of the server's certificate
  SSL *tls;
  bool secured;
  Buffer outgoing;  // what the caller wants sent
  Buffer encrypted; // under TLS, what is ready for the socket
  uint64_t bytes_sent;
  uint64_t bytes_received;
} Transport;

typedef enum Received { RECEIVED_NOTHING, RECEIVED_ALL, RECEIVED_SOME, RECEIVED_FAILURE } Received;

bool transport_open(Transport *transport, const struct addrinfo *address, Error *error);
bool transport_send(Transport *transport, Error *error);
Received transport_receive(Transport *transport, FrameReader *frames, Error *error);
// What to wait for, as for poll().
short transport_interest(const Transport *transport);
void transport_close(Transport *transport);
