// What an actor's steps can reach, judged without grounding them. A span is an over-approximation of the
// values of a parameter or an expression. It decides which cells are variables and which are constants, so it
// must never leave out a value that can occur.
#include "server/planner/ground/internal.h"

bool is_for_actor(Grounder *grounder, const Action *action) {
  Subject subject = action->is.subject;
  return symbol_is(grounder, ACTOR_SYMBOL, subject.kind) &&
         (subject.entity == WHOLE_KIND || ask_named(grounder, subject.entity) == ACTOR_SYMBOL);
}

bool can_do(Grounder *grounder, const Action *action) {
  if (grounder->breadth != GROUND_STEPS)
    return is_for_actor(grounder, action);
  EACH(step, grounder->steps)
    if (step->action == action)
      return true;
  return false;
}

static bool has_writer(Grounder *grounder, const Field *field) {
  EACH(effect, grounder->goal->counts_on)
    if (effect_field(effect) == field)
      return true;
  EACH(writer, grounder->domain->by_field[field->index])
    if (can_do(grounder, writer->action))
      return true;
  return false;
}

bool field_is_written(Grounder *grounder, const Field *field) {
  if (grounder->unborn.count && may_be_unborn(grounder, field->owner))
    return true;
  if (!grounder->domain->is_mutable[field->index] && field->index != FIELD_AT)
    return false;
  uint64_t key = memo_key(MEMO_WRITTEN, field->index, 0);
  uint64_t known = map_get(&grounder->known, key);
  if (!known) {
    known = has_writer(grounder, field) + 1U;
    map_put(&grounder->known, key, known);
  }
  return known - 1;
}

bool field_is_fixed(Grounder *grounder, const Field *field) {
  return !(grounder->breadth == GROUND_GENERAL && grounder->domain->is_mutable[field->index]) &&
         !field_is_written(grounder, field);
}

bool kind_is_touched(Grounder *grounder, const EffectWriters *writers, const Kind *kind) {
  EACH(writer, *writers) {
    const Effect *effect = writer->effect;
    bool touches = effect->spawn ? kind && kind_is(effect->spawn->kind, kind)
                                 : kinds_overlap(effect->value->type.kind, kind);
    if (touches && can_do(grounder, writer->action))
      return true;
  }
  return false;
}

static bool builtin_is_written(Grounder *grounder, BuiltinField field) {
  return field_is_written(grounder, schema_builtin(grounder->domain->world->schema, field));
}

static bool moves_things(Grounder *grounder) {
  return builtin_is_written(grounder, FIELD_AT) || builtin_is_written(grounder, FIELD_POS);
}

static bool changes_sight(Grounder *grounder) {
  if (grounder->walks || moves_things(grounder) || builtin_is_written(grounder, FIELD_HIDDEN))
    return true;
  EACH(sense, grounder->domain->senses)
    if (expr_has(*sense, OP_READS_MAP) || expr_varies(grounder, *sense))
      return true;
  return false;
}

// With `in_any_state`, also whether it can differ when a general task is used again.
static bool varies(Grounder *grounder, const Expr *expr, bool in_any_state) {
  if (!expr)
    return false;
  if (expr->op == EXPR_FIELD &&
      (in_any_state ? !field_is_fixed(grounder, expr->field) : field_is_written(grounder, expr->field)))
    return true;
  if (expr->op == EXPR_FIELD && expr->field->index == FIELD_POS && grounder->walks &&
      expr_is_variable(expr->a, SELF))
    return true;
  bool asks_the_world = operator_has(expr->op, OP_READS_TIME | OP_LOOPS | OP_READS_MAP | OP_READS_MINDS);
  if (asks_the_world && in_any_state && grounder->breadth == GROUND_GENERAL)
    return true;
  if (expr->op == EXPR_TILE && moves_things(grounder))
    return true;
  if (expr->op == EXPR_TILE && (grounder->walks || varies(grounder, expr->a, in_any_state)))
    return expr->a->op != EXPR_VARIABLE || expr->a->value == SELF;
  if (expr->op == EXPR_INFLUENCE || expr->op == EXPR_OCCUPIED || expr->op == EXPR_NEAREST ||
      operator_has(expr->op, OP_READS_MINDS))
    return false;
  if (expr->op == EXPR_SEES && changes_sight(grounder))
    return true;
  if (operator_has(expr->op, OP_AGGREGATES) &&
      (kind_is_touched(grounder, &grounder->domain->spawners, expr->loop->kind) ||
       varies(grounder, expr->loop->set, in_any_state) || varies(grounder, expr->loop->filter, in_any_state)))
    return true;
  return varies(grounder, expr->a, in_any_state) || varies(grounder, expr->b, in_any_state) ||
         varies(grounder, expr->c, in_any_state);
}

