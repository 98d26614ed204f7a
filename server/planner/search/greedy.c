// Greedy best-first search with deferred evaluation and preferred moves, as in LAMA (Richter and Westphal,
// 2010). A state is estimated only when its turn comes, and its relaxed plan is then followed as far as it
// goes. Turns alternate between the states that seem nearest and those that make a fact true for the first
// time (novelty; Lipovetzky and Geffner, 2017), which gets across plateaus.
#include "server/planner/search/lookahead.h"
#include "server/planner/search/phases.h"
#include "server/planner/search/relaxed_plan.h"

enum { NOVELTY_BITS = 18, NO_NODE = MAX_NODES * 2 };
// After progress the preferred moves have this many turns alone; estimates this close count as alike.
enum { BOOST = 40, STAGE_WIDTH = 4, PATIENCE = 4 };
// Once there is a plan, it tries for a cheaper one with this much work and as much again as the task took to
// make. `auto`, which has spent some already, takes half of the latter.
enum { RETRY_WORK = 3000 };

// An entry is a node and the first of its notes that is still to be tried.
typedef enum Queue { PREFERRED_NEAREST, PREFERRED_NOVEL, ALL_NOVEL, ALL_NEAREST, QUEUE_COUNT } Queue;

struct Greedy {
  Heap queues[QUEUE_COUNT];
  int64_t turns[QUEUE_COUNT];
  Moves successors;     // each node's notes: its moves, the preferred ones first, then NO_NODE after those
  ARRAY(bool) is_known; // by fact: whether it has held
  ARRAY(uint64_t) seen; // a bit for each fact at each stage of progress, hashed
  int64_t best;
  uint32_t fewest_unmet;
  uint32_t next;     // the node to go on from at once, or NO_NODE
  uint32_t patience; // how many more probes may follow each other without getting anywhere
  uint32_t serial;
  // Of the search as a whole; the rest is of one attempt.
  uint32_t attempt;
  uint64_t attempt_start;
  uint64_t end; // the work at which the cheapest plan so far will do
  Moves cheapest;
  int64_t cheapest_cost;
};

void greedy_free(Greedy *greedy) {
  if (!greedy)
    return;
  for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
    ARRAY_FREE(greedy->queues[queue]);
  ARRAY_FREE(greedy->successors);
  ARRAY_FREE(greedy->cheapest);
  ARRAY_FREE(greedy->is_known);
  ARRAY_FREE(greedy->seen);
  free(greedy);
}

typedef struct NodeStanding {
  int64_t estimate;
  uint32_t unmet;  // parts of the goal
  bool is_novel;   // it has a fact that no state of the same estimate and `unmet` had
  bool is_unheard; // or that no state at all had
} NodeStanding;

static NodeStanding standing_of(Search *search, const Valuation *valuation) {
  Greedy *greedy = search->greedy;
  const RelaxedPlan *relaxed_plan = search->relaxed_plan;
  const Relaxed *relaxed = &search->task->relaxed;
  NodeStanding standing = {.estimate = relaxed_plan_extract(search, valuation, true).cost};
  if (search->task->goal->estimate)
    standing.estimate = GREATER(term_value(valuation, search->task->estimate), 0);
  Range wants = relaxed->rules.items[GOAL_RULE].needs;
  for (uint32_t i = wants.first; i < wants.first + wants.count; i++)
    standing.unmet += relaxed_plan->costs[relaxed->links.items[i]] != 0;
  uint64_t stage = hash_combine(standing.unmet, (uint64_t)standing.estimate /
                                                    (uint64_t)(STAGE_WIDTH * search->relaxed_plan->unit));
  uint64_t last_bit = (uint64_t)greedy->seen.count * 64 - 1;
  for (uint32_t i = 0; i < relaxed_plan->holding; i++) {
    uint32_t fact = relaxed_plan->queue[i];
    uint64_t bit = (stage + fact) & last_bit;
    standing.is_novel |= !(greedy->seen.items[bit / 64] >> bit % 64 & 1);
    standing.is_unheard |= !greedy->is_known.items[fact];
    greedy->seen.items[bit / 64] |= (uint64_t)1 << bit % 64;
    greedy->is_known.items[fact] = true;
  }
  search->work += relaxed_plan->holding / 8;
  return standing;
}

static void enqueue(Search *search, uint32_t index, NodeStanding standing) {
  Greedy *greedy = search->greedy;
  uint32_t first = greedy->successors.count;
  for (int preferred = 1; preferred >= 0; preferred--) {
    uint32_t start = greedy->successors.count;
    EACH(move, search->applicable)
      if ((search->relaxed_plan->times[*move] > 0) == preferred)
        ARRAY_PUSH(greedy->successors, *move);
    bool has_any = greedy->successors.count > start;
    ARRAY_PUSH(greedy->successors, NO_NODE);
    if (!has_any)
      continue;
    uint64_t estimate = (uint64_t)LESSER(standing.estimate, (1 << 24) - 1);
    uint64_t nearest = estimate << 26 | greedy->serial;
    uint64_t novel =
        (uint64_t)!standing.is_novel << 63 | (uint64_t)LESSER(standing.unmet, 8191) << 50 | nearest;
    heap_push(&greedy->queues[preferred ? PREFERRED_NEAREST : ALL_NEAREST],
              (HeapEntry){nearest, index, start});
    heap_push(&greedy->queues[preferred ? PREFERRED_NOVEL : ALL_NOVEL], (HeapEntry){novel, index, start});
  }
  greedy->serial++;
  search->work += (greedy->successors.count - first) / 8 + 4;
}

