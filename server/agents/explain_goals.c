// The state of each of an actor's goals, with its reason and the chain behind that.
#include "server/agents/explainer.h"
#include "server/dialogue/dialogue.h"
#include "server/sim/bindings.h"

enum { BINDINGS_SHOWN = 12 }; // of one goal, among those that have not begun

// One goal with its parameters bound, as it is being explained.
typedef struct GoalAccount {
  Explainer *explainer;
  const Goal *goal;
  Scope scope;
  Value priority;
  Buffer label;
  Buffer reason;
  json_t *chain;
} GoalAccount;

static GoalAccount account_begin(Explainer *explainer, const Goal *goal, const Value *arguments) {
  GoalAccount account = {explainer, goal,
                         scope_in(explainer->view, explainer->actor, arguments, goal->is.parameters.count),
                         .chain = json_array()};
  account.priority = evaluate(&account.scope, goal->priority);
  bindings_show(&account.label, explainer->sim, &goal->is, arguments);
  return account;
}

static const Recollection *recall(const GoalAccount *account, RecollectionType type) {
  return goal_recall(account->explainer, account->goal, &account->scope.variables[1], type);
}

static void add_link(const GoalAccount *account, const char *sentence) {
  json_array_append_new(account->chain, json_sprintf("%s.", sentence));
}

static void link_recollection(const GoalAccount *account, RecollectionType type) {
  if (recall(account, type))
    add_link(account, recall(account, type)->text);
}

static void link_priority(GoalAccount *account) {
  const Expr *priority = account->goal->priority;
  if (priority->op == EXPR_CONSTANT)
    return;
  Factors factors = {0};
  factors_add(&factors, &account->scope, priority);
  Buffer link = {0};
  blame_because(&link, account->explainer->sim, &factors);
  buffer_format(&link, "its priority is %d", account->priority);
  add_link(account, link.data);
  buffer_free(&link);
}

static void account_end(GoalAccount *account, const char *state) {
  Explainer *explainer = account->explainer;
  link_priority(account);
  Buffer text = {0};
  buffer_format(&text, "%s.", account->reason.data);
  json_t *entry = call_json(explainer->sim, "goal", &account->goal->is, &account->scope.variables[1]);
  json_object_update_new(entry, json_pack("{si ss ss so}", "priority", account->priority, "state", state,
                                          "reason", text.data, "chain", account->chain));
  for (size_t i = 0; i < json_array_size(account->chain); i++)
    buffer_format(&text, " %s", json_string_value(json_array_get(account->chain, i)));
  json_object_set_new(entry, "text", json_string(text.data));
  json_array_append_new(explainer->goals, entry);
  buffer_free(&text);
  buffer_free(&account->label);
  buffer_free(&account->reason);
}

// The result has nothing to be freed.
static PlanResult plan_again(Explainer *explainer, const PlanRequest *request) {
  if (!explainer->work_left)
    return (PlanResult){.status = PLAN_UNFINISHED};
  PlanResult result = plan_begin(explainer->thinker->planner, request, explainer->work_left, NULL);
  explainer->work_left -= LESSER(result.work, explainer->work_left);
  planning_free(result.planning);
  return result;
}

static void tell_impasse(GoalAccount *account, const PlanResult *result) {
  Buffer *reason = &account->reason;
  if (result->factors->count) {
    buffer_add(reason, "Because ");
    blame_factors(reason, account->explainer->sim, result->factors);
    buffer_add(reason, ", ");
  }
  buffer_format(reason, "%s has no plan for %s: %s", account->explainer->name, account->label.data,
                result->impasse);
  EACH(link, result->chain)
    add_link(account, *link);
}

// If there is a plan in truth, the beliefs are the cause.
static bool blame_beliefs(GoalAccount *account, const ActiveGoal *active, PlanRequest request) {
  Explainer *explainer = account->explainer;
  request.view = &explainer->sim->truth;
  PlanResult result = plan_again(explainer, &request);
  Buffer cause = {0};
  if (result.status == PLAN_FOUND)
    explain_ignorance(&cause, explainer, active, result.steps);
  if (cause.size)
    buffer_format(&account->reason, "Because %s, %s has no plan for %s", cause.data, explainer->name,
                  account->label.data);
  buffer_free(&cause);
  return account->reason.size;
}

