// The values that a term, a loop's variable or a parameter can take.
#include "server/planner/ground/internal.h"

enum { MAX_NUMBER_CASES = 256 };

static void push_answers(Grounder *grounder, Range items) {
  for (uint32_t i = 0; i < items.count; i++)
    ARRAY_PUSH(grounder->scratch, grounder->query->answers.items[items.first + i]);
}

bool push_list(Grounder *grounder, WorldQuestion question, bool few) {
  Range items;
  bool listed = ask_list(grounder, question, few, &items);
  push_answers(grounder, items);
  return listed;
}

static bool push_kind(Grounder *grounder, const Kind *kind, bool few) {
  bool listed = push_list(grounder, (WorldQuestion){ASK_MEMBERS, TYPE_ENTITY, .kind = kind}, few);
  push_unborn(grounder, kind);
  return listed;
}

bool is_large_kind(Grounder *grounder, const Kind *kind) {
  WorldQuestion members = {ASK_MEMBERS, TYPE_ENTITY, .key = (Value)grounder->domain->small_kind,
                           .kind = kind};
  return !ask_list(grounder, members, true, &(Range){0});
}

void push_present(Grounder *grounder, const Kind *kind) {
  push_list(grounder, (WorldQuestion){ASK_MEMBERS, TYPE_ENTITY, .kind = kind, .skips_absent = true}, false);
  push_unborn(grounder, kind);
}

bool push_every_value(Grounder *grounder, Type type, Value least, Value most) {
  if (type.base == TYPE_ENTITY)
    return push_kind(grounder, type.kind, false);
  if (type.base == TYPE_WORD) {
    EACH(word, type.words)
      ARRAY_PUSH(grounder->scratch, *word);
    return true;
  }
  for (int64_t number = least; number <= most && spend(grounder, 1); number++)
    ARRAY_PUSH(grounder->scratch, (Value)number);
  return !grounder->refusal;
}

static const Kind *narrower(const Kind *a, const Kind *b) {
  return !a || (b && kind_is(b, a)) ? b : a;
}

// Whether it has kept to the relevant members of a large kind, which it may only if `may_confine`.
static bool push_span(Grounder *grounder, const ValueSpan *span, Type type, bool may_confine) {
  EACH(value, span->values)
    ARRAY_PUSH(grounder->scratch, *value);
  if (!span->open || (span->kind && !kinds_overlap(span->kind, type.kind)))
    return false;
  type.kind = narrower(type.kind, span->kind);
  if (type.base == TYPE_ENTITY && may_confine && is_local(grounder) && is_large_kind(grounder, type.kind)) {
    push_unborn(grounder, type.kind);
    push_list(grounder, (WorldQuestion){ASK_RELEVANT, TYPE_ENTITY, .kind = type.kind}, true);
    return true;
  }
  if (type.base == TYPE_ENTITY || type.base == TYPE_WORD)
    push_every_value(grounder, type, 0, 0);
  else
    grounder->refusal = "it ranges over a set of numbers or texts that its steps add to freely";
  return false;
}

// For a variable that holds a word or an entity.
static void push_possible_values(Grounder *grounder, TermId term, const Kind *kind) {
  TaskVariable variable = *variable_of(grounder, term);
  Type type = variable.question.field->type;
  type.kind = narrower(kind_of_type(type), kind);
  if (grounder->breadth == GROUND_GENERAL) {
    bool listed = type.base == TYPE_WORD ? type.words.count && push_every_value(grounder, type, 0, 0)
                                         : push_kind(grounder, type.kind, true);
    if (listed)
      return;
    variable.present = ask(grounder, variable.question);
  }
  ARRAY_PUSH(grounder->scratch, variable.present);
  bool is_any = false;
  EACH(source, variable.sources) {
    bool is_confined = push_span(grounder, *source, type, true);
    variable_of(grounder, term)->is_confined |= is_confined;
    is_any |= (*source)->open && (!type.kind || ((*source)->kind && kind_is(type.kind, (*source)->kind)));
  }
  variable_of(grounder, term)->is_decisive |= !is_any;
}

static void push_case(Grounder *grounder, Value value, TermId condition, const Kind *kind) {
  if (value && condition != TERM_FALSE && (!kind || symbol_is(grounder, value, kind)))
    ARRAY_PUSH(grounder->cases, (Case){value, condition});
}

// The term with the present values of the variables that no step moves.
static TermId pinned(Grounder *grounder, TermId id) {
  Term term = *term_at(grounder, id);
  if (term.op == EXPR_VARIABLE && !variable_of(grounder, id)->movable)
    return constant(grounder, ask(grounder, variable_of(grounder, id)->question));
  if (!operator_is_pure(term.op))
    return id;
  TermId a = pinned(grounder, term.a);
  return term_apply(&grounder->terms, term.op, a, pinned(grounder, term.b));
}