bool expr_varies(Grounder *grounder, const Expr *expr) {
  return varies(grounder, expr, false);
}

typedef struct RemovalSearch {
  Grounder *grounder;
  bool found;
} RemovalSearch;

static bool note_removable(const Expr *expr, void *context) {
  RemovalSearch *search = context;
  const Kind *kind = expr->op == EXPR_VARIABLE ? NULL : kind_of_type(expr->type);
  if (operator_has(expr->op, OP_LOOPS))
    kind = kind_of_type(loop_type(expr->loop));
  search->found |= kind_is_touched(search->grounder, &search->grounder->domain->removers, kind);
  return true;
}

bool expr_may_change(Grounder *grounder, const Expr *expr) {
  RemovalSearch removals = {grounder, false};
  if (grounder->removers.count)
    expr_each(expr, note_removable, &removals);
  return removals.found || expr_varies(grounder, expr);
}

static int compare_values(const void *a, const void *b) {
  return COMPARE(*(const Value *)a, *(const Value *)b);
}

void scratch_make_distinct(Grounder *grounder, uint32_t first) {
  Values *scratch = &grounder->scratch;
  if (scratch->count - first < 2)
    return;
  qsort(scratch->items + first, scratch->count - first, sizeof(Value), compare_values);
  uint32_t end = first + 1;
  for (uint32_t i = first + 1; i < scratch->count; i++)
    if (scratch->items[i] != scratch->items[end - 1])
      scratch->items[end++] = scratch->items[i];
  scratch->count = end;
}

// Pops its values from `scratch`.
static const ValueSpan *closed_span(Grounder *grounder, uint32_t first) {
  scratch_make_distinct(grounder, first);
  ValueSpan *span = ARENA_NEW(&grounder->arena, ValueSpan);
  span->values.count = grounder->scratch.count - first;
  if (span->values.count)
    span->values.items =
        arena_copy(&grounder->arena, grounder->scratch.items + first, span->values.count * sizeof(Value));
  grounder->scratch.count = first;
  return span;
}

static const ValueSpan *span_of_one(Grounder *grounder, Value value) {
  ARRAY_PUSH(grounder->scratch, value);
  return closed_span(grounder, grounder->scratch.count - 1);
}

static const ValueSpan *open_span(Grounder *grounder, Type type) {
  ValueSpan *span = ARENA_NEW(&grounder->arena, ValueSpan);
  *span = (ValueSpan){.open = true, .kind = kind_of_type(type)};
  return span;
}

static void push_if_of_kind(Grounder *grounder, Value symbol, const Kind *kind) {
  if (symbol != ACTOR_SYMBOL && symbol_is(grounder, symbol, kind))
    ARRAY_PUSH(grounder->scratch, symbol);
}

