#include "client/lib/storage.h"

#include <openssl/hmac.h>

#include "proto/base/file.h"
#include "proto/base/folders.h"
#include "proto/base/hex.h"
#include "proto/base/unicode.h"

enum { MAX_SECRET_BYTES = 1024 };

static bool make_secret(const char *path, Error *error) {
  char secret[TOKEN_LENGTH + 1];
  return hex_random(secret, TOKEN_LENGTH, error) && file_create_once(path, secret, TOKEN_LENGTH, error);
}

static bool read_secret(Buffer *secret, Error *error) {
  Buffer path = {0};
  bool found = user_state_path(&path, "secret", error) &&
               (file_status(path.data).type != NO_FILE || make_secret(path.data, error)) &&
               file_read(path.data, MAX_SECRET_BYTES, secret, error) &&
               (secret->size >= TOKEN_LENGTH || error_set(error, STATUS_FAILED, "%s is damaged", path.data));
  buffer_free(&path);
  return found;
}

// The port is left out, since a resumed session may get another.
static const char *server_of(const ServerLink *link) {
  bool here = strcmp(link->address, "127.0.0.1") == 0 || strcmp(link->address, "::1") == 0;
  return here ? "localhost" : link->address;
}

bool token_for(const ServerLink *link, const char *name, char token[TOKEN_LENGTH + 1], Error *error) {
  Buffer secret = {0};
  Buffer subject = {0};
  unicode_fold(&subject, server_of(link));
  buffer_add(&subject, " ");
  unicode_fold(&subject, name);
  unsigned char digest[TOKEN_LENGTH / 2];
  bool made =
      read_secret(&secret, error) && (HMAC(EVP_sha256(), secret.data, TOKEN_LENGTH,
                                           (unsigned char *)subject.data, subject.size, digest, NULL) ||
                                      error_set(error, STATUS_FAILED, "OpenSSL has no SHA-256"));
  if (made)
    hex_encode(digest, sizeof digest, token);
  buffer_free(&subject);
  buffer_free(&secret);
  return made;
}
