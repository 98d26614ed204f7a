#include "server/net/transport/origins.h"

#include <strings.h>

#define FILE_ORIGIN "file://"

static bool parse_web_origin(const char *text, ServerLink *page) {
  return strncasecmp(text, "http", strlen("http")) == 0 && link_parse(text, page, &(Error){0});
}

bool origin_normalize(Buffer *out, const char *text) {
  const char *scheme_end = strstr(text, "://");
  if (!scheme_end || scheme_end == text)
    return false;
  const char *host = scheme_end + strlen("://");
  const char *end = host + strcspn(host, "/?#* ");
  bool is_file = strncasecmp(text, FILE_ORIGIN, strlen(FILE_ORIGIN)) == 0;
  if ((end == host) != is_file || (*end && strcmp(end, "/") != 0))
    return false;
  ServerLink page;
  if (parse_web_origin(text, &page)) {
    buffer_append(out, text, (size_t)(host - text));
    link_format_host(out, &page);
  } else { // an app's own scheme, such as capacitor://localhost
    buffer_append(out, text, (size_t)(end - text));
  }
  return true;
}

static bool have_same_host(const ServerLink *one, const ServerLink *other) {
  return strcasecmp(one->address, other->address) == 0 && one->port == other->port;
}

bool origin_is_at_host(const char *origin, const char *host) {
  ServerLink page;
  if (!parse_web_origin(origin, &page))
    return false;
  ServerLink named = {.port = page.tls ? HTTPS_PORT : HTTP_PORT};
  return link_parse_address(host, strlen(host), &named, &(Error){0}) && have_same_host(&page, &named);
}

bool origin_is_at_link(const char *origin, const ServerLink *link) {
  ServerLink page;
  return parse_web_origin(origin, &page) && page.tls == link->tls && have_same_host(&page, link);
}
