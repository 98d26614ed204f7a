// From an expression and the values of its variables to a term: partial evaluation. Where the holder of a
// field is itself a variable, as in `self.at.loaves`, the term has a case for each entity that it can be.
#include "server/planner/ground/internal.h"

enum { LONG_CHAIN = 16, NO_CHAIN = 1, INDEXED_CHAIN };

static bool is_case_of_constant(const Grounder *grounder, TermId id) {
  const Term *term = term_at(grounder, id);
  return term->op == EXPR_IF && term->value && term_at(grounder, term->b)->op == EXPR_CONSTANT;
}

static uint64_t chain_key(TermId chain, TermId value) {
  return memo_key(MEMO_CHAIN, chain, value);
}

// A term such as `at.north` has a case for each room, and is compared with each room. So the condition for
// each of its values is worked out once. False if it is not such a chain.
static bool index_chain(Grounder *grounder, TermId chain) {
  uint32_t length = 0;
  for (TermId id = chain; length < LONG_CHAIN && is_case_of_constant(grounder, id);
       id = term_at(grounder, id)->c)
    length++;
  if (length < LONG_CHAIN)
    return false;
  uint64_t known = map_get(&grounder->known, chain_key(chain, TERM_FALSE));
  if (known)
    return known == INDEXED_CHAIN;
  TermId id = chain;
  for (; is_case_of_constant(grounder, id) && spend(grounder, 2); id = term_at(grounder, id)->c) {
    uint64_t key = chain_key(chain, term_at(grounder, id)->b);
    TermId earlier = (TermId)map_get(&grounder->known, key);
    map_put(&grounder->known, key, either(grounder, earlier, term_at(grounder, id)->a));
  }
  map_put(&grounder->known, chain_key(chain, TERM_FALSE), id == TERM_FALSE ? INDEXED_CHAIN : NO_CHAIN);
  return id == TERM_FALSE;
}

TermId equal(Grounder *grounder, TermId a, TermId b) {
  Term left = *term_at(grounder, a);
  Term right = *term_at(grounder, b);
  if (left.op == EXPR_CONSTANT && right.op != EXPR_CONSTANT)
    return equal(grounder, b, a);
  if (left.op == EXPR_VARIABLE && right.op == EXPR_CONSTANT &&
      !variable_may_hold(grounder, variable_of(grounder, a), right.value))
    return TERM_FALSE;
  if (left.op != EXPR_IF)
    return right.op == EXPR_IF ? equal(grounder, b, a) : term_apply(&grounder->terms, EXPR_EQUAL, a, b);
  if (!spend(grounder, 2))
    return TERM_FALSE;
  if (right.op == EXPR_CONSTANT && right.value && index_chain(grounder, a))
    return (TermId)map_get(&grounder->known, chain_key(a, b));
  TermId then = equal(grounder, left.b, b);
  TermId otherwise = equal(grounder, left.c, b);
  bool exclusive = left.value && right.op == EXPR_CONSTANT && right.value;
  return (exclusive ? term_case : term_if)(&grounder->terms, left.a, then, otherwise);
}

// What a reference reads as, given that steps may have removed what it refers to.
static TermId surviving(Grounder *grounder, TermId entity, const Kind *kind) {
  TermId gone = TERM_FALSE;
  EACH(remover, grounder->removers) {
    const Kind *removed = (*remover)->effect->value->type.kind;
    if (!kinds_overlap(removed, kind))
      continue;
    uint32_t first = push_cases(grounder, entity, removed);
    for (uint32_t i = first; i < grounder->cases.count; i++) {
      Case one = grounder->cases.items[i];
      TermId is_removed = term_not(&grounder->terms, existence_term(grounder, one.value));
      gone = either(grounder, gone, both(grounder, one.condition, is_removed));
    }
    grounder->cases.count = first;
  }
  return term_if(&grounder->terms, gone, TERM_FALSE, entity);
}

TermId narrowed(Grounder *grounder, TermId entity, const Kind *kind) {
  TermId result = TERM_FALSE;
  uint32_t first = push_cases(grounder, entity, kind);
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case one = grounder->cases.items[i];
    result = term_case(&grounder->terms, one.condition, constant(grounder, one.value), result);
  }
  grounder->cases.count = first;
  return result;
}

// The cell as it is once what the step expects has come about.
static TermId as_expected(Grounder *grounder, const Field *field, Value holder, Value key, TermId value) {
  const Effects *expects = grounder->expects;
  grounder->expects = NULL;
  Binding binding = *grounder->expects_binding;
  value = cell_after(grounder, &binding, *expects,
                     (WorldQuestion){.about = holder, .key = key, .field = field}, value);
  grounder->expects = expects;
  return value;
}

