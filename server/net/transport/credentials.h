// The keys that go in the links, and the certificate.
#pragma once
#include "proto/base/hex.h"
#include "proto/wire/link.h"

enum {
  KEY_LENGTH = 32,      // of those made here, and the least for the operator's own
  FILE_KEY_LENGTH = 16, // the start of a key, which fetches files and so gets into proxies' logs
};

typedef struct Credentials {
  char keys[ROLE_COUNT][KEY_LENGTH + 1];
  char pin[SHA256_HEX_LENGTH + 1]; // empty unless the certificate is self-signed
  // The operator's files, or else a self-made pair as PEM; neither if there is no TLS.
  const char *certificate_path;
  const char *private_key_path;
  Buffer certificate;
  Buffer private_key;
} Credentials;

// Set the two paths first, or neither. Takes up what was saved at `saved_path`, if that file exists.
bool credentials_init(Credentials *credentials, bool tls, const char *saved_path, Error *error);
bool credentials_save(const Credentials *credentials, const char *path, Error *error);
void credentials_free(Credentials *credentials);

// Compares in constant time. `given` may be NULL.
bool secret_matches(const char *given, const char *secret);
