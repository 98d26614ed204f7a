// A state as a keyframe keeps it: every language and the engine's fields, in chunks of consecutive entities.
// Each chunk is one msgpack value that depends on no other, and on no slot or text number.
#pragma once
#include "proto/model/state.h"
#include "proto/wire/pack.h"

// Cuts the ids above `after` into ranges that each take about so much work to pack, and appends the last id
// of each. A unit of work is about one byte packed. There is at least one range, and they end with last_id.
void state_chunk_ends(const State *state, Entity after, size_t work, Entities *out);
// Packs the entities from above `after` up to `last`. Several threads may pack at once.
void pack_state_chunk(Buffer *out, const State *state, Entity after, Entity last);

// No less than the number of its entities.
size_t state_chunk_size(const Packed *chunk);
// Adds them, through the setter, to a state that has the chunks before it, and leaves its log empty. It
// trusts nothing.
bool unpack_state_chunk(const Packed *chunk, State *state, Error *error);
