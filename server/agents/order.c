// Among the orders of a plan's steps that cost the same, picks one that stands up to other actors.
#include "server/agents/mind.h"

static void move_step(Step *steps, uint32_t from, uint32_t to) {
  Step moved = steps[from];
  if (from < to)
    memmove(steps + from, steps + from + 1, (to - from) * sizeof(Step));
  else
    memmove(steps + to + 1, steps + to, (from - to) * sizeof(Step));
  steps[to] = moved;
}

static bool costs_the_same_anywhere(const Step *step) {
  return step->action->cost->op == EXPR_CONSTANT && !step->action->destination;
}

// Moves a step if that leaves a plan in which every step is still needed.
static bool try_move(Thinker *thinker, Mind *mind, const PlanRequest *request, uint32_t from, uint32_t to) {
  move_step(mind->plan.items, from, to);
  PlanCheck check = plan_check(thinker->planner, request, mind_steps(mind), false, NULL);
  if (check.valid && !check.skip && !check.waits)
    return true;
  move_step(mind->plan.items, to, from);
  return false;
}

static bool any_expects(const Step *steps, uint32_t first, uint32_t end) {
  for (uint32_t i = first; i < end; i++)
    if (steps[i].action->expects.count)
      return true;
  return false;
}

// While an actor waits for others they may undo what it has prepared, so it prepares nothing before a wait
// that it needs only afterwards: the button for the way back is pressed on the way back.
static void postpone_preparations(Thinker *thinker, Mind *mind, const PlanRequest *request) {
  const Step *steps = mind->plan.items;
  const Purpose *purposes = NULL;
  for (uint32_t i = mind->plan.count; i-- > 0;) {
    if (steps[i].action->expects.count || !costs_the_same_anywhere(&steps[i]) ||
        !any_expects(steps, i + 1, mind->plan.count))
      continue;
    if (!purposes) {
      purposes = plan_purposes(thinker->planner, request, mind_steps(mind));
      purposes = arena_copy(&thinker->notes, purposes, mind->plan.count * sizeof(Purpose));
    }
    uint32_t user = purposes[i].needed_by;
    if (user < mind->plan.count && any_expects(steps, i + 1, user) &&
        try_move(thinker, mind, request, i, user - 1))
      purposes = NULL;
  }
}

// What the actor is doing is not broken off only to be begun again later.
static void keep_current_step(Thinker *thinker, Mind *mind, const PlanRequest *request) {
  const Step *current = actions_current(thinker->sim, mind->owner);
  if (!current || actions_stage(thinker->sim, mind->owner) == STAGE_JOINED)
    return;
  uint32_t index = 0;
  while (index < mind->plan.count && !steps_equal(current, &mind->plan.items[index]))
    index++;
  if (index && index < mind->plan.count)
    try_move(thinker, mind, request, index, 0);
}

void plan_put_in_order(Thinker *thinker, Mind *mind, const ActiveGoal *active) {
  if (mind->plan.count < 2)
    return;
  PlanRequest request = active_goal_request(thinker->sim, mind, active);
  postpone_preparations(thinker, mind, &request);
  keep_current_step(thinker, mind, &request);
}
