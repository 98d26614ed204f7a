// Why a goal has no plan though the relaxed task, in which nothing is used up, has one. This is found by
// experiment: a number runs out if there would be a plan but for the steps' taking from it. Failing that, the
// cause is the deepest need that no search meets even by itself.
#include "server/planner/explain.h"
#include "server/planner/ground/internal.h"
#include "server/planner/routes.h"

enum { EXPERIMENTS_IN_BUDGET = 40, SHARE_OF_BUDGET = 4 };

typedef ARRAY(uint32_t) Supplies; // variables

typedef struct Experiments {
  RouteFinder *finder;
  const Grounder *grounder; // the finder's. Each experiment grounds the same again, and then alters that
  Planner *planner;
  uint64_t work_left;
  bool *is_spared;  // by variable: the next experiment takes nothing from it
  bool *is_renewed; // by variable: some step adds to it
} Experiments;

// Whether the update takes from a number of which more is wanted.
static bool drains(const Grounder *grounder, const Update *update) {
  const TaskVariable *variable = &grounder->variables.items[update->variable];
  const Term *value = term_at(grounder, update->value);
  bool is_amount = variable->question.ask == ASK_CELL && type_is_numeric(variable->question.type);
  bool takes = value->most <= 0 || (update->adds && value->op == EXPR_NEGATE);
  return is_amount && variable->wanted & UP && takes;
}

static void drop_drains(Grounder *grounder, const bool *is_spared) {
  uint32_t kept = 0;
  EACH(move, grounder->moves) {
    Range updates = move->updates;
    move->updates.first = kept;
    for (uint32_t i = updates.first; i < updates.first + updates.count; i++) {
      Update update = grounder->updates.items[i];
      if (!is_spared[update.variable] || !drains(grounder, &update))
        grounder->updates.items[kept++] = update;
    }
    move->updates.count = kept - move->updates.first;
  }
  grounder->updates.count = kept;
}

// Searches for a plan that meets those needs.
static PlanStatus experiment(Experiments *experiments, Range wants) {
  Planner *planner = experiments->planner;
  PlanRequest request = *experiments->finder->writer.request;
  request.search = SEARCH_GREEDY;
  if (!experiments->work_left ||
      !planner_ground(planner, &request, experiments->grounder->breadth, UINT64_MAX, NULL))
    return PLAN_TOO_HARD;
  planner->grounder.wants = wants;
  drop_drains(&planner->grounder, experiments->is_spared);
  Task *task = task_new(&planner->grounder, planner->relaxer);
  PlanStatus status = PLAN_TOO_HARD;
  uint64_t work = task->effort;
  if (!task->refusal) {
    planner_pose(planner, &request, task);
    planner->search->limit = request_limit(&request) / EXPERIMENTS_IN_BUDGET;
    status = search_run(planner->search, planner->search->limit);
    work += planner->search->work;
  }
  experiments->work_left -= LESSER(work, experiments->work_left);
  task_free(task);
  return status;
}

// Those that steps also add to come first.
static Supplies list_supplies(const Experiments *experiments) {
  const Grounder *grounder = experiments->grounder;
  bool *is_drained = NEW_ARRAY(bool, grounder->variables.count + 1);
  EACH(update, grounder->updates)
    (drains(grounder, update) ? is_drained : experiments->is_renewed)[update->variable] = true;
  Supplies supplies = {0};
  for (int renewed = 1; renewed >= 0; renewed--)
    for (uint32_t variable = 0; variable < grounder->variables.count; variable++)
      if (is_drained[variable] && experiments->is_renewed[variable] == renewed)
        ARRAY_PUSH(supplies, variable);
  free(is_drained);
  return supplies;
}

// Whether there is a plan if the steps spare those that are `needed`, and the others from `first` on.
static bool is_enough(Experiments *experiments, const Supplies *needed, const Supplies *others,
                      uint32_t first) {
  EACH(variable, *needed)
    experiments->is_spared[*variable] = true;
  for (uint32_t i = first; i < others->count; i++)
    experiments->is_spared[others->items[i]] = true;
  bool has_plan = experiment(experiments, experiments->grounder->wants) == PLAN_FOUND;
  memset(experiments->is_spared, false, experiments->grounder->variables.count);
  return has_plan;
}

// Finds a set of the supplies that is enough, and of which none can be left out, by bisection. It prefers
// later ones, and so the source of a chain of goods. False if there is none, or the budget is spent.
static bool find_needed(Experiments *experiments, const Supplies *supplies, Supplies *needed) {
  needed->count = 0;
  if (!is_enough(experiments, needed, supplies, 0))
    return false;
  for (uint32_t enough = 0; enough < supplies->count; enough++) {
    uint32_t too_few = supplies->count;
    if (needed->count && is_enough(experiments, needed, supplies, too_few))
      break;
    while (too_few - enough > 1) {
      uint32_t middle = (enough + too_few) / 2;
      *(is_enough(experiments, needed, supplies, middle) ? &enough : &too_few) = middle;
    }
    ARRAY_PUSH(*needed, supplies->items[enough]);
  }
  return experiments->work_left;
}

// The first want that does not hold now.
static const ChainLink *link_of_goal(const Experiments *experiments) {
  const Grounder *grounder = experiments->grounder;
  const NeedWriter *writer = &experiments->finder->writer;
  UnmetNeed unmet = {NULL, grounder->goal_binding, .bound = UINT32_MAX};
  Scope scope = scope_of_link(writer, &unmet);
  for (uint32_t i = grounder->wants.first; i < grounder->wants.first + grounder->wants.count; i++) {
    unmet.need = grounder->needs.items[i];
    if (!unmet.need.source || !evaluate(&scope, unmet.need.source))
      break;
  }
  return link_after(writer, NULL, unmet);
}

