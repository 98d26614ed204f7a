// Needs in words.
#pragma once
#include "server/planner/internal.h"

// For a need of the planner's latest grounding; in `results`.
const char *need_text(Planner *planner, const PlanRequest *request, const Need *need);
