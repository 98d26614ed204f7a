// `all`, `any`, `sum` and `count`. A crowd is spelled out only as far as steps can change its members.
#include "server/planner/ground/internal.h"

// For `at.lit = true`: wherever the actor may be.
static void push_own_cases(Grounder *grounder, const Expr *expr, const Kind *kind) {
  uint32_t first =
      push_cases(grounder, translate(grounder, &(Binding){1U << SELF, {ACTOR_SYMBOL}}, expr), kind);
  for (uint32_t i = first; i < grounder->cases.count; i++)
    if (!is_unborn(grounder, grounder->cases.items[i].value))
      ARRAY_PUSH(grounder->scratch, grounder->cases.items[i].value);
  grounder->cases.count = first;
}

bool push_reached(Grounder *grounder, const EffectWriters *writers, const Kind *kind) {
  EACH(writer, *writers) {
    const Expr *target =
        writer->aspect == ASPECT_EXISTENCE ? writer->effect->value : writer->effect->target->a;
    if (!kinds_overlap(target->type.kind, kind) || !can_do(grounder, writer->action))
      continue;
    const ValueSpan *span = span_of(grounder, writer->action, target);
    if (span->open && !(is_local(grounder) && target->variables <= 1U << SELF && !expr_has(target, OP_LOOPS)))
      return false;
    if (span->open)
      push_own_cases(grounder, target, kind);
    EACH(value, span->values)
      if (symbol_is(grounder, *value, kind) && !is_unborn(grounder, *value))
        ARRAY_PUSH(grounder->scratch, *value);
  }
  return true;
}

static bool is_counted_on(const Grounder *grounder, const Field *field) {
  EACH(effect, grounder->goal->counts_on)
    if (effect_field(effect) == field)
      return true;
  return false;
}

// Pushes the members for which steps can change the expression; false if that may be any.
static bool push_affected(Grounder *grounder, const Loop *loop, const Expr *expr) {
  if (!expr)
    return true;
  const EffectWriters *removers = &grounder->domain->removers;
  if (expr->op != EXPR_VARIABLE && kind_is_touched(grounder, removers, kind_of_type(expr->type)))
    return false;
  if (expr->op == EXPR_FIELD && expr->a->op == EXPR_VARIABLE && expr->a->value == loop->variable) {
    const Field *field = expr->field;
    return !is_counted_on(grounder, field) &&
           !(expr->b && kind_is_touched(grounder, removers, kind_of_type(field->key))) &&
           push_reached(grounder, &grounder->domain->by_field[field->index], loop->kind) &&
           push_affected(grounder, loop, expr->b);
  }
  if (expr->op == EXPR_FIELD &&
      (field_is_written(grounder, expr->field) || kind_is_touched(grounder, removers, expr->a->type.kind) ||
       (expr->b && kind_is_touched(grounder, removers, kind_of_type(expr->field->key)))))
    return false;
  if (operator_has(expr->op, OP_AGGREGATES | OP_READS_MAP) && grounder->removers.count)
    return false;
  if (operator_has(expr->op, OP_LOOPS | OP_READS_MAP | OP_READS_CHANCE))
    return !expr_varies(grounder, expr);
  return push_affected(grounder, loop, expr->a) && push_affected(grounder, loop, expr->b) &&
         push_affected(grounder, loop, expr->c);
}

static TermId contribution(Grounder *grounder, Binding *binding, const Expr *expr, Case member) {
  const Loop *loop = expr->loop;
  bind_variable(binding, loop->variable, loop_type(loop).base, member.value);
  TermId value = translate(grounder, binding, expr->a);
  if (expr->op == EXPR_ALL)
    return either(grounder, term_not(&grounder->terms, member.condition), value);
  return term_if(&grounder->terms, member.condition, value, TERM_FALSE);
}

static Operator joining(const Expr *expr) {
  return expr->op == EXPR_ALL ? EXPR_AND : expr->op == EXPR_ANY ? EXPR_OR : EXPR_ADD;
}

// Halving keeps the term shallow.
static TermId join_cases(Grounder *grounder, Binding *binding, const Expr *expr, uint32_t first,
                         uint32_t end) {
  if (first == end)
    return expr->op == EXPR_ALL;
  if (first + 1 == end)
    return contribution(grounder, binding, expr, grounder->cases.items[first]);
  uint32_t middle = first + (end - first) / 2;
  TermId a = join_cases(grounder, binding, expr, first, middle);
  return term_apply(&grounder->terms, joining(expr), a, join_cases(grounder, binding, expr, middle, end));
}

