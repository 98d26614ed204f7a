// Follows what cannot be reached from the goal down to the need that nothing meets.
#include "server/planner/explain.h"

#include "server/planner/ground/internal.h"
#include "server/planner/routes.h"
#include "server/planner/task/relaxer.h"

typedef struct Tracer {
  Planner *planner;
  const Relaxed *relaxed;
  const bool *reached;
  bool *visited;    // by fact
  TermId bottom;    // the test that nothing meets
  const Miss *miss; // the way to it that got furthest
} Tracer;

typedef struct TracedFact {
  uint32_t fact;
  uint32_t links; // that led to it
} TracedFact;
typedef ARRAY(TracedFact) TracedFacts;

typedef struct Pull {
  uint32_t variable;
  Direction direction;
} Pull;

static void add_pull(void *context, uint32_t variable, Direction direction) {
  Pull *pull = context;
  pull->direction |= variable == pull->variable ? direction : STILL;
}

Direction term_pull(const Grounder *grounder, TermId term, uint32_t variable) {
  Pull pull = {variable, STILL};
  term_each_variable(grounder->terms.all.items, term, UP, add_pull, &pull);
  return pull.direction;
}

// Whether the step would have given its variable the value that the test asks for.
static bool would_help(Grounder *grounder, TermId id, const Miss *miss) {
  Term test = *term_at(grounder, id);
  const Expr *value =
      miss->effect && !merging_adds(effect_merging(miss->effect)) ? miss->effect->value : NULL;
  if (!value || test.op != EXPR_EQUAL)
    return true;
  Term wanted = *term_at(grounder, test.b);
  if (wanted.op != EXPR_CONSTANT)
    return false;
  const UnmetNeed *unmet = &miss->unmet;
  if (value->op == EXPR_VARIABLE && unmet->bound >> value->value & 1)
    return unmet->binding.values[value->value] == wanted.value;
  return span_holds(grounder, span_of(grounder, unmet->action, value), wanted.value);
}

bool miss_is_better(Grounder *grounder, TermId test, const Miss *miss, const Miss *best) {
  return (!best || __builtin_popcount(miss->unmet.bound) >= __builtin_popcount(best->unmet.bound)) &&
         would_help(grounder, test, miss);
}

static void note_miss(void *context, uint32_t variable, Direction direction) {
  (void)direction;
  Tracer *tracer = context;
  Grounder *grounder = &tracer->planner->grounder;
  for (const Miss *miss = grounder->variables.items[variable].miss; miss; miss = miss->earlier)
    if (miss_is_better(grounder, tracer->bottom, miss, tracer->miss))
      tracer->miss = miss;
}

static const Need *first_unreached(const Tracer *tracer, Range needs, uint32_t *fact) {
  const Grounder *grounder = &tracer->planner->grounder;
  for (uint32_t i = needs.first; i < needs.first + needs.count; i++)
    if ((*fact = relaxer_unreached(tracer->planner->relaxer, grounder->needs.items[i].term)) != FACT_ALWAYS)
      return &grounder->needs.items[i];
  return NULL;
}

static uint32_t count_unreached(const Tracer *tracer, const Inference *rule) {
  uint32_t count = 0;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++) {
    uint32_t fact = tracer->relaxed->links.items[i];
    count += !tracer->reached[fact] + (uint32_t)tracer->visited[fact] * rule->needs.count;
  }
  return count;
}

// The way to the fact that lacks least, and that does not lead back if another does not; NULL if it has none.
static const Inference *nearest_maker(const Tracer *tracer, uint32_t fact) {
  const Relaxed *relaxed = tracer->relaxed;
  Range makers = relaxed->facts.items[fact].makers;
  const Inference *best = NULL;
  for (uint32_t i = makers.first; i < makers.first + makers.count; i++) {
    const Inference *rule = &relaxed->rules.items[relaxed->links.items[i]];
    if (!best || count_unreached(tracer, rule) < count_unreached(tracer, best))
      best = rule;
  }
  return best;
}

// A variable that can take a value does not help a test whose other side nothing moves there.
uint32_t inference_obstacle(const Relaxer *relaxer, const Inference *rule) {
  const Relaxed *relaxed = &relaxer->relaxed;
  uint32_t obstacle = FACT_ALWAYS;
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++) {
    uint32_t fact = relaxed->links.items[i];
    if (!relaxer->reached.items[fact] &&
        (obstacle == FACT_ALWAYS || !relaxed->facts.items[fact].makers.count))
      obstacle = fact;
  }
  return obstacle;
}

