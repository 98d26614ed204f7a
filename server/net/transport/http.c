#include "server/net/transport/http.h"

#include <strings.h>

enum { HEADER_BYTES = 512, ALL_HEADERS_BYTES = 2048 };

#define CONTENT_POLICY                                                                             \
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; font-src 'self'; " \
  "img-src 'self' data: blob:; media-src 'self' blob:; base-uri 'none'; form-action 'none'; "      \
  "frame-ancestors 'none'"

typedef struct HttpHeader {
  char text[HEADER_BYTES];
} HttpHeader;

// Empty if it is missing, and "?" if it is too long, which then matches no origin or host.
static HttpHeader header(struct lws *wsi, enum lws_token_indexes which) {
  HttpHeader found = {""};
  return lws_hdr_copy(wsi, found.text, sizeof found.text, which) < 0 ? (HttpHeader){"?"} : found;
}

static bool is_listed(const ListenerOptions *options, const char *origin) {
  EACH(listed, options->origins)
    if (strcasecmp(*listed, origin) == 0)
      return true;
  return false;
}

// Guards against DNS rebinding, in which another site points its own name at 127.0.0.1 to reach this server.
static bool names_loopback(const char *host) {
  ServerLink link = {0};
  struct sockaddr_storage address;
  return link_parse_address(host, strlen(host), &link, &(Error){0}) &&
         (strcasecmp(link.address, "localhost") == 0 ||
          ((uv_ip4_addr(link.address, 0, (struct sockaddr_in *)&address) == 0 ||
            uv_ip6_addr(link.address, 0, (struct sockaddr_in6 *)&address) == 0) &&
           address_is_loopback(&address)));
}

static bool is_admitted(const Connection *connection) {
  const ListenerOptions *options = &connection->listener->options;
  return connection->encrypted == options->tls &&
         (options->keyed || names_loopback(header(connection->wsi, WSI_TOKEN_HOST).text));
}

bool http_allow_upgrade(Connection *connection) {
  HttpHeader origin = header(connection->wsi, WSI_TOKEN_ORIGIN);
  const char *scheme_end = strstr(origin.text, "://");
  bool is_ours = scheme_end && strcasecmp(scheme_end + 3, header(connection->wsi, WSI_TOKEN_HOST).text) == 0;
  if (is_admitted(connection) &&
      (!*origin.text || is_ours || is_listed(&connection->listener->options, origin.text)))
    return true;
  lws_return_http_status(connection->wsi, HTTP_STATUS_FORBIDDEN, "This origin may not connect.");
  return false;
}

static bool send_headers(const Connection *connection, const HttpResponse *response) {
  HttpHeader origin = header(connection->wsi, WSI_TOKEN_ORIGIN);
  const char *const extras[][2] = {
      {"content-security-policy:", CONTENT_POLICY},
      {"x-content-type-options:", "nosniff"},
      {"referrer-policy:", "no-referrer"},
      {"cache-control:", response->immutable ? "private, max-age=31536000, immutable" : "no-cache"},
      {"connection:", "close"},
      {"vary:", "origin"},
      {"access-control-allow-origin:",
       is_listed(&connection->listener->options, origin.text) ? origin.text : NULL},
  };
  unsigned char bytes[LWS_PRE + ALL_HEADERS_BYTES];
  unsigned char *next = bytes + LWS_PRE;
  unsigned char *end = bytes + sizeof bytes;
  if (lws_add_http_common_headers(connection->wsi, response->status, response->type, response->body.size,
                                  &next, end))
    return false;
  for (size_t i = 0; i < LENGTH_OF(extras); i++)
    if (extras[i][1] && lws_add_http_header_by_name(connection->wsi, (const unsigned char *)extras[i][0],
                                                    (const unsigned char *)extras[i][1],
                                                    (int)strlen(extras[i][1]), &next, end))
      return false;
  return lws_finalize_write_http_header(connection->wsi, bytes + LWS_PRE, &next, end) == 0;
}

bool http_respond(Connection *connection, const char *path) {
  const Handlers *handlers = &connection->listener->handlers;
  char key[MAX_KEY_LENGTH + sizeof "key="];
  HttpRequest request = {path, lws_get_urlarg_by_name(connection->wsi, "key=", key, sizeof key),
                         is_admitted(connection)};
  HttpResponse response = {.status = HTTP_STATUS_OK, .type = "text/plain; charset=utf-8"};
  bool wants_body = lws_hdr_total_length(connection->wsi, WSI_TOKEN_GET_URI) > 0;
  if (!wants_body && !lws_hdr_total_length(connection->wsi, WSI_TOKEN_HEAD_URI))
    response.status = HTTP_STATUS_METHOD_NOT_ALLOWED;
  else if (connection->admission != ADMITTED)
    response.status = HTTP_STATUS_SERVICE_UNAVAILABLE;
  else
    handlers->respond(handlers->context, &request, &response);
  bool sent = send_headers(connection, &response);
  if (!wants_body)
    buffer_free(&response.body);
  buffer_free(&connection->outbox);
  connection->outbox = response.body;
  connection->outbox_sent = 0;
  return sent;
}
