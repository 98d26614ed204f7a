// How a horizon is widened, by what it has left out.
#pragma once

#include "server/planner/ground/grounder.h"

static inline Horizon first_horizon(uint32_t most_listed) {
  return (Horizon){most_listed, .nearest = 1, .ways = FIRST_WAYS, .unborn = FIRST_UNBORN};
}

// Whether a search that takes long had better give way to one with a wider horizon.
bool horizon_is_narrow(const Horizon *horizon, Omissions omissions);
// Before a search: one who has to open something to get at the nearest may do better with the next. Tells
// whether it has been widened for that.
bool horizon_weigh_more(Horizon *horizon, Omissions omissions);
// After a search without a plan. `is_ruled_out` says that even the relaxed task has none. False if widening
// cannot help.
bool horizon_widen(Horizon *horizon, Omissions omissions, bool is_ruled_out);
// For one that cannot be widened: the limit that keeps it from telling that there is no plan, or NULL.
const char *horizon_limit(const Horizon *horizon, Omissions omissions);
