// Starts the terminal client, which is a program of its own beside this one.
#pragma once
#include "proto/base/error.h"

// Arguments end in NULL and leave out the program's name.

// Replaces this process with the client, so it returns only on failure.
bool launch_client(const char *link, const char *const *client_arguments, Error *error);
// Runs `troupe SERVER_ARGUMENTS --json --until-eof` for as long as the client runs. The client gets the
// link that the server's first line has under `link_key`. If either fails and has said why, this fails
// with its exit status and an empty message.
bool launch_served(const char *const *server_arguments, const char *link_key,
                   const char *const *client_arguments, Error *error);
