// A whole state as a keyframe keeps it: every language and the engine's fields, in one msgpack value that
// depends on no slot or text number.
#pragma once
#include "proto/model/state.h"
#include "proto/wire/pack.h"

void pack_whole_state(Buffer *out, const State *state);
// Fills a new State through the setter, and leaves its log empty. It trusts nothing.
bool unpack_whole_state(const Packed *packed, State *state, Error *error);
