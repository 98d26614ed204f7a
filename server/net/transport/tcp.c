// Every connection starts here. Its first byte is peeked at, and left in the socket. If it begins WIRE_MAGIC,
// the connection is plain TCP and stays on libuv. Anything else is TLS or HTTP: the descriptor is duplicated,
// libuv's handle is closed, and libwebsockets adopts the copy.

#include "proto/wire/framing.h"
#include "server/net/transport/connection.h"

enum { TLS_HANDSHAKE = 0x16 };

typedef struct PendingWrite {
  uv_write_t request;
  char data[];
} PendingWrite;

static uv_stream_t *stream_of(Connection *connection) {
  return (uv_stream_t *)&connection->tcp;
}

static void on_closed(uv_handle_t *handle) {
  Connection *connection = handle->data;
  if (connection->protocol == PROTOCOL_HTTP)
    web_adopt(connection);
  else
    connection_ended(connection);
}

static void end(Connection *connection) {
  connection->closing = true;
  connection->socket = -1;
  uv_close((uv_handle_t *)&connection->tcp, on_closed);
}

static void sniff(Connection *connection) {
  char first;
  if (socket_receive(connection->socket, &first, 1, MSG_PEEK) != 1) {
    end(connection);
  } else if (first == WIRE_MAGIC[0]) {
    connection_opened(connection, PROTOCOL_TCP);
  } else if (first == TLS_HANDSHAKE && !connection->listener->options.tls) {
    end(connection);
  } else {
    connection->encrypted = first == TLS_HANDSHAKE;
    connection->socket = socket_duplicate(connection->socket);
    connection->protocol = connection->socket >= 0 ? PROTOCOL_HTTP : PROTOCOL_UNKNOWN;
    uv_close((uv_handle_t *)&connection->tcp, on_closed);
  }
}

// Until the protocol is known, the buffer is empty. libuv then reports UV_ENOBUFS and leaves the bytes
// unread.
static void offer_room(uv_handle_t *handle, size_t suggested, uv_buf_t *room) {
  (void)suggested;
  Connection *connection = handle->data;
  *room = uv_buf_init(connection->listener->read_buffer,
                      connection->protocol == PROTOCOL_TCP ? READ_BUFFER_BYTES : 0);
}

static void on_read(uv_stream_t *stream, ssize_t size, const uv_buf_t *room) {
  Connection *connection = stream->data;
  if (size == UV_ENOBUFS)
    sniff(connection);
  else if (size < 0)
    end(connection);
  else
    connection_received(connection, room->base, (size_t)size);
}

void tcp_start(Connection *connection) {
  connection->tcp.data = connection;
  if (connection->closing || uv_read_start(stream_of(connection), offer_room, on_read) != 0)
    end(connection);
}

static void on_written(uv_write_t *request, int status) {
  Connection *connection = request->handle->data;
  free(request);
  connection->writes--;
  if (status < 0)
    connection_abort(connection);
  else if (!connection_unsent(connection))
    connection_drained(connection);
}

static void send_later(Connection *connection, const uv_buf_t *parts, unsigned count, size_t skipped,
                       size_t rest) {
  PendingWrite *write = reallocate(NULL, 1, sizeof(PendingWrite) + rest);
  char *next = write->data;
  for (unsigned i = 0; i < count; i++) {
    size_t sent = LESSER(skipped, parts[i].len);
    skipped -= sent;
    if (sent < parts[i].len)
      next = mempcpy(next, parts[i].base + sent, parts[i].len - sent);
  }
  connection->writes++;
  uv_buf_t bytes = bytes_at(write->data, rest);
  if (uv_write(&write->request, stream_of(connection), &bytes, 1, on_written) != 0) {
    connection->writes--;
    free(write);
    connection_abort(connection);
  }
}

void tcp_send(Connection *connection, const uv_buf_t *parts, unsigned count) {
  size_t size = 0;
  for (unsigned i = 0; i < count; i++)
    size += parts[i].len;
  ssize_t sent = connection_unsent(connection) ? 0 : socket_send(connection->socket, parts, count);
  if (sent < 0)
    connection_abort(connection);
  else if ((size_t)sent < size)
    send_later(connection, parts, count, (size_t)sent, size - (size_t)sent);
}

// A socket that fails here does so again when it is given the rest.
size_t tcp_try_send(const Connection *connection, uv_buf_t bytes) {
  ssize_t sent = connection_unsent(connection) ? 0 : socket_send(connection->socket, &bytes, 1);
  return (size_t)GREATER(sent, 0);
}

static void on_shut_down(uv_shutdown_t *request, int status) {
  (void)status;
  free(request);
}

// Closes only the sending side. Closing a socket with unread input would reset the connection, and the client
// could lose the error that was just sent to it.
void tcp_finish(Connection *connection) {
  uv_shutdown_t *request = NEW(uv_shutdown_t);
  if (uv_shutdown(request, stream_of(connection), on_shut_down) != 0) {
    free(request);
    connection_abort(connection);
  }
}
