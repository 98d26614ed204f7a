// Puts back the steps of a keyframe (save.c), or of a live session under its edited world (carry.c). These
// are called in this order.
#pragma once
#include "server/actions/activity.h"

// Makes one like that, without its claims. NULL if it cannot go on. Under an edited world its expectations
// are formed anew; otherwise it has none yet.
Activity *activity_resume(Sim *sim, const Activity *old, bool is_edited);
// Under an edited world: lets a change still count from the step's start. `name` is the old field's or
// kind's.
void expectation_count_on(const Sim *sim, Activity *activity, Expectation old, const char *name,
                          const Earlier *earlier);
void invitation_resume(Sim *sim, Entity inviter);
// Drops each step for two whose other half is gone, and files the others' ids.
void activities_check_partners(Sim *sim);
void claim_resume(Sim *sim, Entity actor, Entity thing);
// Under an edited world, for each who had a step, in order of creation: sets again what wake-ups and `doing`
// have lost. The next tick checks the needs of a running step. Those who have yet to set out take turns, and
// `waiting` counts them.
void activity_adopt(Sim *sim, Entity actor, uint32_t *waiting);

// Of the field or kind that it is about.
static inline const char *expectation_name(const Sim *sim, const Expectation *expectation) {
  const Schema *schema = sim->world->schema;
  return expectation->test == TEST_SPAWNED ? schema->kinds.items[expectation->about]->name
                                           : schema->fields.items[expectation->about]->name;
}