static void push_cases_given(Grounder *grounder, TermId id, TermId given, const Kind *kind) {
  id = pinned(grounder, id);
  Term term = *term_at(grounder, id);
  if (term.op == EXPR_CONSTANT) {
    push_case(grounder, term.value, given, kind);
    return;
  }
  if (term.op == EXPR_IF) {
    push_cases_given(grounder, term.b, both(grounder, given, term.a), kind);
    push_cases_given(grounder, term.c,
                     term.value ? given : both(grounder, given, term_not(&grounder->terms, term.a)), kind);
    return;
  }
  uint32_t first = grounder->scratch.count;
  ValueType type = term.op == EXPR_VARIABLE ? variable_of(grounder, id)->question.type : TYPE_INT;
  if (type == TYPE_ENTITY || type == TYPE_WORD)
    push_possible_values(grounder, id, kind);
  else if ((int64_t)term.most - term.least < MAX_NUMBER_CASES)
    push_every_value(grounder, (Type){.base = TYPE_INT}, term.least, term.most);
  else
    grounder->refusal =
        "a set or table is looked up by a position or number that its steps change, and that has no "
        "`min` and `max` within 256 of each other";
  scratch_make_distinct(grounder, first);
  for (uint32_t i = first; i < grounder->scratch.count && spend(grounder, 2); i++) {
    Value value = grounder->scratch.items[i];
    if (!kind || symbol_is(grounder, value, kind))
      push_case(grounder, value, both(grounder, given, equal(grounder, id, constant(grounder, value))), kind);
  }
  grounder->scratch.count = first;
}

uint32_t push_cases(Grounder *grounder, TermId term, const Kind *kind) {
  uint32_t first = grounder->cases.count;
  if (term_at(grounder, term)->op == EXPR_CONSTANT)
    push_case(grounder, term_at(grounder, term)->value, TERM_TRUE, kind);
  else
    push_cases_given(grounder, term, TERM_TRUE, kind);
  if (grounder->cases.count - first > MAX_LOOP) {
    grounder->refusal = "it follows a reference that may lead to too many entities";
    grounder->cases.count = first;
  }
  return first;
}

// Whether the effect can give a set or table a new key.
static bool may_fill(const Effect *effect) {
  return effect_field(effect)->shape != SHAPE_SET || effect_direction(effect) & UP;
}

// The keys that a set of any of the holder's cases has now, or may be given.
static void push_keys(Grounder *grounder, Binding *binding, const Expr *set) {
  const Field *field = set->field;
  uint32_t first = push_cases(grounder, translate(grounder, binding, set->a), field->owner);
  for (uint32_t i = first; i < grounder->cases.count; i++)
    push_list(grounder,
              (WorldQuestion){ASK_KEYS, field->key.base, grounder->cases.items[i].value, .field = field},
              false);
  grounder->cases.count = first;
  EACH(writer, grounder->domain->by_field[field->index])
    if (may_fill(writer->effect) && can_do(grounder, writer->action))
      push_span(grounder, span_of(grounder, writer->action, writer->effect->target->b), field->key, false);
  bool may_be_any = may_be_unborn(grounder, field->owner);
  EACH(write, grounder->goal->counts_on)
    may_be_any |= effect_field(write) == field && may_fill(write);
  if (may_be_any)
    push_span(grounder, &(ValueSpan){.open = true}, field->key, false);
}

// Where steps change the field or the entity: for each value that the entity may have, those whose field has
// it now, and all whose field the steps may write.
static bool push_possible_holders(Grounder *grounder, WorldQuestion holders, TermId held, const Kind *kind) {
  const Field *field = holders.field;
  uint32_t first = grounder->scratch.count;
  // A reference that is none has more holders than any index lists.
  const Term *term = term_at(grounder, held);
  bool is_someone = term->op == EXPR_VARIABLE ? variable_of(grounder, held)->present : term->value;
  if (!is_local(grounder) || field->shape != SHAPE_SINGLE || !operator_has(term->op, OP_ATOM) ||
      !is_someone || grounder->goal->counts_on.count ||
      !push_reached(grounder, &grounder->domain->by_field[field->index], kind)) {
    grounder->scratch.count = first;
    return false;
  }
  push_unborn(grounder, kind);
  uint32_t cases = push_cases(grounder, held, NULL);
  for (uint32_t i = cases; i < grounder->cases.count; i++) {
    holders.about = grounder->cases.items[i].value;
    push_list(grounder, holders, false);
  }
  grounder->cases.count = cases;
  return true;
}

