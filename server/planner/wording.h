// Needs in words. All texts are in the planner's `results`.
#pragma once

#include "server/planner/internal.h"

// Takes what has been written to the planner's `text`.
const char *planner_take_text(Planner *planner);
// For a need of the planner's latest grounding, as its author wrote it.
const char *need_text(Planner *planner, const PlanRequest *request, const Need *need);
// For a need of the planner's latest grounding of these steps, which fails at the step of that index, or with
// their number, at the goal.
const char *planner_word_flaw(Planner *planner, const PlanRequest *request, Steps steps, uint32_t index,
                              const Need *need, Factors *factors);
// Sets the result's chain, reason and impasse from the planner's `chain`, whose entities are these symbols.
void planner_word_chain(Planner *planner, const PlanRequest *request, const Symbols *symbols,
                        bool is_circular, PlanResult *result);
