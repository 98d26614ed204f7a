// Why a goal has no plan.
#pragma once
#include "server/planner/internal.h"

// Grounds the goal to find out why it has no plan. If that is a need which nothing meets, it sets the
// result's reason and chain and returns true.
bool planner_explain(Planner *planner, const PlanRequest *request, PlanResult *result);
// Right after that has returned true: adds what could change it.
void planner_collect_obstacles(Planner *planner, const PlanRequest *request, Reads *reads);
// Sets the reason and chain of a goal that the explorer has ruled out.
void planner_explain_explored(Planner *planner, const PlanRequest *request, Explorer *explorer,
                              PlanResult *result);
