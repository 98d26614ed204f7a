// The methods of a subgoal: the actions that write its cell, or the cases of its condition.
#include "server/planner/explore/internal.h"

static Literal truth_of(const Expr *expr, bool holds, const Expr *source) {
  for (; expr->op == EXPR_NOT; expr = expr->a)
    holds = !holds;
  return (Literal){expr, false, !holds, source};
}

static bool says_true(Literal literal) {
  return literal.is_equal == (literal.value != 0);
}

bool is_composite(const Expr *expr) {
  return expr->op == EXPR_AND || expr->op == EXPR_OR || expr->op == EXPR_ANY || expr->op == EXPR_ALL;
}

// Leaving a literal out only makes more seem within reach.
static void push_literal(Explorer *explorer, Literal literal) {
  if (explorer->literals.count < MAX_LITERALS)
    ARRAY_PUSH(explorer->literals, literal);
}

static void push_condition(Explorer *explorer, const Expr *expr, bool holds, const Expr *source) {
  if (!expr)
    return;
  Literal literal = truth_of(expr, holds, source ? source : expr);
  if (literal.expr->op != (says_true(literal) ? EXPR_AND : EXPR_OR)) {
    push_literal(explorer, literal);
    return;
  }
  push_condition(explorer, literal.expr->a, says_true(literal), literal.source);
  push_condition(explorer, literal.expr->b, says_true(literal), literal.source);
}

// `x in e.set`, for a loop over a set; NULL for one over a kind.
static const Expr *membership(Explorer *explorer, const Loop *loop) {
  if (loop->kind)
    return NULL;
  Expr *parts = ARENA_ARRAY(&explorer->grounder.arena, Expr, 2);
  parts[0] = *loop->set;
  parts[1] = (Expr){.op = EXPR_VARIABLE,
                    .value = loop->variable,
                    .type = loop->set->field->key,
                    .variables = 1U << loop->variable};
  parts[0].b = &parts[1];
  parts[0].variables |= parts[1].variables;
  return parts;
}

static void push_loop(Explorer *explorer, const Loop *loop, const Expr *source) {
  push_condition(explorer, membership(explorer, loop), true, source);
  push_condition(explorer, loop->filter, true, source);
}

Attempt attempt_new(Explorer *explorer, Subgoal *subgoal, OpenCell *cell, const Binding *binding) {
  Method *method = EXPLORER_NEW(explorer, Method);
  method->subgoal = subgoal;
  method->cell = cell;
  explorer->literals.count = 0;
  spend(&explorer->grounder, 4);
  return (Attempt){method, .bound = 1U << SELF,
                   .binding = binding ? *binding : (Binding){1U << SELF, {ACTOR_SYMBOL}}};
}

// With the literals that have been pushed since attempt_new.
static void start(Explorer *explorer, const Attempt *attempt) {
  Method *method = attempt->method;
  Method **first = method->subgoal ? &method->subgoal->methods : &method->cell->methods;
  method->next = *first;
  *first = method;
  ARENA_KEEP(&explorer->grounder.arena, method->literals, explorer->literals);
  enqueue_errand(explorer, ATTEMPTING, attempt->cost,
                 arena_copy(&explorer->grounder.arena, attempt, sizeof *attempt));
}

static void take_loop(Explorer *explorer, Attempt *attempt, const Loop *loop, const Expr *source) {
  attempt->method->loop = loop;
  attempt->method->variables |= 1U << loop->variable;
  push_loop(explorer, loop, source);
}

static void take_action(Explorer *explorer, Attempt *attempt, const Action *action) {
  attempt->method->action = action;
  attempt->method->variables |= (2U << action->is.parameters.count) - 2;
  EACH(need, action->needs)
    push_condition(explorer, need->expr, true, NULL);
  EACH(criterion, action->criteria)
    if (criterion_varies(&explorer->grounder, criterion))
      push_condition(explorer, criterion->expr, true, NULL);
}

