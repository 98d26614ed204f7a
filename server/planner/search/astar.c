// A* (Hart, Nilsson and Raphael, 1968) with LM-cut, for the cheapest plan. Evaluation is lazy: a node waits
// in the open list with the landmarks that it inherits, and gets its own estimate only when it comes first.
#include "server/planner/search/lm_cut.h"
#include "server/planner/search/phases.h"

enum { NOT_ESTIMATED = -1, ESTIMATE_BITS = 20 };
// `auto` gives up at once if its work would not last for this many estimates like the first.
enum { FEWEST_ESTIMATES = 24 };
// Where only one move is promising there is nothing to choose, so an estimate is put off, up to this often.
enum { MOST_TRUST = 8 };

static uint64_t open_key(const SearchNode *node) {
  uint64_t total = LESSER((uint64_t)(node->cost + node->estimate), UINT64_MAX >> ESTIMATE_BITS);
  return total << ESTIMATE_BITS | LESSER((uint64_t)node->estimate, (1U << ESTIMATE_BITS) - 1);
}

static void push(Search *search, uint32_t index) {
  const SearchNode *node = &search->nodes.all.items[index];
  heap_push(&search->open, (HeapEntry){open_key(node), index, (uint32_t)node->cost});
}

static void expand(Search *search, uint32_t parent) {
  Valuation before = open_node(search, parent);
  int64_t inherited;
  const int32_t *savings = lm_cut_savings(search, parent, &inherited);
  SearchNode *nodes = search->nodes.all.items;
  search->expanded++;
  search->work += search->applicable.count * (uint64_t)(2 + search->task->width / 8);
  SearchNode *promising = NULL;
  uint32_t promising_count = 0;
  EACH(move, search->applicable) {
    int64_t price = move_cost(search, *move, &before);
    uint32_t index = node_after(search, *move, &before);
    SearchNode *node = &nodes[index];
    if (node->cost <= nodes[parent].cost + price || node->estimate == DEAD_END)
      continue;
    if (node->cost == DEAD_END)
      node->note_count = (uint32_t)NOT_ESTIMATED;
    node->cost = nodes[parent].cost + price;
    node->parent = parent;
    node->move = *move;
    node->estimate =
        GREATER(node->estimate, GREATER(inherited - savings[*move], nodes[parent].estimate - price));
    node->trust = 0;
    push(search, index);
    if (node->estimate + price == nodes[parent].estimate) {
      promising = price ? node : NULL;
      promising_count++;
    }
  }
  if (promising && promising_count == 1 && nodes[parent].trust < MOST_TRUST)
    promising->trust = nodes[parent].trust + 1;
}

// Whether it is still the node's turn afterwards.
static bool estimate(Search *search, uint32_t index) {
  SearchNode *node = &search->nodes.all.items[index];
  if (node->trust) {
    lm_cut_inherit(search, index);
    return true;
  }
  int64_t estimate = lm_cut_estimate(search, index);
  if (estimate <= node->estimate)
    return true;
  node->estimate = estimate;
  if (estimate != DEAD_END)
    push(search, index);
  return false;
}

PlanStatus search_astar(Search *search) {
  if (!search->has_begun) {
    search->has_begun = true;
    lm_cut_begin(search);
    // Before any pause, so that a need which nothing meets is told at once.
    uint64_t end = search->phase_end;
    if (end != UINT64_MAX)
      search->phase_end = search->work + (end - search->work) / FEWEST_ESTIMATES;
    if (estimate(search, ROOT_NODE))
      push(search, ROOT_NODE);
    if (search->work < search->phase_end)
      search->phase_end = end;
    search->pause = LESSER(search->pause, search->phase_end);
  }
  while (search->open.count) {
    if (must_pause(search))
      return PLAN_UNFINISHED;
    HeapEntry entry = heap_pop(&search->open);
    SearchNode *node = &search->nodes.all.items[entry.item];
    search->work++;
    if (entry.detail != (uint32_t)node->cost || node->estimate == DEAD_END)
      continue;
    Valuation valuation = valuation_of(search, nodes_state(&search->nodes, entry.item));
    if (test_holds(&search->task->want, &valuation)) {
      trace_plan(search, entry.item);
      search->optimal = true;
      return PLAN_FOUND;
    }
    if (entry.item != ROOT_NODE && !may_go_on(search, &valuation))
      continue;
    if (node->note_count != (uint32_t)NOT_ESTIMATED || estimate(search, entry.item))
      expand(search, entry.item);
  }
  return PLAN_IMPOSSIBLE;
}
