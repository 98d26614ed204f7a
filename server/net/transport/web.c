// Carries TLS, WebSocket and HTTP on libwebsockets, which runs on the server's loop and adopts sockets from
// tcp.c. Under TLS, a client that does not speak HTTP falls back to the library's raw mode, which is the
// plain protocol. Data is written at once, in chunks of one TLS record. Once the library has to buffer a
// chunk, the rest waits in the connection's outbox until the socket is writable.
#include <strings.h>

#include "server/net/transport/guards.h"
#include "server/net/transport/http.h"

enum {
  CHUNK_BYTES = 16 << 10, // a whole TLS record, which OpenSSL sends in one write
  REQUEST_HEADER_BYTES = 16 << 10,
  KEEP_OPEN = 0,
  HANG_UP = -1,
};

struct Web {
  struct lws_context *context;
  struct lws_vhost *plain;
  struct lws_vhost *encrypted;
  void *loop;
  unsigned char chunk[LWS_PRE + CHUNK_BYTES]; // the library writes its own header before the data
};

static unsigned char *chunk_of(const Connection *connection) {
  return connection->listener->web->chunk + LWS_PRE;
}

static bool write_chunk(Connection *connection, size_t size) {
  enum lws_write_protocol as = connection->protocol == PROTOCOL_WEBSOCKET ? LWS_WRITE_BINARY : LWS_WRITE_HTTP;
  return lws_write(connection->wsi, chunk_of(connection), size, as) >= 0;
}

// Moves up to a chunk of the parts' bytes from `offset` on into the chunk, and returns how many.
static size_t fill_chunk(Connection *connection, const uv_buf_t *parts, unsigned count, size_t offset) {
  size_t size = 0;
  for (unsigned i = 0; i < count; i++) {
    size_t skipped = LESSER(offset, parts[i].len);
    size_t taken = LESSER(parts[i].len - skipped, CHUNK_BYTES - size);
    if (taken)
      memcpy(chunk_of(connection) + size, parts[i].base + skipped, taken);
    offset -= skipped;
    size += taken;
  }
  return size;
}

// Writing without waiting for the writable callback saves two system calls for each client and tick.
void web_send(Connection *connection, const uv_buf_t *parts, unsigned count) {
  for (size_t offset = 0, size; (size = fill_chunk(connection, parts, count, offset)); offset += size) {
    if (connection_unsent(connection) || lws_partial_buffered(connection->wsi)) {
      buffer_append(&connection->outbox, chunk_of(connection), size);
      lws_callback_on_writable(connection->wsi);
    } else if (!write_chunk(connection, size)) {
      connection_abort(connection);
      return;
    }
  }
}

void web_finish(Connection *connection) {
  lws_callback_on_writable(connection->wsi);
}

// Debian's libwebsockets drops the frame that lws_close_reason asks for when it runs on libuv, so this one is
// written as raw bytes. The connection then lasts until the client answers, or until its deadline.
static int send_close_frame(Connection *connection) {
  Buffer frame = {0};
  websocket_write_close(&frame, connection->close_code, connection->close_reason, false);
  connection->close_code = 0;
  memcpy(chunk_of(connection), frame.data, frame.size);
  int written = lws_write(connection->wsi, chunk_of(connection), frame.size, LWS_WRITE_HTTP);
  buffer_free(&frame);
  return written < 0 ? HANG_UP : KEEP_OPEN;
}

static int on_writable(Connection *connection) {
  bool is_page = connection->protocol == PROTOCOL_HTTP;
  if (!connection_unsent(connection) && (is_page || connection->closing))
    return connection->close_code ? send_close_frame(connection) : HANG_UP;
  while (connection_unsent(connection) && !lws_partial_buffered(connection->wsi)) {
    size_t size = LESSER(connection_unsent(connection), CHUNK_BYTES);
    memcpy(chunk_of(connection), connection->outbox.data + connection->outbox_sent, size);
    connection->outbox_sent += size;
    if (!write_chunk(connection, size))
      return HANG_UP;
  }
  if (connection->outbox_sent > connection->outbox.size / 2) {
    buffer_drop_front(&connection->outbox, connection->outbox_sent);
    connection->outbox_sent = 0;
  }
  if (is_page)
    connection->deadline = uv_now(connection->listener->socket.loop) + SILENCE_MS;
  if (connection_unsent(connection) || is_page || connection->closing) {
    lws_callback_on_writable(connection->wsi);
  } else {
    buffer_free(&connection->outbox);
    connection_drained(connection);
  }
  return KEEP_OPEN;
}

// Left to itself, the library would also switch to HTTP/2, which `curl --http2` offers. It has no call that
// declines an upgrade, but it goes on as with a plain request if the header's value is emptied.
static void consider_upgrade(Connection *connection, char *protocol) {
  bool is_websocket = strcasecmp(protocol, "websocket") == 0;
  connection->refusal = is_websocket ? guard_websocket(connection) : NULL;
  if (!is_websocket || connection->refusal)
    *protocol = 0;
}

