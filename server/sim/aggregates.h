// Sums and counts over a kind, kept up as its members change, so that a crowd that reads them stays linear.
#pragma once
#include "server/sim/earlier.h"
#include "server/sim/wakeups.h"

// The value of an EXPR_SUM, EXPR_ANY or EXPR_ALL, or false if that one is not kept. Safe from workers.
bool aggregates_lookup(Scope *scope, const Expr *aggregate, Value *out);

void aggregates_open(Sim *sim);
void aggregates_close(Sim *sim);
void aggregates_notice(Sim *sim, const Record *record, const Change *change);
// Called whenever writing pauses, and last in a tick. Until then lookups fail. Cheap if nothing is to do.
void aggregates_refresh(Sim *sim);
// Counts everything anew, and wakes nobody.
void aggregates_restore(Sim *sim, const Packed *saved, const Earlier *earlier);
