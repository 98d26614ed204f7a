// An actor's plan, and what each step of it is for.
#include "server/agents/explainer.h"

typedef struct PlanAccount {
  const Explainer *explainer;
  const ActiveGoal *active;
  ARRAY(Step) steps; // those of the plan, and after a `shallow` one's, the rest of the line that it looked at
  const Purpose *purposes;
  ARRAY(Buffer) needs; // by step: what it needs of earlier ones, beside being somewhere
  Values ends;         // by step: the index of the first that it leads to which is not just a move
} PlanAccount;

static Scope scope_of_step(const View *view, Entity actor, const Step *step) {
  Scope scope = scope_in(view, actor, step->arguments, step->action->is.parameters.count);
  scope.planning = true;
  return scope;
}

static json_t *effects_json(const Scope *scope, const Action *action, Effects effects) {
  json_t *sources = json_array();
  Buffer text = {0};
  // Assigning a set is spelled out as several effects.
  for (uint32_t first = 0, next = 1; first < effects.count; next++) {
    if (next < effects.count && !strcmp(effects.items[next].source, effects.items[first].source))
      continue;
    buffer_truncate(&text, 0);
    quote_effect(&text, scope, action->is.parameters.count, (Effects){effects.items + first, next - first});
    json_array_append_new(sources, json_string(buffer_string(&text)));
    first = next;
  }
  buffer_free(&text);
  return sources;
}

static json_t *step_json(const Explainer *explainer, const Step *step, const char *reason) {
  const Action *action = step->action;
  Scope scope = scope_of_step(explainer->view, explainer->actor, step);
  json_t *entry = call_json(explainer->sim, "action", &action->is, step->arguments);
  json_object_update_new(entry, json_pack("{ss so so}", "reason", reason, "effects",
                                          effects_json(&scope, action, action->effects), "expects",
                                          effects_json(&scope, action, action->expects)));
  return entry;
}

// The one step of a `shallow` plan is of use only for those that the search saw behind it.
static void add_line_ahead(PlanAccount *account, const PlanRequest *request) {
  const Explainer *explainer = account->explainer;
  if (request->search != SEARCH_SHALLOW || account->steps.count != 1)
    return;
  PlanResult line = plan_begin(explainer->thinker->planner, request, explainer->work_left, NULL);
  planning_free(line.planning);
  if (line.status == PLAN_FOUND && line.steps.count &&
      line.steps.items->action == account->steps.items->action)
    for (uint32_t i = 1; i < line.steps.count + line.foreseen; i++)
      ARRAY_PUSH(account->steps, line.steps.items[i]);
}

static void find_ends(PlanAccount *account) {
  uint32_t count = account->steps.count;
  ARRAY_RESIZE(account->ends, count);
  for (uint32_t i = count; i-- > 0;) {
    uint32_t served = account->purposes[i].needed_by;
    bool walks_on = served < count && action_moves_actor(account->steps.items[i].action) &&
                    account->steps.items[served].action == account->steps.items[i].action;
    account->ends.items[i] = walks_on ? account->ends.items[served] : (Value)served;
  }
}

static void add_provided_need(Buffer *needs, Scope *scope, const Purpose *purpose) {
  Buffer unwritten = {0};
  if (purpose->source)
    phrase_need(needs, scope, purpose->source, true);
  else
    buffer_add(&unwritten, purpose->need);
  phrase_add_part(needs, &unwritten);
}

// Each need is read as things will stand when its step is taken.
static void find_needs(PlanAccount *account) {
  const Explainer *explainer = account->explainer;
  Numbers servers = {0}; // the index of the step served, and then their own
  for (uint32_t i = 0; i < account->steps.count; i++)
    ARRAY_PUSH(servers, pair_key((int32_t)account->purposes[i].needed_by, (int32_t)i));
  Numbers spare = {0};
  numbers_sort_unique(&servers, &spare);
  ARRAY_FREE(spare);
  ARRAY_RESIZE(account->needs, account->steps.count);
  Forecast forecast;
  forecast_begin(&forecast, explainer->view);
  for (uint32_t i = 0, next = 0; i < account->steps.count; i++) {
    Scope scope = scope_of_step(&forecast.view, explainer->actor, &account->steps.items[i]);
    for (; next < servers.count && servers.items[next] >> 32 == i; next++)
      add_provided_need(&account->needs.items[i], &scope, &account->purposes[(uint32_t)servers.items[next]]);
    EACH(need, account->steps.items[i].action->needs)
      phrase_need(&account->needs.items[i], &scope, need->expr, false);
    plan_foresee(&forecast, explainer->actor, &account->steps.items[i]);
  }
  forecast_free(&forecast);
  ARRAY_FREE(servers);
}

static Scope scope_of_goal(const PlanAccount *account) {
  return scope_in(account->explainer->view, account->explainer->actor, account->active->arguments,
                  account->active->goal->is.parameters.count);
}

