#include "proto/base/hex.h"

#include <errno.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <unistd.h>

void hex_encode(const unsigned char *bytes, size_t size, char *out) {
  for (size_t i = 0; i < size; i++)
    snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}

bool hex_random(char *out, size_t digits, Error *error) {
  unsigned char bytes[256];
  if (getentropy(bytes, digits / 2) != 0)
    return error_set(error, STATUS_FAILED, "cannot get random numbers: %s", strerror(errno));
  hex_encode(bytes, digits / 2, out);
  return true;
}

void sha256_hex(const void *data, size_t size, char out[SHA256_HEX_LENGTH + 1]) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  hex_encode(SHA256(data, size, digest), sizeof digest, out);
}
