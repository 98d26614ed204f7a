#include "client/lib/transport.h"

#include <openssl/err.h>
#include <openssl/ssl.h>

#include "proto/base/hex.h"
#include "proto/base/platform/files.h"

enum { CHUNK_SIZE = 1 << 16 };

static bool system_failure(ssize_t failure, Error *error) {
  return error_set(error, STATUS_FAILED, "%s", failure_text((int)failure));
}

static bool lacks_authority(long verdict) {
  return verdict == X509_V_ERR_DEPTH_ZERO_SELF_SIGNED_CERT ||
         verdict == X509_V_ERR_SELF_SIGNED_CERT_IN_CHAIN ||
         verdict == X509_V_ERR_UNABLE_TO_GET_ISSUER_CERT_LOCALLY ||
         verdict == X509_V_ERR_UNABLE_TO_VERIFY_LEAF_SIGNATURE;
}

static bool tls_failure(Transport *transport, Error *error) {
  long verdict = transport->tls && !*transport->link->pin ? SSL_get_verify_result(transport->tls) : X509_V_OK;
  transport->distrusts = verdict != X509_V_OK;
  const char *reason = transport->distrusts ? X509_verify_cert_error_string(verdict)
                                            : ERR_reason_error_string(ERR_get_error());
  ERR_clear_error();
  return error_set(error, STATUS_FAILED, "TLS failed: %s%s",
                   reason ? reason : "the server closed the connection",
                   lacks_authority(verdict) ? "; if you trust this server, name its certificate or its "
                                              "authority's in SSL_CERT_FILE, or add its `pin` to the link"
                                            : "");
}

// OpenSSL works on memory buffers, and this file does the socket I/O, because OpenSSL's own writes could
// raise SIGPIPE in the game.
static bool start_tls(Transport *transport, Error *error) {
  const ServerLink *link = transport->link;
  SSL_CTX *context = SSL_CTX_new(TLS_client_method());
  if (context && !*link->pin) {
    tls_trust_system_authorities(context);
    SSL_CTX_set_verify(context, SSL_VERIFY_PEER, NULL);
  }
  transport->tls = context ? SSL_new(context) : NULL;
  SSL_CTX_free(context);
  if (!transport->tls || !SSL_set_min_proto_version(transport->tls, TLS1_2_VERSION) ||
      !SSL_set1_host(transport->tls, link->address) ||
      !SSL_set_tlsext_host_name(transport->tls, link->address))
    return tls_failure(transport, error);
  SSL_set_bio(transport->tls, BIO_new(BIO_s_mem()), BIO_new(BIO_s_mem()));
  SSL_set_connect_state(transport->tls);
  return true;
}

bool transport_open(Transport *transport, const struct addrinfo *address, Error *error) {
  int socket = socket_connect(address);
  if (socket < 0)
    return system_failure(socket, error);
  transport->socket = socket;
  if (transport->link->websocket)
    upgrade_request(&transport->upgrade, transport->link, &transport->wrapped);
  else
    buffer_append(&transport->outgoing, WIRE_MAGIC, WIRE_MAGIC_SIZE);
  return !transport->link->tls || start_tls(transport, error);
}

static bool matches_pin(const Transport *transport) {
  const X509 *certificate = SSL_get0_peer_certificate(transport->tls);
  unsigned char digest[EVP_MAX_MD_SIZE];
  unsigned size = 0;
  char pin[2 * EVP_MAX_MD_SIZE + 1] = "";
  if (certificate && X509_digest(certificate, EVP_sha256(), digest, &size))
    hex_encode(digest, size, pin);
  return strcmp(pin, transport->link->pin) == 0;
}

static bool wants_more(const Transport *transport, int result) {
  return SSL_get_error(transport->tls, result) == SSL_ERROR_WANT_READ;
}

// Nothing of the caller's, such as the key, is sent before the server has proved who it is.
static bool tls_handshake(Transport *transport, Error *error) {
  if (transport->secured)
    return true;
  ERR_clear_error();
  int result = SSL_do_handshake(transport->tls);
  if (result != 1)
    return wants_more(transport, result) || tls_failure(transport, error);
  transport->distrusts = *transport->link->pin && !matches_pin(transport);
  transport->secured = !transport->distrusts;
  return transport->secured ||
         error_set(error, STATUS_FAILED, "the server's certificate is not the one that the link names");
}

static bool seal(Transport *transport, Buffer *plain, Error *error) {
  if (!tls_handshake(transport, error))
    return false;
  if (transport->secured && plain->size) {
    size_t written;
    if (!SSL_write_ex(transport->tls, plain->data, plain->size, &written))
      return tls_failure(transport, error);
    buffer_drop_front(plain, written);
  }
  char *bytes;
  long size = BIO_get_mem_data(SSL_get_wbio(transport->tls), &bytes);
  buffer_append(&transport->encrypted, bytes, (size_t)size);
  (void)BIO_reset(SSL_get_wbio(transport->tls));
  return true;
}

static void send_locally(Transport *transport) {
  if (transport->outgoing.size)
    transport->local->methods->send(transport->local, transport->connection, &transport->outgoing);
  transport->bytes_sent += transport->outgoing.size;
  transport->outgoing.size = 0;
}