// A node's `note_count` says whether it has had its turn.
static void expand(Search *search, uint32_t index) {
  Greedy *greedy = search->greedy;
  Valuation valuation = open_node(search, index);
  if (!relaxed_plan_choose(search, &valuation, true))
    return;
  NodeStanding standing = standing_of(search, &valuation);
  search->expanded++;
  bool is_progress = standing.estimate < greedy->best || standing.unmet < greedy->fewest_unmet;
  for (Queue queue = 0; queue < QUEUE_COUNT && is_progress; queue++)
    greedy->turns[queue] = queue <= PREFERRED_NOVEL ? 0 : BOOST;
  greedy->best = LESSER(greedy->best, standing.estimate);
  greedy->fewest_unmet = LESSER(greedy->fewest_unmet, standing.unmet);
  enqueue(search, index, standing);

  if (is_progress || standing.is_unheard)
    greedy->patience = PATIENCE;
  if (!greedy->patience)
    return;
  greedy->patience--;
  greedy->next = lookahead_from(search, index);
}

// NO_NODE if nothing is left to try.
static uint32_t next_node(Search *search) {
  Greedy *greedy = search->greedy;
  Queue chosen = QUEUE_COUNT;
  for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
    if (greedy->queues[queue].count &&
        (chosen == QUEUE_COUNT || greedy->turns[queue] < greedy->turns[chosen]))
      chosen = queue;
  if (chosen == QUEUE_COUNT)
    return NO_NODE;
  Heap *queue = &greedy->queues[chosen];
  uint32_t parent = queue->items->item;
  uint32_t move = greedy->successors.items[queue->items->detail++];
  if (greedy->successors.items[queue->items->detail] == NO_NODE)
    heap_pop(queue);
  nodes_reserve(&search->nodes, 1);
  Valuation before = valuation_of(search, nodes_state(&search->nodes, parent));
  task_apply(search->task, &search->task->moves.items[move], &before, nodes_draft(&search->nodes));
  uint32_t node = node_reached(search, parent, move);
  greedy->turns[chosen] += !search->nodes.all.items[node].note_count;
  search->work += 3 + search->task->width / 8;
  return node;
}

// Attempts after the first weigh the moves by their costs and a little at random.
static void begin_attempt(Search *search, uint32_t attempt) {
  Greedy *greedy = search->greedy;
  uint32_t facts = search->task->relaxed.facts.count;
  for (Queue queue = 0; queue < QUEUE_COUNT; queue++)
    greedy->turns[queue] = greedy->queues[queue].count = 0;
  greedy->successors.count = greedy->is_known.count = greedy->seen.count = greedy->serial = 0;
  ARRAY_RESIZE(greedy->is_known, facts);
  ARRAY_RESIZE(greedy->seen, 1U << LESSER(35 - __builtin_clz(facts), NOVELTY_BITS));
  greedy->best = INT64_MAX;
  greedy->fewest_unmet = UINT32_MAX;
  greedy->next = ROOT_NODE;
  greedy->attempt = attempt;
  greedy->attempt_start = search->work;
  plant_root(search);
  relaxed_plan_begin(search, attempt > 0, attempt);
  lookahead_begin(search);
  search->work += 8 + (facts + search->task->relaxed.rules.count) / 8;
}

static void swap_plans(Search *search) {
  Moves plan = search->plan;
  int64_t cost = search->cost;
  search->plan = search->greedy->cheapest;
  search->cost = search->greedy->cheapest_cost;
  search->greedy->cheapest = plan;
  search->greedy->cheapest_cost = cost;
}

// Tells whether there is work left for another attempt.
static bool keep_plan(Search *search, uint32_t last) {
  Greedy *greedy = search->greedy;
  trace_plan(search, last);
  polish_plan(search);
  if (!greedy->attempt)
    greedy->end =
        LESSER(search->work + RETRY_WORK + search->task->effort / (search->mode == SEARCH_AUTO ? 2 : 1),
               search->limit / 2);
  if (!greedy->attempt || search->cost < greedy->cheapest_cost)
    swap_plans(search);
  return greedy->cheapest.count > 1 && search->work + (search->work - greedy->attempt_start) < greedy->end;
}

// PLAN_UNFINISHED while there is more to do.
static PlanStatus take_turn(Search *search) {
  Greedy *greedy = search->greedy;
  if (greedy->next == NO_NODE)
    greedy->patience = 0;
  uint32_t index = greedy->next != NO_NODE ? greedy->next : next_node(search);
  greedy->next = NO_NODE;
  if (index == NO_NODE || search->work >= greedy->end)
    return greedy->attempt ? PLAN_FOUND : PLAN_IMPOSSIBLE;
  search->work++;
  if (search->nodes.all.items[index].note_count)
    return PLAN_UNFINISHED;
  search->nodes.all.items[index].note_count = true;
  Valuation valuation = valuation_of(search, nodes_state(&search->nodes, index));
  if (test_holds(&search->task->want, &valuation)) {
    if (!keep_plan(search, index))
      return PLAN_FOUND;
    begin_attempt(search, greedy->attempt + 1);
  } else if (index == ROOT_NODE || may_go_on(search, &valuation)) {
    expand(search, index);
    if (!greedy->serial && !greedy->attempt)
      return PLAN_IMPOSSIBLE;
  }
  return PLAN_UNFINISHED;
}

PlanStatus search_greedily(Search *search) {
  PlanStatus status = PLAN_UNFINISHED;
  if (!search->has_begun) {
    search->has_begun = true;
    if (!search->greedy)
      search->greedy = NEW(Greedy);
    search->greedy->end = UINT64_MAX;
    begin_attempt(search, 0);
    status = take_turn(search); // before any pause, so that a need which nothing meets is told at once
  }
  while (status == PLAN_UNFINISHED && !must_pause(search))
    status = take_turn(search);
  if (status == PLAN_FOUND)
    swap_plans(search);
  return status;
}