static void explain_stuck(GoalAccount *account, const ActiveGoal *active) {
  Explainer *explainer = account->explainer;
  PlanRequest request = active_goal_request(explainer->sim, explainer->mind, active);
  request.is_for_author = true;
  // A shallow search does not look far enough to find the need that nothing meets.
  bool is_shallow = request.search == SEARCH_SHALLOW;
  bool has_line = is_shallow && plan_again(explainer, &request).status == PLAN_FOUND;
  request.search = is_shallow ? SEARCH_GREEDY : request.search;
  bool is_misled = !has_line && explainer->view->believer && blame_beliefs(account, active, request);
  PlanResult result = has_line ? (PlanResult){.status = PLAN_FOUND} : plan_again(explainer, &request);
  if (is_misled && result.status != PLAN_FOUND) {
    EACH(link, result.chain)
      add_link(account, *link);
    return;
  }
  buffer_truncate(&account->reason, 0);
  if (result.chain.count)
    tell_impasse(account, &result);
  else if (is_shallow && !has_line && result.status != PLAN_IMPOSSIBLE)
    buffer_format(&account->reason, "Because no line of up to %d steps leads nearer to %s, %s takes none%s",
                  active->goal->depth, account->label.data, explainer->name,
                  result.status == PLAN_FOUND ? ", though a search that is not `shallow` finds a plan" : "");
  else if (result.status == PLAN_FOUND)
    buffer_format(&account->reason,
                  "%s had no plan for %s when it last looked, and will find one when it next does",
                  explainer->name, account->label.data);
  else
    buffer_format(&account->reason, "Because %s, %s has no plan for %s",
                  result.reason ? result.reason : "a long search found none", explainer->name,
                  account->label.data);
}

static void explain_waiting(GoalAccount *account, const ActiveGoal *active) {
  const Recollection *failure = recall(account, RECALL_PLAN_LOST);
  if (failure)
    buffer_format(&account->reason, "%s; ", failure->text);
  buffer_format(&account->reason, "%s has no other way than by %s, and tries again at tick %d",
                account->label.data, failure ? "that step" : "a step that has failed", active->release);
}

static void explain_outranked(GoalAccount *account, const ActiveGoal *active) {
  const Sim *sim = account->explainer->sim;
  const Mind *mind = account->explainer->mind;
  const ActiveGoal *winner = mind_goal(mind, mind->pursued);
  Buffer *reason = &account->reason;
  buffer_add(reason, "Because ");
  bindings_show(reason, sim, &winner->goal->is, winner->arguments);
  if (active_goal_is_held(sim, mind, active))
    buffer_format(reason, " is in the middle of a step, which only a priority above %lld would break off",
                  (long long)winner->priority + active_goal_margin(sim, mind, winner));
  else if (winner->priority > active->priority)
    buffer_format(reason, " is more urgent, at priority %d against %d", winner->priority, active->priority);
  else
    buffer_add(reason, " is as urgent and came first");
  buffer_format(reason, ", %s waits", account->label.data);
}

// The goal that would be pursued if this one were not, or NULL.
static const ActiveGoal *runner_up(const Explainer *explainer, const ActiveGoal *pursued) {
  bool is_behind = false;
  EACH(ranked, explainer->thinker->ranking) {
    if (is_behind && (*ranked)->standing != STANDING_STUCK)
      return *ranked;
    is_behind |= *ranked == pursued;
  }
  return NULL;
}