static bool websocket_is_open(const Transport *transport) {
  return transport->upgrade.state == UPGRADE_DONE && !transport->websocket.closed;
}

// Gives the bytes that are ready for TLS or the socket.
static Buffer *wrap(Transport *transport) {
  Buffer *outgoing = &transport->outgoing;
  if (!transport->link->websocket)
    return outgoing;
  if (outgoing->size && websocket_is_open(transport)) {
    websocket_write(&transport->wrapped, WEBSOCKET_BINARY, outgoing->data, outgoing->size, true);
    buffer_truncate(outgoing, 0);
  }
  return &transport->wrapped;
}

bool transport_send(Transport *transport, Error *error) {
  if (transport->local) {
    send_locally(transport);
    return true;
  }
  Buffer *plain = wrap(transport);
  if (transport->tls && !seal(transport, plain, error))
    return false;
  Buffer *ready = transport->tls ? &transport->encrypted : plain;
  if (!ready->size)
    return true;
  uv_buf_t bytes = bytes_at(ready->data, LESSER(ready->size, INT32_MAX));
  ssize_t sent = socket_send(transport->socket, &bytes, 1);
  if (sent <= 0)
    return !sent || system_failure(sent, error);
  transport->reached = true;
  transport->bytes_sent += (uint64_t)sent;
  buffer_drop_front(ready, (size_t)sent);
  return true;
}

void transport_finish(Transport *transport) {
  if (websocket_is_open(transport))
    websocket_write_close(wrap(transport), CLOSE_NORMAL, "", true);
  transport_send(transport, &(Error){0});
}

// Takes bytes that came from TLS or the socket.
static bool unwrap(Transport *transport, const char *data, size_t size, FrameReader *frames, Error *error) {
  Upgrade *upgrade = &transport->upgrade;
  if (!transport->link->websocket) {
    framing_feed(frames, data, size);
    return true;
  }
  if (upgrade->state == UPGRADE_PENDING) {
    if (!upgrade_read(upgrade, data, size, error))
      return false;
    data = upgrade->response.data;
    size = upgrade->state == UPGRADE_DONE ? upgrade->response.size : 0;
  }
  return websocket_read(&transport->websocket, data, size, frames, &transport->wrapped) ||
         error_set(error, STATUS_FAILED, "the server sent a WebSocket frame that is not valid here");
}

static bool unseal(Transport *transport, char *chunk, int size, FrameReader *frames, Error *error) {
  BIO_write(SSL_get_rbio(transport->tls), chunk, size);
  if (!tls_handshake(transport, error))
    return false;
  if (!transport->secured)
    return true;
  ERR_clear_error();
  while ((size = SSL_read(transport->tls, chunk, CHUNK_SIZE)) > 0)
    if (!unwrap(transport, chunk, (size_t)size, frames, error))
      return false;
  // A TLS close_notify is no error. The end is noticed when the socket closes, after all data has been read.
  return wants_more(transport, size) || SSL_get_error(transport->tls, size) == SSL_ERROR_ZERO_RETURN ||
         tls_failure(transport, error);
}

static Received receive_locally(Transport *transport, FrameReader *frames) {
  size_t size = transport->local->methods->receive(transport->local, transport->connection, frames);
  transport->bytes_received += size;
  return size ? RECEIVED_SOME : RECEIVED_NOTHING;
}

Received transport_receive(Transport *transport, FrameReader *frames, Error *error) {
  if (transport->local)
    return receive_locally(transport, frames);
  char chunk[CHUNK_SIZE];
  ssize_t size = socket_receive(transport->socket, chunk, sizeof chunk, 0);
  if (size == UV_EAGAIN)
    return RECEIVED_NOTHING;
  if (size <= 0) {
    error_set(error, STATUS_FAILED, "%s",
              size ? failure_text((int)size) : "the server closed the connection");
    return RECEIVED_FAILURE;
  }
  transport->bytes_received += (uint64_t)size;
  if (transport->tls ? !unseal(transport, chunk, (int)size, frames, error)
                     : !unwrap(transport, chunk, (size_t)size, frames, error))
    return RECEIVED_FAILURE;
  if (transport->websocket.closed) // answer now, since the caller hangs up as soon as it has read the reason
    transport_send(transport, &(Error){0});
  return size < CHUNK_SIZE ? RECEIVED_ALL : RECEIVED_SOME;
}

short transport_interest(const Transport *transport) {
  bool may_speak = !transport->link->websocket || websocket_is_open(transport);
  bool has_plain = transport->wrapped.size || (transport->outgoing.size && may_speak);
  bool can_send = has_plain && (!transport->tls || transport->secured);
  return can_send || transport->encrypted.size || !transport->reached ? POLLIN | POLLOUT : POLLIN;
}

void transport_close(Transport *transport) {
  if (transport->socket >= 0)
    socket_close(transport->socket);
  if (transport->connection)
    transport->local->methods->disconnect(transport->local, transport->connection);
  SSL_free(transport->tls);
  buffer_free(&transport->upgrade.response);
  buffer_free(&transport->outgoing);
  buffer_free(&transport->wrapped);
  buffer_free(&transport->encrypted);
  *transport = (Transport){.link = transport->link,
                           .local = transport->local,
                           .socket = -1,
                           .bytes_sent = transport->bytes_sent,
                           .bytes_received = transport->bytes_received};
}