// The next fact down, or FACT_ALWAYS at the bottom.
static uint32_t descend(Tracer *tracer, uint32_t fact) {
  Grounder *grounder = &tracer->planner->grounder;
  const Relaxed *relaxed = tracer->relaxed;
  tracer->visited[fact] = true;
  const Inference *rule = nearest_maker(tracer, fact);
  if (!rule) {
    tracer->bottom = relaxed->facts.items[fact].term;
    term_each_variable(grounder->terms.all.items, tracer->bottom, UP, note_miss, tracer);
    return FACT_ALWAYS;
  }
  uint32_t next = FACT_ALWAYS;
  const Move *move = rule->move == NO_INDEX ? NULL : &grounder->moves.items[rule->move];
  const Need *need = move ? first_unreached(tracer, move->needs, &next) : NULL;
  if (need) {
    ARRAY_PUSH(tracer->planner->chain,
               (UnmetNeed){move->action, move_binding(grounder, move), UINT32_MAX, *need});
    return next;
  }
  return inference_obstacle(tracer->planner->relaxer, rule);
}

// A circle is no cause if a step that was ruled out could have broken into it. This looks for one, at the
// deepest test first, and cuts the chain there.
static void look_for_way_in(Tracer *tracer, const TracedFacts *path) {
  Planner *planner = tracer->planner;
  for (uint32_t i = path->count; i-- > 0 && !tracer->miss;) {
    const Fact *fact = &tracer->relaxed->facts.items[path->items[i].fact];
    if (fact->type != FACT_TEST)
      continue;
    tracer->bottom = fact->term;
    term_each_variable(planner->grounder.terms.all.items, fact->term, UP, note_miss, tracer);
    if (tracer->miss)
      planner->chain.count = path->items[i].links;
  }
}

bool planner_relax(Planner *planner, const PlanRequest *request) {
  if (!planner_ground(planner, request, GROUND_THOROUGH, grounding_limit(request) / 2, NULL) &&
      !planner_ground(planner, request, GROUND_PRESENT, UINT64_MAX, NULL))
    return false;
  relax(planner->relaxer, &planner->grounder);
  relaxer_reach(planner->relaxer);
  return true;
}

// Leaves the planner's chain empty if everything is within reach. Tells whether it ends in a circle.
static bool trace(Planner *planner, const PlanRequest *request) {
  Grounder *grounder = &planner->grounder;
  planner->chain.count = 0;
  if (!planner_relax(planner, request))
    return false;
  Tracer tracer = {planner, &planner->relaxer->relaxed, .reached = planner->relaxer->reached.items};
  tracer.visited = ARENA_ARRAY(&grounder->arena, bool, tracer.relaxed->facts.count);
  uint32_t fact = FACT_ALWAYS;
  const Need *need = grounder->refusal ? NULL : first_unreached(&tracer, grounder->wants, &fact);
  if (!need)
    return false;
  ARRAY_PUSH(planner->chain, (UnmetNeed){NULL, grounder->goal_binding, UINT32_MAX, *need});
  TracedFacts path = {0};
  for (; fact != FACT_ALWAYS && !tracer.visited[fact]; fact = descend(&tracer, fact))
    ARRAY_PUSH(path, (TracedFact){fact, planner->chain.count});
  if (fact != FACT_ALWAYS)
    look_for_way_in(&tracer, &path);
  ARRAY_FREE(path);
  if (tracer.miss)
    ARRAY_PUSH(planner->chain, tracer.miss->unmet);
  return fact != FACT_ALWAYS && !tracer.miss;
}

// An actor whose search is `shallow` tries often, so it is not told more than what is at hand.
static const char *shallow_reason(Planner *planner, const PlanRequest *request) {
  const Goal *goal = request->goal;
  Scope scope = scope_in(request->view, request->actor, request->arguments, goal->is.parameters.count);
  scope.planning = true;
  const Condition *unmet = first_unmet(&scope, goal->want);
  arena_reset(&planner->results);
  buffer_add(&planner->text, "no line of steps leads nearer to ");
  if (unmet)
    quote_expr(&planner->text, &scope, unmet->expr);
  else
    buffer_add(&planner->text, goal->is.name);
  return planner_take_text(planner);
}

static void mark_decisive(void *context, uint32_t variable, Direction direction) {
  (void)direction;
  ((Grounder *)context)->variables.items[variable].is_decisive = true;
}

// Whether `variable = other` can come true by the variable's referring to what the other does now.
static bool may_match(const Grounder *grounder, const TaskVariable *variable, const TaskVariable *other) {
  return symbol_is(grounder, other->present, variable->question.field->type.kind);
}