// A priority that can change is what has put the goal above its rival. Otherwise its conditions count.
static void add_motive(GoalAccount *account, const ActiveGoal *rival) {
  const Goal *goal = account->goal;
  const Recollection *begun = recall(account, RECALL_GOAL_BEGUN);
  bool is_by_priority = rival && goal->priority->op != EXPR_CONSTANT;
  if (begun && !is_by_priority) {
    buffer_format(&account->reason, "Because at tick %d %s, ", begun->tick, begun->text);
    return;
  }
  Factors factors = {0};
  if (is_by_priority)
    factors_add(&factors, &account->scope, goal->priority);
  else if (conditions_hold(&account->scope, goal->when))
    factors_add_conditions(&factors, &account->scope, goal->when, true);
  factors_add_conditions(&factors, &account->scope, goal->during, true);
  blame_because(&account->reason, account->explainer->sim, &factors);
}

static void explain_pursued(GoalAccount *account, const ActiveGoal *active) {
  Explainer *explainer = account->explainer;
  const ActiveGoal *rival = runner_up(explainer, active);
  Buffer *reason = &account->reason;
  add_motive(account, rival);
  buffer_format(reason, "%s ", explainer->name);
  goal_show_aim(reason, &account->scope, account->goal);
  if (explainer->mind->waits)
    buffer_add(reason, ", but waits for what the goal `counts_on`");
  buffer_add(&explainer->of_pursued, reason->data);
  if (rival && rival->priority < active->priority) {
    buffer_format(reason, ", and %s at priority %d comes before ", account->label.data, active->priority);
    bindings_show(reason, explainer->sim, &rival->goal->is, rival->arguments);
    buffer_format(reason, " at %d", rival->priority);
  }
  uint32_t steps = explainer->mind->plan.count;
  if (steps)
    json_array_append_new(account->chain,
                          json_sprintf("Its plan has %u step%s left.", steps, steps == 1 ? "" : "s"));
}

static void explain_holding(GoalAccount *account) {
  Factors factors = {0};
  factors_add_conditions(&factors, &account->scope, account->goal->want, true);
  blame_because(&account->reason, account->explainer->sim, &factors);
  buffer_format(&account->reason, "%s stands still, and lesser goals wait: %s keeps ",
                account->explainer->name, account->label.data);
  quote_conditions(&account->reason, account->reason.size, &account->scope, account->goal->want);
}

static bool yields_to_joined(const Explainer *explainer, const ActiveGoal *active) {
  return actions_stage(explainer->sim, explainer->actor) == STAGE_JOINED &&
         active_goal_yields_to_joined(explainer->mind, active);
}

// Returns its state.
static const char *explain_begun(GoalAccount *account, const ActiveGoal *active, bool is_outranked) {
  Explainer *explainer = account->explainer;
  const Sim *sim = explainer->sim;
  Buffer *reason = &account->reason;
  const char *label = account->label.data;
  Entity talker = dialogue_partner(sim, explainer->actor, NULL);
  bool is_pursued = active->tag == explainer->mind->pursued;
  if (talker && !active->goal->pressing) {
    buffer_format(reason, "Because %s is talking to %s, %s waits: it is not `pressing`",
                  state_name(sim->state, talker), explainer->name, label);
    return "paused";
  }
  if (active->standing == STANDING_STUCK && !(is_outranked && active->changed)) {
    explain_stuck(account, active);
    return "stuck";
  }
  if (yields_to_joined(explainer, active)) {
    buffer_format(reason, "Because %s has joined a step of %s at priority %d, %s waits", explainer->name,
                  state_name(sim->state, actions_partner(sim, explainer->actor)), explainer->mind->urgency,
                  label);
    return "outranked";
  }
  if (is_outranked) {
    explain_outranked(account, active);
    return "outranked";
  }
  if (active->standing == STANDING_WAITING) {
    explain_waiting(account, active);
    return "waiting";
  }
  if (is_pursued && active->holds) {
    explain_holding(account);
    return "holding";
  }
  if (is_pursued && explainer->mind->planned) {
    explain_pursued(account, active);
    return "pursued";
  }
  buffer_format(reason, "%s%s is still looking for a plan for %s",
                active->is_overdue ? "Because more actors are planning than there is time for, " : "",
                explainer->name, label);
  return "planning";
}

