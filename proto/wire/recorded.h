// State and events with nothing left out, as a recording keeps them: every language, the engine's
// fields, audiences and ids. Each is one msgpack value that depends on no slot or text number, so a
// delta applies to any state that equals the one before it, however that was reached.
#pragma once
#include "proto/model/event.h"
#include "proto/wire/pack.h"

// Scratch memory, kept from call to call. One serves any number of states, on one thread at a time.
typedef struct StatePacker StatePacker;
StatePacker *state_packer_new(void);
void state_packer_free(StatePacker *packer);

// Packs the net effect of `state->changes`, as a list of CHANGES_ITEMS and then `more`, which the caller
// appends. If there is neither, it appends nothing and returns false.
enum { CHANGES_ITEMS = 2 };
bool pack_changes(StatePacker *packer, Buffer *out, const State *state, size_t more);
// The same for the entities up to `last` alone, and nil if none of those has changed.
void pack_changes_up_to(StatePacker *packer, Buffer *out, const State *state, Entity last);
// Applies changes, through the setter, to the settled state that they followed. An entity that came and went
// within the tick does so again. Also fills a new State from a keyframe of any format.
bool unpack_state(const Packed *packed, State *state, Error *error);

void pack_events(Buffer *out, const Event *events, uint32_t count, uint32_t language_count);
// Adds them to `events`, with all that they point to in its arena. Skips types that it does not know.
bool unpack_events(const Packed *packed, Events *events, uint32_t language_count, Error *error);
