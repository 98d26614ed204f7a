// Why goals began and ended, and why plans were given up, in the words of the moment.
#include "server/agents/explainer.h"
#include "server/sim/bindings.h"

const Recollection *goal_recall(const Explainer *explainer, const Goal *goal, const Value *arguments,
                                RecollectionType type) {
  uint64_t key = goal_identity(goal, arguments);
  const Recollection *found = hindsight_recall(explainer->sim, explainer->actor, type, key);
  return found && *found->text ? found : NULL;
}

static void remember(const Sim *sim, const ActiveGoal *active, RecollectionType type, const char *text) {
  hindsight_remember(sim, type, goal_identity(active->goal, active->arguments), text);
}

// The text is the factors alone. A goal without conditions begins when what it wants is undone.
static void remember_beginning(const Sim *sim, Scope *scope, const ActiveGoal *active) {
  const Goal *goal = active->goal;
  Factors factors = {.tense = TENSE_PAST};
  factors_add_conditions(&factors, scope, goal->when, true);
  factors_add_conditions(&factors, scope, goal->during, true);
  if (!factors.count && sim->tick > 0)
    factors_add_conditions(&factors, scope, goal->want, false);
  Buffer text = {0};
  blame_factors(&text, sim, &factors);
  remember(sim, active, RECALL_GOAL_BEGUN, buffer_string(&text));
  remember(sim, active, RECALL_PLAN_LOST, "");
  buffer_free(&text);
  factors_free(&factors);
}

static void remember_ending(const Sim *sim, Scope *scope, const ActiveGoal *active, bool is_met) {
  Parameters parameters = active->goal->is.parameters;
  Factors factors = {.tense = TENSE_PAST};
  for (uint32_t i = 0; !is_met && i < parameters.count; i++)
    if (parameters.items[i].type.base == TYPE_ENTITY && !view_kind(scope->view, active->arguments[i]))
      factors_add_gone(&factors, scope->view, active->arguments[i]);
  if (!is_met && !factors.count)
    factors_add_conditions(&factors, scope, active->goal->during, false);
  Buffer text = {0};
  blame_because(&text, sim, &factors);
  bindings_show(&text, sim, &active->goal->is, active->arguments);
  buffer_format(&text, " was %s at tick %d", is_met ? "met" : "dropped", sim->tick);
  remember(sim, active, RECALL_GOAL_ENDED, text.data);
  buffer_free(&text);
}

void goal_remember_event(const Sim *sim, const Mind *mind, const ActiveGoal *active, EventType type) {
  Scope scope = active_goal_scope(sim, mind, active);
  if (type == EVENT_GOAL)
    remember_beginning(sim, &scope, active);
  else if (type == EVENT_MET || type == EVENT_DROPPED)
    remember_ending(sim, &scope, active, type == EVENT_MET);
}

void goal_remember_failure(const Sim *sim, const Mind *mind) {
  const ActiveGoal *pursued = mind_goal(mind, mind->pursued);
  const Recollection *failure = hindsight_recall(sim, mind->owner, RECALL_STEP_FAILED, 0);
  if (pursued && failure)
    remember(sim, pursued, RECALL_PLAN_LOST, failure->text);
}

// What bars a way is too slow to find out in a session, so the plan is checked again.
static void blame_closely(Buffer *out, const Sim *sim, const Mind *mind, const ActiveGoal *active) {
  Planner *planner = planner_new(sim->agents->domain);
  PlanRequest request = active_goal_request(sim, mind, active);
  bool running = plan_is_running(sim, mind);
  Factors factors = {.tense = TENSE_PAST, .is_thorough = true};
  if (!plan_check(planner, &request, mind_steps(mind), running, NULL).valid)
    plan_flaw(planner, &request, mind_steps(mind), running, &factors);
  blame_factors(out, sim, &factors);
  factors_free(&factors);
  planner_free(planner);
}

void goal_remember_flaw(const Sim *sim, const Mind *mind, const ActiveGoal *active, const char *flaw,
                        const Factors *factors) {
  Buffer cause = {0};
  // A long plan is not checked in every tick, and steps that begin after a check are seen only in the next.
  Tick last_check = sim->tick - 1 - (mind->next_check ? (Tick)mind->plan.count : 0);
  if (!factors->count)
    blame_closely(&cause, sim, mind, active);
  else if (!blame_changes(&cause, sim, factors, last_check))
    blame_factors(&cause, sim, factors);
  Buffer text = {0};
  if (cause.size)
    buffer_format(&text, "Because %s, ", cause.data);
  buffer_format(&text, "%s gave up the plan for ", state_name(sim->state, mind->owner));
  bindings_show(&text, sim, &active->goal->is, active->arguments);
  buffer_format(&text, " at tick %d: %s", sim->tick, flaw);
  remember(sim, active, RECALL_PLAN_LOST, text.data);
  buffer_free(&cause);
  buffer_free(&text);
}
