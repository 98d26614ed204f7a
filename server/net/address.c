#include "server/net/address.h"

#include "proto/wire/link.h"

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
