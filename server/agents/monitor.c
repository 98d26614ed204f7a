// Keeps a plan true to the world while it is carried out.
#include "server/agents/mind.h"

// Checking a plan costs as much as it has steps. So that a long errand does not cost the square of that, a
// plan with more than this many is checked as a whole only once in as many ticks.
enum { LONG_PLAN = 32 };

PlanRequest active_goal_request(const Sim *sim, const Mind *mind, const ActiveGoal *active) {
  return (PlanRequest){.view = sim_view(sim, mind->owner),
                       .actor = mind->owner,
                       .goal = active->goal,
                       .arguments = active->arguments,
                       .search = active->goal->search};
}

static void watch_plan(Thinker *thinker, Thought *thought, const Reads *reads) {
  bool watches = reads && reads->count;
  if (watches || thought->mind->watching_plan)
    note_watch(thinker, thought, TAG_PLAN, reads);
  thought->mind->watching_plan = watches;
}

void plan_drop(Thinker *thinker, Thought *thought) {
  Mind *mind = thought->mind;
  mind->plan.count = 0;
  mind->next_check = 0;
  mind->planned = mind->must_check = mind->waits = false;
  watch_plan(thinker, thought, NULL);
}

bool plan_is_running(const Sim *sim, const Mind *mind) {
  const Step *current = actions_current(sim, mind->owner);
  return current && mind->plan.count && steps_equal(current, mind->plan.items) &&
         actions_stage(sim, mind->owner) != STAGE_JOINED;
}

// Whether a part of the expression that no loop binds stands for the entity.
static bool expr_names(Scope *scope, const Expr *expr, uint32_t bound, Entity entity) {
  if (!expr || expr->op == EXPR_NEAREST)
    return false;
  if (expr->type.base == TYPE_ENTITY && !(expr->variables & ~bound) && evaluate(scope, expr) == entity)
    return true;
  return expr_names(scope, expr->a, bound, entity) || expr_names(scope, expr->b, bound, entity) ||
         expr_names(scope, expr->c, bound, entity);
}

static bool goal_names(const Sim *sim, const Mind *mind, const ActiveGoal *active, Entity entity) {
  Parameters parameters = active->goal->is.parameters;
  for (uint32_t i = 0; i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && active->arguments[i] == entity)
      return true;
  Scope scope = active_goal_scope(sim, mind, active);
  EACH(condition, active->goal->want)
    if (expr_names(&scope, condition->expr, (2U << parameters.count) - 1, entity))
      return true;
  return false;
}

// Puts one entity in the place of another wherever the plan has it as a `nearest`, if the plan still works.
static bool substitute(Thinker *thinker, Mind *mind, const ActiveGoal *active, Entity planned,
                       Entity nearest) {
  thinker->draft.count = 0;
  EACH(original, mind->plan) {
    Step step = *original;
    for (uint32_t i = 0; i < step.action->is.parameters.count; i++)
      if (step.action->is.parameters.items[i].nearest && step.arguments[i] == planned)
        step.arguments[i] = nearest;
    ARRAY_PUSH(thinker->draft, step);
  }
  Steps set_aside = backoffs_steps(thinker, mind);
  EACH(step, set_aside)
    if (steps_equal(step, thinker->draft.items))
      return false;
  PlanRequest request = active_goal_request(thinker->sim, mind, active);
  Steps steps = {thinker->draft.items, thinker->draft.count};
  PlanCheck check = plan_check(thinker->planner, &request, steps, false, NULL);
  if (!check.valid || check.skip || check.waits)
    return false;
  memcpy(mind->plan.items, steps.items, steps.count * sizeof(Step));
  return true;
}

bool plan_bind_again(Thinker *thinker, Mind *mind, const ActiveGoal *active, bool was_nearest) {
  const Step *step = mind->plan.items;
  Parameters parameters = step->action->is.parameters;
  bool changed = false;
  for (uint32_t i = 0; step->action->claims.count && i < parameters.count; i++) {
    if (!parameters.items[i].nearest || goal_names(thinker->sim, mind, active, step->arguments[i]))
      continue;
    Scope scope =
        scope_in(sim_view(thinker->sim, mind->owner), mind->owner, step->arguments, parameters.count);
    NearestQuery query = {.loop = parameters.items[i].nearest->loop, .within = INT32_MAX, .to_be_used = true};
    if (was_nearest && scope.view->claimed(scope.view, step->arguments[i], mind->owner, NULL))
      query.after = step->arguments[i];
    Entity nearest = scope.view->nearest(&scope, query);
    if (nearest && nearest != step->arguments[i])
      changed |= substitute(thinker, mind, active, step->arguments[i], nearest);
  }
  return changed;
}

