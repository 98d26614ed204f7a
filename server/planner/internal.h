// One worker's Planner, as the files of this folder see it.
#pragma once
#include "server/planner/search/search.h"

// The general tasks of one goal, for actors in different circumstances, those in most use first.
typedef ARRAY(Task *) TaskCache;

struct Planner {
  const Domain *domain;
  WorldQuery query;
  Grounder grounder;
  Relaxer *relaxer;
  TaskCache *caches;  // by goal
  Task *present_task; // the latest that was not general
  Search *search;
  ARRAY(Step) steps;
  Values values;
  Buffer text;
  Arena results;
};

// Begins a world query, and grounds the goal, or only these steps of it. False if that was refused.
bool planner_ground(Planner *planner, const PlanRequest *request, Breadth breadth, Steps steps, Reads *reads);
// The same for a world query that has begun.
bool planner_ground_queried(Planner *planner, const Goal *goal, Breadth breadth, uint64_t limit);
// The task for a request, with the world query as it stands after asking its questions. The planner owns it.
Task *planner_task(Planner *planner, const PlanRequest *request);
// Likewise, but a general one though it be refused, or one that is made for the present.
Task *planner_general_task(Planner *planner, const PlanRequest *request);
Task *planner_present_task(Planner *planner, const PlanRequest *request, Breadth breadth);
// Takes a task that one of those gave out of the planner's hands.
void planner_release(Planner *planner, const Task *task);
// Sets the problem of the planner's search.
void planner_pose(Planner *planner, const PlanRequest *request, const Task *task);
// Sets the result's reason, and adds the work of finding it. If that is a need which nothing meets, it also
// gives `reads` what could change that, and returns true.
bool planner_explain(Planner *planner, const PlanRequest *request, PlanResult *result, Reads *reads);

static inline uint64_t request_limit(const PlanRequest *request) {
  return request->limit ? request->limit : PLAN_WORK_LIMIT;
}
