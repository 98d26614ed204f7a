// Which addresses are reverse proxies, and on whose behalf they connect.
#pragma once
#include <uv.h>

#include "proto/base/array.h"

// An IPv4 address is held as ::ffff:a.b.c.d.
typedef struct IpAddress {
  uint8_t bytes[16];
} IpAddress;

typedef struct IpNetwork {
  IpAddress address;
  uint32_t bits; // of the prefix, out of 128
} IpNetwork;

// Those that the operator names. Loopback is trusted without being named.
typedef LIST(const IpNetwork) TrustedProxies;

IpAddress ip_of_socket(const struct sockaddr_storage *address);
// Takes an address alone, or as in a URL: 192.0.2.1:80 or [::1]:80.
bool ip_parse(const char *text, IpAddress *address);
bool ip_is_v4(IpAddress address);
bool ip_is_loopback(IpAddress address);
// Reads ADDRESS or ADDRESS/BITS.
bool ip_network_parse(const char *text, IpNetwork *network);

bool proxy_is_trusted(TrustedProxies proxies, IpAddress address);

// What an X-Forwarded-For header says. Each proxy appends the address that it was reached from, so the client
// is the last that is no trusted proxy. What stands before that may be made up.
typedef struct Forwarding {
  bool is_from_outside; // some hop is not loopback
  bool has_client;
  IpAddress client;
} Forwarding;

// For a header that a trusted proxy sent. Cuts the text up.
Forwarding proxy_read_forwarding(TrustedProxies proxies, char *forwarded_for);
