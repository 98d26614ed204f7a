// --host-key-file: a host's key that the operator chooses, as in a Kubernetes or Docker secret.
#pragma once
#include "proto/base/arena.h"
#include "proto/base/program.h"

// Leaves `key` as it is if the option is not given. An error never repeats the key.
bool option_host_key(const Invocation *invocation, Arena *arena, const char **key, Error *error);
