#include "server/ai/plan/ground/parts.h"
#include "server/ai/plan/task/relaxer.h"

// The variables of a term.
typedef struct Census {
  Relaxer *relaxer;
  uint32_t moving; // one that some move changes
  Direction direction;
  bool has_moving;
  bool has_other_moving;
  bool has_still;
} Census;

static void count_variable(void *context, uint32_t variable, Direction direction) {
  Census *census = context;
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

// Also lists them in the fact.
static Census take_census(Relaxer *relaxer, Fact *fact) {
  Census census = {.relaxer = relaxer};
  fact->variables.first = relaxer->relaxed.links.count;
  term_each_variable(relaxer->grounder->terms.all.items, fact->term, UP, count_variable, &census);
  fact->variables.count = relaxer->relaxed.links.count - fact->variables.first;
  return census;
}

static uint32_t add_fact(Relaxer *relaxer, Fact fact) {
  ARRAY_PUSH(relaxer->relaxed.facts, fact);
  return relaxer->relaxed.facts.count - 1;
}

static uint32_t fact_for(Relaxer *relaxer, TermId term) {
  if (term >= relaxer->fact_of_term.count)
    ARRAY_RESIZE(relaxer->fact_of_term, relaxer->grounder->terms.all.count);
  if (term != TERM_TRUE && !relaxer->fact_of_term.items[term])
    relaxer->fact_of_term.items[term] = add_fact(relaxer, (Fact){FACT_TEST, .term = term});
  return relaxer->fact_of_term.items[term];
}

static uint32_t supply_for(Relaxer *relaxer, uint32_t variable, Direction direction) {
  uint32_t *fact = &relaxer->supplies.items[2 * variable + (direction == DOWN)];
  if (!*fact)
    *fact = add_fact(relaxer, (Fact){FACT_SUPPLY, relaxer->grounder->variables.items[variable].term,
                                     .direction = direction});
  return *fact;
}

// Pushes on `stack` the fact of each part of the term that `op` joins, once.
static void push_parts(Relaxer *relaxer, TermId id, Operator op, uint32_t first) {
  Term term = *term_at(relaxer->grounder, id);
  if (term.op == op) {
    push_parts(relaxer, term.a, op, first);
    push_parts(relaxer, term.b, op, first);
    return;
  }
  uint32_t fact = fact_for(relaxer, id);
  for (uint32_t i = first; i < LESSER(relaxer->stack.count, first + SMALL_LIST); i++)
    if (relaxer->stack.items[i] == fact)
      return;
  if (fact != FACT_ALWAYS)
    ARRAY_PUSH(relaxer->stack, fact);
}

static void push_needs(Relaxer *relaxer, Range needs, uint32_t first) {
  for (uint32_t i = 0; i < needs.count; i++)
    push_parts(relaxer, relaxer->grounder->needs.items[needs.first + i].term, EXPR_AND, first);
}

// Pops its needs from `stack`. What it gives is to be pushed on `links` next.
static Inference *add_rule(Relaxer *relaxer, int32_t move, uint32_t first, uint32_t gives) {
  Relaxed *relaxed = &relaxer->relaxed;
  if (relaxer->stack.count == first)
    ARRAY_PUSH(relaxer->stack, FACT_ALWAYS);
  Range needs = {relaxed->links.count, relaxer->stack.count - first};
  for (uint32_t i = first; i < relaxer->stack.count; i++)
    ARRAY_PUSH(relaxed->links, relaxer->stack.items[i]);
  relaxer->stack.count = first;
  ARRAY_PUSH(relaxed->rules, (Inference){move, needs, {relaxed->links.count, 1}, 1, NO_INDEX, 0});
  ARRAY_PUSH(relaxed->links, gives);
  relaxer->grounder->effort += 1 + needs.count / 4;
  return &ARRAY_LAST(relaxed->rules);
}

static void derive(Relaxer *relaxer, TermId from, uint32_t fact) {
  if (from == TERM_FALSE)
    return;
  uint32_t first = relaxer->stack.count;
  push_parts(relaxer, from, EXPR_AND, first);
  add_rule(relaxer, NO_INDEX, first, fact);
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
  uint32_t source = is_passed_on ? supply_for(relaxer, (uint32_t)value->value, UP) : 0;
  ARRAY_PUSH(relaxer->achievements, (Achievement){update->move, fact, condition, gain, source});
  push_parts(relaxer, condition, EXPR_AND, relaxer->stack.count);
  relaxer->stack.count = 0;
}

static bool is_only_assigned(const Relaxer *relaxer, uint32_t variable) {
  if (relaxer->grounder->variables.items[variable].question.type != TYPE_INT)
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
    return term_value(&(Valuation){grounder->terms.all.items, relaxer->present.items, NULL}, id) != 0;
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
  bool is_name = test.op == EXPR_EQUAL &&
                 relaxer->grounder->variables.items[variable].question.type != TYPE_INT &&
                 term_at(relaxer->grounder, test.a)->op == EXPR_VARIABLE;
  uint32_t count = relaxer->updates_of.items[variable].count;
  for (uint32_t i = 0; i < count; i++) {
    const Update *update = update_of(relaxer, variable, i);
    if (!is_name || update->value == test.b || term_at(relaxer->grounder, update->value)->op != EXPR_CONSTANT)
      achieve(relaxer, update, needed_before(relaxer, id, update), fact);
  }
  relaxer->grounder->effort += count / 16;
}

// For `x = y`, by the updates of x.
static void achieve_sameness(Relaxer *relaxer, uint32_t fact, TermId x, TermId y) {
  Grounder *grounder = relaxer->grounder;
  uint32_t variable = (uint32_t)term_at(grounder, x)->value;
  uint32_t count = relaxer->updates_of.items[variable].count;
  for (uint32_t i = 0; i < count; i++) {
    const Update *update = update_of(relaxer, variable, i);
    Operator op = term_at(grounder, update->value)->op;
    TermId matches = op <= EXPR_VARIABLE ? equal(grounder, update->value, y) : TERM_TRUE;
    if (op != EXPR_CONSTANT)
      achieve(relaxer, update, matches, fact);
    else if (matches != TERM_FALSE)
      derive(relaxer, both(grounder, equal(grounder, x, update->value), matches), fact);
  }
  grounder->effort += count / 2;
}

// By how much the term grows with the variable, where that is plain to see; else 0.
static int64_t slope(const Term *terms, TermId id, TermId variable) {
  const Term *term = &terms[id];
  if (id == variable)
    return 1;
  if (term->op == EXPR_ADD)
    return slope(terms, term->a, variable) + slope(terms, term->b, variable);
  if (term->op == EXPR_SUBTRACT || term->op == EXPR_LESS || term->op == EXPR_LESS_EQUAL)
    return slope(terms, term->a, variable) - slope(terms, term->b, variable);
  if (term->op != EXPR_MULTIPLY || (terms[term->a].op != EXPR_CONSTANT && terms[term->b].op != EXPR_CONSTANT))
    return 0;
  bool a_is_factor = terms[term->a].op == EXPR_CONSTANT;
  return value_saturate((int64_t)terms[a_is_factor ? term->a : term->b].value *
                        value_saturate(slope(terms, a_is_factor ? term->b : term->a, variable)));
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
      uint32_t supply = supply_for(relaxer, variable, way);
      ARRAY_PUSH(relaxer->stack, supply);
      add_rule(relaxer, NO_INDEX, 0, fact)->rate = GREATER(value_saturate(rate < 0 ? -rate : rate), 1);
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
    if (grounder->variables.items[variable.value].question.type == TYPE_INT)
      moves = term_apply(&grounder->terms, fact.direction == UP ? EXPR_GREATER : EXPR_LESS, update->value,
                         update->adds ? TERM_FALSE : fact.term);
    achieve(relaxer, update, moves, index);
  }
}