static const Need *need_of_variable(const Grounder *grounder, Range needs, uint32_t variable) {
  for (uint32_t i = needs.first; i < needs.first + needs.count; i++)
    if (term_pull(grounder, grounder->needs.items[i].term, variable) & UP)
      return &grounder->needs.items[i];
  return NULL;
}

// The need that the variable falls short of, if possible one of the move that takes from it; or NULL.
static const ChainLink *link_of_drain(const Experiments *experiments, const Update *drain) {
  const Grounder *grounder = experiments->grounder;
  const NeedWriter *writer = &experiments->finder->writer;
  for (uint32_t i = 0; i < grounder->moves.count; i++) {
    const Move *move = &grounder->moves.items[(drain->move + i) % grounder->moves.count];
    const Need *need = need_of_variable(grounder, move->needs, drain->variable);
    if (need)
      return link_after(writer, link_of_goal(experiments),
                        (UnmetNeed){move->action, move_binding(grounder, move), UINT32_MAX, *need});
  }
  const Need *want = need_of_variable(grounder, grounder->wants, drain->variable);
  return want ? link_after(writer, NULL, (UnmetNeed){NULL, grounder->goal_binding, UINT32_MAX, *want}) : NULL;
}

static void tell_shortage(const Experiments *experiments, uint32_t variable) {
  RouteFinder *finder = experiments->finder;
  EACH(update, experiments->grounder->updates) {
    bool is_drain = update->variable == variable && drains(experiments->grounder, update);
    const ChainLink *link = is_drain ? link_of_drain(experiments, update) : NULL;
    if (link) {
      impasses_add(&finder->impasses, &finder->writer, link, IMPASSE_SHORTAGE);
      routes_follow_supply(finder, link, variable);
      return;
    }
  }
}

static bool has_same_field(const Grounder *grounder, const Supplies *supplies, uint32_t variable) {
  EACH(supply, *supplies)
    if (grounder->variables.items[*supply].question.field ==
        grounder->variables.items[variable].question.field)
      return true;
  return false;
}

// More of one thing may do as well as more of another, so the other sources are tried again.
static void tell_shortages(Experiments *experiments) {
  Supplies left = list_supplies(experiments);
  Supplies needed = {0};
  while (left.count && find_needed(experiments, &left, &needed)) {
    EACH(variable, needed)
      tell_shortage(experiments, *variable);
    uint32_t kept = 0;
    EACH(variable, left)
      if (!experiments->is_renewed[*variable] && !has_same_field(experiments->grounder, &needed, *variable))
        left.items[kept++] = *variable;
    left.count = kept;
  }
  ARRAY_FREE(left);
  ARRAY_FREE(needed);
}

static bool may_help(const Grounder *grounder, const Move *move, TermId need) {
  for (uint32_t i = move->updates.first; i < move->updates.first + move->updates.count; i++) {
    const Update *update = &grounder->updates.items[i];
    Direction pull = term_pull(grounder, need, update->variable);
    if (pull && !(pull == UP && drains(grounder, update)))
      return true;
  }
  return false;
}

static const Need *first_impossible(Experiments *experiments, Range needs) {
  for (uint32_t i = needs.first; i < needs.first + needs.count; i++)
    if (experiment(experiments, (Range){i, 1}) == PLAN_IMPOSSIBLE)
      return &experiments->grounder->needs.items[i];
  return NULL;
}

static bool is_in_chain(const ChainLink *link, const Need *need) {
  for (; link; link = link->earlier)
    if (link->unmet.need.term == need->term)
      return true;
  return false;
}

// The next link down, if no step that may help can ever be taken; else NULL.
static const ChainLink *descend(Experiments *experiments, const ChainLink *link) {
  const Grounder *grounder = experiments->grounder;
  UnmetNeed next = {.bound = UINT32_MAX};
  EACH(move, grounder->moves) {
    if (!may_help(grounder, move, link->unmet.need.term))
      continue;
    const Need *need = first_impossible(experiments, move->needs);
    if (!need)
      return NULL;
    if (!next.action && !is_in_chain(link, need))
      next = (UnmetNeed){move->action, move_binding(grounder, move), UINT32_MAX, *need};
  }
  return next.action ? link_after(&experiments->finder->writer, link, next) : NULL;
}

static void tell_deepest_need(Experiments *experiments) {
  RouteFinder *finder = experiments->finder;
  const Grounder *grounder = experiments->grounder;
  const Need *want = grounder->wants.count == 1 ? &grounder->needs.items[grounder->wants.first]
                                                : first_impossible(experiments, grounder->wants);
  if (!want)
    return;
  const ChainLink *link =
      link_after(&finder->writer, NULL, (UnmetNeed){NULL, grounder->goal_binding, UINT32_MAX, *want});
  for (const ChainLink *next; (next = descend(experiments, link));)
    link = next;
  impasses_add(&finder->impasses, &finder->writer, link, IMPASSE_NO_ORDER);
}

void shortages_find(RouteFinder *finder) {
  const Grounder *grounder = &finder->grounding->grounder;
  Experiments experiments = {finder,
                             grounder,
                             planner_new(grounder->domain),
                             .work_left = request_limit(finder->writer.request) / SHARE_OF_BUDGET,
                             .is_spared = NEW_ARRAY(bool, grounder->variables.count + 1),
                             .is_renewed = NEW_ARRAY(bool, grounder->variables.count + 1)};
  experiments.planner->grounder.horizon = grounder->horizon;
  tell_shortages(&experiments);
  if (!finder->impasses.count)
    tell_deepest_need(&experiments);
  planner_free(experiments.planner);
  free(experiments.is_spared);
  free(experiments.is_renewed);
}
