// A depth-first search through the facts of the relaxed task that are out of reach. At each fact it follows
// every action that could bring it about: by the step that lacks least, or else by the binding that got
// furthest before the grounder ruled it out. A circle is a cause only if no other route leads out of it.
#include "server/planner/routes.h"

#include "server/planner/explain.h"
#include "server/planner/ground/internal.h"
#include "server/planner/task/relaxer.h"

enum { LONGEST_ROUTE = 200, WORK_OF_A_LINK = 50 };

// What following a fact has come to. A zeroed one has found no cause.
struct RouteEnd {
  bool is_followed;
  bool is_told;
  const ChainLink *circle; // the link that leads back,
  uint32_t back;           // and the fact to which it does
};

// The most promising ways in which one action could bring a fact about.
typedef struct ActionLead {
  const Inference *rule;
  const Miss *miss;
} ActionLead;

typedef struct MissSearch {
  RouteFinder *finder;
  TermId test;
  ActionLead *leads; // by action
} MissSearch;

static RouteEnd follow_fact(RouteFinder *finder, const ChainLink *link, uint32_t index);

static bool has_work(RouteFinder *finder, uint64_t work) {
  finder->work_left -= LESSER(work, finder->work_left);
  return finder->work_left;
}

// Of two circles, the wider one counts.
static RouteEnd join(const RouteFinder *finder, RouteEnd a, RouteEnd b) {
  if (a.is_told || b.is_told)
    return a.is_told ? a : b;
  return !a.circle || (b.circle && finder->depth[b.back] < finder->depth[a.back]) ? b : a;
}

static RouteEnd tell(RouteFinder *finder, const ChainLink *root, ImpasseType type) {
  if (finder->work_left)
    impasses_add(&finder->impasses, &finder->writer, root, type);
  return (RouteEnd){.is_told = true};
}

static RouteEnd follow_need(RouteFinder *finder, const ChainLink *earlier, UnmetNeed unmet) {
  uint32_t fact = relaxer_unreached(finder->grounding->relaxer, unmet.need.term);
  if (fact == FACT_ALWAYS || !has_work(finder, WORK_OF_A_LINK))
    return (RouteEnd){0};
  const ChainLink *link = link_after(&finder->writer, earlier, unmet);
  RouteEnd end = follow_fact(finder, link, fact);
  return end.is_told || end.circle ? end : tell(finder, link, IMPASSE_NO_ACTION);
}

static RouteEnd follow_rule(RouteFinder *finder, const ChainLink *link, const Inference *rule) {
  Grounder *grounder = &finder->grounding->grounder;
  Relaxer *relaxer = finder->grounding->relaxer;
  const Move *move = rule->move == NO_INDEX ? NULL : &grounder->moves.items[rule->move];
  Range needs = move ? move->needs : (Range){0};
  RouteEnd end = {0};
  for (uint32_t i = needs.first; i < needs.first + needs.count; i++) {
    UnmetNeed unmet = {move->action, move_binding(grounder, move), UINT32_MAX, grounder->needs.items[i]};
    if (finder->depth[relaxer_unreached(relaxer, unmet.need.term)]) // its other needs are beside the point
      return follow_need(finder, link, unmet);
  }
  for (uint32_t i = needs.first; i < needs.first + needs.count; i++) {
    UnmetNeed unmet = {move->action, move_binding(grounder, move), UINT32_MAX, grounder->needs.items[i]};
    end = join(finder, end, follow_need(finder, link, unmet));
  }
  return end.is_told || end.circle ? end : follow_fact(finder, link, inference_obstacle(relaxer, rule));
}

