// Follows what cannot be reached from the goal down to the need that nothing meets.
#include "server/planner/explain.h"

#include "proto/model/show.h"
#include "server/lang/prose.h"
#include "server/planner/ground/internal.h"

// Who needs what.
typedef struct NeedLink {
  const char *who;
  const char *need;
  const Expr *source; // of the need, if all its variables have values
  Binding binding;
} NeedLink;

typedef struct Tracer {
  Planner *planner;
  const PlanRequest *request;
  const Relaxed *relaxed;
  const bool *reached;
  bool *visited; // by fact
  ARRAY(NeedLink) links;
  bool is_circular;
  TermId bottom;    // the test that nothing meets
  const Miss *miss; // the way to it that got furthest
} Tracer;

static const char *take_text(Planner *planner) {
  const char *text = arena_string(&planner->results, buffer_string(&planner->text));
  buffer_truncate(&planner->text, 0);
  return text;
}

void plan_show_argument(Buffer *out, const State *state, ValueType type, Value value) {
  if (type != TYPE_ENTITY || value >= 0) {
    show_value(out, state, type, value);
    return;
  }
  const Kind *kind = unborn_kind(state->schema, value);
  buffer_format(out, "new %s %d", kind->name, unborn_entity(kind, 0) - value + 1);
}

static void show_symbol(Planner *planner, const PlanRequest *request, ValueType type, Value value) {
  plan_show_argument(&planner->text, request->view->state, type,
                     symbols_decode(&planner->query.symbols, type, value));
}

static const char *source_text(Planner *planner, const Expr *expr) {
  return arena_substring(&planner->results, expr->source, expr->source_length);
}

const char *need_text(Planner *planner, const PlanRequest *request, const Need *need) {
  if (need->source)
    return source_text(planner, need->source);
  if (need->about) {
    show_symbol(planner, request, TYPE_ENTITY, need->about);
    buffer_add(&planner->text, " ");
  }
  buffer_add(&planner->text, need->meaning);
  return take_text(planner);
}

static const char *step_text(const Tracer *tracer, const Action *action, const Binding *binding,
                             uint32_t bound) {
  Planner *planner = tracer->planner;
  Parameters parameters = action->is.parameters;
  buffer_add(&planner->text, action->is.name);
  for (uint32_t i = 0; i < parameters.count; i++) {
    buffer_add(&planner->text, i ? ", " : "(");
    if (bound >> (i + 1) & 1)
      show_symbol(planner, tracer->request, parameters.items[i].type.base, binding->values[i + 1]);
    else
      buffer_format(&planner->text, "any %s", parameters.items[i].name);
  }
  buffer_add(&planner->text, parameters.count ? ")" : "");
  return take_text(planner);
}

// Whether the step would have given its variable the value that the test asks for.
static bool would_help(Tracer *tracer, const Miss *miss) {
  Grounder *grounder = &tracer->planner->grounder;
  Term test = *term_at(grounder, tracer->bottom);
  const Expr *value =
      miss->effect && !merging_adds(effect_merging(miss->effect)) ? miss->effect->value : NULL;
  if (!value || test.op != EXPR_EQUAL)
    return true;
  Term wanted = *term_at(grounder, test.b);
  if (wanted.op != EXPR_CONSTANT)
    return false;
  if (value->op == EXPR_VARIABLE && miss->bound >> value->value & 1)
    return miss->binding.values[value->value] == wanted.value;
  return span_holds(grounder, span_of(grounder, miss->action, value), wanted.value);
}

static void note_miss(void *context, uint32_t variable, Direction direction) {
  (void)direction;
  Tracer *tracer = context;
  for (const Miss *miss = tracer->planner->grounder.variables.items[variable].miss; miss;
       miss = miss->earlier)
    if ((!tracer->miss || __builtin_popcount(miss->bound) >= __builtin_popcount(tracer->miss->bound)) &&
        would_help(tracer, miss))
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
    Binding binding = move_binding(grounder, move);
    const char *who = step_text(tracer, move->action, &binding, UINT32_MAX);
    ARRAY_PUSH(tracer->links,
               (NeedLink){who, need_text(tracer->planner, tracer->request, need), need->source, binding});
    return next;
  }
  // A variable that can take a value does not help a test whose other side nothing moves there.
  for (uint32_t i = rule->needs.first; i < rule->needs.first + rule->needs.count; i++) {
    uint32_t other = relaxed->links.items[i];
    if (!tracer->reached[other] && (next == FACT_ALWAYS || !relaxed->facts.items[other].makers.count))
      next = other;
  }
  return next;
}

static void add_miss(Tracer *tracer) {
  const Miss *miss = tracer->miss;
  Planner *planner = tracer->planner;
  const char *who = step_text(tracer, miss->action, &miss->binding, miss->bound);
  const Parameter *lacking =
      &miss->action->is.parameters.items[miss->need ? 0 : __builtin_ctz(~miss->bound) - 1];
  ARRAY_PUSH(tracer->links,
             (NeedLink){who,
                        miss->need         ? source_text(planner, miss->need)
                        : lacking->nearest ? source_text(planner, lacking->nearest)
                                           : arena_format(&planner->results, "some %s", lacking->name),
                        miss->need, miss->binding});
}

