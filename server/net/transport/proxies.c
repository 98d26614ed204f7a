#include "server/net/transport/proxies.h"

#include "proto/wire/link.h"

enum { V4_OFFSET = 12, V4_BITS = 32, V6_BITS = 128 };

static const IpNetwork ALL_V4 = {{{[10] = 0xFF, 0xFF}}, V6_BITS - V4_BITS};
static const IpNetwork LOOPBACK_V4 = {{{[10] = 0xFF, 0xFF, 127}}, V6_BITS - V4_BITS + 8};
static const IpNetwork LOOPBACK_V6 = {{{[15] = 1}}, V6_BITS};

static bool contains(const IpNetwork *network, IpAddress address) {
  uint32_t whole = network->bits / 8;
  uint32_t rest = network->bits % 8;
  return memcmp(network->address.bytes, address.bytes, whole) == 0 &&
         (!rest || (network->address.bytes[whole] ^ address.bytes[whole]) >> (8 - rest) == 0);
}

IpAddress ip_of_socket(const struct sockaddr_storage *address) {
  IpAddress ip = ALL_V4.address;
  if (address->ss_family == AF_INET)
    memcpy(ip.bytes + V4_OFFSET, &((const struct sockaddr_in *)address)->sin_addr, V4_BITS / 8);
  else
    memcpy(ip.bytes, &((const struct sockaddr_in6 *)address)->sin6_addr, sizeof ip.bytes);
  return ip;
}

static bool parse_bare(const char *text, IpAddress *address) {
  *address = ALL_V4.address;
  return uv_inet_pton(AF_INET, text, address->bytes + V4_OFFSET) == 0 ||
         uv_inet_pton(AF_INET6, text, address->bytes) == 0;
}

bool ip_parse(const char *text, IpAddress *address) {
  ServerLink link;
  return parse_bare(text, address) ||
         (link_parse_address(text, strlen(text), &link, &(Error){0}) && parse_bare(link.address, address));
}

bool ip_is_v4(IpAddress address) {
  return contains(&ALL_V4, address);
}

bool ip_is_loopback(IpAddress address) {
  return contains(&LOOPBACK_V4, address) || contains(&LOOPBACK_V6, address);
}

bool ip_network_parse(const char *text, IpNetwork *network) {
  char address[INET6_ADDRSTRLEN];
  size_t length = strcspn(text, "/");
  if (length >= sizeof address)
    return false;
  snprintf(address, sizeof address, "%.*s", (int)length, text);
  network->bits = V6_BITS;
  if (text[length]) {
    const char *digits = text + length + 1;
    unsigned long most = strchr(address, ':') ? V6_BITS : V4_BITS;
    if (!*digits || digits[strspn(digits, "0123456789")] || strtoul(digits, NULL, 10) > most)
      return false;
    network->bits -= (uint32_t)(most - strtoul(digits, NULL, 10));
  }
  return parse_bare(address, &network->address);
}

bool proxy_is_trusted(TrustedProxies proxies, IpAddress address) {
  EACH(network, proxies)
    if (contains(network, address))
      return true;
  return ip_is_loopback(address);
}

Forwarding proxy_read_forwarding(TrustedProxies proxies, char *forwarded_for) {
  Forwarding forwarding = {0};
  char *rest = NULL;
  for (char *hop = strtok_r(forwarded_for, ", \t", &rest); hop; hop = strtok_r(NULL, ", \t", &rest)) {
    IpAddress address;
    bool is_address = ip_parse(hop, &address);
    forwarding.is_from_outside |= !is_address || !ip_is_loopback(address);
    if (!is_address) { // such as "unknown", so nothing before it can be believed
      forwarding.has_client = false;
    } else if (!proxy_is_trusted(proxies, address)) {
      forwarding.client = address;
      forwarding.has_client = true;
    }
  }
  return forwarding;
}