// False if the expression cannot have that value.
static bool unify(Explorer *explorer, Attempt *attempt, const Expr *expr, Value value) {
  if (expr->op == EXPR_VARIABLE && attempt->bound >> expr->value & 1)
    return attempt->binding.values[expr->value] == value;
  if (expr->op == EXPR_VARIABLE && attempt->method->variables >> expr->value & 1)
    return bind_given(explorer, attempt, (uint32_t)expr->value, value);
  if (expr->op == EXPR_CONSTANT && expr->type.base != TYPE_TEXT)
    return expr->value == value;
  if (expr->type.base == TYPE_BOOL)
    push_condition(explorer, expr, value, NULL);
  else
    push_literal(explorer, (Literal){expr, value, true, NULL});
  return expr->type.base != TYPE_ENTITY || !value || symbol_is(&explorer->grounder, value, expr->type.kind);
}

static bool unify_write(Explorer *explorer, Attempt *attempt) {
  const Method *method = attempt->method;
  const Effect *effect = method->writer->effect;
  CellName name = method->cell->name;
  if (!unify(explorer, attempt, effect->target->a, name.holder) ||
      (effect->target->b && !unify(explorer, attempt, effect->target->b, name.key)))
    return false;
  if (merging_adds(effect_merging(effect)) && effect->value->op != EXPR_CONSTANT)
    push_literal(explorer, (Literal){effect->value, 0, false, NULL});
  if (!method->subgoal)
    return true;
  Value wanted = method->subgoal->value.least;
  // What is stored in a field of another kind becomes none.
  if (method->writer->clears ||
      (!wanted && name.field->type.base == TYPE_ENTITY && effect->value->type.kind &&
       !kind_is(effect->value->type.kind, name.field->type.kind)))
    return !wanted;
  return unify(explorer, attempt, effect->value, wanted);
}

static bool unify_effect(Explorer *explorer, Attempt *attempt) {
  const Effect *effect = attempt->method->writer->effect;
  Value holder = attempt->method->cell->name.holder;
  switch (effect_outcome(effect)) {
  case SPAWNS_ENTITY:
    return effect->spawn->kind == explorer->query.symbols.items[holder].kind;
  case REMOVES_ENTITY:
    return unify(explorer, attempt, effect->value, holder);
  case WRITES_CELL:
    break;
  }
  return unify_write(explorer, attempt);
}

// Tells at a glance of most writers that they are about something else.
static bool may_write(Explorer *explorer, const EffectWriter *writer, CellName name) {
  const Effect *effect = writer->effect;
  const Expr *holder = effect->target ? effect->target->a : effect->value;
  if (!effect->spawn && (!symbol_is(&explorer->grounder, name.holder, holder->type.kind) ||
                         (expr_is_variable(holder, SELF) && name.holder != ACTOR_SYMBOL)))
    return false;
  return is_for_actor(&explorer->grounder, writer->action);
}

static void start_writer(Explorer *explorer, OpenCell *cell, Subgoal *subgoal, const EffectWriter *writer) {
  Attempt attempt = attempt_new(explorer, subgoal, cell, NULL);
  attempt.method->writer = writer;
  take_action(explorer, &attempt, writer->action);
  if (writer->effect->loop)
    take_loop(explorer, &attempt, writer->effect->loop, NULL);
  push_condition(explorer, writer->effect->condition, true, NULL);
  if (unify_effect(explorer, &attempt))
    start(explorer, &attempt);
}

static Subgoal *existence_subgoal(Explorer *explorer, Value symbol, bool exists) {
  return value_subgoal(explorer, open_cell(explorer, (CellName){.holder = symbol}, NULL), point_at(exists));
}

void start_with_parts(Explorer *explorer, Attempt attempt, Subgoal **parts, uint32_t count) {
  explorer->literals.count = 0;
  attempt.method->parts =
      (Subgoals){arena_copy(&explorer->grounder.arena, parts, count * sizeof(Subgoal *)), count};
  start(explorer, &attempt);
}

void start_condition(Explorer *explorer, Subgoal *subgoal, const Attempt *from, Literal literal) {
  if (!literal.expr)
    return;
  Attempt attempt = attempt_new(explorer, subgoal, NULL, &from->binding);
  attempt.support = from->support;
  attempt.bound = from->bound;
  push_condition(explorer, literal.expr, says_true(literal), literal.source);
  start(explorer, &attempt);
}

