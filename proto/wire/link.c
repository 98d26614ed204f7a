#include "proto/wire/link.h"

#include <ctype.h>
#include <strings.h>

#define DIGITS "0123456789"
#define PLAIN_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ" DIGITS "-_."
#define PATH_SIGNS "/~%@+,:="
#define BLANKS " \t\r\n"
#define FOR_SPECTATORS "role=spectator"

typedef struct Scheme {
  const char *prefix;
  bool tls;
  uint16_t port;
  const char *page; // that a WebSocket link's path may end in; NULL for other links
} Scheme;

static const Scheme SCHEMES[] = {
    {"troupe://", false, DEFAULT_PORT, NULL},     {"troupes://", true, DEFAULT_PORT, NULL},
    {"http://", false, HTTP_PORT, "/index.html"}, {"https://", true, HTTPS_PORT, "/index.html"},
    {"ws://", false, HTTP_PORT, "/ws"},           {"wss://", true, HTTPS_PORT, "/ws"},
};

bool link_is_meant(const char *text) {
  return strstr(text, "://") != NULL;
}

// Copies text that fits, and has only these characters.
static bool copy_plain(char *out, size_t capacity, const char *text, size_t length, const char *allowed) {
  if (length == 0 || length >= capacity)
    return false;
  memcpy(out, text, length);
  out[length] = 0;
  return strspn(out, allowed) == length;
}

bool link_parse_address(const char *text, size_t length, ServerLink *link, Error *error) {
  const char *end = text + length;
  bool bracketed = length && *text == '[';
  const char *start = text + bracketed;
  const char *stop = memchr(start, bracketed ? ']' : ':', (size_t)(end - start));
  const char *rest = stop ? stop + bracketed : end;
  if ((bracketed && (!stop || !memchr(start, ':', (size_t)(stop - start)))) ||
      !copy_plain(link->address, sizeof link->address, start, (size_t)((stop ? stop : end) - start),
                  bracketed ? PLAIN_CHARACTERS ":%" : PLAIN_CHARACTERS))
    return error_set(error, STATUS_BAD_INPUT,
                     "an address looks like 127.0.0.1:7420, [::1]:7420 or NAME:7420");
  if (rest == end)
    return true;
  char digits[6];
  if (*rest != ':' || !copy_plain(digits, sizeof digits, rest + 1, (size_t)(end - rest - 1), DIGITS) ||
      strtol(digits, NULL, 10) > UINT16_MAX)
    return error_set(error, STATUS_BAD_INPUT, "the port after %s must be a number up to 65535",
                     link->address);
  link->port = (uint16_t)strtol(digits, NULL, 10);
  return true;
}

static bool read_parameter(const char *text, size_t length, ServerLink *link, Error *error) {
  bool for_host = strncmp(text, "host=", 5) == 0;
  if (for_host || strncmp(text, "key=", 4) == 0) {
    size_t skipped = for_host ? 5 : 4;
    link->role = for_host ? ROLE_HOST : link->role;
    return copy_plain(link->key, sizeof link->key, text + skipped, length - skipped, PLAIN_CHARACTERS) ||
           error_set(error, STATUS_BAD_INPUT, "the link's key is damaged; copy the whole link again");
  }
  if (length == strlen(FOR_SPECTATORS) && strncmp(text, FOR_SPECTATORS, length) == 0)
    link->role = ROLE_SPECTATOR;
  if (strncmp(text, "pin=", 4) != 0)
    return true;
  if (length - 4 != PIN_LENGTH ||
      !copy_plain(link->pin, sizeof link->pin, text + 4, PIN_LENGTH, DIGITS "abcdefABCDEF"))
    return error_set(error, STATUS_BAD_INPUT, "the link's pin is damaged; copy the whole link again");
  for (char *digit = link->pin; *digit; digit++)
    *digit = (char)tolower(*digit);
  return true;
}

static bool read_path(const char *text, size_t length, const char *page, ServerLink *link, Error *error) {
  if (length >= strlen(page) && strncmp(text + length - strlen(page), page, strlen(page)) == 0)
    length -= strlen(page);
  while (length && text[length - 1] == '/')
    length--;
  return !length || copy_plain(link->path, sizeof link->path, text, length, PLAIN_CHARACTERS PATH_SIGNS) ||
         error_set(error, STATUS_BAD_INPUT, "a path has at most %zu letters, digits and signs among -_.%s",
                   sizeof link->path - 1, PATH_SIGNS);
}

bool link_parse(const char *text, ServerLink *link, Error *error) {
  text += strspn(text, BLANKS);
  const Scheme *scheme = SCHEMES;
  while (strncasecmp(text, scheme->prefix, strlen(scheme->prefix)) != 0)
    if (++scheme == SCHEMES + LENGTH_OF(SCHEMES))
      return error_set(error, STATUS_BAD_INPUT,
                       "a link starts with troupe://, troupes://, http://, https://, ws:// or wss://");
  *link = (ServerLink){.tls = scheme->tls, .port = scheme->port, .websocket = scheme->page != NULL};
  text += strlen(scheme->prefix);
  size_t length = strcspn(text, "/?#" BLANKS);
  if (!link_parse_address(text, length, link, error))
    return false;
  text += length;
  length = link->websocket ? strcspn(text, "?#" BLANKS) : 0;
  if (link->websocket && !read_path(text, length, scheme->page, link, error))
    return false;
  for (text += length; *text; text += length) {
    length = strcspn(++text, "?#&" BLANKS);
    if (!read_parameter(text, length, link, error))
      return false;
  }
  return true;
}

static void format_address(Buffer *out, const ServerLink *link) {
  buffer_format(out, strchr(link->address, ':') ? "[%s]" : "%s", link->address);
}

void link_format_host(Buffer *out, const ServerLink *link) {
  format_address(out, link);
  if (link->port != (link->tls ? HTTPS_PORT : HTTP_PORT))
    buffer_format(out, ":%u", link->port);
}

static void format_parameters(Buffer *out, const ServerLink *link, const char *separator) {
  if (*link->key) {
    buffer_format(out, "%s%s=%s", separator, link->role == ROLE_HOST ? "host" : "key", link->key);
    separator = "&";
  }
  if (link->role == ROLE_SPECTATOR) {
    buffer_format(out, "%s" FOR_SPECTATORS, separator);
    separator = "&";
  }
  if (*link->pin)
    buffer_format(out, "%spin=%s", separator, link->pin);
}

void link_format(Buffer *out, const ServerLink *link) {
  if (link->websocket) {
    link_format_for_browser(out, link);
    return;
  }
  buffer_add(out, link->tls ? "troupes://" : "troupe://");
  format_address(out, link);
  buffer_format(out, ":%u", link->port);
  format_parameters(out, link, "/?");
}

// A browser keeps what follows the # to itself, so the key stays out of proxies' logs.
void link_format_for_browser(Buffer *out, const ServerLink *link) {
  buffer_add(out, link->tls ? "https://" : "http://");
  link_format_host(out, link);
  if (*link->path) // the viewer's own files are found relative to this folder
    buffer_format(out, "%s/", link->path);
  format_parameters(out, link, *link->path ? "#" : "/#");
}
