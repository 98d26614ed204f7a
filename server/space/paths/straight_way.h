// Most ways are a straight line, which needs no search.
#pragma once
#include "server/space/paths/steps.h"

// The straight line, if nothing on it blocks or costs extra: then no way is cheaper. Returns its cost, or -1
// with the steps left empty. `steps` may be NULL if nothing is avoided.
int32_t straight_way(Tolls *tolls, Value from, Aim aim, RouteSteps *steps);
