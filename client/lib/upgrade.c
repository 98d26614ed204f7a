#include "client/lib/upgrade.h"

#include <openssl/evp.h>
#include <openssl/rand.h>
#include <openssl/sha.h>
#include <strings.h>

#include "proto/base/unicode.h"

#define ACCEPT_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
#define STATUS_PREFIX "HTTP/1."
#define END_OF_HEAD "\r\n\r\n"

enum {
  NONCE_BYTES = 16,
  NONCE_LENGTH = 24, // in base64
  MAX_RESPONSE_BYTES = 64 << 10,
  MAX_REASON_BYTES = 512,
  SWITCHING_PROTOCOLS = 101,
  TOO_MANY_REQUESTS = 429,
  FIRST_SERVER_ERROR = 500,
};

void upgrade_request(Upgrade *upgrade, const ServerLink *link, Buffer *out) {
  unsigned char nonce[NONCE_BYTES] = {0};
  unsigned char key[NONCE_LENGTH + sizeof ACCEPT_SUFFIX];
  RAND_bytes(nonce, sizeof nonce);
  EVP_EncodeBlock(key, nonce, sizeof nonce);
  buffer_format(out, "GET %s/ws HTTP/1.1\r\nHost: ", link->path);
  link_format_host(out, link);
  buffer_format(out,
                "\r\nUser-Agent: troupe/" TROUPE_VERSION "\r\nUpgrade: websocket\r\nConnection: Upgrade"
                "\r\nSec-WebSocket-Version: 13\r\nSec-WebSocket-Key: %s" END_OF_HEAD,
                key);
  unsigned char digest[SHA_DIGEST_LENGTH] = {0};
  memcpy(key + NONCE_LENGTH, ACCEPT_SUFFIX, sizeof ACCEPT_SUFFIX);
  SHA1(key, sizeof key - 1, digest);
  EVP_EncodeBlock((unsigned char *)upgrade->accept, digest, sizeof digest);
}

// The head is whole. Gives the text from the header's value on, or "". The name ends in a colon.
static const char *header_value(const char *head, const char *name) {
  for (const char *line = strstr(head, "\r\n") + 2; *line != '\r'; line = strstr(line, "\r\n") + 2)
    if (strncasecmp(line, name, strlen(name)) == 0)
      return line + strlen(name) + strspn(line + strlen(name), " \t");
  return "";
}

// 0 if there is none. By itself, strtoul would skip line ends, and look for a number in the body.
static unsigned long number_at(const char *text) {
  text += strspn(text, " ");
  return *text >= '0' && *text <= '9' ? strtoul(text, NULL, 10) : 0;
}

// A Troupe server explains a refusal in a short body of plain text. A proxy's error page is not waited for.
static size_t reason_size(const char *head) {
  bool is_plain = strncasecmp(header_value(head, "content-type:"), "text/plain", strlen("text/plain")) == 0;
  size_t size = number_at(header_value(head, "content-length:"));
  return is_plain && size <= MAX_REASON_BYTES ? size : 0;
}

static void add_first_line(Buffer *out, const char *before, const char *text) {
  int length = (int)strcspn(text, "\r\n");
  if (length)
    buffer_format(out, "%s%.*s", before, length, text);
}

static bool fail(Upgrade *upgrade, UpgradeState state, const char *reason, Error *error) {
  Buffer printable = {0};
  unicode_printable(&printable, reason);
  error_set(error, STATUS_FAILED, "%s", buffer_string(&printable));
  buffer_free(&printable);
  upgrade->state = state;
  return false;
}

static bool take_refusal(Upgrade *upgrade, unsigned long status, const char *body, Error *error) {
  const char *head = upgrade->response.data;
  if ((size_t)(head + upgrade->response.size - body) < reason_size(head))
    return true;
  Buffer reason = {0};
  buffer_format(&reason, "it answers with HTTP status %lu, and opens no WebSocket", status);
  add_first_line(&reason, "; it redirects to ", header_value(head, "location:"));
  add_first_line(&reason, ": ", reason_size(head) ? body : "");
  bool may_pass = status >= FIRST_SERVER_ERROR || status == TOO_MANY_REQUESTS;
  fail(upgrade, may_pass ? UPGRADE_UNAVAILABLE : UPGRADE_REFUSED, reason.data, error);
  buffer_free(&reason);
  return false;
}

bool upgrade_read(Upgrade *upgrade, const char *data, size_t size, Error *error) {
  Buffer *response = &upgrade->response;
  buffer_append(response, data, size);
  const char *head = response->data;
  const char *end = strstr(head, END_OF_HEAD);
  if (strncmp(head, STATUS_PREFIX, LESSER(response->size, strlen(STATUS_PREFIX))) != 0 ||
      (!end && response->size > MAX_RESPONSE_BYTES))
    return fail(upgrade, UPGRADE_REFUSED, "what answers there does not speak HTTP", error);
  if (!end)
    return true;
  const char *body = end + strlen(END_OF_HEAD);
  unsigned long status = number_at(head + strcspn(head, " \r"));
  if (status != SWITCHING_PROTOCOLS)
    return take_refusal(upgrade, status, body, error);
  if (strncmp(header_value(head, "sec-websocket-accept:"), upgrade->accept, UPGRADE_ACCEPT_LENGTH) != 0)
    return fail(upgrade, UPGRADE_REFUSED, "its WebSocket handshake is wrong", error);
  buffer_drop_front(response, (size_t)(body - head));
  upgrade->state = UPGRADE_DONE;
  return true;
}
