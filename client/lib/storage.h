// What a client keeps on disk: the secret behind its tokens, and audio.
#pragma once
#include "proto/wire/link.h"

enum { TOKEN_LENGTH = 64 };

// Writes 2 * size digits and a NUL.
void hex_of(const unsigned char *bytes, size_t size, char *out);
bool token_make_up(char token[TOKEN_LENGTH + 1], Error *error);
// The same for this user, server and name every time. One server's is of no use at another.
bool token_for(const Link *link, const char *name, char token[TOKEN_LENGTH + 1], Error *error);

// Appends where a sound is kept, making the folders.
bool audio_path(const char *hash, Buffer *path, Error *error);
// Makes the file appear whole, for this user alone, unless there is one already.
bool file_create_once(const char *path, const void *data, size_t size, Error *error);
