// Who may read a step's narration. A viewer of NONE is a spectator.
#pragma once

#include "server/sim/actions.h"

// Whether it is hidden or in something hidden, and was so before the change of this index in the tick's log.
bool stayed_secret(const State *state, Entity entity, uint32_t first_change);
// Appends those of the entities that the text names, once it is filled in, which have stayed secret.
void list_secret_names(Scope *scope, const Prose *prose, uint32_t first_change, Entities *out);
bool may_know_all(const Sim *sim, Entity viewer, const Entities *entities);
