// What the listener and the transports share. Plain TCP stays on libuv, which costs least (tcp.c). All else
// from a socket is handed to libwebsockets (web.c). A client in the same process needs no listener (local.c).
#pragma once
#include "proto/base/map.h"
#include "server/net/quotas.h"
#include "server/net/transport/listener.h"

enum {
  READ_BUFFER_BYTES = 64 << 10,
  // Beyond a limit, this many more connections are kept for long enough to be told why, or to ask for a page.
  SPARE_CONNECTIONS = 256,
  SPARE_FILES = SPARE_CONNECTIONS + 64,
};

// The quotas of one remote address.
typedef struct Peer {
  uint64_t key;
  uint32_t connections;
  Rate connecting;
  Rate claiming;
} Peer;

typedef struct Web Web;

struct Listener {
  uv_tcp_t socket;
  uv_timer_t sweeper;
  ListenerOptions options;
  Handlers handlers;
  Web *web;
  ARRAY(Connection *) connections;
  uint32_t clients; // connections that were admitted
  ARRAY(Peer *) peers;
  Map peers_by_key;
  bool closing;
  char read_buffer[READ_BUFFER_BYTES];
};

typedef enum ConnectionProtocol {
  PROTOCOL_UNKNOWN,
  PROTOCOL_TCP,
  PROTOCOL_HTTP,
  PROTOCOL_TLS,
  PROTOCOL_WEBSOCKET,
  PROTOCOL_LOCAL,
} ConnectionProtocol;

struct Connection {
  Listener *listener; // NULL for a local one
  void *owner;
  ConnectionProtocol protocol;
  bool closing;
  bool encrypted;
  bool from_proxy; // a trusted one, or anything else on loopback
  bool counted;
  Admission admission;
  uint8_t magic_missing;
  int socket;
  uint32_t writes;   // pending in libuv; if none, the large `tcp` need not be read
  uint32_t index;    // in the listener's list
  uint64_t deadline; // at which it is cut off, or 0
  Peer *peer;        // NULL if it is from a proxy that has named no client
  uv_tcp_t tcp;
  // These are for libwebsockets.
  struct lws *wsi;
  Buffer outbox; // also for a local one
  size_t outbox_sent;
  const char *refusal;  // of a WebSocket, which is then answered as a page
  CloseCode close_code; // 0 unless a Close frame is still to be sent
  const char *close_reason;
};

// Counts the connection against that address's quotas, and sets its admission if it is past them.
void listener_count_address(Connection *connection, IpAddress address);

// For tcp.c and web.c to call.
void connection_opened(Connection *connection, ConnectionProtocol protocol);
void connection_received(Connection *connection, const char *data, size_t size);
void connection_drained(Connection *connection);
void connection_abort(Connection *connection);
void connection_ended(Connection *connection);

void local_send(Connection *connection, const uv_buf_t *parts, unsigned count);

void tcp_start(Connection *connection);
void tcp_send(Connection *connection, const uv_buf_t *parts, unsigned count);
size_t tcp_try_send(const Connection *connection, uv_buf_t bytes);
void tcp_finish(Connection *connection);

bool web_open(Listener *listener, Error *error);
// Takes over the connection's socket, with all its bytes unread.
void web_adopt(Connection *connection);
void web_send(Connection *connection, const uv_buf_t *parts, unsigned count);
void web_finish(Connection *connection);
void web_close(Web *web);
void web_free(Web *web);
