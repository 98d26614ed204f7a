// The phases of a search, and what they share.
#pragma once
#include "server/planner/search/search.h"

// Memory for so many is there from the start.
enum { FEW_NODES = 128 };

static inline Valuation valuation_of(Search *search, const uint64_t *state) {
  return (Valuation){search->task->terms, search->values.items, state, &search->operations,
                     search->task->terrain};
}

static inline uint64_t work_so_far(Search *search) {
  search->work += search->operations / OPERATIONS_PER_UNIT;
  search->operations %= OPERATIONS_PER_UNIT;
  return search->work;
}

static inline bool must_pause(Search *search) {
  return work_so_far(search) >= search->pause || search->nodes.all.count >= MAX_NODES;
}

// No step but the last may make `while` false.
static inline bool may_go_on(const Search *search, const Valuation *valuation) {
  return search->task->during == TERM_TRUE || term_value(valuation, search->task->during);
}

static inline bool move_applies(const Search *search, uint32_t move, const Valuation *valuation) {
  return !search->is_barred.items[move] && test_holds(&search->task->moves.items[move].needs, valuation);
}

// The node that the move leads to. There must be room for it.
static inline uint32_t node_after(Search *search, uint32_t move, const Valuation *before) {
  task_apply(search->task, &search->task->moves.items[move], before, nodes_draft(&search->nodes));
  return nodes_intern(&search->nodes);
}

static inline int64_t move_cost(const Search *search, uint32_t move, const Valuation *before) {
  return term_value(before, search->task->moves.items[move].cost);
}

// search.c
// Leaves only the start, as ROOT_NODE.
void plant_root(Search *search);
// Fills `applicable`, makes room for as many nodes, and gives the node's state.
Valuation open_node(Search *search, uint32_t node);
// The node of the draft, to which the move leads; that becomes the way to it unless it has a cheaper one.
uint32_t node_reached(Search *search, uint32_t parent, uint32_t move);
// Makes the way to the node the plan.
void trace_plan(Search *search, uint32_t last);
// Writes the facts that hold to `facts`, which has room for one more than all, and counts them.
uint32_t facts_that_hold(Search *search, const Valuation *valuation, uint32_t *facts);

// Each of these gives PLAN_UNFINISHED when it must pause; the blind one, when it gives up.
PlanStatus search_blindly(Search *search);
PlanStatus search_astar(Search *search);
PlanStatus search_greedily(Search *search);
PlanStatus search_shallowly(Search *search);
// Makes the plan cheaper by dropping steps.
void polish_plan(Search *search);

void blind_reserve(Search *search);
void greedy_free(Greedy *greedy);