static bool is_name_variable(const Grounder *grounder, TermId term) {
  return term_at(grounder, term)->op == EXPR_VARIABLE &&
         variable_of(grounder, term)->question.type != TYPE_INT;
}

static void connect_test(Relaxer *relaxer, uint32_t fact) {
  Grounder *grounder = relaxer->grounder;
  TermId id = relaxer->relaxed.facts.items[fact].term;
  Term term = *term_at(grounder, id);
  Census census = take_census(relaxer, &relaxer->relaxed.facts.items[fact]);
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

static void add_drains(Relaxer *relaxer, const Move *move) {
  Relaxed *relaxed = &relaxer->relaxed;
  const Grounder *grounder = relaxer->grounder;
  Range drains = {relaxed->drains.count, 0};
  if (relaxed->has_supplies)
    push_needs(relaxer, move->needs, 0);
  EACH(need, relaxer->stack) {
    const Fact *supply = &relaxed->facts.items[relaxed->facts.items[*need].supply];
    for (uint32_t i = 0; supply->type == FACT_SUPPLY && i < move->updates.count; i++) {
      const Update *update = &grounder->updates.items[move->updates.first + i];
      if (update->target == supply->term && update->adds)
        ARRAY_PUSH(relaxed->drains, (Drain){*need, update->value});
    }
  }
  relaxer->stack.count = 0;
  drains.count = relaxed->drains.count - drains.first;
  ARRAY_PUSH(relaxed->drains_by_move, drains);
}

// One rule for all that it gives without more ado, and one for each of the rest.
static void add_rules_of_move(Relaxer *relaxer, uint32_t index) {
  Relaxed *relaxed = &relaxer->relaxed;
  const Move *move = &relaxer->grounder->moves.items[index];
  Range range = relaxer->achievements_of.items[index];
  Range rules = {relaxed->rules.count, 0};
  for (int plain = 1; plain >= 0; plain--)
    for (uint32_t i = range.first; i < range.first + range.count; i++) {
      const Achievement *achievement = &relaxer->by_move.items[i];
      if ((achievement->condition == TERM_TRUE && achievement->gain == NO_INDEX) != plain)
        continue;
      if (plain && relaxed->rules.count > rules.first) {
        ARRAY_PUSH(relaxed->links, achievement->fact);
        ARRAY_LAST(relaxed->rules).gives.count++;
        continue;
      }
      push_needs(relaxer, move->needs, 0);
      push_parts(relaxer, achievement->condition, EXPR_AND, 0);
      Inference *rule = add_rule(relaxer, (int32_t)index, 0, achievement->fact);
      rule->gain = achievement->gain;
      rule->source = achievement->source;
    }
  rules.count = relaxed->rules.count - rules.first;
  ARRAY_PUSH(relaxed->rules_by_move, rules);
  add_drains(relaxer, move);
}

static void group_achievements(Relaxer *relaxer) {
  relaxer->achievements_of.count = 0;
  ARRAY_RESIZE(relaxer->achievements_of, relaxer->grounder->moves.count);
  ARRAY_RESERVE(relaxer->by_move, relaxer->achievements.count);
  EACH(achievement, relaxer->achievements)
    relaxer->achievements_of.items[achievement->move].count++;
  uint32_t next = 0;
  EACH(range, relaxer->achievements_of)
    range_lay_out(range, &next);
  EACH(achievement, relaxer->achievements) {
    Range *range = &relaxer->achievements_of.items[achievement->move];
    relaxer->by_move.items[range->first + range->count++] = *achievement;
  }
}

static void group_updates(Relaxer *relaxer) {
  const Grounder *grounder = relaxer->grounder;
  ARRAY_RESIZE(relaxer->updates_of, grounder->variables.count);
  ARRAY_RESERVE(relaxer->update_order, grounder->updates.count);
  EACH(update, grounder->updates)
    relaxer->updates_of.items[update->variable].count++;
  uint32_t next = 0;
  EACH(range, relaxer->updates_of)
    range_lay_out(range, &next);
  for (uint32_t i = 0; i < grounder->updates.count; i++) {
    Range *range = &relaxer->updates_of.items[grounder->updates.items[i].variable];
    relaxer->update_order.items[range->first + range->count++] = i;
  }
}

static void link_facts(Relaxed *relaxed) {
  Fact *facts = relaxed->facts.items;
  EACH(rule, relaxed->rules) {
    for (uint32_t i = 0; i < rule->needs.count; i++)
      facts[relaxed->links.items[rule->needs.first + i]].uses.count++;
    for (uint32_t i = 0; i < rule->gives.count; i++)
      facts[relaxed->links.items[rule->gives.first + i]].makers.count++;
  }
  uint32_t next = relaxed->links.count;
  EACH(fact, relaxed->facts)
    range_lay_out(&fact->uses, &next);
  EACH(fact, relaxed->facts)
    range_lay_out(&fact->makers, &next);
  ARRAY_RESIZE(relaxed->links, next);
  uint32_t *links = relaxed->links.items;
  for (uint32_t index = 0; index < relaxed->rules.count; index++) {
    const Inference *rule = &relaxed->rules.items[index];
    for (uint32_t i = 0; i < rule->needs.count + rule->gives.count; i++) {
      Fact *fact = &facts[links[rule->needs.first + i]];
      Range *range = i < rule->needs.count ? &fact->uses : &fact->makers;
      links[range->first + range->count++] = index;
    }
  }
}

static void reset(Relaxer *relaxer, Grounder *grounder) {
  Relaxed *relaxed = &relaxer->relaxed;
  relaxer->grounder = grounder;
  relaxed->facts.count = relaxed->rules.count = relaxed->links.count = relaxed->drains.count = 0;
  relaxed->drains_by_move.count = relaxed->rules_by_move.count = 0;
  relaxed->has_supplies = false;
  relaxer->fact_of_term.count = relaxer->supplies.count = relaxer->updates_of.count = 0;
  relaxer->achievements.count = 0;
  ARRAY_RESIZE(relaxer->supplies, 2 * grounder->variables.count);
  ARRAY_RESIZE(relaxer->present, grounder->variables.count);
  add_fact(relaxer, (Fact){FACT_TEST, .term = TERM_TRUE});
  add_fact(relaxer, (Fact){FACT_DERIVED, .term = TERM_FALSE});
}

const Relaxed *relax(Relaxer *relaxer, Grounder *grounder) {
  Relaxed *relaxed = &relaxer->relaxed;
  reset(relaxer, grounder);
  group_updates(relaxer);
  push_needs(relaxer, grounder->wants, 0);
  add_rule(relaxer, NO_INDEX, 0, FACT_GOAL);
  EACH(move, grounder->moves) {
    push_needs(relaxer, move->needs, 0);
    relaxer->stack.count = 0;
  }
  for (uint32_t fact = FACT_GOAL + 1; fact < relaxed->facts.count; fact++)
    (relaxed->facts.items[fact].type == FACT_SUPPLY ? achieve_supply : connect_test)(relaxer, fact);
  group_achievements(relaxer);
  for (uint32_t move = 0; move < grounder->moves.count; move++)
    add_rules_of_move(relaxer, move);
  link_facts(relaxed);
  return relaxed;
}
