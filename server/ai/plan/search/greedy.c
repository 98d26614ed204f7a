// Greedy best-first search. A state is estimated only when its turn comes, and the moves of its rough plan
// are tried first.
#include "server/ai/plan/search/phases.h"
#include "server/ai/plan/search/sketch.h"

enum { BOOST = 1000 };

struct Greedy {
  Heap preferred;   // the search's `open` holds all moves
  Moves successors; // each node's notes: its moves, the preferred ones first
  int64_t best;
  int64_t credit; // turns that the preferred moves have over the others
  uint32_t serial;
};

void greedy_free(Greedy *greedy) {
  if (!greedy)
    return;
  ARRAY_FREE(greedy->preferred);
  ARRAY_FREE(greedy->successors);
  free(greedy);
}

static void expand(Search *search, uint32_t index) {
  Greedy *greedy = search->greedy;
  Valuation valuation = open_node(search, index);
  if (!sketch_choose(search, &valuation))
    return;
  int64_t estimate = sketch_bill(search, &valuation, true).cost;
  if (search->task->goal->estimate)
    estimate = GREATER(term_value(&valuation, search->task->estimate), 0);
  search->expanded++;
  if (estimate < greedy->best) {
    greedy->best = estimate;
    greedy->credit += BOOST;
  }
  Node *node = &search->nodes.all.items[index];
  node->notes = greedy->successors.count;
  node->note_count = search->applicable.count;
  uint64_t key = (uint64_t)LESSER(estimate, INT32_MAX) << 32;
  for (int preferred = 1; preferred >= 0; preferred--)
    EACH(move, search->applicable)
      if ((search->sketch->times[*move] > 0) == preferred) {
        if (preferred)
          heap_push(&greedy->preferred, (HeapEntry){key | greedy->serial++, index, *move});
        ARRAY_PUSH(greedy->successors, *move);
      }
  if (node->note_count)
    heap_push(&search->open, (HeapEntry){key | greedy->serial++, index, 0});
}

// A node and a move to try from it.
static HeapEntry next_try(Search *search) {
  Greedy *greedy = search->greedy;
  if (greedy->preferred.count && (greedy->credit >= 0 || !search->open.count)) {
    greedy->credit--;
    return heap_pop(&greedy->preferred);
  }
  greedy->credit++;
  HeapEntry entry = search->open.items[0];
  const Node *node = &search->nodes.all.items[entry.item];
  if (++search->open.items[0].detail == node->note_count)
    heap_pop(&search->open);
  entry.detail = greedy->successors.items[node->notes + entry.detail];
  return entry;
}

PlanStatus search_greedily(Search *search) {
  if (!search->has_begun) {
    search->has_begun = true;
    if (!search->greedy)
      search->greedy = NEW(Greedy);
    Greedy *greedy = search->greedy;
    greedy->preferred.count = greedy->successors.count = greedy->serial = 0;
    greedy->best = INT64_MAX;
    greedy->credit = 0;
    Valuation start = valuation_of(search, search->start.items);
    if (test_holds(&search->task->want, &start))
      return PLAN_FOUND;
    sketch_begin(search, false);
    expand(search, ROOT_NODE);
  }
  while (search->open.count || search->greedy->preferred.count) {
    if (must_pause(search))
      return PLAN_UNFINISHED;
    HeapEntry try = next_try(search);
    nodes_reserve(&search->nodes, 1);
    Valuation before = valuation_of(search, nodes_state(&search->nodes, try.item));
    uint32_t index = node_after(search, try.detail, &before);
    Node *node = &search->nodes.all.items[index];
    search->work += 3;
    if (node->cost != DEAD_END)
      continue;
    *node = (Node){0, .parent = try.item, .move = try.detail};
    Valuation after = valuation_of(search, nodes_state(&search->nodes, index));
    if (test_holds(&search->task->want, &after)) {
      trace_plan(search, index);
      polish_plan(search);
      return PLAN_FOUND;
    }
    if (may_go_on(search, &after))
      expand(search, index);
  }
  return PLAN_IMPOSSIBLE;
}
