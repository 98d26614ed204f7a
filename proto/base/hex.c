#include "proto/base/hex.h"

#include <openssl/sha.h>
#include <stdio.h>
#include <uv.h>

void hex_encode(const unsigned char *bytes, size_t size, char *out) {
  for (size_t i = 0; i < size; i++)
    snprintf(out + 2 * i, 3, "%02x", bytes[i]);
}

bool hex_random(char *out, size_t digits, Error *error) {
  unsigned char bytes[256];
  int failure = uv_random(NULL, NULL, bytes, digits / 2, 0, NULL);
  if (failure)
    return error_set(error, STATUS_FAILED, "cannot get random numbers: %s", uv_strerror(failure));
  hex_encode(bytes, digits / 2, out);
  return true;
}

void sha256_hex(const void *data, size_t size, char out[SHA256_HEX_LENGTH + 1]) {
  unsigned char digest[SHA256_DIGEST_LENGTH];
  hex_encode(SHA256(data, size, digest), sizeof digest, out);
}
