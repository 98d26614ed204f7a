// Finds what can make each fact true: other facts, or the updates of moves.
#include "server/planner/ground/internal.h"
#include "server/planner/task/relaxer.h"

// The variables of a term.
typedef struct TermCensus {
  Relaxer *relaxer;
  uint32_t moving; // one that some move changes
  Direction direction;
  bool has_moving;
  bool has_other_moving;
  bool has_still;
} TermCensus;

static void count_variable(void *context, uint32_t variable, Direction direction) {
  TermCensus *census = context;
  if (!census->relaxer->updates_of.items[variable].count) {
    census->has_still = true;
    return;
  }
  if (!census->has_moving || census->moving != variable)
    ARRAY_PUSH(census->relaxer->relaxed.links, variable);
  census->has_other_moving |= census->has_moving && census->moving != variable;
  census->has_moving = true;
  census->moving = variable;
  census->direction |= direction;
}

// For `x = a or x = b …`; false for any other term.
static bool push_value_triggers(Relaxer *relaxer, TermId id) {
  const Grounder *grounder = relaxer->grounder;
  const Term *term = term_at(grounder, id);
  if (term->op == EXPR_OR)
    return push_value_triggers(relaxer, term->a) && push_value_triggers(relaxer, term->b);
  if (term->op != EXPR_EQUAL || term_at(grounder, term->a)->op != EXPR_VARIABLE ||
      term_at(grounder, term->b)->op != EXPR_CONSTANT)
    return false;
  ARRAY_PUSH(relaxer->relaxed.links,
             value_trigger(grounder->variables.count, (uint32_t)term_at(grounder, term->a)->value,
                           term_at(grounder, term->b)->value));
  return true;
}

// Also lists the fact's triggers.
static TermCensus take_census(Relaxer *relaxer, Fact *fact) {
  Relaxed *relaxed = &relaxer->relaxed;
  TermCensus census = {.relaxer = relaxer};
  uint32_t first = relaxed->links.count;
  term_each_variable(relaxer->grounder->terms.all.items, fact->term, UP, count_variable, &census);
  fact->triggers = (Range){first, relaxed->links.count - first};
  first = relaxed->links.count;
  if (push_value_triggers(relaxer, fact->term)) {
    fact->triggers = (Range){first, relaxed->links.count - first};
    relaxed->has_value_triggers = true;
  }
  return census;
}

static void derive(Relaxer *relaxer, TermId from, uint32_t fact) {
  if (from == TERM_FALSE)
    return;
  uint32_t first = relaxer->stack.count;
  relaxer_push_parts(relaxer, from, first);
  relaxer_add_rule(relaxer, NO_INDEX, first, fact);
}

static void derive_from_any(Relaxer *relaxer, TermId id, uint32_t fact) {
  Term term = *term_at(relaxer->grounder, id);
  if (term.op != EXPR_OR) {
    derive(relaxer, id, fact);
    return;
  }
  derive_from_any(relaxer, term.a, fact);
  derive_from_any(relaxer, term.b, fact);
}

static const Update *update_of(const Relaxer *relaxer, uint32_t variable, uint32_t i) {
  uint32_t index = relaxer->update_order.items[relaxer->updates_of.items[variable].first + i];
  return &relaxer->grounder->updates.items[index];
}

static void achieve(Relaxer *relaxer, const Update *update, TermId given, uint32_t fact) {
  TermId condition = both(relaxer->grounder, update->condition, given);
  if (condition == TERM_FALSE)
    return;
  bool is_supply = relaxer->relaxed.facts.items[fact].type == FACT_SUPPLY;
  int32_t gain = is_supply ? (int32_t)(update - relaxer->grounder->updates.items) : NO_INDEX;
  const Term *value = term_at(relaxer->grounder, update->value);
  bool is_passed_on = is_supply && relaxer->relaxed.facts.items[fact].direction == UP && update->adds &&
                      value->op == EXPR_VARIABLE && relaxer->updates_of.items[value->value].count;
  uint32_t source = is_passed_on ? relaxer_supply_for(relaxer, (uint32_t)value->value, UP) : 0;
  ARRAY_PUSH(relaxer->achievements, (Achievement){update->move, fact, condition, gain, source});
  relaxer_push_parts(relaxer, condition, relaxer->stack.count);
  relaxer->stack.count = 0;
}

static bool is_quantity(const Grounder *grounder, uint32_t variable) {
  return type_is_numeric(grounder->variables.items[variable].question.type);
}

