#include "server/planner/ground/terms.h"

#include "server/lang/sight.h"

enum { SMALL_NUMBERS = 1024, SMALL_MAP = 512 };

void map_recycle(Map *map) {
  if (map->capacity > SMALL_MAP)
    map_free(map);
  else if (map->count)
    map_clear(map);
}

void terms_reset(Terms *terms) {
  terms->all.count = terms->small_numbers.count = 0;
  map_recycle(&terms->by_content);
  for (Value value = 0; value <= 1; value++)
    ARRAY_PUSH(terms->all, (Term){EXPR_CONSTANT, value, .least = value, .most = value});
}

void terms_free(Terms *terms) {
  ARRAY_FREE(terms->all);
  ARRAY_FREE(terms->small_numbers);
  map_free(&terms->by_content);
}

static TermId append(Terms *terms, Term term) {
  assert(term.least <= term.most);
  ARRAY_PUSH(terms->all, term);
  return terms->all.count - 1;
}

static TermId intern(Terms *terms, Term term) {
  uint64_t hash =
      hash_combine(pair_key((int32_t)term.a, (int32_t)term.b), pair_key(term.value, (int32_t)term.c));
  hash += term.op;
  TermId id = (TermId)map_get(&terms->by_content, hash);
  if (!id) {
    id = append(terms, term);
    map_put(&terms->by_content, hash, id);
  }
  return id;
}

TermId term_constant(Terms *terms, Value value) {
  if (value == 0 || value == 1)
    return (TermId)value;
  Term term = {EXPR_CONSTANT, value, .least = value, .most = value};
  if (value < 0 || value >= SMALL_NUMBERS)
    return intern(terms, term);
  if ((uint32_t)value >= terms->small_numbers.count)
    ARRAY_RESIZE(terms->small_numbers, (uint32_t)value + 1);
  if (!terms->small_numbers.items[value])
    terms->small_numbers.items[value] = append(terms, term);
  return terms->small_numbers.items[value];
}

TermId term_variable(Terms *terms, uint32_t variable, ValueType type, Value least, Value most) {
  return append(terms, (Term){EXPR_VARIABLE, (Value)variable, .least = least, .most = most,
                              .is_number = type == TYPE_NUMBER});
}

TermId term_not(Terms *terms, TermId id) {
  Term term = terms->all.items[id];
  switch (term.op) {
  case EXPR_CONSTANT:
    return !term.value;
  case EXPR_NOT:
    return term.a;
  case EXPR_AND:
  case EXPR_OR: {
    TermId a = term_not(terms, term.a);
    return term_apply(terms, term.op == EXPR_AND ? EXPR_OR : EXPR_AND, a, term_not(terms, term.b));
  }
  case EXPR_EQUAL:
  case EXPR_NOT_EQUAL:
    term.op = term.op == EXPR_EQUAL ? EXPR_NOT_EQUAL : EXPR_EQUAL;
    return intern(terms, term);
  case EXPR_LESS:
  case EXPR_LESS_EQUAL:
    return term_apply(terms, term.op == EXPR_LESS ? EXPR_LESS_EQUAL : EXPR_LESS, term.b, term.a);
  default:
    return intern(terms, (Term){EXPR_NOT, .a = id, .most = 1});
  }
}

static TermId junction(Terms *terms, Operator op, TermId a, TermId b) {
  TermId neutral = op == EXPR_AND;
  if (a == neutral || b == !neutral || a == b)
    return b;
  if (b == neutral || a == !neutral)
    return a;
  return intern(terms, (Term){op, .a = a, .b = b, .most = 1});
}

static TermId equality(Terms *terms, TermId a, TermId b) {
  Term left = terms->all.items[a];
  Term right = terms->all.items[b];
  if (a == b || left.most < right.least || right.most < left.least)
    return a == b;
  if (left.op == EXPR_CONSTANT || (right.op != EXPR_CONSTANT && a > b))
    return equality(terms, b, a);
  if (right.op == EXPR_CONSTANT && term_is_boolean(&left))
    return right.value ? a : term_not(terms, a);
  return intern(terms, (Term){EXPR_EQUAL, .a = a, .b = b, .most = 1});
}

static Interval bounds_of(const Term *term) {
  return (Interval){term->least, term->most};
}

static TermId arithmetic(Terms *terms, Operator op, TermId a, TermId b) {
  const Term *left = &terms->all.items[a];
  const Term *right = &terms->all.items[b];
  bool adds = op == EXPR_ADD || op == EXPR_NUMBER_ADD;
  if ((adds || op == EXPR_SUBTRACT) && b == TERM_FALSE)
    return a;
  if (adds && a == TERM_FALSE)
    return b;
  Interval bounds = operator_bounds(op, bounds_of(left), bounds_of(right));
  Term term = {op, .a = a, .b = b, .least = bounds.least, .most = bounds.most};
  term.is_number = operator_has(op, OP_GIVES_NUMBER) ||
                   (operator_has(op, OP_KEEPS_TYPE) && (left->is_number || right->is_number));
  return term.least == term.most ? term_constant(terms, term.least) : intern(terms, term);
}