static TermId read_cell(Grounder *grounder, const Field *field, Value holder, Value key) {
  TermId value = cell_term(grounder, field, holder, key);
  bool is_written = term_at(grounder, value)->op == EXPR_VARIABLE && variable_of(grounder, value)->movable;
  if (field->index == FIELD_POS && holder == ACTOR_SYMBOL && grounder->walks && !is_written)
    value = tile_term(grounder, ACTOR_SYMBOL);
  if (grounder->expects && holder != NEW_SYMBOL)
    value = as_expected(grounder, field, holder, key, value);
  if (!grounder->removers.count)
    return value;
  TermId exists = existence_term(grounder, holder);
  if (field->shape != SHAPE_SINGLE && field->key.base == TYPE_ENTITY)
    exists = both(grounder, exists, existence_term(grounder, key));
  return term_if(&grounder->terms, exists, surviving(grounder, value, kind_of_type(field->type)), TERM_FALSE);
}

// For `self.tile in posts`: the positions that the set has, rather than all where the actor may stand.
static uint32_t push_key_cases(Grounder *grounder, const Field *field, Value holder, TermId key) {
  if (field->key.base != TYPE_POSITION || term_at(grounder, key)->op == EXPR_CONSTANT ||
      field_is_written(grounder, field))
    return push_cases(grounder, key, kind_of_type(field->key));
  uint32_t first = grounder->cases.count;
  Range keys;
  ask_list(grounder, (WorldQuestion){ASK_KEYS, TYPE_POSITION, holder, .field = field}, false, &keys);
  for (uint32_t i = 0; i < LESSER(keys.count, MAX_LOOP); i++) {
    Value position = grounder->query->answers.items[keys.first + i];
    TermId condition = equal(grounder, key, constant(grounder, position));
    ARRAY_PUSH(grounder->cases, (Case){position, condition});
  }
  if (keys.count > MAX_LOOP)
    grounder->refusal = "it looks for a position in a set of more than 4096";
  return first;
}

static TermId read_keys(Grounder *grounder, const Field *field, Value holder, TermId key) {
  if (field->shape == SHAPE_SINGLE)
    return read_cell(grounder, field, holder, 0);
  TermId result = TERM_FALSE;
  uint32_t first = push_key_cases(grounder, field, holder, key);
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case one = grounder->cases.items[i];
    result =
        term_case(&grounder->terms, one.condition, read_cell(grounder, field, holder, one.value), result);
  }
  grounder->cases.count = first;
  return result;
}

// For `to in self.at.exits`: the few that hold the key, rather than all where the reference may lead.
static uint32_t push_holder_cases(Grounder *grounder, const Field *field, TermId holder, TermId key) {
  if (field->shape != SHAPE_SET || field->key.base != TYPE_ENTITY || field->seen_by == SEEN_BY_ENGINE ||
      term_at(grounder, key)->op != EXPR_CONSTANT || term_at(grounder, holder)->op != EXPR_VARIABLE ||
      !variable_of(grounder, holder)->movable || !field_is_fixed(grounder, field))
    return push_cases(grounder, holder, field->owner);
  uint32_t first = grounder->cases.count;
  Range holders;
  Value held = term_at(grounder, key)->value;
  ask_list(grounder, (WorldQuestion){ASK_HOLDERS, TYPE_ENTITY, held, .field = field}, false, &holders);
  for (uint32_t i = 0; i < LESSER(holders.count, MAX_LOOP); i++) {
    Value symbol = grounder->query->answers.items[holders.first + i];
    map_put(&grounder->cells, cell_key(field, symbol, held), TERM_TRUE + 1);
    TermId condition = equal(grounder, holder, constant(grounder, symbol));
    ARRAY_PUSH(grounder->cases, (Case){symbol, condition});
  }
  if (holders.count > MAX_LOOP)
    grounder->refusal = "it follows a reference that may lead to too many entities";
  return first;
}

