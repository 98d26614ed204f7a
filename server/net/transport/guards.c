#include "server/net/transport/guards.h"

#include <strings.h>

#include "server/net/transport/http.h"
#include "server/net/transport/origins.h"

bool guard_lists_origin(const ListenerOptions *options, const char *origin) {
  Buffer normal = {0};
  bool is_listed = false;
  if (origin_normalize(&normal, origin))
    EACH(listed, options->origins)
      is_listed |= strcasecmp(*listed, normal.data) == 0;
  buffer_free(&normal);
  return is_listed;
}

// The header is read whole, or a client could hide its address by making it long.
static Forwarding read_forwarding(const Connection *connection) {
  int size = lws_hdr_total_length(connection->wsi, WSI_TOKEN_X_FORWARDED_FOR) + 1;
  if (!connection->from_proxy || size == 1)
    return (Forwarding){0};
  char *hops = NEW_ARRAY(char, (size_t)size);
  lws_hdr_copy(connection->wsi, hops, size, WSI_TOKEN_X_FORWARDED_FOR);
  Forwarding forwarding = proxy_read_forwarding(connection->listener->options.proxies, hops);
  free(hops);
  return forwarding;
}

static bool names_loopback(const char *host) {
  ServerLink link;
  IpAddress address;
  return link_parse_address(host, strlen(host), &link, &(Error){0}) &&
         (strcasecmp(link.address, "localhost") == 0 ||
          (ip_parse(host, &address) && ip_is_loopback(address)));
}

// Checking the host stops DNS rebinding, in which another site points its own name at 127.0.0.1.
static bool is_from_this_machine(const Connection *connection) {
  return names_loopback(http_header(connection, WSI_TOKEN_HOST).text) &&
         !read_forwarding(connection).is_from_outside;
}

const char *guard_request(const Connection *connection) {
  const ListenerOptions *options = &connection->listener->options;
  bool is_excused = connection->from_proxy && options->proxy_ends_tls;
  if (options->tls && !connection->encrypted && !is_excused)
    return "This server wants TLS; use the link that it printed. A proxy may use plain HTTP if the "
           "server has --public URL and --trust-proxy ADDRESS, and neither --tls nor --cert.";
  if (!options->keyed && !is_from_this_machine(connection))
    return "This server is for its own machine alone. To put it behind a proxy, start it with --public URL.";
  return NULL;
}

// Browsers always send an origin, so a client that sends none is not another site's page.
static bool may_connect_from_origin(const Connection *connection) {
  const ListenerOptions *options = &connection->listener->options;
  HttpHeader origin = http_header(connection, WSI_TOKEN_ORIGIN);
  return !*origin.text || origin_is_at_link(origin.text, options->link) ||
         origin_is_at_host(origin.text, http_header(connection, WSI_TOKEN_HOST).text) ||
         guard_lists_origin(options, origin.text);
}

const char *guard_websocket(Connection *connection) {
  const char *refusal = guard_request(connection);
  if (refusal)
    return refusal;
  if (!may_connect_from_origin(connection))
    return "Pages from this origin may not connect. Start the server with --public URL if it is behind a "
           "proxy there, or else with --allow-origin ORIGIN.";
  Forwarding forwarding = read_forwarding(connection);
  if (!connection->peer && forwarding.has_client)
    listener_count_address(connection, forwarding.client);
  return NULL;
}