TermId term_apply(Terms *terms, Operator op, TermId a, TermId b) {
  assert(operator_is_pure(op) && a < terms->all.count && b < terms->all.count);
  const Term *left = &terms->all.items[a];
  const Term *right = &terms->all.items[b];
  if (left->op == EXPR_CONSTANT && right->op == EXPR_CONSTANT)
    return term_constant(terms, operator_apply(op, left->value, right->value));
  switch (op) {
  case EXPR_NOT:
    return term_not(terms, a);
  case EXPR_AND:
  case EXPR_OR:
    return junction(terms, op, a, b);
  case EXPR_EQUAL:
    return equality(terms, a, b);
  case EXPR_NOT_EQUAL:
    return term_not(terms, equality(terms, a, b));
  case EXPR_GREATER:
    return arithmetic(terms, EXPR_LESS, b, a);
  case EXPR_GREATER_EQUAL:
    return arithmetic(terms, EXPR_LESS_EQUAL, b, a);
  default:
    return arithmetic(terms, op, a, b);
  }
}

static TermId choice(Terms *terms, TermId condition, TermId then, TermId otherwise, bool exclusive) {
  if (condition <= TERM_TRUE || then == otherwise)
    return condition == TERM_FALSE ? otherwise : then;
  Term b = terms->all.items[then];
  Term c = terms->all.items[otherwise];
  if (!term_is_boolean(&b) || !term_is_boolean(&c))
    return intern(terms, (Term){EXPR_IF, exclusive, condition, then, otherwise, LESSER(b.least, c.least),
                                GREATER(b.most, c.most), b.is_number || c.is_number});
  if (!exclusive && then != TERM_TRUE && otherwise != TERM_FALSE)
    otherwise = junction(terms, EXPR_AND, term_not(terms, condition), otherwise);
  return junction(terms, EXPR_OR, junction(terms, EXPR_AND, condition, then), otherwise);
}

TermId term_if(Terms *terms, TermId condition, TermId then, TermId otherwise) {
  return choice(terms, condition, then, otherwise, false);
}

TermId term_case(Terms *terms, TermId condition, TermId then, TermId others) {
  return then == TERM_FALSE ? others : choice(terms, condition, then, others, true);
}

static Value distance_between(const Terrain *terrain, Value from, Value to, bool as_cost) {
  if (!as_cost)
    return length_between(terrain, from, to);
  return from && to && from != to ? whole_distance(terrain, from, to) : 0;
}

TermId term_distance(Terms *terms, TermId from, TermId to, bool as_cost) {
  const Term *a = &terms->all.items[from];
  const Term *b = &terms->all.items[to];
  if (a->op == EXPR_CONSTANT && b->op == EXPR_CONSTANT)
    return term_constant(terms, distance_between(terms->terrain, a->value, b->value, as_cost));
  return intern(terms, (Term){EXPR_DISTANCE, as_cost, from, to, .most = INT32_MAX,
                              .is_number = !as_cost && terrain_is_hosts(terms->terrain)});
}

static bool is_clear_between(const Terrain *terrain, Value from, Value to) {
  // What a search is restored from may be damaged.
  return on_map(terrain, point_of(from)) && on_map(terrain, point_of(to)) && line_is_clear(terrain, from, to);
}

TermId term_clear_line(Terms *terms, TermId from, TermId to) {
  const Term *a = &terms->all.items[from];
  const Term *b = &terms->all.items[to];
  if (!terms->terrain->walls)
    return TERM_TRUE;
  if (a->op == EXPR_CONSTANT && b->op == EXPR_CONSTANT)
    return is_clear_between(terms->terrain, a->value, b->value);
  return intern(terms, (Term){EXPR_SEES, .a = from, .b = to, .most = 1});
}

void term_each_variable(const Term *terms, TermId id, Direction direction, VariableVisitor *visit,
                        void *context) {
  const Term *term = &terms[id];
  if (term->op == EXPR_VARIABLE)
    visit(context, (uint32_t)term->value, direction);
  if (operator_has(term->op, OP_ATOM))
    return;
  if (term->op == EXPR_IF)
    term_each_variable(terms, term->c, direction, visit, context);
  Direction of_a = operator_pull(term->op, 0, direction, bounds_of(&terms[term->b]));
  Direction of_b = operator_pull(term->op, 1, direction, bounds_of(&terms[term->a]));
  term_each_variable(terms, term->a, of_a, visit, context);
  term_each_variable(terms, term->b, of_b, visit, context);
}

Value term_compute(const Valuation *valuation, const Term *term) {
  ++*valuation->operations;
  Value a = term_value(valuation, term->a);
  switch (term->op) {
  case EXPR_AND:
    return a && term_value(valuation, term->b);
  case EXPR_OR:
    return a || term_value(valuation, term->b);
  case EXPR_IF:
    return term_value(valuation, a ? term->b : term->c);
  case EXPR_DISTANCE:
    return distance_between(valuation->terrain, a, term_value(valuation, term->b), term->value);
  case EXPR_SEES:
    return is_clear_between(valuation->terrain, a, term_value(valuation, term->b));
  default:
    return operator_apply(term->op, a, term_value(valuation, term->b));
  }
}