static bool is_only_assigned(const Relaxer *relaxer, uint32_t variable) {
  if (!is_quantity(relaxer->grounder, variable))
    return true;
  for (uint32_t i = 0; i < relaxer->updates_of.items[variable].count; i++)
    if (update_of(relaxer, variable, i)->adds)
      return false;
  return true;
}

// What must hold before the update for a test of its variable alone to hold after it.
static TermId needed_before(Relaxer *relaxer, TermId id, const Update *update) {
  Grounder *grounder = relaxer->grounder;
  const Term *value = term_at(grounder, update->value);
  const Term *test = term_at(grounder, id);
  if (value->op == EXPR_CONSTANT) {
    relaxer->present.items[update->variable] = update_clamp(update, value->value);
    return term_value(&(Valuation){grounder->terms.all.items, relaxer->present.items, NULL,
                                   &relaxer->operations, grounder->terms.terrain},
                      id) != 0;
  }
  if (value->least < update->min || value->most > update->max)
    return TERM_TRUE;
  if (test->op == EXPR_VARIABLE || (test->op == EXPR_NOT && test->a == update->target))
    return test->op == EXPR_NOT ? term_not(&grounder->terms, update->value) : update->value;
  bool is_of_constant = test->op == EXPR_EQUAL && test->a == update->target;
  return is_of_constant ? equal(grounder, update->value, test->b) : TERM_TRUE;
}

static void achieve_by_assigning(Relaxer *relaxer, uint32_t fact, uint32_t variable) {
  TermId id = relaxer->relaxed.facts.items[fact].term;
  Term test = *term_at(relaxer->grounder, id);
  bool is_name = test.op == EXPR_EQUAL && !is_quantity(relaxer->grounder, variable) &&
                 term_at(relaxer->grounder, test.a)->op == EXPR_VARIABLE;
  Range updates = relaxer->updates_of.items[variable];
  bool is_indexed = is_name && !relaxer->has_computed_update.items[variable];
  // Of the many steps that put an actor in a room, only a few lead to this one.
  if (is_indexed) {
    uint32_t next = test.b < relaxer->first_assigning.count ? relaxer->first_assigning.items[test.b] : 0;
    for (; next; next = relaxer->next_assigning.items[next - 1], relaxer->operations++) {
      const Update *update = &relaxer->grounder->updates.items[next - 1];
      if (update->variable == variable)
        achieve(relaxer, update, needed_before(relaxer, id, update), fact);
    }
    return;
  }
  for (uint32_t i = 0; i < updates.count; i++) {
    const Update *update = update_of(relaxer, variable, i);
    if (!is_name || update->value == test.b || term_at(relaxer->grounder, update->value)->op != EXPR_CONSTANT)
      achieve(relaxer, update, needed_before(relaxer, id, update), fact);
  }
  relaxer->grounder->effort += updates.count / 16;
}

// For `x = y`, by the updates of x.
static void achieve_sameness(Relaxer *relaxer, uint32_t fact, TermId x, TermId y) {
  Grounder *grounder = relaxer->grounder;
  uint32_t variable = (uint32_t)term_at(grounder, x)->value;
  uint32_t count = relaxer->updates_of.items[variable].count;
  for (uint32_t i = 0; i < count; i++) {
    const Update *update = update_of(relaxer, variable, i);
    Operator op = term_at(grounder, update->value)->op;
    TermId matches = operator_has(op, OP_ATOM) ? equal(grounder, update->value, y) : TERM_TRUE;
    if (op != EXPR_CONSTANT)
      achieve(relaxer, update, matches, fact);
    else if (matches != TERM_FALSE)
      derive(relaxer, both(grounder, equal(grounder, x, update->value), matches), fact);
  }
  grounder->effort += count / 2;
}

// By how much the term's quantity grows with the variable's, where that is plain to see; else 0.
static int64_t slope(const Term *terms, TermId id, TermId variable) {
  const Term *term = &terms[id];
  switch (term->op) {
  case EXPR_ADD:
  case EXPR_NUMBER_ADD:
    return slope(terms, term->a, variable) + slope(terms, term->b, variable);
  case EXPR_SUBTRACT:
  case EXPR_NUMBER_SUBTRACT:
  case EXPR_LESS:
  case EXPR_LESS_EQUAL:
    return slope(terms, term->a, variable) - slope(terms, term->b, variable);
  case EXPR_WIDEN:
    return value_saturate(PARTS_OF_ONE * slope(terms, term->a, variable));
  case EXPR_MULTIPLY:
  case EXPR_NUMBER_MULTIPLY: {
    bool a_is_factor = terms[term->a].op == EXPR_CONSTANT;
    const Term *factor = &terms[a_is_factor ? term->a : term->b];
    if (factor->op != EXPR_CONSTANT)
      return 0;
    int64_t rest = value_saturate(slope(terms, a_is_factor ? term->b : term->a, variable));
    return value_saturate(quantity_of(factor->value, term->is_number) * rest /
                          (term->is_number ? PARTS_OF_ONE : 1));
  }
  default:
    return id == variable;
  }
}

