// Why a goal has no plan.
#pragma once
#include "server/planner/internal.h"

// Grounds the goal to find out why it has no plan. If that is a need which nothing meets, it sets the
// result's reason and chain and returns true. For an author it may set them in other cases too.
bool planner_explain(Planner *planner, const PlanRequest *request, PlanResult *result);
// Right after that has returned true: adds what could change it.
void planner_collect_obstacles(Planner *planner, const PlanRequest *request, Reads *reads);
// Sets the reason and chain of a goal that the explorer has ruled out.
void planner_explain_explored(Planner *planner, const PlanRequest *request, Explorer *explorer,
                              PlanResult *result);

// Grounds the goal as thoroughly as it can, and finds what the relaxed task reaches. False if it is refused.
bool planner_relax(Planner *planner, const PlanRequest *request);
// The fact that most keeps the rule from applying; FACT_ALWAYS if none does.
uint32_t inference_obstacle(const Relaxer *relaxer, const Inference *rule);
// Whether its step would have met the test, and got as far as that of `best`, which may be NULL.
bool miss_is_better(Grounder *grounder, TermId test, const Miss *miss, const Miss *best);
// The ways in which the variable must move for the term to rise; STILL if that does not read it.
Direction term_pull(const Grounder *grounder, TermId term, uint32_t variable);
