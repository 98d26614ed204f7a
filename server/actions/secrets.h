// Who may learn of a step, and read its narration. A viewer of NONE is a spectator.
#pragma once

#include "server/actions/actions.h"

bool may_know_step(const Sim *sim, Entity viewer, Entity actor, const Step *step);
// Whether one who sees the actor can make out all that the step is about, and so may remember it.
bool makes_out_step(const Sim *sim, Entity onlooker, Entity actor, const Step *step);
// Whether the expression names and reads only what the viewer is allowed to see.
bool may_know_expr(Scope *scope, Entity viewer, const Expr *expr);
// A player with a mind who sets out for something out of sight learns nothing of it before arriving.
bool need_waits_for_arrival(Scope *scope, const Action *action, const Condition *need);
// A bit for each variable of the step that is a hidden entity, or gives a secret away.
uint32_t hidden_variables(const Sim *sim, Entity actor, const Step *step);
// Whether it is hidden or in something hidden, and was so before the change of this index in the tick's log.
bool stayed_secret(const State *state, Entity entity, uint32_t first_change);
// Appends those of the entities that the text names, once it is filled in, which have stayed secret.
void list_secret_names(Scope *scope, const Prose *prose, uint32_t first_change, Entities *out);
bool may_know_all(const Sim *sim, Entity viewer, const Entities *entities);
