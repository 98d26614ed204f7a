// Applies patches, the parts of snapshots and deltas, to a State.
#pragma once
#include "proto/model/state.h"
#include "proto/wire/pack.h"

// Start with {.state = state_new(schema)}, and start anew for each snapshot.
typedef struct Mirror {
  State *state;
  Map ids;           // by slot, where the two differ
  Map known_by_name; // has the entities that are not in sight
} Mirror;

// Logs what it changes; call state_settle before each delta. It trusts nothing, but a patch that it
// refuses may have been applied in part.
bool mirror_apply(Mirror *mirror, const Packed *patch, Error *error);
Acquaintance mirror_acquaintance(const Mirror *mirror, Entity entity);
// Frees the state too, unless that was set to NULL.
void mirror_free(Mirror *mirror);
