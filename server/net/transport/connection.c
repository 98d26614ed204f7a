#include "server/net/transport/connection.h"

#include <assert.h>

#include "proto/wire/framing.h"

static uint64_t now(const Connection *connection) {
  return uv_now(connection->listener->socket.loop);
}

void connection_opened(Connection *connection, ConnectionProtocol protocol) {
  Listener *listener = connection->listener;
  connection->protocol = protocol;
  connection->deadline = 0;
  connection->magic_missing = protocol == PROTOCOL_WEBSOCKET ? 0 : WIRE_MAGIC_SIZE;
  if (connection->admission == ADMITTED && protocol == PROTOCOL_TCP && listener->options.tls)
    connection->admission = NOT_ENCRYPTED;
  if (connection->admission == ADMITTED && listener->clients >= listener->options.max_clients)
    connection->admission = TOO_MANY_CLIENTS;
  connection->counted = connection->admission == ADMITTED;
  listener->clients += connection->counted;
  connection->owner =
      listener->handlers.opened(listener->handlers.context, connection, connection->admission);
}

void connection_received(Connection *connection, const char *data, size_t size) {
  for (; size && connection->magic_missing; data++, size--)
    if (*data != WIRE_MAGIC[WIRE_MAGIC_SIZE - connection->magic_missing--])
      connection_close(connection, CLOSE_POLICY_VIOLATION, "");
  if (size && !connection->closing)
    connection->listener->handlers.received(connection->owner, data, size);
}

void connection_drained(Connection *connection) {
  if (!connection->closing)
    connection->listener->handlers.drained(connection->owner);
}

// The transport's next read then finds the socket ended, and closes the connection in the usual way.
void connection_abort(Connection *connection) {
  connection->closing = true;
  connection->close_code = 0;
  if (connection->socket >= 0)
    socket_abort(connection->socket);
  if (connection->protocol == PROTOCOL_TLS || connection->protocol == PROTOCOL_WEBSOCKET)
    web_finish(connection); // Windows does not wake a poll for the end that this side has made
}

void connection_send(Connection *connection, const uv_buf_t *parts, unsigned count) {
  if (connection->closing)
    return;
  if (connection->protocol == PROTOCOL_TCP)
    tcp_send(connection, parts, count);
  else
    (connection_is_local(connection) ? local_send : web_send)(connection, parts, count);
}

size_t connection_try_send(const Connection *connection, uv_buf_t bytes) {
  return connection->protocol == PROTOCOL_TCP && !connection->closing ? tcp_try_send(connection, bytes) : 0;
}

size_t connection_unsent(const Connection *connection) {
  if (connection->protocol != PROTOCOL_TCP)
    return connection->outbox.size - connection->outbox_sent;
  return connection->writes ? uv_stream_get_write_queue_size((uv_stream_t *)&connection->tcp) : 0;
}

bool connection_is_local(const Connection *connection) {
  return connection->protocol == PROTOCOL_LOCAL;
}

void connection_close(Connection *connection, CloseCode code, const char *reason) {
  if (connection->closing)
    return;
  connection->closing = true;
  if (connection_is_local(connection)) // its client reads why, and then closes it
    return;
  connection->deadline = now(connection) + LINGER_MS;
  connection->close_code = connection->protocol == PROTOCOL_WEBSOCKET ? code : 0;
  connection->close_reason = reason;
  if (connection->protocol == PROTOCOL_TCP)
    tcp_finish(connection);
  else if (connection->protocol == PROTOCOL_TLS || connection->protocol == PROTOCOL_WEBSOCKET)
    web_finish(connection);
  else
    connection_abort(connection);
}

bool connection_may_claim(Connection *connection) {
  return !connection->peer || rate_take(&connection->peer->claiming, NEW_NAME_RATE, now(connection));
}

void connection_ended(Connection *connection) {
  Listener *listener = connection->listener;
  assert(listener->connections.items[connection->index] == connection);
  assert(listener->clients >= connection->counted);
  connection->closing = true;
  if (connection->owner)
    listener->handlers.closed(connection->owner);
  listener->clients -= connection->counted;
  if (connection->peer)
    connection->peer->connections--;
  Connection *moved = listener->connections.items[--listener->connections.count];
  listener->connections.items[connection->index] = moved;
  moved->index = connection->index;
  buffer_free(&connection->outbox);
  free(connection);
}
