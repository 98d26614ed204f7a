// One port for TCP, TLS, WebSocket and HTTP. All but the last come out as the same stream of bytes.
#pragma once
#include "proto/base/array.h"
#include "proto/base/platform/sockets.h"
#include "proto/wire/websocket.h"
#include "server/net/transport/credentials.h"
#include "server/net/transport/proxies.h"

typedef struct Listener Listener;
typedef struct Connection Connection;

typedef struct HttpRequest {
  const char *path;
  const char *key;     // from the query, or NULL
  const char *refusal; // why it may have nothing but the probes; or NULL
} HttpRequest;

typedef struct HttpResponse {
  unsigned status;
  const char *type;
  bool immutable;
  const char *location; // of a redirect
  Buffer body;
  const char *file; // in place of the body: bytes that are only lent, of which a range may be asked for
  size_t file_size;
} HttpResponse;

typedef enum Admission {
  ADMITTED,
  TOO_MANY_CLIENTS,
  TOO_MANY_FROM_ADDRESS,
  TOO_OFTEN,
  NOT_ENCRYPTED
} Admission;

// None of these is called from within a connection_* function.
typedef struct Handlers {
  void *context;
  // Returns the connection's owner, which the next three are given. One that is not admitted is to be told
  // so, and closed.
  void *(*opened)(void *context, Connection *connection, Admission admission);
  void (*received)(void *owner, const char *data, size_t size);
  // Everything that was queued for sending has been sent.
  void (*drained)(void *owner);
  void (*closed)(void *owner);
  void (*respond)(void *context, const HttpRequest *request, HttpResponse *response);
} Handlers;

typedef struct ListenerOptions {
  struct sockaddr_storage address;
  bool tls;
  bool proxy_ends_tls;    // so a trusted one may use plain HTTP even if `tls` is set
  bool keyed;             // clients need a key; if not, an HTTP request must come from this machine
  const ServerLink *link; // by which clients know the server
  const Credentials *credentials;
  LIST(const char *const) origins; // normalized
  TrustedProxies proxies;
  uint32_t max_clients;
  bool shares_process; // with a game, so its limit on open files is left alone
} ListenerOptions;

// The caller ignores or holds SIGPIPE whenever the loop runs.
// What the options point to must outlive it. If this fails, the loop still has handles to close.
bool listener_open(Listener **out, uv_loop_t *loop, const ListenerOptions *options, Handlers handlers,
                   Error *error);
uint16_t listener_port(const Listener *listener);
// Stops accepting and closes every connection. Run the loop until it ends, then free the listener.
void listener_close(Listener *listener);
void listener_free(Listener *listener);

// One write. It copies only what the socket does not take at once.
void connection_send(Connection *connection, const uv_buf_t *parts, unsigned count);
// Gives the socket what it takes at once, if that needs no help from the loop, and returns how many bytes
// that was. Several threads may call it for different connections, while the loop waits for them.
size_t connection_try_send(const Connection *connection, uv_buf_t bytes);
size_t connection_unsent(const Connection *connection);
bool connection_is_local(const Connection *connection);
// Sends what is waiting, for a short while at most. Nothing more is received. The code and the reason,
// which must be a constant, are for a WebSocket's Close frame.
void connection_close(Connection *connection, CloseCode code, const char *reason);
// Whether its address may claim another new name.
bool connection_may_claim(Connection *connection);