static void list_further_needs(RouteFinder *finder, const ChainLink *earlier, const UnmetNeed *unmet) {
  Scope scope = scope_of_link(&finder->writer, unmet);
  Parameters parameters = unmet->action->is.parameters;
  FurtherNeed further = {earlier, {.action = unmet->action}, .bound = unmet->bound};
  for (uint32_t i = 0; i < parameters.count; i++) {
    further.step.arguments[i] = unmet->bound >> (i + 1) & 1 ? scope.variables[i + 1] : 0;
    if (parameters.items[i].type.base == TYPE_ENTITY && further.step.arguments[i] < 0)
      return; // it is not made yet
  }
  EACH(condition, unmet->action->needs) {
    const Expr *need = condition->expr;
    if (need == unmet->need.source || need->variables & ~unmet->bound || evaluate(&scope, need) ||
        map_get(&finder->listed, (uintptr_t)need))
      continue;
    map_put(&finder->listed, (uintptr_t)need, true);
    further.condition = condition;
    ARRAY_PUSH(finder->further, further);
  }
}

static RouteEnd follow_miss(RouteFinder *finder, const ChainLink *link, const Miss *miss) {
  list_further_needs(finder, link, &miss->unmet);
  return tell(finder, link_after(&finder->writer, link, miss->unmet), IMPASSE_NO_ACTION);
}

static void find_misses(void *context, uint32_t variable, Direction direction) {
  MissSearch *search = context;
  Grounder *grounder = &search->finder->grounding->grounder;
  for (const Miss *miss = grounder->variables.items[variable].miss; miss && has_work(search->finder, 1);
       miss = miss->earlier) {
    const Miss **best = &search->leads[miss->unmet.action->is.index].miss;
    if ((!miss->effect || effect_direction(miss->effect) & direction) &&
        miss_is_better(grounder, search->test, miss, *best))
      *best = miss;
  }
}

// One that leads back into the route counts as lacking all.
static uint32_t count_lacking(const RouteFinder *finder, const Inference *rule) {
  const Relaxer *relaxer = finder->grounding->relaxer;
  uint32_t count = 0;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++) {
    uint32_t fact = relaxer->relaxed.links.items[i];
    count += !relaxer->reached.items[fact] + (finder->depth[fact] ? rule->needs.count : 0);
  }
  return count;
}

static RouteEnd follow_makers(RouteFinder *finder, const ChainLink *link, const Fact *fact) {
  const Grounder *grounder = &finder->grounding->grounder;
  const Relaxed *relaxed = &finder->grounding->relaxer->relaxed;
  uint32_t action_count = grounder->domain->world->actions.count;
  ActionLead *leads = NEW_ARRAY(ActionLead, action_count + 1);
  RouteEnd end = {0};
  for (uint32_t i = fact->makers.first; i < fact->makers.first + fact->makers.count; i++) {
    const Inference *rule = &relaxed->rules.items[relaxed->links.items[i]];
    const Inference **best =
        rule->move == NO_INDEX ? NULL : &leads[grounder->moves.items[rule->move].action->is.index].rule;
    if (!best)
      end = join(finder, end, follow_rule(finder, link, rule));
    else if (!*best || count_lacking(finder, rule) < count_lacking(finder, *best))
      *best = rule;
  }
  if (fact->type != FACT_DERIVED)
    term_each_variable(grounder->terms.all.items, fact->term,
                       fact->type == FACT_SUPPLY ? fact->direction : UP, find_misses,
                       &(MissSearch){finder, fact->term, leads});
  for (const ActionLead *lead = leads; lead < leads + action_count; lead++) {
    RouteEnd own = lead->rule ? follow_rule(finder, link, lead->rule) : (RouteEnd){0};
    end = join(finder, end, !own.is_told && lead->miss ? follow_miss(finder, link, lead->miss) : own);
  }
  free(leads);
  return end;
}

