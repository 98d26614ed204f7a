#include "server/net/transport/http.h"

#include <strings.h>

#include "server/net/transport/guards.h"

enum { ALL_HEADERS_BYTES = 2048 };

#define DIGITS "0123456789"
#define CONTENT_POLICY                                                                             \
  "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; font-src 'self'; " \
  "img-src 'self' data: blob:; media-src 'self' blob:; base-uri 'none'; form-action 'none'; "      \
  "frame-ancestors 'none'"

// The part of a response's content that is sent.
typedef struct ByteRange {
  size_t start;
  size_t size;
  char header[80]; // Content-Range, or empty for the whole
} ByteRange;

HttpHeader http_header(const Connection *connection, enum lws_token_indexes which) {
  HttpHeader found = {""};
  return lws_hdr_copy(connection->wsi, found.text, sizeof found.text, which) < 0 ? (HttpHeader){"?"} : found;
}

// Reads bytes=FIRST-LAST, bytes=FIRST- or bytes=-COUNT. A server may ignore any other form, such as a list.
static bool parse_range(const char *text, size_t total, size_t *start, size_t *end) {
  if (strncasecmp(text, "bytes=", strlen("bytes=")) != 0)
    return false;
  const char *first = text + strlen("bytes=");
  const char *dash = first + strspn(first, DIGITS);
  if (*dash != '-' || dash[1 + strspn(dash + 1, DIGITS)] || strcmp(first, "-") == 0)
    return false;
  size_t last = dash[1] ? strtoull(dash + 1, NULL, 10) : SIZE_MAX;
  bool is_suffix = dash == first;
  *start = is_suffix ? total - LESSER(last, total) : strtoull(first, NULL, 10);
  *end = is_suffix || last >= total ? total : last + 1;
  return is_suffix || *start <= last;
}

// No validator is ever sent, so an If-Range cannot match, and the whole file is the answer to it.
static ByteRange choose_range(const Connection *connection, HttpResponse *response) {
  size_t total = response->file ? response->file_size : response->body.size;
  ByteRange range = {.size = total};
  size_t start;
  size_t end;
  if (!response->file || *http_header(connection, WSI_TOKEN_HTTP_IF_RANGE).text ||
      !parse_range(http_header(connection, WSI_TOKEN_HTTP_RANGE).text, total, &start, &end))
    return range;
  if (start < end) {
    response->status = HTTP_STATUS_PARTIAL_CONTENT;
    range = (ByteRange){.start = start, .size = end - start};
    snprintf(range.header, sizeof range.header, "bytes %zu-%zu/%zu", start, end - 1, total);
  } else {
    response->status = HTTP_STATUS_REQ_RANGE_NOT_SATISFIABLE;
    response->immutable = false;
    range.size = 0;
    snprintf(range.header, sizeof range.header, "bytes */%zu", total);
  }
  return range;
}

static bool send_headers(const Connection *connection, const HttpResponse *response, const ByteRange *range) {
  HttpHeader origin = http_header(connection, WSI_TOKEN_ORIGIN);
  const char *const extras[][2] = {
      {"content-security-policy:", CONTENT_POLICY},
      {"x-content-type-options:", "nosniff"},
      {"referrer-policy:", "no-referrer"},
      {"cache-control:", response->immutable ? "private, max-age=31536000, immutable" : "no-cache"},
      {"connection:", "close"},
      {"vary:", "origin"},
      {"access-control-allow-origin:",
       guard_lists_origin(&connection->listener->options, origin.text) ? origin.text : NULL},
      {"accept-ranges:", response->file ? "bytes" : NULL},
      {"content-range:", *range->header ? range->header : NULL},
      {"location:", response->location},
  };
  unsigned char bytes[LWS_PRE + ALL_HEADERS_BYTES];
  unsigned char *next = bytes + LWS_PRE;
  unsigned char *end = bytes + sizeof bytes;
  if (lws_add_http_common_headers(connection->wsi, response->status, response->type, range->size, &next, end))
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
                         connection->refusal ? connection->refusal : guard_request(connection)};
  HttpResponse response = {.status = HTTP_STATUS_OK, .type = "text/plain; charset=utf-8"};
  bool wants_body = lws_hdr_total_length(connection->wsi, WSI_TOKEN_GET_URI) > 0;
  if (!wants_body && !lws_hdr_total_length(connection->wsi, WSI_TOKEN_HEAD_URI))
    response.status = HTTP_STATUS_METHOD_NOT_ALLOWED;
  else if (connection->admission != ADMITTED)
    response.status = HTTP_STATUS_SERVICE_UNAVAILABLE;
  else
    handlers->respond(handlers->context, &request, &response);
  ByteRange range = choose_range(connection, &response);
  bool sent = send_headers(connection, &response, &range);
  const char *content = response.file ? response.file : buffer_string(&response.body);
  buffer_free(&connection->outbox);
  buffer_append(&connection->outbox, content + range.start, wants_body ? range.size : 0);
  connection->outbox_sent = 0;
  buffer_free(&response.body);
  return sent;
}
