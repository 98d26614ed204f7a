#include "server/net/address.h"

#include <strings.h>

bool address_resolve(uv_loop_t *loop, const char *text, struct sockaddr_storage *address, Error *error) {
  ServerLink link = {.port = DEFAULT_PORT};
  Error cause;
  if (!link_parse_address(text, strlen(text), &link, &cause))
    return error_set(error, STATUS_BAD_INPUT, "--listen %s: %s", text, cause.message);
  char port[8];
  snprintf(port, sizeof port, "%u", link.port);
  uv_getaddrinfo_t lookup;
  int failure =
      uv_getaddrinfo(loop, &lookup, NULL, link.address, port, &(struct addrinfo){.ai_socktype = SOCK_STREAM});
  if (failure)
    return error_set(error, STATUS_BAD_INPUT, "cannot listen on %s: %s", text, uv_strerror(failure));
  memcpy(address, lookup.addrinfo->ai_addr, lookup.addrinfo->ai_addrlen);
  uv_freeaddrinfo(lookup.addrinfo);
  return true;
}

void address_to_advertise(const struct sockaddr_storage *address, char *out, size_t size) {
  uv_ip_name((const struct sockaddr *)address, out, size);
  if (strcmp(out, "0.0.0.0") != 0 && strcmp(out, "::") != 0)
    return;
  snprintf(out, size, "127.0.0.1");
  uv_interface_address_t *interfaces;
  int count;
  if (uv_interface_addresses(&interfaces, &count) != 0)
    return;
  for (int i = count - 1; i >= 0; i--)
    if (!interfaces[i].is_internal && interfaces[i].address.address4.sin_family == AF_INET)
      uv_ip4_name(&interfaces[i].address.address4, out, size);
  uv_free_interface_addresses(interfaces, count);
}

static bool read_public_url(ServerLink *link, const char *text, Error *error) {
  // With one of these, a request that has lost the path would look like one that still has it.
  static const char *const OWN_PATHS[] = {"/audio", "/image", "/phrases", "/healthz", "/metrics"};
  if (strncasecmp(text, "http", strlen("http")) != 0 && strncasecmp(text, "ws", strlen("ws")) != 0)
    return error_set(error, STATUS_BAD_INPUT, "a URL starts with https:// or http://");
  if (!link_parse(text, link, error))
    return false;
  if (strpbrk(text, "?# "))
    return error_set(error, STATUS_BAD_INPUT, "the URL may have a port and a path, but no ?, # or space");
  for (size_t i = 0; i < LENGTH_OF(OWN_PATHS); i++)
    if (strcmp(link->path, OWN_PATHS[i]) == 0)
      return error_set(error, STATUS_BAD_INPUT, "the server uses %s itself; choose another path", link->path);
  return true;
}

// Nobody serves plain HTTP on port 443. If the server has no TLS itself, an HTTPS proxy must be there.
static bool read_public_host(ServerLink *link, const char *text, Error *error) {
  if (!link_parse_address(text, strlen(text), link, error))
    return false;
  if (link->port == HTTPS_PORT && !link->tls)
    link->tls = link->websocket = true;
  return true;
}

bool address_make_public(ServerLink *link, const char *text, Error *error) {
  Error cause;
  return (link_is_meant(text) ? read_public_url : read_public_host)(link, text, &cause) ||
         error_set(error, STATUS_BAD_INPUT, "--public %s: %s", text, cause.message);
}
