#include "proto/base/platform/process.h"

#include "server/net/transport/connection.h"

enum {
  SWEEP_MS = 1000,
  CLOSING_SWEEP_MS = 10,
  SHUTDOWN_LINGER_MS = 200,
  BACKLOG = 4096,
  SPARE_PER_ADDRESS = 16, // as SPARE_CONNECTIONS
  MANY_FILES = 65536,
  // Otherwise the kernel would buffer megabytes of stale deltas for a slow client.
  KERNEL_UNSENT_BYTES = 256 << 10,
};

// An IPv6 /64 network counts as one address, since a single user commonly has a whole one.
static uint64_t peer_key(IpAddress address) {
  return hash_bytes(address.bytes, ip_is_v4(address) ? sizeof address.bytes : sizeof address.bytes / 2);
}

static Peer *find_peer(Listener *listener, uint64_t key) {
  uint64_t place = map_get(&listener->peers_by_key, key);
  if (place)
    return listener->peers.items[place - 1];
  ARRAY_PUSH(listener->peers, NEW(Peer));
  ARRAY_LAST(listener->peers)->key = key;
  map_put(&listener->peers_by_key, key, listener->peers.count);
  return ARRAY_LAST(listener->peers);
}

static void forget_idle_peers(Listener *listener, uint64_t now) {
  uint32_t kept = 0;
  EACH(place, listener->peers) {
    Peer *peer = *place;
    bool idle =
        !peer->connections && rate_is_full(&peer->connecting, now) && rate_is_full(&peer->claiming, now);
    map_put(&listener->peers_by_key, peer->key, idle ? 0 : kept + 1);
    if (idle)
      free(peer);
    else
      listener->peers.items[kept++] = peer;
  }
  listener->peers.count = kept;
}

void listener_count_address(Connection *connection, IpAddress address) {
  Listener *listener = connection->listener;
  Peer *peer = connection->peer = find_peer(listener, peer_key(address));
  if (++peer->connections > MAX_CONNECTIONS_PER_ADDRESS)
    connection->admission = TOO_MANY_FROM_ADDRESS;
  else if (!rate_take(&peer->connecting, CONNECTION_RATE, uv_now(listener->socket.loop)))
    connection->admission = TOO_OFTEN;
}

static void check_address(Connection *connection) {
  struct sockaddr_storage address;
  if (uv_tcp_getpeername(&connection->tcp, (struct sockaddr *)&address, &(int){sizeof address}) != 0) {
    connection->closing = true;
    return;
  }
  connection->from_proxy = proxy_is_trusted(connection->listener->options.proxies, ip_of_socket(&address));
  if (connection->from_proxy)
    return;
  listener_count_address(connection, ip_of_socket(&address));
  connection->closing |= connection->peer->connections > MAX_CONNECTIONS_PER_ADDRESS + SPARE_PER_ADDRESS;
}

static void on_connection(uv_stream_t *socket, int status) {
  Listener *listener = socket->data;
  if (status < 0)
    return;
  Connection *connection = NEW(Connection);
  connection->listener = listener;
  connection->index = listener->connections.count;
  connection->deadline = uv_now(socket->loop) + HANDSHAKE_MS;
  ARRAY_PUSH(listener->connections, connection);
  uv_tcp_init(socket->loop, &connection->tcp);
  connection->closing = uv_accept(socket, (uv_stream_t *)&connection->tcp) != 0 ||
                        (connection->socket = socket_of_handle(&connection->tcp)) < 0 ||
                        listener->connections.count > listener->options.max_clients + SPARE_CONNECTIONS;
  if (!connection->closing) {
    uv_tcp_nodelay(&connection->tcp, true);
    socket_limit_unsent(connection->socket, KERNEL_UNSENT_BYTES);
    check_address(connection);
  }
  tcp_start(connection);
}

static void sweep(uv_timer_t *timer) {
  Listener *listener = timer->data;
  uint64_t now = uv_now(timer->loop);
  EACH(connection, listener->connections)
    if ((*connection)->deadline && (*connection)->deadline <= now)
      connection_abort(*connection);
  forget_idle_peers(listener, now);
  if (listener->closing && !listener->connections.count) {
    web_close(listener->web);
    uv_close((uv_handle_t *)timer, NULL);
  }
}

// Sets the limit on open files to suit that many clients, and returns how many fit. libwebsockets sizes its
// tables by the limit, so a needlessly high one is lowered.
static uint32_t make_room_for(uint32_t clients) {
  uint64_t usual = LESSER(open_files_limit(), MANY_FILES);
  uint64_t files = open_files_set_limit(GREATER(usual, clients + SPARE_FILES));
  return (uint32_t)LESSER(clients, files - LESSER(files / 2, SPARE_FILES));
}

bool listener_open(Listener **out, uv_loop_t *loop, const ListenerOptions *options, Handlers handlers,
                   Error *error) {
  Listener *listener = *out = NEW(Listener);
  listener->options = *options;
  if (!options->shares_process)
    listener->options.max_clients = make_room_for(options->max_clients);
  listener->handlers = handlers;
  uv_tcp_init(loop, &listener->socket);
  uv_timer_init(loop, &listener->sweeper);
  listener->socket.data = listener->sweeper.data = listener;
  uv_timer_start(&listener->sweeper, sweep, SWEEP_MS, SWEEP_MS);
  int failure = uv_tcp_bind(&listener->socket, (const struct sockaddr *)&options->address, 0);
  if (!failure)
    failure = uv_listen((uv_stream_t *)&listener->socket, BACKLOG, on_connection);
  if (failure)
    return error_set(
        error, failure == UV_EADDRNOTAVAIL ? STATUS_BAD_INPUT : STATUS_FAILED, "%s%s", uv_strerror(failure),
        failure == UV_EADDRINUSE && !options->shares_process ? "; choose another port with --listen" : "");
  return web_open(listener, error);
}

uint16_t listener_port(const Listener *listener) {
  struct sockaddr_in6 address = {0}; // the port is at the same place in both families
  uv_tcp_getsockname(&listener->socket, (struct sockaddr *)&address, &(int){sizeof address});
  return ntohs(address.sin6_port);
}

void listener_close(Listener *listener) {
  listener->closing = true;
  uv_update_time(listener->socket.loop);
  uv_close((uv_handle_t *)&listener->socket, NULL);
  EACH(connection, listener->connections) {
    connection_close(*connection, CLOSE_GOING_AWAY, "");
    (*connection)->deadline = uv_now(listener->socket.loop) + SHUTDOWN_LINGER_MS;
  }
  uv_timer_start(&listener->sweeper, sweep, 0, CLOSING_SWEEP_MS);
}

void listener_free(Listener *listener) {
  web_free(listener->web);
  EACH(peer, listener->peers)
    free(*peer);
  ARRAY_FREE(listener->peers);
  map_free(&listener->peers_by_key);
  ARRAY_FREE(listener->connections);
  free(listener);
}
