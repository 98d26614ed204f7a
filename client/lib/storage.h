// What a client keeps on disk: the secret behind its tokens, and files such as audio.
#pragma once
#include "proto/wire/link.h"

enum { TOKEN_LENGTH = 64 };

// The same for this user, server and name every time. One server's is of no use at another.
bool token_for(const ServerLink *link, const char *name, char token[TOKEN_LENGTH + 1], Error *error);
