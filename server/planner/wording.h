// Needs in words. All texts are in the planner's `results`.
#pragma once

#include "server/planner/internal.h"

// Takes what has been written to the planner's `text`.
const char *planner_take_text(Planner *planner);
// For a need of the planner's latest grounding.
const char *need_text(Planner *planner, const PlanRequest *request, const Need *need);
// Sets the result's chain and reason from the planner's `chain`, whose entities are these symbols.
void planner_word_chain(Planner *planner, const PlanRequest *request, const Symbols *symbols,
                        bool is_circular, PlanResult *result);