static bool can_take_first_step(const Sim *sim, const Mind *mind) {
  if (!mind->plan.count)
    return false;
  const Step *step = mind->plan.items;
  Scope scope =
      scope_in(sim_view(sim, mind->owner), mind->owner, step->arguments, step->action->is.parameters.count);
  return conditions_hold(&scope, step->action->needs);
}

// One that walks, claims or has criteria has more to it than its needs.
static bool may_begin_unchecked(const Sim *sim, const Mind *mind) {
  if (!can_take_first_step(sim, mind))
    return false;
  const Action *action = mind->plan.items->action;
  return !action->destination && !action->claims.count && !action->criteria.count;
}

// A shallow plan is one step, and so is that of most `do` goals.
static bool is_one_step(const Mind *mind, const Goal *goal) {
  return goal->search == SEARCH_SHALLOW ||
         (mind->plan.count == 1 && mind->plan.items->action == goal->action);
}

// Right after the check that has found it broken.
static void report_flaw(Thinker *thinker, Thought *thought, const ActiveGoal *active,
                        const PlanRequest *request, bool running) {
  const Mind *mind = thought->mind;
  Factors factors = {.tense = TENSE_CONDITIONAL};
  const char *flaw = plan_flaw(thinker->planner, request, mind_steps(mind), running, &factors);
  if (hindsight_follows(thinker->sim, mind->owner))
    goal_remember_flaw(thinker->sim, mind, active, flaw, &factors);
  Buffer reason = {0};
  buffer_format(&reason, "%s%s", flaw, factors.count ? ", but " : "");
  factors_show(&reason, &factors, NULL, NULL);
  note_event(thinker, thought, EVENT_REPLAN, active, reason.data);
  buffer_free(&reason);
  factors_free(&factors);
}

bool plan_monitor(Thinker *thinker, Thought *thought, const ActiveGoal *active, bool fresh) {
  const Sim *sim = thinker->sim;
  Mind *mind = thought->mind;
  if (!mind->must_check)
    return true;
  bool running = plan_is_running(sim, mind);
  // How such a step ends is for the next tick to say: it may be done, though its needs are broken.
  if (running && actions_is_decided(sim, mind->owner))
    return true;
  if (sim->tick < mind->next_check && (running || may_begin_unchecked(sim, mind))) {
    thought_set_alarm(sim, thought, mind->next_check);
    return true;
  }
  mind->must_check = mind->waits = false;
  if (mind->plan.count && !fresh && !running)
    plan_bind_again(thinker, mind, active, false);

  // A step watches its own needs.
  if (is_one_step(mind, active->goal) && (running || (fresh && can_take_first_step(sim, mind)))) {
    watch_plan(thinker, thought, NULL);
    return true;
  }
  Reads *reads = &thinker->reads;
  reads->count = 0;
  PlanRequest request = active_goal_request(sim, mind, active);
  PlanCheck check = plan_check(thinker->planner, &request, mind_steps(mind), running, reads);
  if (!fresh && !check.valid)
    report_flaw(thinker, thought, active, &request, running);
  if (!fresh && (!check.valid || (check.skip == mind->plan.count && !check.waits))) {
    plan_drop(thinker, thought);
    return false;
  }
  if (!fresh && check.skip) {
    mind->plan.count -= check.skip;
    memmove(mind->plan.items, mind->plan.items + check.skip, mind->plan.count * sizeof(Step));
    // The step that is now first is checked, and bound again, as any other before it is taken.
    mind->must_check = true;
    mind->next_check = 0;
    return plan_monitor(thinker, thought, active, false);
  }
  mind->waits = !mind->plan.count || (check.waits && !running);
  mind->next_check = mind->plan.count > LONG_PLAN && !mind->waits ? sim->tick + (Tick)mind->plan.count : 0;
  watch_plan(thinker, thought, reads);
  return true;
}
