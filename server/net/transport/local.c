#include "server/net/transport/local.h"

#include "server/net/transport/connection.h"

enum { KEPT_BYTES = 1 << 20 };

typedef struct LocalConnection {
  Connection connection; // first, so that a pointer to it is one to this
  Handlers handlers;
} LocalConnection;

static const Handlers *handlers_of(const Connection *connection) {
  return &((const LocalConnection *)connection)->handlers;
}

Connection *local_open(Handlers handlers) {
  LocalConnection *local = NEW(LocalConnection);
  *local = (LocalConnection){{.protocol = PROTOCOL_LOCAL, .socket = -1}, handlers};
  local->connection.owner = handlers.opened(handlers.context, &local->connection, ADMITTED);
  return &local->connection;
}

void local_write(Connection *connection, const char *data, size_t size) {
  if (!connection->closing)
    handlers_of(connection)->received(connection->owner, data, size);
}

void local_send(Connection *connection, const uv_buf_t *parts, unsigned count) {
  for (unsigned i = 0; i < count; i++)
    buffer_append(&connection->outbox, parts[i].base, parts[i].len);
}

size_t local_read(Connection *connection, FrameReader *frames) {
  size_t size = connection->outbox.size;
  if (!size)
    return 0;
  framing_feed(frames, connection->outbox.data, size);
  connection->outbox.size = 0;
  if (connection->outbox.capacity > KEPT_BYTES)
    buffer_free(&connection->outbox);
  if (!connection->closing)
    handlers_of(connection)->drained(connection->owner);
  return size;
}

void local_close(Connection *connection) {
  connection->closing = true;
  handlers_of(connection)->closed(connection->owner);
  buffer_free(&connection->outbox);
  free(connection);
}