// Those whose field is or holds the entity.
static bool push_holders(Grounder *grounder, Binding *binding, const Expr *cell, const Expr *held,
                         Sought sought) {
  const Field *field = cell->field;
  bool is_fixed = field_is_fixed(grounder, field);
  if (held->type.base != TYPE_ENTITY || field->seen_by == SEEN_BY_ENGINE ||
      (!is_fixed && !is_local(grounder)))
    return false;
  TermId term = pinned(grounder, translate(grounder, binding, held));
  WorldQuestion holders = {ASK_HOLDERS, TYPE_ENTITY, term_at(grounder, term)->value, .field = field,
                           .skips_absent = sought.skips_absent};
  if (!is_fixed || term_at(grounder, term)->op != EXPR_CONSTANT)
    return !sought.is_parameter && push_possible_holders(grounder, holders, term, cell->a->type.kind);
  if (holders.about)
    push_list(grounder, holders, false);
  return holders.about;
}

static bool push_equals(Grounder *grounder, Binding *binding, const Expr *side, const Expr *other,
                        Sought sought) {
  if (side->op == EXPR_FIELD && !side->b && expr_is_variable(side->a, sought.variable))
    return push_holders(grounder, binding, side, other, sought);
  if (!expr_is_variable(side, sought.variable) || side->type.base != TYPE_ENTITY ||
      grounder->breadth == GROUND_GENERAL)
    return false;
  uint32_t first = push_cases(grounder, translate(grounder, binding, other), side->type.kind);
  for (uint32_t i = first; i < grounder->cases.count; i++)
    ARRAY_PUSH(grounder->scratch, grounder->cases.items[i].value);
  grounder->cases.count = first;
  return true;
}

bool push_implied(Grounder *grounder, Binding *binding, const Expr *condition, Sought sought) {
  const Expr *a = condition->a;
  const Expr *b = condition->b;
  if (!b || !(condition->variables >> sought.variable & 1))
    return false;
  bool knows_a = !(a->variables & ~sought.bound);
  bool knows_b = !(b->variables & ~sought.bound);
  if (condition->op == EXPR_AND)
    return push_implied(grounder, binding, a, sought) || push_implied(grounder, binding, b, sought);
  if (condition->op == EXPR_EQUAL)
    return (knows_b && push_equals(grounder, binding, a, b, sought)) ||
           (knows_a && push_equals(grounder, binding, b, a, sought));
  if (condition->op != EXPR_FIELD || condition->field->shape != SHAPE_SET)
    return false;
  if (knows_b && expr_is_variable(a, sought.variable))
    return push_holders(grounder, binding, condition, b, sought);
  if (!knows_a || !expr_is_variable(b, sought.variable) || !field_is_fixed(grounder, condition->field) ||
      expr_varies(grounder, a))
    return false;
  push_keys(grounder, binding, condition);
  return true;
}

static TermId is_member(Grounder *grounder, Binding *binding, const Loop *loop, Value value) {
  if (loop->kind)
    return symbol_is(grounder, value, loop->kind) ? existence_term(grounder, value) : TERM_FALSE;
  Expr key = {.op = EXPR_VARIABLE, .value = loop->variable, .type = loop->set->field->key};
  Expr cell = *loop->set;
  cell.b = &key;
  return term_apply(&grounder->terms, EXPR_NOT_EQUAL, translate(grounder, binding, &cell), TERM_FALSE);
}

TermId visits(Grounder *grounder, Binding *binding, const Loop *loop, Value value) {
  bind_variable(binding, loop->variable, loop_type(loop).base, value);
  TermId condition = is_member(grounder, binding, loop, value);
  if (loop->filter && condition != TERM_FALSE)
    condition = both(grounder, condition, translate(grounder, binding, loop->filter));
  return condition;
}

uint32_t push_members(Grounder *grounder, Binding *binding, const Loop *loop) {
  uint32_t first_value = grounder->scratch.count;
  Type type = loop_type(loop);
  Sought sought = {loop->variable, ~(1U << loop->variable),
                   .skips_absent = loop->kind &&
                                   kind_has_players(grounder->domain->world->schema, loop->kind) &&
                                   expr_rules_out(loop->filter, loop->variable, FIELD_AWAY)};
  if (!loop->kind) {
    push_keys(grounder, binding, loop->set);
    scratch_make_distinct(grounder, first_value);
  } else if (loop->filter && push_implied(grounder, binding, loop->filter, sought)) {
    scratch_make_distinct(grounder, first_value);
  } else if (sought.skips_absent) {
    push_present(grounder, loop->kind);
  } else {
    push_every_value(grounder, type, 0, 0);
  }
  return push_visits(grounder, binding, loop, first_value);
}

uint32_t push_visits(Grounder *grounder, Binding *binding, const Loop *loop, uint32_t first_value) {
  if (grounder->scratch.count - first_value > MAX_LOOP)
    grounder->refusal = "a condition or an effect that it changes ranges over more than 4096 entities";
  uint32_t first = grounder->cases.count;
  for (uint32_t i = first_value; i < grounder->scratch.count && spend(grounder, 1); i++) {
    Value value = grounder->scratch.items[i];
    push_case(grounder, value, visits(grounder, binding, loop, value), NULL);
  }
  grounder->scratch.count = first_value;
  return first;
}