static TermId read_field(Grounder *grounder, const Field *field, TermId holder, TermId key) {
  const Term *of = term_at(grounder, holder);
  if (of->op == EXPR_CONSTANT)
    return symbol_is(grounder, of->value, field->owner) ? read_keys(grounder, field, of->value, key)
                                                        : TERM_FALSE;
  uint64_t memo = memo_key(MEMO_READING, field->index, pair_key((int32_t)holder, (int32_t)key));
  bool is_usual = !grounder->spawning && !grounder->expects && field->index != FIELD_POS;
  uint64_t known = is_usual ? map_get(&grounder->known, memo) : 0;
  if (known)
    return (TermId)known - 1;
  TermId result = TERM_FALSE;
  uint32_t first = push_holder_cases(grounder, field, holder, key);
  for (uint32_t i = first; i < grounder->cases.count; i++) {
    Case one = grounder->cases.items[i];
    result = term_case(&grounder->terms, one.condition, read_keys(grounder, field, one.value, key), result);
  }
  grounder->cases.count = first;
  if (is_usual)
    map_put(&grounder->known, memo, result + 1);
  return result;
}

TermId builtin_term(Grounder *grounder, TermId entity, BuiltinField field) {
  return read_field(grounder, schema_builtin(grounder->domain->world->schema, field), entity, TERM_FALSE);
}

static TermId as_it_is_now(Grounder *grounder, const Binding *binding, const Expr *expr) {
  return variable_for(grounder, (WorldQuestion){ASK_VALUE, expr->type.base, .expr = expr, .binding = binding},
                      ASPECT_FIXED, STILL);
}

// `at.loaves > 0` becomes a case for each place, so that estimates see where to go.
static TermId compare(Grounder *grounder, Operator op, TermId a, TermId b) {
  Term left = *term_at(grounder, a);
  Term right = *term_at(grounder, b);
  bool splits_left = left.op == EXPR_IF && right.op != EXPR_IF;
  if ((!splits_left && (right.op != EXPR_IF || left.op == EXPR_IF)) || !spend(grounder, 2))
    return term_apply(&grounder->terms, op, a, b);
  Term split = splits_left ? left : right;
  TermId then = compare(grounder, op, splits_left ? split.b : a, splits_left ? b : split.b);
  TermId otherwise = compare(grounder, op, splits_left ? split.c : a, splits_left ? b : split.c);
  TermId of_zero =
      term_apply(&grounder->terms, op, splits_left ? TERM_FALSE : a, splits_left ? b : TERM_FALSE);
  return (split.value && of_zero == TERM_FALSE ? term_case : term_if)(&grounder->terms, split.a, then,
                                                                      otherwise);
}

TermId apply_operator(Grounder *grounder, Operator op, TermId a, TermId b) {
  if (op == EXPR_EQUAL)
    return equal(grounder, a, b);
  if (op == EXPR_NOT_EQUAL)
    return term_not(&grounder->terms, equal(grounder, a, b));
  if (operator_has(op, OP_ORDERS))
    return compare(grounder, op, a, b);
  return term_apply(&grounder->terms, op, a, b);
}

static bool names_entities(const Expr *expr) {
  return expr && (!operator_is_pure(expr->op) ? expr->op != EXPR_CONSTANT && expr->op != EXPR_TICK
                                              : names_entities(expr->a) || names_entities(expr->b));
}

// Whether no step can change it.
static bool is_settled(Grounder *grounder, const Expr *expr) {
  bool has_turnover = grounder->removers.count || grounder->unborn.count || grounder->spawning;
  return !expr_varies(grounder, expr) && !(has_turnover && names_entities(expr));
}

static TermId translate_pure(Grounder *grounder, Binding *binding, const Expr *expr) {
  // Asked as a whole, it wakes the plan only when it changes, and not on every tick.
  if (expr->clock_parts && is_settled(grounder, expr))
    return as_it_is_now(grounder, binding, expr);
  TermId a = translate(grounder, binding, expr->a);
  if ((expr->op == EXPR_AND && a == TERM_FALSE) || (expr->op == EXPR_OR && a == TERM_TRUE))
    return a;
  return apply_operator(grounder, expr->op, a, expr->b ? translate(grounder, binding, expr->b) : TERM_FALSE);
}

static TermId translate_if(Grounder *grounder, Binding *binding, const Expr *expr) {
  TermId condition = translate(grounder, binding, expr->a);
  TermId then = condition == TERM_FALSE ? TERM_FALSE : translate(grounder, binding, expr->b);
  TermId otherwise = condition == TERM_TRUE ? TERM_FALSE : translate(grounder, binding, expr->c);
  return term_if(&grounder->terms, condition, then, otherwise);
}

// A field of what this very step spawns has its first value, which no variable holds yet.
static TermId read_newborn(Grounder *grounder, Binding *binding, const Expr *expr, TermId newborn,
                           TermId key) {
  const Spawn *outer = grounder->spawning;
  Binding *outer_binding = grounder->spawning_binding;
  grounder->spawning = expr->a->spawn;
  grounder->spawning_binding = binding;
  TermId value = read_field(grounder, expr->field, constant(grounder, NEW_SYMBOL), key);
  grounder->spawning = outer;
  grounder->spawning_binding = outer_binding;
  return term_if(&grounder->terms, equal(grounder, newborn, TERM_FALSE), TERM_FALSE, value);
}