// A goal names the entities that it spells out or refers to, and the members of a small kind that it
// ranges over.
static void push_named(Grounder *grounder, const Expr *expr, const Kind *kind) {
  if (!expr)
    return;
  uint32_t unbound = expr->variables >> (grounder->goal->is.parameters.count + 1);
  if ((expr->op == EXPR_ENTITY || expr->op == EXPR_FIELD) && !unbound &&
      kinds_overlap(kind_of_type(expr->type), kind) &&
      (expr->op == EXPR_ENTITY || !expr_varies(grounder, expr)) &&
      (expr->op == EXPR_ENTITY || expr->field->shape == SHAPE_SINGLE || expr->b))
    push_if_of_kind(grounder,
                    ask(grounder, (WorldQuestion){ASK_VALUE, TYPE_ENTITY, .expr = expr,
                                                  .binding = &grounder->goal_binding}),
                    kind);
  if (operator_has(expr->op, OP_AGGREGATES)) {
    Range members = {0};
    if (kinds_overlap(expr->loop->kind, kind) &&
        !ask_list(grounder, (WorldQuestion){ASK_MEMBERS, TYPE_ENTITY, .kind = expr->loop->kind}, true,
                  &members))
      grounder->omissions.has_crowd_of_nearest = true;
    for (uint32_t i = 0; i < members.count; i++)
      push_if_of_kind(grounder, grounder->query->answers.items[members.first + i], kind);
    push_named(grounder, expr->loop->filter, kind);
  }
  push_named(grounder, expr->a, kind);
  push_named(grounder, expr->b, kind);
  push_named(grounder, expr->c, kind);
}

static uint64_t nearest_key(const Parameter *parameter, const Binding *binding, Value symbol) {
  return binding_hash(memo_key(MEMO_NEAREST, (uint32_t)symbol, (uintptr_t)parameter), binding,
                      parameter->nearest->variables);
}

bool is_found_nearest(const Grounder *grounder, const Parameter *parameter, const Binding *binding,
                      Value symbol) {
  return map_get(&grounder->known, nearest_key(parameter, binding, symbol));
}

void push_nearest(Grounder *grounder, const Parameter *parameter, const Binding *binding) {
  uint32_t first = grounder->scratch.count;
  const Kind *kind = parameter->type.kind;
  const Goal *goal = grounder->goal;
  WorldQuestion question = {ASK_NEAREST, TYPE_ENTITY, .expr = parameter->nearest, .binding = binding};
  if (grounder->horizon->nearest > 1) {
    question.ask = ASK_NEAR;
    question.key = (Value)grounder->horizon->nearest;
    push_list(grounder, question, true);
  } else {
    push_if_of_kind(grounder, ask(grounder, question), kind);
  }
  for (uint32_t i = first; i < grounder->scratch.count; i++) {
    ARRAY_PUSH(grounder->nearest, grounder->scratch.items[i]);
    map_put(&grounder->known, nearest_key(parameter, binding, grounder->scratch.items[i]), true);
  }
  grounder->omissions.has_more_nearest |= grounder->scratch.count - first == grounder->horizon->nearest;
  for (uint32_t variable = 1; variable <= goal->is.parameters.count; variable++)
    if (grounder->goal_binding.symbols >> variable & 1)
      push_if_of_kind(grounder, grounder->goal_binding.values[variable], kind);
  EACH(condition, goal->want)
    push_named(grounder, condition->expr, kind);
  push_unborn(grounder, kind);
  scratch_make_distinct(grounder, first);
}

// Whether it is `x in y.set` for two parameters, of a set that nothing changes.
static bool is_fixed_relation(Grounder *grounder, const Expr *need) {
  return need->op == EXPR_FIELD && need->field->shape == SHAPE_SET && need->field->key.base == TYPE_ENTITY &&
         need->a->op == EXPR_VARIABLE && need->b->op == EXPR_VARIABLE &&
         need->field->seen_by != SEEN_BY_ENGINE && field_is_fixed(grounder, need->field);
}

static bool is_fixed_test_of(Grounder *grounder, const Expr *need, uint32_t variable) {
  if ((need->variables & ~(1U << SELF)) == 1U << variable)
    return !varies(grounder, need, true);
  return need->variables >> variable & 1 && grounder->breadth != GROUND_GENERAL &&
         is_fixed_relation(grounder, need);
}

