// Sums and counts over a kind, kept up as its members change, so that a crowd that reads them stays linear.
#pragma once
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

// The value of an aggregate over a kind, or false if that one is not kept. Safe from workers.
bool aggregates_lookup(Scope *scope, const Expr *aggregate, Value *out);

void aggregates_open(Sim *sim);
void aggregates_close(Sim *sim);
void aggregates_notice(Sim *sim, const Record *record, const Change *change);
// Called whenever writing pauses, and last in a tick. Until then lookups fail. Cheap if nothing is to do.
void aggregates_refresh(Sim *sim);
// Called before so many entities read a state that holds still meanwhile.
void aggregates_expect_readers(Sim *sim, uint32_t count);
// For the draft of a session under an edited world: counts now what will not have to be counted again unless
// it changes.
void aggregates_count_ahead(Sim *sim);
// Lookups fail, and nothing is counted, until they are restored.
void aggregates_hold(Sim *sim);
// Counts everything else anew and sets the watches, which keyframes leave out. Wakes nobody.
void aggregates_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