// For a step that no later one needs.
static void add_last_purpose(Buffer *out, const PlanAccount *account, const Purpose *purpose) {
  const Goal *goal = account->active->goal;
  Scope scope = scope_of_goal(account);
  if (purpose->source) {
    buffer_add(out, ", so that ");
    quote_expr(out, &scope, purpose->source);
  } else {
    buffer_format(out, ", for %s",
                  goal->action && !strcmp(purpose->need, goal->action->is.name) ? goal->is.name
                                                                                : purpose->need);
  }
}

// Such a line need not reach the goal, so its steps are not all needed by later ones.
static void add_shallow_purpose(Buffer *out, const PlanAccount *account) {
  for (uint32_t i = 1; i < account->steps.count; i++) {
    buffer_add(out, i == 1 ? ", and then " : i + 1 < account->steps.count ? ", " : " and ");
    phrase_step(out, account->explainer->sim->state, &account->steps.items[i]);
  }
  buffer_format(out, ", as a step towards %s", account->active->goal->is.name);
}

static void add_reason(Buffer *out, const PlanAccount *account, uint32_t index) {
  const State *state = account->explainer->sim->state;
  uint32_t count = account->steps.count;
  phrase_step(out, state, &account->steps.items[index]);
  if (account->needs.items[index].size)
    buffer_format(out, ", which needs %s", account->needs.items[index].data);
  uint32_t end = (uint32_t)account->ends.items[index];
  if (account->active->goal->search == SEARCH_SHALLOW) {
    add_shallow_purpose(out, account);
  } else if (end < count) {
    buffer_add(out, ", in order to ");
    phrase_step(out, state, &account->steps.items[end]);
  } else {
    while (account->purposes[index].needed_by < count)
      index = account->purposes[index].needed_by;
    add_last_purpose(out, account, &account->purposes[index]);
  }
}

static void add_serves(Buffer *out, const PlanAccount *account, const Purpose *purpose) {
  const Explainer *explainer = account->explainer;
  const Step *served =
      purpose->needed_by < account->steps.count ? &account->steps.items[purpose->needed_by] : NULL;
  Scope scope = served ? scope_of_step(explainer->view, explainer->actor, served) : scope_of_goal(account);
  if (purpose->source)
    quote_expr(out, &scope, purpose->source);
  else
    buffer_add(out, purpose->need);
  buffer_add(out, served ? ", for " : ", for the goal");
  if (served)
    plan_show_step(out, explainer->sim->state, served);
}

static json_t *planned_steps_json(const Explainer *explainer) {
  const Mind *mind = explainer->mind;
  PlanAccount account = {explainer, .active = mind_goal(mind, mind->pursued)};
  PlanRequest request = active_goal_request(explainer->sim, mind, account.active);
  request.is_for_author = true;
  EACH(step, mind->plan)
    ARRAY_PUSH(account.steps, *step);
  add_line_ahead(&account, &request);
  account.purposes =
      plan_purposes(explainer->thinker->planner, &request, (Steps){account.steps.items, account.steps.count});
  find_ends(&account);
  find_needs(&account);
  json_t *steps = json_array();
  Buffer text = {0};
  for (uint32_t i = 0; i < mind->plan.count; i++) {
    add_reason(&text, &account, i);
    json_t *entry = step_json(explainer, &mind->plan.items[i], text.data);
    buffer_truncate(&text, 0);
    add_serves(&text, &account, &account.purposes[i]);
    json_object_set_new(entry, "serves", json_string(text.data));
    buffer_truncate(&text, 0);
    json_array_append_new(steps, entry);
  }
  buffer_free(&text);
  EACH(needs, account.needs)
    buffer_free(needs);
  ARRAY_FREE(account.needs);
  ARRAY_FREE(account.ends);
  ARRAY_FREE(account.steps);
  return steps;
}

// One that a player has typed, or that another leads.
static json_t *unplanned_step_json(const Explainer *explainer, const Step *step) {
  Buffer reason = {0};
  phrase_step(&reason, explainer->sim->state, step);
  json_t *steps = json_pack("[o]", step_json(explainer, step, reason.data));
  buffer_free(&reason);
  return steps;
}

static json_t *progress_json(const Explainer *explainer) {
  Buffer text = {0};
  Buffer cause = {0};
  actions_describe(&text, explainer->sim, explainer->actor);
  Stage stage = actions_stage(explainer->sim, explainer->actor);
  if ((stage == STAGE_WALKING || stage == STAGE_RUNNING) &&
      actions_explain_delay(&cause, explainer->sim, explainer->actor))
    buffer_format(&text, "; %s", buffer_string(&cause));
  json_t *progress = json_string(text.data);
  buffer_free(&text);
  buffer_free(&cause);
  return progress;
}

json_t *explain_plan(const Explainer *explainer) {
  const Mind *mind = explainer->mind;
  const Step *current = actions_current(explainer->sim, explainer->actor);
  bool is_planned =
      mind && mind->plan.count && mind->pursued && (!current || plan_is_running(explainer->sim, mind));
  if (!is_planned && !current)
    return json_array();
  json_t *steps = is_planned ? planned_steps_json(explainer) : unplanned_step_json(explainer, current);
  json_object_set_new(json_array_get(steps, 0), "progress",
                      is_planned && mind->waits ? json_string("waiting for what the goal counts on")
                                                : progress_json(explainer));
  return steps;
}