typedef struct Supplied {
  Relaxer *relaxer;
  uint32_t fact;
} Supplied;

static void derive_from_supply(void *context, uint32_t variable, Direction direction) {
  Relaxer *relaxer = ((Supplied *)context)->relaxer;
  uint32_t fact = ((Supplied *)context)->fact;
  const Grounder *grounder = relaxer->grounder;
  if (!relaxer->updates_of.items[variable].count)
    return;
  int64_t rate = slope(grounder->terms.all.items, relaxer->relaxed.facts.items[fact].term,
                       grounder->variables.items[variable].term);
  for (Direction way = UP; way <= DOWN; way++)
    if (direction & way) {
      uint32_t supply = relaxer_supply_for(relaxer, variable, way);
      ARRAY_PUSH(relaxer->stack, supply);
      relaxer_add_rule(relaxer, NO_INDEX, 0, fact)->rate =
          GREATER(value_saturate(rate < 0 ? -rate : rate), 1);
    }
}

static void achieve_supply(Relaxer *relaxer, uint32_t index) {
  Grounder *grounder = relaxer->grounder;
  Fact fact = relaxer->relaxed.facts.items[index];
  Term variable = *term_at(grounder, fact.term);
  relaxer->relaxed.has_supplies = true;
  for (uint32_t i = 0; i < relaxer->updates_of.items[variable.value].count; i++) {
    const Update *update = update_of(relaxer, (uint32_t)variable.value, i);
    const Term *value = term_at(grounder, update->value);
    TermId moves = fact.direction == UP ? value->most > variable.least : value->least < variable.most;
    if (is_quantity(grounder, (uint32_t)variable.value))
      moves = term_apply(&grounder->terms, fact.direction == UP ? EXPR_GREATER : EXPR_LESS, update->value,
                         update->adds ? TERM_FALSE : fact.term);
    achieve(relaxer, update, moves, index);
  }
}

static bool is_name_variable(const Grounder *grounder, TermId term) {
  return term_at(grounder, term)->op == EXPR_VARIABLE &&
         !type_is_numeric(variable_of(grounder, term)->question.type);
}

static void connect_test(Relaxer *relaxer, uint32_t fact) {
  Grounder *grounder = relaxer->grounder;
  TermId id = relaxer->relaxed.facts.items[fact].term;
  Term term = *term_at(grounder, id);
  TermCensus census = take_census(relaxer, &relaxer->relaxed.facts.items[fact]);
  if (!census.has_moving)
    return;
  bool is_comparison = term.op == EXPR_LESS || term.op == EXPR_LESS_EQUAL;
  if (term.op == EXPR_AND || term.op == EXPR_OR) {
    relaxer->relaxed.facts.items[fact].type = FACT_DERIVED;
    derive_from_any(relaxer, id, fact);
  } else if (!census.has_other_moving && !census.has_still && is_only_assigned(relaxer, census.moving)) {
    achieve_by_assigning(relaxer, fact, census.moving);
  } else if (term.op == EXPR_EQUAL && is_name_variable(grounder, term.a) &&
             is_name_variable(grounder, term.b)) {
    achieve_sameness(relaxer, fact, term.a, term.b);
    achieve_sameness(relaxer, fact, term.b, term.a);
  } else if (term.op == EXPR_EQUAL) {
    TermId at_most = term_apply(&grounder->terms, EXPR_LESS_EQUAL, term.a, term.b);
    TermId at_least = term_apply(&grounder->terms, EXPR_LESS_EQUAL, term.b, term.a);
    derive(relaxer, both(grounder, at_most, at_least), fact);
  } else {
    term_each_variable(grounder->terms.all.items, id, UP, derive_from_supply, &(Supplied){relaxer, fact});
    if (is_comparison && !census.has_other_moving && census.direction != BOTH_WAYS)
      relaxer->relaxed.facts.items[fact].supply =
          relaxer->supplies.items[2 * census.moving + (census.direction == DOWN)];
  }
}

void relaxer_find_makers(Relaxer *relaxer, uint32_t fact) {
  if (relaxer->relaxed.facts.items[fact].type == FACT_SUPPLY)
    achieve_supply(relaxer, fact);
  else
    connect_test(relaxer, fact);
}