static void explain_begun_goals(Explainer *explainer) {
  ranking_make(explainer->thinker, explainer->mind);
  bool is_outranked = false;
  EACH(ranked, explainer->thinker->ranking) {
    const ActiveGoal *active = *ranked;
    GoalAccount account = account_begin(explainer, active->goal, active->arguments);
    account.priority = active->priority;
    const char *state = explain_begun(&account, active, is_outranked);
    bool is_blocked = active->standing == STANDING_STUCK || active->standing == STANDING_WAITING;
    bool is_pursued = active->tag == explainer->mind->pursued;
    if (is_blocked && !is_outranked && !explainer->of_blocked.size)
      buffer_add(&explainer->of_blocked, account.reason.data);
    if (is_pursued && !explainer->of_pursued.size)
      buffer_add(&explainer->of_pursued, account.reason.data);
    if (active->standing != STANDING_WAITING)
      link_recollection(&account, RECALL_PLAN_LOST);
    const Recollection *begun = recall(&account, RECALL_GOAL_BEGUN);
    if (begun && !strstr(account.reason.data, begun->text))
      json_array_append_new(account.chain,
                            json_sprintf("It began at tick %d, when %s.", begun->tick, begun->text));
    account_end(&account, state);
    is_outranked |= is_pursued;
  }
}

// The first such condition is the reason, and the others are its chain. Frees the factors.
static void tell_unmet(GoalAccount *account, Factors *factors, const char *need) {
  Buffer link = {0};
  bool is_first = !account->reason.size;
  Buffer *out = is_first ? &account->reason : &link;
  blame_because(out, account->explainer->sim, factors);
  buffer_format(out, "%s cannot begin%s: it needs %s", account->label.data, is_first ? "" : " either", need);
  if (!is_first)
    add_link(account, link.data);
  buffer_free(&link);
}

static void tell_all_unmet(GoalAccount *account, Conditions conditions, uint32_t unbound) {
  EACH(condition, conditions) {
    if (condition->expr->variables & unbound || evaluate(&account->scope, condition->expr))
      continue;
    Factors factors = {0};
    Buffer need = {0};
    factors_add(&factors, &account->scope, condition->expr);
    quote_expr(&need, &account->scope, condition->expr);
    tell_unmet(account, &factors, buffer_string(&need));
    buffer_free(&need);
  }
}

static void explain_dormant(GoalAccount *account, const Parameter *missing) {
  const Goal *goal = account->goal;
  uint32_t unbound = missing ? nearest_variables(goal->is.parameters) : 0;
  if (missing)
    buffer_truncate(&account->label, strlen(goal->is.name));
  tell_all_unmet(account, goal->when, unbound);
  if (goal->during.items != goal->when.items)
    tell_all_unmet(account, goal->during, unbound);
  if (missing) {
    Factors factors = {0};
    factors_add_no_nearest(&factors, account->scope, missing->nearest->loop);
    Buffer need = {0};
    buffer_format(&need, "some %s", parameter_noun(missing));
    tell_unmet(account, &factors, need.data);
    buffer_free(&need);
  }
  if (!account->reason.size)
    buffer_format(&account->reason, "%s begins in the next tick", account->label.data);
}

// Why a goal has not begun. Returns its state.
static const char *explain_resting(GoalAccount *account, const ActiveGoal *ended, const Parameter *missing) {
  const Goal *goal = account->goal;
  if (ended && account->explainer->sim->tick < ended->not_before) {
    buffer_format(&account->reason, "Because of its `cooldown`, %s cannot begin again until tick %d",
                  account->label.data, ended->not_before);
    return "cooling";
  }
  if (missing || goal->form != GOAL_WANT || !conditions_hold(&account->scope, goal->want)) {
    explain_dormant(account, missing);
    return "dormant";
  }
  Factors factors = {0};
  factors_add_conditions(&factors, &account->scope, goal->want, true);
  blame_because(&account->reason, account->explainer->sim, &factors);
  buffer_format(&account->reason, "%s is met: it ", account->label.data);
  goal_show_aim(&account->reason, &account->scope, goal);
  return "met";
}

