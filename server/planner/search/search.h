// One search of one task from one state. It reads nothing else, and can stop between any two expansions.
#pragma once
#include "server/planner/search/heap.h"
#include "server/planner/search/nodes.h"
#include "server/planner/task/task.h"

typedef ARRAY(uint32_t) Moves;

// `optimal` goes through the first two, `greedy` is the third, and `auto` takes all three until one answers.
typedef enum SearchPhase { PHASE_BLIND, PHASE_ASTAR, PHASE_GREEDY, PHASE_SHALLOW } SearchPhase;

typedef struct Search Search;
typedef struct Blind Blind;
typedef struct LmCut LmCut;
typedef struct Greedy Greedy;
typedef struct Lookahead Lookahead;
typedef struct RelaxedPlan RelaxedPlan;

struct Search {
  // The problem.
  const Task *task;
  Task *own_task; // the same, once the search has been set aside
  SearchMode mode;
  uint64_t limit;
  Symbols symbols; // of a search that has been set aside
  Values values;   // by variable, at the start
  ARRAY(uint64_t) start;
  Moves barred;       // the moves that are set aside, then those whose guards fail
  uint32_t set_aside; // how many the former are

  // Its progress.
  SearchPhase phase;
  bool has_begun; // that phase
  uint64_t work;
  uint64_t operations; // in terms that were evaluated, and not yet counted as work
  uint64_t pause;      // the work at which to stop for now
  uint64_t phase_end;  // and that at which `auto` settles for a good plan
  uint64_t expanded;
  ARRAY(bool) is_barred;
  Moves settled; // the facts that hold in every state
  Nodes nodes;
  Heap open;
  Moves applicable;
  Blind *blind;
  LmCut *lm_cut;
  Greedy *greedy;
  Lookahead *lookahead;
  RelaxedPlan *relaxed_plan;

  // Its answer.
  Moves plan;
  int64_t cost;
  bool optimal;
};

Search *search_new(void);
void search_free(Search *search);
// The task, mode, limit and values are set, and `barred` holds the moves that are set aside. Packs the start.
void search_pose(Search *search);
// Gets hold of the memory that a short search of the problem takes.
void search_reserve(Search *search);
// Forgets all progress.
void search_rewind(Search *search);
// Works until it has an answer or `work` has reached `pause`.
PlanStatus search_run(Search *search, uint64_t pause);