static RouteEnd follow_fact(RouteFinder *finder, const ChainLink *link, uint32_t index) {
  const Fact *fact = &finder->grounding->relaxer->relaxed.facts.items[index];
  if (finder->depth[index])
    return (RouteEnd){.circle = link, .back = index};
  RouteEnd end = finder->ends[index];
  if (end.is_followed) {
    while (end.circle && !finder->depth[end.back])
      end = finder->ends[end.back];
    return end;
  }
  uint64_t work = finder->grounding->domain->world->actions.count + fact->makers.count;
  if (!has_work(finder, finder->length < LONGEST_ROUTE ? work : UINT64_MAX))
    return end;
  finder->depth[index] = ++finder->length;
  end = follow_makers(finder, link, fact);
  if (end.circle && end.back == index)
    end = tell(finder, end.circle, IMPASSE_CIRCLE);
  finder->depth[index] = 0;
  finder->length--;
  end.is_followed = true;
  return finder->ends[index] = end;
}

void routes_follow_supply(RouteFinder *finder, const ChainLink *link, uint32_t variable) {
  uint32_t supply = finder->grounding->relaxer->supplies.items[(size_t)2 * variable];
  if (supply)
    follow_fact(finder, link, supply);
}

static bool begin_goal(RouteFinder *finder, const PlanRequest *request) {
  Grounder *grounder = &finder->grounding->grounder;
  if (!planner_relax(finder->grounding, request) || grounder->refusal)
    return false;
  uint32_t fact_count = finder->grounding->relaxer->relaxed.facts.count;
  finder->ends = ARENA_ARRAY(&grounder->arena, RouteEnd, fact_count);
  finder->depth = ARENA_ARRAY(&grounder->arena, uint32_t, fact_count);
  return true;
}

// The need is grounded as a goal of its own, whose parameters are those of its action.
static void follow_further_need(RouteFinder *finder, const View *view, FurtherNeed further) {
  const Grounder *grounder = &finder->grounding->grounder;
  PlanRequest request = *finder->writer.request;
  Goal goal = {request.goal->is, GOAL_WANT, .want = {further.condition, 1}};
  goal.is.parameters = further.step.action->is.parameters;
  request.view = view;
  request.goal = &goal;
  request.arguments = further.step.arguments;
  if (begin_goal(finder, &request))
    follow_need(finder, further.earlier,
                (UnmetNeed){further.step.action, grounder->goal_binding, further.bound,
                            grounder->needs.items[grounder->wants.first]});
  has_work(finder, grounder->effort);
}

static void follow_further_needs(RouteFinder *finder) {
  const PlanRequest *request = finder->writer.request;
  Scope scope =
      scope_in(request->view, request->actor, request->arguments, request->goal->is.parameters.count);
  scope.planning = true;
  Assumption assumption = {0};
  const View *view =
      request->goal->counts_on.count ? assume(&assumption, &scope, request->goal->counts_on) : request->view;
  for (uint32_t i = 0; i < finder->further.count && finder->work_left; i++)
    follow_further_need(finder, view, finder->further.items[i]);
  assumption_free(&assumption);
}

static void follow_wants(RouteFinder *finder) {
  const Grounder *grounder = &finder->grounding->grounder;
  Range wants = grounder->wants;
  if (finder->grounding->relaxer->reached.items[FACT_GOAL])
    shortages_find(finder);
  for (uint32_t i = wants.first; i < wants.first + wants.count; i++)
    follow_need(finder, NULL,
                (UnmetNeed){NULL, grounder->goal_binding, UINT32_MAX, grounder->needs.items[i]});
  follow_further_needs(finder);
}

bool planner_diagnose(Planner *planner, const PlanRequest *request, PlanResult *result) {
  Planner *grounding = planner_new(planner->domain);
  grounding->grounder.horizon = planner->grounder.horizon;
  RouteFinder finder = {grounding,
                        {planner, request, &grounding->query.symbols},
                        impasses_begin(planner),
                        .work_left = grounding_limit(request)};
  if (begin_goal(&finder, request))
    follow_wants(&finder);
  if (finder.impasses.count && !finder.work_left)
    ARRAY_PUSH(finder.impasses.lines, "other routes may be blocked too, but there are too many to follow");
  ARRAY_FREE(finder.further);
  map_free(&finder.listed);
  planner_free(grounding);
  return impasses_end(&finder.impasses, result);
}
