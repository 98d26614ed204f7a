// Each call makes a libwebsockets context of its own and services it until the exchange ends, so it shares
// nothing with the listener's context, and works after the server's loop has closed.
#include "server/net/transport/http_client.h"

#include <libwebsockets.h>

#include "proto/base/buffer.h"

enum { TIMEOUT_SECONDS = 2, READ_BYTES = 4096, MAX_REPLY_BYTES = 1 << 20, MAX_DESCRIPTORS = 4 };

typedef struct HttpExchange {
  lws_sorted_usec_list_t timeout; // first, so that its callback can cast it to the exchange
  struct lws_context *context;
  Buffer request; // LWS_PRE bytes for the library's use, then the body
  Buffer reply;
  unsigned status;
  bool ended;
} HttpExchange;

static void end(HttpExchange *exchange) {
  exchange->ended = true;
  lws_cancel_service(exchange->context); // or lws_service may go back to sleep
}

static void on_timeout(lws_sorted_usec_list_t *timeout) {
  HttpExchange *exchange = (HttpExchange *)timeout;
  exchange->status = 0;
  end(exchange);
}

static size_t body_size(const HttpExchange *exchange) {
  return exchange->request.size - LWS_PRE;
}

static int add_headers(struct lws *wsi, const HttpExchange *exchange, unsigned char **next, size_t room) {
  static const unsigned char JSON[] = "application/json";
  unsigned char *limit = *next + room;
  if (body_size(exchange)) {
    lws_client_http_body_pending(wsi, true);
    lws_callback_on_writable(wsi);
  }
  return lws_add_http_header_by_token(wsi, WSI_TOKEN_HTTP_CONTENT_TYPE, JSON, sizeof JSON - 1, next, limit) ||
         lws_add_http_header_content_length(wsi, body_size(exchange), next, limit);
}

static int write_body(struct lws *wsi, HttpExchange *exchange) {
  size_t size = body_size(exchange);
  lws_client_http_body_pending(wsi, false);
  int written =
      size ? lws_write(wsi, (unsigned char *)exchange->request.data + LWS_PRE, size, LWS_WRITE_HTTP_FINAL)
           : 0;
  exchange->request.size = LWS_PRE; // the library may ask again
  return written < 0;
}

// The library takes off any chunk headers, and passes the rest to LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ.
static int read_reply(struct lws *wsi) {
  char bytes[LWS_PRE + READ_BYTES];
  return lws_http_client_read(wsi, &(char *){bytes + LWS_PRE}, &(int){READ_BYTES}) < 0;
}

// Anything but 0 closes the connection.
static int on_event(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *data, size_t size) {
  HttpExchange *exchange = user;
  switch (reason) {
  case LWS_CALLBACK_CLIENT_APPEND_HANDSHAKE_HEADER:
    return add_headers(wsi, exchange, data, size);
  case LWS_CALLBACK_CLIENT_HTTP_WRITEABLE:
    return write_body(wsi, exchange);
  case LWS_CALLBACK_ESTABLISHED_CLIENT_HTTP:
    exchange->status = lws_http_client_http_response(wsi);
    return 0;
  case LWS_CALLBACK_RECEIVE_CLIENT_HTTP:
    return read_reply(wsi);
  case LWS_CALLBACK_RECEIVE_CLIENT_HTTP_READ:
    buffer_append(&exchange->reply, data, size);
    return exchange->reply.size > MAX_REPLY_BYTES;
  case LWS_CALLBACK_COMPLETED_CLIENT_HTTP:
  case LWS_CALLBACK_CLOSED_CLIENT_HTTP:
  case LWS_CALLBACK_CLIENT_CONNECTION_ERROR:
    end(exchange);
    return 0;
  default:
    return 0;
  }
}

static const struct lws_protocols PROTOCOLS[] = {{.name = "http", .callback = on_event}, {0}};

static void run(HttpExchange *exchange, uint16_t port, const char *method, const char *path) {
  exchange->context = lws_create_context(&(struct lws_context_creation_info){
      .port = CONTEXT_PORT_NO_LISTEN,
      .protocols = PROTOCOLS,
      .http_proxy_address = ":0", // none; the library would otherwise obey $http_proxy, even for loopback
      .fd_limit_per_thread = MAX_DESCRIPTORS,
      .gid = -1,
      .uid = -1,
  });
  if (!exchange->context)
    return;
  struct lws_client_connect_info request = {.context = exchange->context,
                                            .address = "127.0.0.1",
                                            .port = port,
                                            .ssl_connection = LCCSCF_HTTP_NO_FOLLOW_REDIRECT,
                                            .host = "localhost",
                                            .method = method,
                                            .path = path,
                                            .protocol = PROTOCOLS[0].name,
                                            .userdata = exchange};
  lws_sul_schedule(exchange->context, 0, &exchange->timeout, on_timeout, TIMEOUT_SECONDS * LWS_US_PER_SEC);
  bool running = lws_client_connect_via_info(&request) != NULL;
  while (running && !exchange->ended)
    running = lws_service(exchange->context, 0) >= 0;
  lws_sul_cancel(&exchange->timeout);
  lws_context_destroy(exchange->context);
}

json_t *http_call_local(uint16_t port, const char *method, const char *path, json_t *body) {
  HttpExchange exchange = {0};
  char *text = json_dumps(body, 0);
  buffer_format(&exchange.request, "%*s%s", (int)LWS_PRE, "", text ? text : "");
  free_foreign(text);
  json_decref(body);
  run(&exchange, port, method, path);
  json_t *answer = NULL;
  if (exchange.status == HTTP_STATUS_OK && !(answer = json_loads(buffer_string(&exchange.reply), 0, NULL)))
    answer = json_object();
  buffer_free(&exchange.request);
  buffer_free(&exchange.reply);
  return answer;
}
