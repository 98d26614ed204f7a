// The links that a server prints: where it is, how to trust it, and the key that gets one in.
#pragma once
#include "proto/base/buffer.h"
#include "proto/base/error.h"

enum { DEFAULT_PORT = 7420, MAX_KEY_LENGTH = 128, PIN_LENGTH = 64 };

// As whom a client joins, and whose link it is.
typedef enum Role { ROLE_PLAYER, ROLE_SPECTATOR, ROLE_HOST, ROLE_COUNT } Role;

typedef struct ServerLink {
  char address[256]; // a name or a number; IPv6 without its brackets
  uint16_t port;
  bool tls;
  Role role;
  char key[MAX_KEY_LENGTH + 1]; // or empty
  char pin[PIN_LENGTH + 1];     // the SHA-256 of the certificate in lower-case hex, or empty
} ServerLink;

// Whether this is meant as a link, and not as a path.
bool link_is_meant(const char *text);
// Takes the browser's form too. An error never repeats the key.
bool link_parse(const char *text, ServerLink *link, Error *error);
// Reads HOST:PORT, [IPV6]:PORT or HOST alone, leaving the rest of the link as it is.
bool link_parse_address(const char *text, size_t length, ServerLink *link, Error *error);
void link_format(Buffer *out, const ServerLink *link);
void link_format_for_browser(Buffer *out, const ServerLink *link);
