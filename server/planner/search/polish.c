// Makes a greedy plan cheaper by action elimination (Nakhost and Müller, 2010): drops a step and all that
// depended on it, and keeps the result if it still meets the goal.
#include "server/planner/search/phases.h"

// A try is given up after this many steps in a row that cannot be taken.
enum { MOST_MISSES = 16 };
// It may do this much work, and a quarter of what the search took.
enum { POLISH_WORK = 10 * 1000 };

typedef struct Polisher {
  Search *search;
  uint64_t *states[3]; // before the step at hand, and two to go on from there
  Moves kept;
  uint64_t end; // of the work that it may do
} Polisher;

// The cheapest move that applies and gives what is most particular to this one; or NO_INDEX.
static int32_t stand_in(Search *search, uint32_t move, const Valuation *now) {
  const Relaxed *relaxed = &search->task->relaxed;
  const uint32_t *links = relaxed->links.items;
  if (!relaxed->rules_by_move.items[move].count)
    return NO_INDEX;
  Range gives = relaxed->rules.items[relaxed->rules_by_move.items[move].first].gives;
  const Fact *rarest = NULL;
  for (uint32_t i = gives.first; i < gives.first + gives.count; i++) {
    const Fact *fact = &relaxed->facts.items[links[i]];
    if (fact->type == FACT_TEST && (!rarest || fact->makers.count < rarest->makers.count) &&
        !term_value(now, fact->term))
      rarest = fact;
  }
  int32_t best = NO_INDEX;
  for (uint32_t i = 0; rarest && i < rarest->makers.count; i++) {
    int32_t other = relaxed->rules.items[links[rarest->makers.first + i]].move;
    if (other != NO_INDEX && move_applies(search, (uint32_t)other, now) &&
        (best == NO_INDEX ||
         move_cost(search, (uint32_t)other, now) < move_cost(search, (uint32_t)best, now)))
      best = other;
  }
  search->work += rarest ? 1 + rarest->makers.count / 8 : 0;
  return best;
}

// Carries out the plan after step `dropped` from the state before it. A step that no longer applies is left
// out, or with `mends` may be replaced. Gives the cost, or DEAD_END unless it meets the goal within `bound`.
static int64_t try_without(Polisher *polisher, uint32_t dropped, int64_t bound, bool mends) {
  Search *search = polisher->search;
  const Task *task = search->task;
  Valuation now = valuation_of(search, polisher->states[0]);
  int64_t cost = 0;
  uint32_t misses = 0; // in a row
  uint32_t i = dropped + 1;
  polisher->kept.count = 0;
  for (; i < search->plan.count && misses < MOST_MISSES && !test_holds(&task->want, &now); i++) {
    int32_t move = (int32_t)search->plan.items[i];
    if (!move_applies(search, (uint32_t)move, &now))
      move = mends ? stand_in(search, (uint32_t)move, &now) : NO_INDEX;
    misses = move == NO_INDEX ? misses + 1 : 0;
    if (move == NO_INDEX)
      continue;
    if (polisher->kept.count && !may_go_on(search, &now))
      break;
    uint64_t *next = polisher->states[1 + polisher->kept.count % 2];
    cost += move_cost(search, (uint32_t)move, &now);
    task_apply(task, &task->moves.items[move], &now, next);
    now.state = next;
    polisher->kept.items[polisher->kept.count++] = (uint32_t)move;
  }
  search->work += 1 + (i - dropped) * (uint64_t)(16 + task->width) / 32;
  return cost <= bound && test_holds(&task->want, &now) ? cost : DEAD_END;
}

static void drop_needless_steps(Polisher *polisher, bool mends) {
  Search *search = polisher->search;
  const Task *task = search->task;
  memcpy(polisher->states[0], search->start.items, task->width * sizeof(uint64_t));
  int64_t spent = 0;
  for (uint32_t step = 0; step < search->plan.count && work_so_far(search) < polisher->end;) {
    int64_t rest = try_without(polisher, step, search->cost - spent, mends);
    if (rest != DEAD_END) {
      memcpy(search->plan.items + step, polisher->kept.items, polisher->kept.count * sizeof(uint32_t));
      search->plan.count = step + polisher->kept.count;
      search->cost = spent + rest;
      continue;
    }
    Valuation before = valuation_of(search, polisher->states[0]);
    uint32_t move = search->plan.items[step++];
    spent += move_cost(search, move, &before);
    task_apply(task, &task->moves.items[move], &before, polisher->states[1]);
    memcpy(polisher->states[0], polisher->states[1], task->width * sizeof(uint64_t));
  }
}

void polish_plan(Search *search) {
  uint32_t width = search->task->width;
  uint64_t *states = NEW_ARRAY(uint64_t, 3 * width);
  Polisher polisher = {search,
                       {states, states + width, states + 2 * width},
                       .end = search->work + LESSER(search->limit / 32, POLISH_WORK + search->work / 4)};
  ARRAY_RESERVE(polisher.kept, search->plan.count);
  drop_needless_steps(&polisher, false);
  for (uint32_t before = UINT32_MAX; search->plan.count < before;) {
    before = search->plan.count;
    drop_needless_steps(&polisher, true);
  }
  ARRAY_FREE(polisher.kept);
  free(states);
}
