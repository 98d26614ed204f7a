// For an author: all the routes to a goal that are blocked, and not only the one that lacks least.
#pragma once
#include "server/planner/impasses.h"

// A need of a step that the grounder gave up on because of another need.
typedef struct FurtherNeed {
  const ChainLink *earlier;
  Step step;
  uint32_t bound;
  const Condition *condition;
} FurtherNeed;

typedef struct RouteEnd RouteEnd;

typedef struct RouteFinder {
  Planner *grounding; // its own, which leaves that of the request as it is
  NeedWriter writer;
  Impasses impasses;
  uint64_t work_left;
  ARRAY(FurtherNeed) further;
  Map listed;      // those
  RouteEnd *ends;  // by fact of the latest grounding
  uint32_t *depth; // by fact: from 1 while the route leads through it, else 0
  uint32_t length; // of that route
} RouteFinder;

// Right after the planner has found no plan. Sets the result's reason and chain, if it finds a cause.
bool planner_diagnose(Planner *planner, const PlanRequest *request, PlanResult *result);
// Adds those routes to more of the variable that are blocked.
void routes_follow_supply(RouteFinder *finder, const ChainLink *link, uint32_t variable);

// shortages.c. For a goal whose needs can each be met, as far as the relaxed task can tell.
void shortages_find(RouteFinder *finder);