static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
  (void)user;
  Connection *connection = wsi ? lws_get_opaque_user_data(wsi) : NULL;
  switch (connection ? reason : LWS_CALLBACK_USER) {
  case LWS_CALLBACK_HTTP:
    lws_set_timeout(wsi, NO_PENDING_TIMEOUT, 0);
    lws_callback_on_writable(wsi);
    return http_respond(connection, data) ? KEEP_OPEN : HANG_UP;
  case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
    consider_upgrade(connection, data);
    return KEEP_OPEN;
  case LWS_CALLBACK_ESTABLISHED:
    connection_opened(connection, PROTOCOL_WEBSOCKET);
    return KEEP_OPEN;
  case LWS_CALLBACK_RAW_ADOPT: // what came through TLS was not HTTP
    connection_opened(connection, PROTOCOL_TLS);
    return KEEP_OPEN;
  case LWS_CALLBACK_RECEIVE:
  case LWS_CALLBACK_RAW_RX:
    connection_received(connection, data, size);
    return KEEP_OPEN;
  case LWS_CALLBACK_HTTP_WRITEABLE:
  case LWS_CALLBACK_SERVER_WRITEABLE:
  case LWS_CALLBACK_RAW_WRITEABLE:
    return on_writable(connection);
  case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE: // the library answers it, unless it is itself the answer
    return connection->closing && !connection->close_code ? HANG_UP : KEEP_OPEN;
  case LWS_CALLBACK_CLOSED:
  case LWS_CALLBACK_RAW_CLOSE:
    connection->closing = true;
    connection->deadline = uv_now(connection->listener->socket.loop) + LINGER_MS;
    return KEEP_OPEN;
  case LWS_CALLBACK_WSI_DESTROY:
    connection_ended(connection);
    return KEEP_OPEN;
  default:
    return KEEP_OPEN;
  }
}

static const struct lws_protocols PROTOCOLS[] = {
    {.name = "troupe", .callback = on_event, .rx_buffer_size = 4096, .tx_packet_size = CHUNK_BYTES}, {0}};

void web_adopt(Connection *connection) {
  Web *web = connection->listener->web;
  connection->wsi = lws_adopt_socket_vhost(connection->encrypted ? web->encrypted : web->plain,
                                           (lws_sockfd_type)connection->socket);
  if (connection->wsi)
    lws_set_opaque_user_data(connection->wsi, connection);
  else
    connection_ended(connection);
}

static struct lws_vhost *open_encrypted(Web *web, struct lws_context_creation_info info,
                                        const Credentials *credentials) {
  info.vhost_name = "encrypted";
  info.options |= LWS_SERVER_OPTION_FALLBACK_TO_APPLY_LISTEN_ACCEPT_CONFIG;
  info.listen_accept_role = "raw-skt";
  info.listen_accept_protocol = PROTOCOLS[0].name;
  info.ssl_options_set = SSL_OP_NO_TLSv1 | SSL_OP_NO_TLSv1_1 | SSL_OP_NO_RENEGOTIATION;
  info.ssl_cert_filepath = credentials->certificate_path;
  info.ssl_private_key_filepath = credentials->private_key_path;
  if (!credentials->certificate_path) {
    info.server_ssl_cert_mem = credentials->certificate.data;
    info.server_ssl_cert_mem_len = (unsigned)credentials->certificate.size;
    info.server_ssl_private_key_mem = credentials->private_key.data;
    info.server_ssl_private_key_mem_len = (unsigned)credentials->private_key.size;
  }
  return lws_create_vhost(web->context, &info);
}

bool web_open(Listener *listener, Error *error) {
  Web *web = listener->web = NEW(Web);
  web->loop = listener->socket.loop;
  lws_set_log_level(0, NULL);
  struct lws_context_creation_info info = {
      .port = CONTEXT_PORT_NO_LISTEN_SERVER,
      .protocols = PROTOCOLS,
      .vhost_name = "plain",
      .options = LWS_SERVER_OPTION_LIBUV | LWS_SERVER_OPTION_EXPLICIT_VHOSTS |
                 (listener->options.tls ? LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT : 0),
      .foreign_loops = &web->loop,
      .pcontext = &web->context,
      .alpn = "http/1.1",
      .server_string = "troupe",
      .max_http_header_data = REQUEST_HEADER_BYTES,
      .fd_limit_per_thread =
          listener->options.shares_process ? listener->options.max_clients + SPARE_FILES : 0,
      .gid = -1,
      .uid = -1,
  };
  web->context = lws_create_context(&info);
  if (!web->context)
    return error_set(error, STATUS_FAILED,
                     "libwebsockets does not start; is libwebsockets-evlib-uv installed?");
  web->plain = lws_create_vhost(web->context, &info);
  if (listener->options.tls)
    web->encrypted = open_encrypted(web, info, listener->options.credentials);
  return (web->plain && (web->encrypted || !listener->options.tls)) ||
         error_set(error, STATUS_FAILED, "libwebsockets does not take the certificate");
}

// On a loop that is not its own, the library is destroyed in two calls, with a run of the loop between.
void web_close(Web *web) {
  if (web && web->context)
    lws_context_destroy(web->context);
}

void web_free(Web *web) {
  web_close(web);
  free(web);
}