static bool passes(Grounder *grounder, Binding *binding, const Expr *need, uint32_t variable) {
  Value symbol = binding->values[variable];
  if ((need->variables & ~(1U << SELF)) != 1U << variable) { // whether it is related to anything
    Ask related = (uint32_t)need->a->value == variable ? ASK_KEYS : ASK_HOLDERS;
    return ask(grounder, (WorldQuestion){related, TYPE_ENTITY, symbol, .field = need->field}) == TOO_MANY;
  }
  if (need->op == EXPR_FIELD && !need->b && need->a->op == EXPR_VARIABLE)
    return cell_term(grounder, need->field, symbol, 0) != TERM_FALSE;
  return ask(grounder, (WorldQuestion){ASK_VALUE, TYPE_BOOL, .expr = need, .binding = binding});
}

// The entities that can pass the needs which nothing changes, whatever the other parameters are.
static const ValueSpan *sifted_span(Grounder *grounder, const Action *action, uint32_t variable, Type type) {
  const Expr *tests[MAX_PARAMETERS];
  uint32_t test_count = 0;
  EACH(need, action->needs)
    if (test_count < LENGTH_OF(tests) && is_fixed_test_of(grounder, need->expr, variable))
      tests[test_count++] = need->expr;
  WorldQuestion all = {ASK_MEMBERS, TYPE_ENTITY,
                       .key = (Value)LESSER(grounder->horizon->most_listed, MAX_LOOP / 4), .kind = type.kind};
  if (grounder->breadth == GROUND_GENERAL)
    all.key = SMALL_LIST;
  Range members;
  if (!test_count || !ask_list(grounder, all, true, &members))
    return open_span(grounder, type);
  uint32_t first = grounder->scratch.count;
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  for (uint32_t i = 0; i < members.count; i++) {
    bind_variable(&binding, variable, TYPE_ENTITY, grounder->query->answers.items[members.first + i]);
    uint32_t passed = 0;
    while (passed < test_count && passes(grounder, &binding, tests[passed], variable))
      passed++;
    if (passed == test_count)
      ARRAY_PUSH(grounder->scratch, binding.values[variable]);
  }
  return closed_span(grounder, first);
}

static const ValueSpan *find_parameter_span(Grounder *grounder, const Action *action, uint32_t index) {
  const Parameter *parameter = &action->is.parameters.items[index];
  uint32_t first = grounder->scratch.count;
  if (grounder->breadth == GROUND_STEPS) {
    EACH(step, grounder->steps)
      if (step->action == action)
        ARRAY_PUSH(grounder->scratch,
                   query_encode(grounder->query, parameter->type.base, step->arguments[index]));
    return closed_span(grounder, first);
  }
  if (grounder->breadth == GROUND_THOROUGH || parameter->type.base != TYPE_ENTITY)
    return open_span(grounder, parameter->type);
  if (parameter->nearest && parameter->nearest->variables <= 1U << SELF) {
    push_nearest(grounder, parameter, &(Binding){1U << SELF, {ACTOR_SYMBOL}});
    return closed_span(grounder, first);
  }
  WorldQuestion members = {ASK_MEMBERS, TYPE_ENTITY, .kind = parameter->type.kind};
  if (grounder->breadth == GROUND_LOCAL && !parameter->nearest && is_large_kind(grounder, members.kind)) {
    members.ask = ASK_RELEVANT;
    push_list(grounder, members, true);
    push_unborn(grounder, members.kind);
    return closed_span(grounder, first);
  }
  if (parameter->nearest || grounder->removers.count || may_be_unborn(grounder, parameter->type.kind))
    return open_span(grounder, parameter->type);
  return sifted_span(grounder, action, index + 1, parameter->type);
}

const ValueSpan *parameter_span(Grounder *grounder, const Action *action, uint32_t index) {
  uint64_t key = memo_key(MEMO_PARAMETER, action->is.index, index);
  const ValueSpan *span =
      (const ValueSpan *)(uintptr_t)map_get(&grounder->known, key); // NOLINT(performance-no-int-to-ptr)
  if (!span) {
    span = find_parameter_span(grounder, action, index);
    map_put(&grounder->known, key, (uintptr_t)span);
  }
  return span;
}

