// The FF heuristic (Hoffmann and Nebel, 2001): the size of a plan for the relaxed task estimates what is left
// to do.
//
// Each fact gets its cheapest supplier, and the plan is extracted backwards from the goal. Numbers are
// counted like a bill of materials: a move counts as often as it is needed to supply what the goal and the
// other moves use up.
#pragma once
#include "server/planner/search/search.h"

typedef struct RelaxedCost {
  int64_t cost;
  int64_t steps;
  int64_t goal_steps; // those that count towards the goal itself
  bool is_spoiled;    // it needs what held when the suppliers were chosen, and is gone for good
} RelaxedCost;

struct RelaxedPlan {
  Arena arena;
  // By move, after one entry for the rules that have none.
  int32_t *weights;
  int32_t *times; // in the latest relaxed plan
  // By rule.
  struct RuleProgress *fresh;
  struct RuleProgress *progress;
  // By fact.
  int32_t *costs;
  int32_t *suppliers; // the rule that gives it most cheaply, or NO_INDEX
  uint32_t *marks;
  struct Stock *stocks;
  uint32_t *queue; // begins with those that hold
  uint32_t holding;
  uint32_t *rule_marks;

  int32_t unit; // what a move weighs on average
  uint32_t mark;
  Moves used;  // the moves of the latest relaxed plan
  Moves order; // and their rules, each after those that it needs; kept only where the suppliers were chosen
  Moves short_supplies;
  const Task *task;
  Valuation valuation;
  Valuation where_supplied; // the state for which the suppliers were chosen, which must not have moved
  bool is_where_supplied;
  RelaxedCost total;
  uint32_t touched;
};

// A move weighs 1, and with `by_cost` also what it costs at the start. A `shuffle` other than 0 varies that.
void relaxed_plan_begin(Search *search, bool by_cost, uint32_t shuffle);
void relaxed_plan_free(RelaxedPlan *relaxed_plan);
// Chooses the suppliers for a state, and tells whether the goal is within reach. Unless `only_there`,
// they will do for states near it too.
bool relaxed_plan_choose(Search *search, const Valuation *valuation, bool only_there);
// With the suppliers as last chosen, for that state or for one near it. Leaves out what they cannot reach.
RelaxedCost relaxed_plan_extract(Search *search, const Valuation *valuation, bool is_where_supplied);