void start_removal(Explorer *explorer, Subgoal *subgoal, Value symbol) {
  if (!may_be_removed(explorer, symbol))
    return;
  Subgoal *gone = existence_subgoal(explorer, symbol, false);
  start_with_parts(explorer, attempt_new(explorer, subgoal, NULL, NULL), &gone, 1);
}

// That a member which decides an aggregate now ceases to.
static Subgoal *exclusion_subgoal(Explorer *explorer, Attempt from, const Expr *aggregate, Value member,
                                  const Expr *source) {
  const Loop *loop = aggregate->loop;
  Subgoal *subgoal = EXPLORER_NEW(explorer, Subgoal);
  bind_variable(&from.binding, loop->variable, loop_type(loop).base, member);
  from.bound |= 1U << loop->variable;
  start_condition(explorer, subgoal, &from, (Literal){membership(explorer, loop), false, true, source});
  start_condition(explorer, subgoal, &from, (Literal){loop->filter, false, true, source});
  if (aggregate->op != EXPR_SUM)
    start_condition(explorer, subgoal, &from,
                    (Literal){aggregate->a, false, aggregate->op == EXPR_ANY, source});
  if (loop_type(loop).base == TYPE_ENTITY)
    start_removal(explorer, subgoal, member);
  return subgoal;
}

static Subgoals list_exclusions(Explorer *explorer, const Attempt *from, const Expr *aggregate,
                                const Expr *source) {
  Values *scratch = &explorer->grounder.scratch;
  uint32_t first = scratch->count;
  explorer_push_list(explorer, (WorldQuestion){ASK_DECIDING, loop_type(aggregate->loop).base,
                                               .expr = aggregate, .binding = &from->binding});
  Subgoals all = {ARENA_ARRAY(&explorer->grounder.arena, Subgoal *, scratch->count - first), 0};
  for (uint32_t i = first; i < scratch->count && !explorer->grounder.refusal; i++)
    all.items[all.count++] = exclusion_subgoal(explorer, *from, aggregate, scratch->items[i], source);
  scratch->count = first;
  return all;
}

// A count rises by a member that joins, and falls by one that leaves. Any other sum may go either way.
static void start_sum(Explorer *explorer, OpenCell *cell) {
  const Expr *sum = cell->name.sum;
  bool is_count = sum->a->op == EXPR_CONSTANT && sum->a->value > 0;
  Attempt joining = attempt_new(explorer, NULL, cell, cell->binding);
  joining.method->gives = (Interval){is_count ? cell->present : INT32_MIN, INT32_MAX};
  take_loop(explorer, &joining, sum->loop, sum);
  start(explorer, &joining);
  Subgoals leavings = list_exclusions(explorer, &joining, sum, sum);
  EACH(leaving, leavings) {
    Attempt attempt = attempt_new(explorer, NULL, cell, cell->binding);
    attempt.method->gives = (Interval){INT32_MIN, is_count ? cell->present : INT32_MAX};
    start_with_parts(explorer, attempt, leaving, 1);
  }
}

void start_writers(Explorer *explorer, OpenCell *cell, Subgoal *subgoal) {
  CellName name = cell->name;
  if (name.sum) {
    start_sum(explorer, cell);
    return;
  }
  uint32_t aspect = name.field ? name.field->index : cell->present ? ASPECT_EXISTENCE : ASPECT_TALLY;
  EACH(writer, *domain_writers(explorer->grounder.domain, aspect))
    if (may_write(explorer, writer, name))
      start_writer(explorer, cell, subgoal, writer);
}

// An `any` that is to hold, or an `all` that is not to, takes one member. Otherwise it takes each that is in
// the way.
static void start_aggregate(Explorer *explorer, Subgoal *subgoal, const Attempt *from, Literal literal) {
  const Expr *aggregate = literal.expr;
  bool takes_one = says_true(literal) == (aggregate->op == EXPR_ANY);
  Subgoals exclusions =
      takes_one ? (Subgoals){0} : list_exclusions(explorer, from, aggregate, literal.source);
  Attempt attempt = attempt_new(explorer, subgoal, NULL, &from->binding);
  attempt.support = from->support;
  if (!takes_one) {
    start_with_parts(explorer, attempt, exclusions.items, exclusions.count);
    return;
  }
  take_loop(explorer, &attempt, aggregate->loop, literal.source);
  push_condition(explorer, aggregate->a, says_true(literal), literal.source);
  start(explorer, &attempt);
}

