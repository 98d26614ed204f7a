// Bytes as lower-case hexadecimal digits.
#pragma once
#include "proto/base/error.h"

enum { SHA256_HEX_LENGTH = 64 };

void sha256_hex(const void *data, size_t size, char out[SHA256_HEX_LENGTH + 1]);
// Writes 2 * size digits and a NUL.
void hex_encode(const unsigned char *bytes, size_t size, char *out);
// Writes that many digits that no one can guess, and a NUL. `digits` is even, and at most 512.
bool hex_random(char *out, size_t digits, Error *error);