// A walk over the bindings of one goal after another.
typedef struct RestingGoals {
  Explainer *explainer;
  const Goal *goal;
  uint32_t shown;
  int64_t best_rank; // of the one that stands for them all
} RestingGoals;

static void end_resting(RestingGoals *resting, GoalAccount *account, const char *state) {
  link_recollection(account, RECALL_GOAL_ENDED);
  int64_t rank = account->priority + (strcmp(state, "met") != 0 ? 2 * (int64_t)UINT32_MAX : 0);
  if (rank > resting->best_rank) {
    resting->best_rank = rank;
    buffer_truncate(&resting->explainer->of_resting, 0);
    buffer_add(&resting->explainer->of_resting, account->reason.data);
  }
  account_end(account, state);
}

static void mention_more_bindings(const Explainer *explainer) {
  static const char MORE[] = "The goal has more bindings than these.";
  json_t *last = json_array_get(explainer->goals, json_array_size(explainer->goals) - 1);
  const char *const keys[] = {"reason", "text"};
  for (size_t i = 0; i < LENGTH_OF(keys); i++)
    json_object_set_new(last, keys[i],
                        json_sprintf("%s %s", json_string_value(json_object_get(last, keys[i])), MORE));
}

static bool explain_binding(Scope *scope, void *context) {
  RestingGoals *resting = context;
  Explainer *explainer = resting->explainer;
  const Goal *goal = resting->goal;
  const ActiveGoal *active = goal_find_active(explainer->thinker, explainer->mind, goal, scope);
  if (active && active->standing != STANDING_ENDED)
    return true;
  if (resting->shown++ == BINDINGS_SHOWN) {
    mention_more_bindings(explainer);
    return false;
  }
  for (uint32_t i = 0; i < goal->is.parameters.count; i++)
    if (goal->is.parameters.items[i].nearest)
      scope->variables[i + 1] = NONE;
  const Parameter *missing = goal_bind_nearest(scope, goal, false, NONE);
  GoalAccount account = account_begin(explainer, goal, &scope->variables[1]);
  end_resting(resting, &account, explain_resting(&account, active, missing));
  return true;
}

static void explain_unbound(RestingGoals *resting) {
  const Goal *goal = resting->goal;
  GoalAccount account = account_begin(resting->explainer, goal, (Value[MAX_PARAMETERS]){0});
  const Kind *lacking = NULL;
  EACH(parameter, goal->is.parameters)
    if (parameter->type.base == TYPE_ENTITY && !view_count(account.scope.view, parameter->type.kind))
      lacking = parameter->type.kind;
  buffer_format(&account.reason, "Because there is no %s for its `with`, %s cannot begin",
                lacking ? lacking->name : "value", goal->is.name);
  end_resting(resting, &account, "dormant");
}

static void explain_resting_goals(Explainer *explainer) {
  const Sim *sim = explainer->sim;
  const Record *record = state_record(sim->state, explainer->actor);
  RestingGoals resting = {explainer, .best_rank = INT64_MIN};
  goals_index(explainer->thinker, explainer->mind);
  EACH(goal, sim_traits(sim, record)->goals) {
    if (!subject_includes(sim, (*goal)->is.subject, record))
      continue;
    Scope scope = scope_in(explainer->view, explainer->actor, NULL, 0);
    resting.goal = *goal;
    resting.shown = 0;
    goal_each_binding(&scope, *goal, false, explain_binding, &resting);
    bool has_binding = resting.shown;
    EACH(active, explainer->mind->goals)
      has_binding |= active->goal == *goal;
    if (!has_binding)
      explain_unbound(&resting);
  }
}

void explain_goals(Explainer *explainer) {
  explain_begun_goals(explainer);
  explain_resting_goals(explainer);
}