static void start_cases(Explorer *explorer, Subgoal *subgoal, const Attempt *from, Literal literal) {
  const Expr *expr = literal.expr;
  if (expr->op == EXPR_ANY || expr->op == EXPR_ALL) {
    start_aggregate(explorer, subgoal, from, literal);
  } else if (expr->op == (says_true(literal) ? EXPR_OR : EXPR_AND)) {
    start_cases(explorer, subgoal, from, truth_of(expr->a, says_true(literal), literal.source));
    start_cases(explorer, subgoal, from, truth_of(expr->b, says_true(literal), literal.source));
  } else {
    start_condition(explorer, subgoal, from, literal);
  }
}

void start_atom(Explorer *explorer, Subgoal *subgoal, const Attempt *from, Literal literal) {
  Attempt attempt = attempt_new(explorer, subgoal, NULL, &from->binding);
  attempt.support = from->support;
  attempt.method->is_atom = true;
  push_literal(explorer, literal);
  start(explorer, &attempt);
}

Subgoal *condition_subgoal(Explorer *explorer, const Attempt *attempt, Literal literal, bool shares_support) {
  uint64_t what = pair_key(literal.value, literal.is_equal);
  uint64_t key = table_key(OF_CONDITION, literal.expr,
                           hash_combine(binding_hash(0, &attempt->binding, literal.expr->variables), what));
  Subgoal *subgoal = shares_support ? NULL : table_get(explorer, key);
  if (subgoal)
    return subgoal;
  subgoal = EXPLORER_NEW(explorer, Subgoal);
  Attempt from = *attempt;
  if (!shares_support) {
    map_put(&explorer->table, key, (uintptr_t)subgoal);
    from.support = NULL;
  }
  (is_composite(literal.expr) ? start_cases : start_atom)(explorer, subgoal, &from, literal);
  return subgoal;
}

static Subgoal *deed_subgoal(Explorer *explorer) {
  const Goal *goal = explorer->grounder.goal;
  Subgoal *subgoal = EXPLORER_NEW(explorer, Subgoal);
  Attempt attempt = attempt_new(explorer, subgoal, NULL, NULL);
  take_action(explorer, &attempt, goal->action);
  bool fits = is_for_actor(&explorer->grounder, goal->action);
  for (uint32_t i = 0; i < goal->action->is.parameters.count && fits; i++)
    if (goal->action_arguments[i] != SELF)
      fits = bind_given(explorer, &attempt, i + 1,
                        explorer->grounder.goal_binding.values[goal->action_arguments[i]]);
  if (fits)
    start(explorer, &attempt);
  return subgoal;
}

// Conditions in one method agree on where the actor is, and so share one while there is room.
Subgoal *goal_subgoal(Explorer *explorer) {
  const Goal *goal = explorer->grounder.goal;
  Subgoal **parts = ARENA_ARRAY(&explorer->grounder.arena, Subgoal *, goal->want.count + 1);
  uint32_t count = 0;
  if (goal->form == GOAL_DO)
    parts[count++] = deed_subgoal(explorer);
  for (uint32_t next = 0; next < goal->want.count; count++) {
    parts[count] = EXPLORER_NEW(explorer, Subgoal);
    Attempt attempt = attempt_new(explorer, parts[count], NULL, &explorer->grounder.goal_binding);
    attempt.bound = (2U << goal->is.parameters.count) - 1;
    do
      push_condition(explorer, goal->want.items[next++].expr, true, NULL);
    while (next < goal->want.count && !explorer->exploration.takes_parts &&
           explorer->literals.count < MAX_LITERALS / 8);
    start(explorer, &attempt);
  }
  Subgoal *subgoal = EXPLORER_NEW(explorer, Subgoal);
  start_with_parts(explorer, attempt_new(explorer, subgoal, NULL, NULL), parts, count);
  return subgoal;
}