static const ValueSpan *find_span(Grounder *grounder, const Expr *expr) {
  bool is_named = expr->type.base == TYPE_ENTITY || expr->type.base == TYPE_WORD;
  if (expr->op == EXPR_CONSTANT && expr->type.base != TYPE_TEXT)
    return span_of_one(grounder, expr->value);
  if (expr->op == EXPR_ENTITY)
    return span_of_one(grounder, ask_named(grounder, expr->value));
  if (!is_named || expr->variables > 1U << SELF || expr->op != EXPR_FIELD || expr_varies(grounder, expr))
    return open_span(grounder, expr->type);
  Binding binding = {1U << SELF, {ACTOR_SYMBOL}};
  return span_of_one(grounder, ask(grounder, (WorldQuestion){ASK_VALUE, expr->type.base, .expr = expr,
                                                             .binding = &binding}));
}

const ValueSpan *span_of(Grounder *grounder, const Action *action, const Expr *expr) {
  static const Value actor = ACTOR_SYMBOL;
  static const ValueSpan only_the_actor = {.values = {&actor, 1}};
  if (expr->op == EXPR_VARIABLE && expr->value == SELF)
    return &only_the_actor;
  if (expr->op == EXPR_VARIABLE && (uint32_t)expr->value <= action->is.parameters.count)
    return parameter_span(grounder, action, (uint32_t)expr->value - 1);
  uint64_t key = memo_key(MEMO_SPAN, 0, (uintptr_t)expr);
  const ValueSpan *span =
      (const ValueSpan *)(uintptr_t)map_get(&grounder->known, key); // NOLINT(performance-no-int-to-ptr)
  if (!span) {
    span = find_span(grounder, expr);
    map_put(&grounder->known, key, (uintptr_t)span);
  }
  return span;
}

bool span_holds(const Grounder *grounder, const ValueSpan *span, Value value) {
  if (span->open)
    return !span->kind || symbol_is(grounder, value, span->kind);
  return span->values.count &&
         bsearch(&value, span->values.items, span->values.count, sizeof(Value), compare_values);
}

static bool may_denote(Grounder *grounder, const Action *action, const Expr *expr, Value value) {
  const Kind *kind = kind_of_type(expr->type);
  return (!kind || symbol_is(grounder, value, kind)) &&
         span_holds(grounder, span_of(grounder, action, expr), value);
}

// Where a cell's holder and key are parameters, whether they pass the fixed relations between those two.
static bool are_related(Grounder *grounder, const Action *action, const Expr *target, Value symbol,
                        Value key) {
  if (target->a->op != EXPR_VARIABLE || target->b->op != EXPR_VARIABLE ||
      grounder->breadth == GROUND_GENERAL || grounder->breadth >= GROUND_THOROUGH)
    return true;
  EACH(need, action->needs) {
    const Expr *test = need->expr;
    if (test->variables != target->variables || target->a->value == target->b->value ||
        !is_fixed_relation(grounder, test))
      continue;
    bool is_alike = test->a->value == target->a->value;
    if (!symbol_is(grounder, is_alike ? symbol : key, test->field->owner) ||
        cell_term(grounder, test->field, is_alike ? symbol : key, is_alike ? key : symbol) == TERM_FALSE)
      return false;
  }
  return true;
}

bool writer_reaches(Grounder *grounder, const EffectWriter *writer, Value symbol, Value key) {
  const Action *action = writer->action;
  const Expr *target = writer->effect->target;
  spend(grounder, 1);
  if (!can_do(grounder, action))
    return false;
  if (writer->aspect == ASPECT_EXISTENCE)
    return may_denote(grounder, action, writer->effect->value, symbol);
  return may_denote(grounder, action, target->a, symbol) &&
         (!target->b || (may_denote(grounder, action, target->b, key) &&
                         are_related(grounder, action, target, symbol, key)));
}
