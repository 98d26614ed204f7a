// The origin of a web page: its scheme, host and port.
#pragma once
#include "proto/wire/link.h"

// Appends the origin as a browser writes it, with no default port and no slash at the end. False if the text
// is not an origin. "null" is none, since any site can make a page that sends it.
bool origin_normalize(Buffer *out, const char *text);
// Whether the page was loaded from the host and port that this Host header names.
bool origin_is_at_host(const char *origin, const char *host);
// Whether the page was loaded by way of this link.
bool origin_is_at_link(const char *origin, const ServerLink *link);