static TermId translate_of_operand(Grounder *grounder, Binding *binding, const Expr *expr) {
  Terms *terms = &grounder->terms;
  TermId a = translate(grounder, binding, expr->a);
  TermId b = expr->b ? translate(grounder, binding, expr->b) : TERM_FALSE;
  switch (expr->op) {
  case EXPR_FIELD:
    return expr->a->op == EXPR_NEWBORN ? read_newborn(grounder, binding, expr, a, b)
                                       : read_field(grounder, expr->field, a, b);
  case EXPR_IS:
    return term_not(terms, equal(grounder, narrowed(grounder, a, expr->kind), TERM_FALSE));
  case EXPR_TILE:
    return tile_term(grounder, a);
  case EXPR_SEES:
    return sight_term(grounder, a, b);
  case EXPR_DISTANCE:
    return term_distance(terms, a, b, false);
  default: // the middle value of `random`
    a = term_apply(terms, EXPR_MAX, a, TERM_FALSE);
    return term_apply(terms, EXPR_DIVIDE, a, constant(grounder, 2));
  }
}

TermId plain_cell(Grounder *grounder, const Binding *binding, const Expr *expr) {
  const Field *field = expr->field;
  Value holder = binding->values[expr->a->value];
  Value key = expr->b ? binding->values[expr->b->value] : 0;
  bool is_cell =
      symbol_is(grounder, holder, field->owner) && (!expr->b || symbol_is(grounder, key, field->key.kind));
  return is_cell ? cell_term(grounder, field, holder, key) : TERM_FALSE;
}

TermId translate(Grounder *grounder, Binding *binding, const Expr *expr) {
  const Domain *domain = grounder->domain;
  switch (expr->op) {
  case EXPR_VARIABLE:
    return constant(grounder, binding->values[expr->value]);
  case EXPR_NEWBORN:
    return newborn_term(grounder, binding, expr->spawn);
  case EXPR_CONSTANT:
    return constant(grounder, expr->type.base == TYPE_TEXT
                                  ? domain_text(domain, &domain->world->texts, expr->value)
                                  : expr->value);
  case EXPR_YARN:
  case EXPR_FORMAT: // some text that equals no other
    return constant(grounder, INT32_MIN);
  case EXPR_ENTITY:
    return surviving(grounder, constant(grounder, ask_named(grounder, expr->value)), expr->type.kind);
  case EXPR_FIELD:
    if (is_plain_cell(grounder, expr))
      return spend(grounder, 1) ? plain_cell(grounder, binding, expr) : TERM_FALSE;
    return spend(grounder, 1) ? translate_of_operand(grounder, binding, expr) : TERM_FALSE;
  case EXPR_IS:
  case EXPR_TILE:
  case EXPR_DISTANCE:
  case EXPR_RANDOM:
    return spend(grounder, 1) ? translate_of_operand(grounder, binding, expr) : TERM_FALSE;
  case EXPR_IF:
    return translate_if(grounder, binding, expr);
  case EXPR_ALL:
  case EXPR_ANY:
  case EXPR_SUM:
    return translate_aggregate(grounder, binding, expr);
  case EXPR_NUMBER_SUM:
  case EXPR_HIGHEST:
  case EXPR_LOWEST:
  case EXPR_BEST:
    if (is_settled(grounder, expr))
      break;
    return translate_fold(grounder, binding, expr);
  case EXPR_SEES:
    if (is_settled(grounder, expr))
      break;
    return spend(grounder, 1) ? translate_of_operand(grounder, binding, expr) : TERM_FALSE;
  case EXPR_NEAREST:
    return surviving(grounder, as_it_is_now(grounder, binding, expr), expr->type.kind);
    PURE_OPERATORS(OPERATOR_CASE)
    JUNCTIONS(OPERATOR_CASE)
    return translate_pure(grounder, binding, expr);
  case EXPR_TICK:
  case EXPR_INFLUENCE:
  case EXPR_OCCUPIED:
  case EXPR_BELIEVES:
  case EXPR_TRUTH:
  case EXPR_LEARNED_AT:
  case EXPR_SOURCE:
  case EXPR_HEEDS:
    break;
  }
  return as_it_is_now(grounder, binding, expr);
}