// Leaves no links if everything is within reach.
static Tracer trace(Planner *planner, const PlanRequest *request) {
  Tracer tracer = {.planner = planner, .request = request};
  Grounder *grounder = &planner->grounder;
  arena_reset(&planner->results);
  if (!planner_ground(planner, request, GROUND_THOROUGH, (Steps){0}, NULL) &&
      !planner_ground(planner, request, GROUND_PRESENT, (Steps){0}, NULL))
    return tracer;
  tracer.relaxed = relax(planner->relaxer, grounder);
  tracer.reached = relaxer_reach(planner->relaxer);
  tracer.visited = ARENA_ARRAY(&planner->results, bool, tracer.relaxed->facts.count);
  uint32_t fact = FACT_ALWAYS;
  const Need *need = first_unreached(&tracer, grounder->wants, &fact);
  if (!need)
    return tracer;
  ARRAY_PUSH(tracer.links, (NeedLink){request->goal->is.name, need_text(planner, request, need), need->source,
                                      grounder->goal_binding});
  while (fact != FACT_ALWAYS && !tracer.visited[fact])
    fact = descend(&tracer, fact);
  tracer.is_circular = fact != FACT_ALWAYS;
  if (tracer.miss)
    add_miss(&tracer);
  return tracer;
}

// With the values that its need reads now.
static const char *last_line(const Tracer *tracer) {
  Planner *planner = tracer->planner;
  const NeedLink *last = &ARRAY_LAST(tracer->links);
  Scope scope = {.view = tracer->request->view, .planning = true};
  for (uint32_t i = 0; i < MAX_VARIABLES; i++)
    scope.variables[i] =
        symbols_decode(&planner->query.symbols, last->binding.symbols >> i & 1 ? TYPE_ENTITY : TYPE_INT,
                       last->binding.values[i]);
  buffer_format(&planner->text, "%s needs ", last->who);
  if (last->source)
    expr_explain(&planner->text, &scope, last->source);
  else
    buffer_add(&planner->text, last->need);
  buffer_add(&planner->text, tracer->is_circular ? ", which only steps that wait on it could meet"
                                                 : ", which nothing can meet");
  return take_text(planner);
}

Chain plan_obstacle(Planner *planner, const PlanRequest *request) {
  Tracer tracer = trace(planner, request);
  uint32_t count = tracer.links.count;
  const char **lines = ARENA_ARRAY(&planner->results, const char *, count);
  for (uint32_t i = 0; i < count; i++)
    lines[i] = i + 1 == count ? last_line(&tracer)
                              : arena_format(&planner->results, "%s needs %s", tracer.links.items[i].who,
                                             tracer.links.items[i].need);
  ARRAY_FREE(tracer.links);
  return (Chain){lines, count};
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
    buffer_append(&planner->text, unmet->expr->source, unmet->expr->source_length);
  else
    buffer_add(&planner->text, goal->is.name);
  return take_text(planner);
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
static void mark_obstacles(const Tracer *tracer) {
  Grounder *grounder = &tracer->planner->grounder;
  const Relaxed *relaxed = tracer->relaxed;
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
        if (!tracer->reached[links[j]] && !is_listed[links[j]]) {
          is_listed[links[j]] = true;
          listed[end++] = links[j];
        }
    }
  }
}

// Leaves out the variables that could have any value, and the goal still be out of reach.
static void collect_obstacles(const Tracer *tracer, Reads *reads) {
  Grounder *grounder = &tracer->planner->grounder;
  WorldQuery *query = &tracer->planner->query;
  mark_obstacles(tracer);
  bool *is_ignored = ARENA_ARRAY(&grounder->arena, bool, grounder->questions.count);
  EACH(variable, grounder->variables)
    is_ignored[variable->asked] = !variable->is_decisive;
  query_begin(query, tracer->request, reads);
  for (uint32_t i = 0; i < grounder->questions.count; i++) {
    query->reads = is_ignored[i] ? NULL : reads;
    query_ask(query, &grounder->questions.items[i]);
  }
}

bool planner_explain(Planner *planner, const PlanRequest *request, PlanResult *result, Reads *reads) {
  if (request->search == SEARCH_SHALLOW) {
    result->reason = shallow_reason(planner, request);
    return false;
  }
  Tracer tracer = trace(planner, request);
  uint32_t count = tracer.links.count;
  result->work += planner->grounder.effort;
  if (count)
    result->reason = last_line(&tracer);
  if (count > 1)
    result->reason =
        arena_format(&planner->results, "%s needs %s, and for that %s", tracer.links.items[count - 2].who,
                     tracer.links.items[count - 2].need, result->reason);
  if (count && reads)
    collect_obstacles(&tracer, reads);
  ARRAY_FREE(tracer.links);
  return count;
}
