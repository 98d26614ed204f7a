// One worker's Planner, as the files of this folder see it.
#pragma once
#include "server/planner/explore/explorer.h"
#include "server/planner/horizon.h"
#include "server/planner/search/search.h"

enum { MOST_QUOTA = 1 << 20 };

typedef enum PlanningStage { PLANNING_WHOLE, PLANNING_EXPLORES, PLANNING_LOCAL } PlanningStage;

struct Planning {
  Horizon horizon;
  Exploration exploration;
  PlanningStage stage;
  uint32_t round;
  uint64_t spent;
  uint64_t grounding_allowance; // after a grounding has had to be put off
  Entities relevant;
  Entities routes;    // see WorldQuery
  bool has_many_ways; // the whole world has, to try them all
  bool is_too_large;  // the whole world is, to ground
  bool is_explored;   // exploring further brings nothing new
  bool is_partial;    // `relevant` serves only those parts of the goal that are within reach
  // What is under way, if anything. They are the planner's until the planning pauses.
  Explorer *explorer;
  Search *search;
  Reads reads; // of earlier calls
};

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
  Explorer *explorer; // NULL until it is needed
  UnmetNeeds chain;
  Factors factors; // at the root of that
  ARRAY(Step) steps;
  Values values;
  Buffer text;
  Arena results;
};

static inline uint64_t request_limit(const PlanRequest *request) {
  return request->limit ? request->limit : PLAN_WORK_LIMIT;
}

// task_cache.c. All but the last two take the horizon from the planner's grounder.
// The most work that one grounding may take.
uint64_t grounding_limit(const PlanRequest *request);
// Begins a world query, and grounds the goal. False if that was refused.
bool planner_ground(Planner *planner, const PlanRequest *request, Breadth breadth, uint64_t most_work,
                    Reads *reads);
// The same for a world query that has begun.
bool planner_ground_queried(Planner *planner, const PlanRequest *request, Breadth breadth,
                            uint64_t most_work);
// A task for the request, though it be refused, with the world query as it stands after asking its questions.
// The planner owns it.
Task *planner_general_task(Planner *planner, const PlanRequest *request);
Task *planner_present_task(Planner *planner, const PlanRequest *request, Breadth breadth, uint64_t most_work,
                           Reads *reads);
// Grounds only these steps of the goal.
bool planner_ground_steps(Planner *planner, const PlanRequest *request, Steps steps, Reads *reads);
// Takes a task out of the planner's hands.
void planner_release(Planner *planner, const Task *task);

// planner.c
// Sets the problem of the planner's search.
void planner_pose(Planner *planner, const PlanRequest *request, const Task *task);
PlanResult planner_result(Planner *planner, const Search *search, PlanStatus status, const Symbols *symbols);
// Adds what the posed task has read, but for what was added as it was grounded.
void planner_collect_reads(Planner *planner, const PlanRequest *request, const Task *task, Reads *reads);
Explorer *planner_explorer(Planner *planner);
// Gives the planning's explorer to the planner, with which it lasts until it is next used.
void planning_drop_explorer(Planner *planner, Planning *planning);

// widening.c
Planning planning_of(const Planner *planner, const PlanRequest *request);
PlanResult planning_run(Planner *planner, const PlanRequest *request, Planning *planning, uint64_t allowance,
                        Reads *reads);