static bool is_reference(const Grounder *grounder, TermId term) {
  return term_at(grounder, term)->op == EXPR_VARIABLE &&
         variable_of(grounder, term)->question.type == TYPE_ENTITY;
}

static void mark_test(Grounder *grounder, TermId id) {
  const Term *test = term_at(grounder, id);
  if (test->op != EXPR_EQUAL || !is_reference(grounder, test->a) || !is_reference(grounder, test->b)) {
    term_each_variable(grounder->terms.all.items, id, UP, mark_decisive, grounder);
    return;
  }
  // One that cannot match has to wait for the other to change first, and then all is looked at again.
  TaskVariable *a = variable_of(grounder, test->a);
  TaskVariable *b = variable_of(grounder, test->b);
  bool by_a = may_match(grounder, a, b);
  bool by_b = may_match(grounder, b, a);
  a->is_decisive |= by_a || !by_b;
  b->is_decisive |= by_b || !by_a;
}

// Marks the variables of the facts that are out of reach and that stand between the present and the goal.
static void mark_obstacles(Grounder *grounder, const Relaxed *relaxed, const bool *reached) {
  const uint32_t *links = relaxed->links.items;
  bool *is_listed = ARENA_ARRAY(&grounder->arena, bool, relaxed->facts.count);
  uint32_t *listed = ARENA_ARRAY(&grounder->arena, uint32_t, relaxed->facts.count);
  listed[0] = FACT_GOAL;
  for (uint32_t at = 0, end = 1; at < end; at++) {
    const Fact *fact = &relaxed->facts.items[listed[at]];
    if (fact->type == FACT_TEST)
      mark_test(grounder, fact->term);
    for (uint32_t i = fact->makers.first; i < fact->makers.first + fact->makers.count; i++) {
      Range needs = relaxed->rules.items[links[i]].needs;
      for (uint32_t j = needs.first; j < needs.first + needs.count; j++)
        if (!reached[links[j]] && !is_listed[links[j]]) {
          is_listed[links[j]] = true;
          listed[end++] = links[j];
        }
    }
  }
}

// Leaves out the variables that could have any value, and the goal still be out of reach.
void planner_collect_obstacles(Planner *planner, const PlanRequest *request, Reads *reads) {
  Grounder *grounder = &planner->grounder;
  WorldQuery *query = &planner->query;
  mark_obstacles(grounder, &planner->relaxer->relaxed, planner->relaxer->reached.items);
  bool *is_ignored = ARENA_ARRAY(&grounder->arena, bool, grounder->questions.count);
  EACH(variable, grounder->variables)
    is_ignored[variable->asked] = !variable->is_decisive;
  query_begin(query, request, reads);
  for (uint32_t i = 0; i < grounder->questions.count; i++) {
    query->reads = is_ignored[i] ? NULL : reads;
    query_ask(query, &grounder->questions.items[i]);
  }
}

// Words the planner's `chain`, whose entities are these symbols.
static void word_chain(Planner *planner, const PlanRequest *request, const Symbols *symbols, bool is_circular,
                       PlanResult *result) {
  Impasses impasses = impasses_begin(planner);
  NeedWriter writer = {planner, request, symbols};
  const ChainLink *link = NULL;
  EACH(unmet, planner->chain) {
    link = link_after(&writer, link, *unmet);
    result->is_barred |= unmet->need.is_of_way;
  }
  impasses_add(&impasses, &writer, link, is_circular ? IMPASSE_CIRCLE : IMPASSE_NO_ACTION);
  impasses_end(&impasses, result);
}

bool planner_explain(Planner *planner, const PlanRequest *request, PlanResult *result) {
  if (request->search == SEARCH_SHALLOW) {
    result->reason = shallow_reason(planner, request);
    return false;
  }
  bool is_circular = trace(planner, request);
  bool is_diagnosed = request->is_for_author && planner_diagnose(planner, request, result);
  if (planner->chain.count && !is_diagnosed)
    word_chain(planner, request, &planner->query.symbols, is_circular, result);
  return planner->chain.count;
}

void planner_explain_explored(Planner *planner, const PlanRequest *request, Explorer *explorer,
                              PlanResult *result) {
  planner->chain.count = 0;
  bool is_circular = explorer_trace(explorer, &planner->chain);
  if (!planner->chain.count) // a `do` whose action is not the actor's
    ARRAY_PUSH(planner->chain,
               (UnmetNeed){.need.meaning =
                               request->goal->action ? request->goal->action->is.name : "what it wants"});
  word_chain(planner, request, &explorer_query(explorer)->symbols, is_circular, result);
}
