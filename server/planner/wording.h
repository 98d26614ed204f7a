// Needs in words. All texts are in the planner's `results`.
#pragma once

#include "server/planner/internal.h"

typedef struct NeedWriter {
  Planner *planner; // which keeps the texts
  const PlanRequest *request;
  const Symbols *symbols; // of the grounding that the needs come from
} NeedWriter;

// A link of a chain, as in `bake needs dough >= 1`.
typedef struct ChainLink {
  const struct ChainLink *earlier; // NULL for the goal's
  UnmetNeed unmet;
  const char *step; // or the goal
  const char *need;
} ChainLink;

// Takes what has been written to the planner's `text`.
const char *planner_take_text(Planner *planner);
// For a need of the planner's latest grounding, as its author wrote it.
const char *need_text(Planner *planner, const PlanRequest *request, const Need *need);
// For a need of the planner's latest grounding of these steps, which fails at the step of that index, or with
// their number, at the goal.
const char *planner_word_flaw(Planner *planner, const PlanRequest *request, Steps steps, uint32_t index,
                              const Need *need, Factors *factors);

// One that says the same as the earlier one takes its place.
const ChainLink *link_after(const NeedWriter *writer, const ChainLink *earlier, UnmetNeed unmet);
Scope scope_of_link(const NeedWriter *writer, const UnmetNeed *link);
// The parameter for which the link has no value, if that is what it lacks.
const Parameter *lacking_parameter(const UnmetNeed *link);
// The need as its author wrote it, if all that it names has a value; else NULL.
const Expr *bound_need(const UnmetNeed *link);
// Whether it is `X out of the way`.
bool is_of_barrier(const Need *need);
// Adds the facts that keep the link's need from being met.
void add_root_factors(const NeedWriter *writer, const ChainLink *root, Factors *factors);