// The aggregate as it is now, or with `of_new_only` as it is over no members, moved by later spawns.
static TermId tally_term(Grounder *grounder, const Binding *binding, const Expr *expr, bool of_new_only) {
  bool spawns = kind_is_touched(grounder, &grounder->domain->spawners, expr->loop->kind);
  if (of_new_only && !spawns)
    return expr->op == EXPR_ALL;
  WorldQuestion question = {of_new_only ? ASK_NOTHING : ASK_VALUE, expr->type.base,
                            .key = expr->op == EXPR_ALL, .expr = expr, .binding = binding};
  bool only_grows = expr->op == EXPR_ANY || (expr->a->op == EXPR_CONSTANT && expr->a->value > 0);
  Direction movable = !spawns ? STILL : expr->op == EXPR_ALL ? DOWN : only_grows ? UP : BOTH_WAYS;
  return variable_for(grounder, question, spawns ? ASPECT_TALLY : ASPECT_FIXED, movable);
}

static TermId later_contribution(Grounder *grounder, Binding *binding, const Expr *expr, Value member) {
  bind_variable(binding, expr->loop->variable, TYPE_ENTITY, member);
  TermId counts = existence_term(grounder, member);
  if (expr->loop->filter)
    counts = both(grounder, counts, translate(grounder, binding, expr->loop->filter));
  return contribution(grounder, binding, expr, (Case){member, counts});
}

// What one member adds to a sum after some steps, less what it adds now.
static TermId difference(Grounder *grounder, Binding *binding, const Expr *expr, Value member) {
  TermId later = later_contribution(grounder, binding, expr, member);
  WorldQuestion question = {ASK_VALUE, expr->a->type.base, .expr = expr->a, .binding = binding};
  TermId now = expr->a->op == EXPR_CONSTANT ? constant(grounder, expr->a->value)
                                            : variable_for(grounder, question, ASPECT_FIXED, STILL);
  if (expr->loop->filter) {
    question.type = TYPE_BOOL;
    question.expr = expr->loop->filter;
    now = term_if(&grounder->terms, variable_for(grounder, question, ASPECT_FIXED, STILL), now, TERM_FALSE);
  }
  return term_apply(&grounder->terms, EXPR_SUBTRACT, later, now);
}

// Pushes the members that may decide an `any` or an `all` over a large kind, and tells where they begin on
// `cases`; NO_INDEX if they cannot be told. The affected ones are on `scratch` from `first` on.
static int64_t push_deciding(Grounder *grounder, Binding *binding, const Expr *expr, uint32_t first,
                             bool has_few_affected) {
  const Loop *loop = expr->loop;
  if (expr->op == EXPR_SUM || !loop->kind || grounder->breadth == GROUND_GENERAL ||
      !is_large_kind(grounder, loop->kind))
    return NO_INDEX;
  if (has_few_affected) {
    // If one more than those decides it now, it stays decided.
    Value most = (Value)(grounder->scratch.count - first + 1);
    push_list(grounder,
              (WorldQuestion){ASK_DECIDING, TYPE_ENTITY, .key = most, .expr = expr, .binding = binding},
              true);
    push_unborn(grounder, loop->kind);
  } else {
    grounder->scratch.count = first;
    if (expr->op != EXPR_ANY || !push_implied(grounder, binding, expr->a,
                                              (Sought){.variable = loop->variable, ~(1U << loop->variable)}))
      return NO_INDEX;
  }
  scratch_make_distinct(grounder, first);
  return push_visits(grounder, binding, loop, first);
}

TermId translate_aggregate(Grounder *grounder, Binding *binding, const Expr *expr) {
  const Loop *loop = expr->loop;
  uint32_t first = grounder->scratch.count;
  bool has_few_affected = loop->kind && push_reached(grounder, &grounder->domain->removers, loop->kind) &&
                          push_affected(grounder, loop, loop->filter) &&
                          push_affected(grounder, loop, expr->a);
  scratch_make_distinct(grounder, first);
  if (has_few_affected && (expr->op == EXPR_SUM || grounder->scratch.count == first)) {
    TermId total = tally_term(grounder, binding, expr, false);
    EACH(symbol, grounder->unborn)
      if (symbol_is(grounder, *symbol, loop->kind))
        total = term_apply(&grounder->terms, joining(expr), total,
                           later_contribution(grounder, binding, expr, *symbol));
    for (uint32_t i = first; i < grounder->scratch.count; i++)
      total = term_apply(&grounder->terms, EXPR_ADD, total,
                         difference(grounder, binding, expr, grounder->scratch.items[i]));
    grounder->scratch.count = first;
    return total;
  }
  int64_t deciding = push_deciding(grounder, binding, expr, first, has_few_affected);
  grounder->scratch.count = first;
  TermId spawned = tally_term(grounder, binding, expr, true);
  uint32_t members = deciding == NO_INDEX ? push_members(grounder, binding, loop) : (uint32_t)deciding;
  TermId total = join_cases(grounder, binding, expr, members, grounder->cases.count);
  grounder->cases.count = members;
  return term_apply(&grounder->terms, joining(expr), total, spawned);
}
