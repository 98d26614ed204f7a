// Depth first to the goal's `depth`, for the line that leaves least to do for what it costs.
#include "server/planner/search/phases.h"
#include "server/planner/search/relaxed_plan.h"

// What is left counts double, so that a line which gets on beats one which stops early.
enum { EAGERNESS = 2 };
// With the goal further off than the depth, after this much work it skips lines that start worse than the
// best so far.
enum { THOROUGH_WORK = 2000 };
enum { MAX_DEPTH = 64, SHALLOW_SHARE = 64 }; // it may do this fraction of the work of another search

typedef struct Dive {
  Search *search;
  uint32_t depth;
  int64_t premium; // on each step that counts towards the goal itself: what can be finished is not put off
  uint64_t thorough_until; // the work up to which lines are cut off by their cost alone
  uint32_t best;           // ROOT_NODE until a line helps
  int64_t best_score;
  bool best_is_goal;
} Dive;

// A node's `note_count` says whether the way to the goal seems spoiled there.
static void estimate(const Dive *dive, SearchNode *node, const Valuation *valuation) {
  Search *search = dive->search;
  if (search->task->goal->estimate) {
    node->estimate = term_value(valuation, search->task->estimate);
    return;
  }
  RelaxedCost total = relaxed_plan_extract(search, valuation, false);
  node->estimate = total.cost + dive->premium * total.goal_steps;
  node->note_count = total.is_spoiled;
}

static int64_t score_of(const SearchNode *node) {
  return node->cost + EAGERNESS * node->estimate + ((int64_t)node->note_count << 60);
}

static bool is_cut_off(const Dive *dive, const SearchNode *node) {
  if (dive->best_is_goal)
    return node->cost >= dive->best_score;
  return dive->search->work >= dive->thorough_until && dive->best != ROOT_NODE &&
         score_of(node) > dive->best_score;
}

// A node's notes are the depth at which it was reached. Tells whether it is worth going on from.
static bool visit(Dive *dive, uint32_t index, SearchNode reached) {
  Search *search = dive->search;
  SearchNode *node = &search->nodes.all.items[index];
  Valuation valuation = valuation_of(search, nodes_state(&search->nodes, index));
  bool is_new = node->cost == DEAD_END;
  if (reached.cost > node->cost || (reached.cost == node->cost && reached.notes >= node->notes))
    return false;
  reached.estimate = node->estimate;
  reached.note_count = node->note_count;
  *node = reached;
  if (test_holds(&search->task->want, &valuation)) {
    if (!dive->best_is_goal || node->cost < dive->best_score)
      *dive = (Dive){search, dive->depth, dive->premium, dive->thorough_until, index, node->cost, true};
    return false;
  }
  if (!may_go_on(search, &valuation))
    return false;
  if (is_new && !dive->best_is_goal)
    estimate(dive, node, &valuation);
  bool helps = node->estimate < search->nodes.all.items[ROOT_NODE].estimate;
  if (helps && !dive->best_is_goal && score_of(node) < dive->best_score) {
    dive->best = index;
    dive->best_score = score_of(node);
  }
  return node->notes < dive->depth;
}

// Once the first steps have been tried: whether there is only one, or the best builds up a quantity that is
// wanted. Looking further would then only put the same work in another order. Any other step, such as a walk,
// might be undone by the next search if both were hasty.
static bool is_choice_plain(const Dive *dive) {
  const Search *search = dive->search;
  const Relaxed *relaxed = &search->task->relaxed;
  if (search->applicable.count == 1)
    return true;
  if (dive->best == ROOT_NODE || search->task->goal->estimate)
    return false;
  Range rules = relaxed->rules_by_move.items[search->nodes.all.items[dive->best].move];
  for (uint32_t i = rules.first; i < rules.first + rules.count; i++)
    if (relaxed->rules.items[i].gain != NO_INDEX)
      return true;
  return false;
}

// `open` is a stack here, with each node's successors in order of promise.
static void descend(Dive *dive, uint32_t parent, uint32_t depth) {
  Search *search = dive->search;
  Valuation before = open_node(search, parent);
  uint32_t first = search->open.count;
  ARRAY_RESERVE(search->open, first + search->applicable.count);
  search->expanded++;
  search->work += 2 * (uint64_t)search->applicable.count;
  EACH(move, search->applicable) {
    int64_t cost = search->nodes.all.items[parent].cost + move_cost(search, *move, &before);
    uint32_t index = node_after(search, *move, &before);
    if (!visit(dive, index, (SearchNode){cost, .parent = parent, .move = *move, .notes = depth + 1}))
      continue;
    HeapEntry entry = {(uint64_t)score_of(&search->nodes.all.items[index]) + INT64_MAX, .item = index};
    uint32_t at = search->open.count++;
    for (; at > first && search->open.items[at - 1].key > entry.key; at--)
      search->open.items[at] = search->open.items[at - 1];
    search->open.items[at] = entry;
  }
  if (!depth && dive->thorough_until != UINT64_MAX && is_choice_plain(dive))
    dive->thorough_until = 0;
  for (uint32_t i = first; i < search->open.count && work_so_far(search) < search->pause; i++) {
    uint32_t index = search->open.items[i].item;
    const SearchNode *node = &search->nodes.all.items[index];
    if (node->parent == parent && !is_cut_off(dive, node))
      descend(dive, index, depth + 1);
  }
  search->open.count = first;
}

// It never pauses: a search that is made every tick settles for the best line that its share of work finds.
PlanStatus search_shallowly(Search *search) {
  const Task *task = search->task;
  Valuation start = valuation_of(search, search->start.items);
  if (test_holds(&task->want, &start))
    return PLAN_FOUND;
  Dive dive = {search, (uint32_t)LESSER(GREATER(task->goal->depth, 1), MAX_DEPTH), .best_score = INT64_MAX};
  SearchNode *root = &search->nodes.all.items[ROOT_NODE];
  if (task->goal->estimate) {
    estimate(&dive, root, &start);
    dive.thorough_until = THOROUGH_WORK;
  } else {
    relaxed_plan_begin(search, true, 0);
    bool is_reachable = relaxed_plan_choose(search, &start, false);
    RelaxedCost total = relaxed_plan_extract(search, &start, true);
    EACH(move, search->relaxed_plan->used)
      dive.premium = GREATER(dive.premium, search->relaxed_plan->weights[*move]);
    bool is_near = is_reachable && total.steps <= dive.depth;
    dive.thorough_until = is_near ? UINT64_MAX : THOROUGH_WORK;
    root->estimate = total.cost + dive.premium * total.goal_steps;
  }
  search->pause = search->limit / SHALLOW_SHARE;
  descend(&dive, ROOT_NODE, 0);
  if (dive.best == ROOT_NODE)
    return search->work < search->pause ? PLAN_IMPOSSIBLE : PLAN_TOO_HARD;
  trace_plan(search, dive.best);
  return PLAN_FOUND;
}
