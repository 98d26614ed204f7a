// Makes the entities that record deeds, and removes those that nobody remembers.
#pragma once
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

// Where the entity is, as a deed's `where` has it.
Value deed_place_of(const Sim *sim, Entity entity);
// For a step that is about to be done: appends a deed of each kind that records its action.
void deeds_record(Sim *sim, Entity actor, const Step *step, Entities *out);
// Gives a new deed its `time`, and the `where` of the entity whose effect makes it.
void deed_date(Sim *sim, const Record *deed);
// Fills in its kind's title, unless it has one.
void deed_entitle(Sim *sim, const Record *deed);

// Does that for those that the world's files name.
void deeds_begin(Sim *sim);
void deeds_notice(Sim *sim, const Record *record, const Change *change);
void deeds_advance(Sim *sim);
void deeds_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
