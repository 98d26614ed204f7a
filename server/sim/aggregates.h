// Sums and counts over a kind, kept up as its members change, so that a crowd that reads them stays linear.
#pragma once
#include "server/sim/evaluate.h"

// The value of an EXPR_SUM, EXPR_ANY or EXPR_ALL, or false if that one is not kept. Safe from workers.
bool aggregates_lookup(Scope *scope, const Expr *aggregate, Value *out);

Aggregates *aggregates_new(Sim *sim);
void aggregates_free(Aggregates *aggregates);
void aggregates_notice(Sim *sim, const Record *record, const Change *change);
// Called whenever writing pauses, and last in a tick. Until then lookups fail. Cheap if nothing is to do.
void aggregates_refresh(Sim *sim);
// Called last in restoring a session. Counts everything anew, and wakes nobody.
void aggregates_restore(Sim *sim);
