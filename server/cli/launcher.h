// Starts the terminal client, which is a program of its own beside this one.
#pragma once
#include "proto/base/error.h"

// Arguments end in NULL and leave out the program's name. Each returns when the client has ended, and
// fails with its exit status and an empty message if it has reported a problem itself.

bool launch_client(const char *link, const char *const *client_arguments, Error *error);
// Runs `troupe SERVER_ARGUMENTS --json` for as long as the client runs. The client gets the link that
// the server's first line has under `link_key`.
bool launch_served(const char *const *server_arguments, const char *link_key,
                   const char *const *client_arguments, Error *error);
