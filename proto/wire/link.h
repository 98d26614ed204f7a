// The links that a server prints: where it is, how to trust it, and the key that gets one in.
#pragma once
#include "proto/base/buffer.h"
#include "proto/base/error.h"

enum { DEFAULT_PORT = 7420, HTTP_PORT = 80, HTTPS_PORT = 443, MAX_KEY_LENGTH = 128, PIN_LENGTH = 64 };

// As whom a client joins, and whose link it is.
typedef enum Role { ROLE_PLAYER, ROLE_SPECTATOR, ROLE_HOST, ROLE_COUNT } Role;

typedef struct ServerLink {
  char address[256]; // a name or a number; IPv6 without its brackets
  uint16_t port;
  bool tls;
  bool websocket; // it is an http, https, ws or wss link, which an HTTP proxy can carry
  char path[256]; // under which that proxy has the server: empty, or such as "/games/tower"
  Role role;
  char key[MAX_KEY_LENGTH + 1]; // or empty
  char pin[PIN_LENGTH + 1];     // the SHA-256 of the certificate in lower-case hex, or empty
} ServerLink;

// Whether this is meant as a link, and not as a path.
bool link_is_meant(const char *text);
// An error never repeats the key.
bool link_parse(const char *text, ServerLink *link, Error *error);
// Reads HOST:PORT, [IPV6]:PORT or HOST alone, leaving the rest of the link as it is.
bool link_parse_address(const char *text, size_t length, ServerLink *link, Error *error);
// As in a URL or a Host header: HOST:PORT, or HOST alone if the port is the usual one for HTTP or HTTPS.
void link_format_host(Buffer *out, const ServerLink *link);
// A WebSocket link has the browser's form here too, so that one link serves every client.
void link_format(Buffer *out, const ServerLink *link);
void link_format_for_browser(Buffer *out, const ServerLink *link);
