// What a client ought to hold, worked out the plain way from a whole state, to check its mirror against.
// Both functions give a hash of entities and cells by name, so it does not matter how either numbers things.
#pragma once
#include "proto/wire/mirror.h"

// `reach` is SEEN_BY_ALL for a spectator, SEEN_BY_HOST for the host, and SEEN_BY_SELF for the named player.
uint64_t true_view(const State *state, SeenBy reach, const char *player, uint32_t language);
uint64_t mirrored_view(const Mirror *mirror);
