// Makes a plan that was found greedily cheaper.
#include "server/ai/plan/search/phases.h"

typedef struct Polisher {
  Search *search;
  uint64_t *states[3]; // before the step at hand, and two to go on from there
  Moves kept;
  uint64_t end; // of the work that it may do
} Polisher;

// Carries out the plan after step `dropped` from the state before it, leaving out the steps that no longer
// apply. Gives what they cost, or DEAD_END if they do not meet the goal for less than `bound`.
static int64_t try_without(Polisher *polisher, uint32_t dropped, int64_t bound) {
  Search *search = polisher->search;
  const Task *task = search->task;
  Valuation now = valuation_of(search, polisher->states[0]);
  int64_t cost = 0;
  polisher->kept.count = 0;
  search->work += (search->plan.count - dropped) * (uint64_t)(4 + task->width) / 16;
  for (uint32_t i = dropped + 1; i < search->plan.count && !test_holds(&task->want, &now); i++) {
    uint32_t move = search->plan.items[i];
    if (!move_applies(search, move, &now))
      continue;
    if (polisher->kept.count && !may_go_on(search, &now))
      return DEAD_END;
    uint64_t *next = polisher->states[1 + polisher->kept.count % 2];
    cost += move_cost(search, move, &now);
    task_apply(task, &task->moves.items[move], &now, next);
    now.state = next;
    polisher->kept.items[polisher->kept.count++] = move;
  }
  return cost <= bound && test_holds(&task->want, &now) ? cost : DEAD_END;
}

static void drop_needless_steps(Polisher *polisher) {
  Search *search = polisher->search;
  const Task *task = search->task;
  memcpy(polisher->states[0], search->start.items, task->width * sizeof(uint64_t));
  int64_t spent = 0;
  for (uint32_t step = 0; step < search->plan.count && search->work < polisher->end;) {
    int64_t rest = try_without(polisher, step, search->cost - spent);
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
  Polisher polisher = {
      search, {states, states + width, states + 2 * width}, .end = search->work + search->limit / 32};
  ARRAY_RESERVE(polisher.kept, search->plan.count);
  drop_needless_steps(&polisher);
  ARRAY_FREE(polisher.kept);
  free(states);
}
