#include "server/planner/ground/internal.h"
#include "server/planner/task/relaxer.h"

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

uint32_t relaxer_supply_for(Relaxer *relaxer, uint32_t variable, Direction direction) {
  uint32_t *fact = &relaxer->supplies.items[2 * variable + (direction == DOWN)];
  if (!*fact)
    *fact = add_fact(relaxer, (Fact){FACT_SUPPLY, relaxer->grounder->variables.items[variable].term,
                                     .direction = direction});
  return *fact;
}

void relaxer_push_parts(Relaxer *relaxer, TermId id, uint32_t first) {
  Term term = *term_at(relaxer->grounder, id);
  if (term.op == EXPR_AND) {
    relaxer_push_parts(relaxer, term.a, first);
    relaxer_push_parts(relaxer, term.b, first);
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
    relaxer_push_parts(relaxer, relaxer->grounder->needs.items[needs.first + i].term, first);
}

Inference *relaxer_add_rule(Relaxer *relaxer, int32_t move, uint32_t first, uint32_t gives) {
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
      relaxer_push_parts(relaxer, achievement->condition, 0);
      Inference *rule = relaxer_add_rule(relaxer, (int32_t)index, 0, achievement->fact);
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

static void index_assignments(Relaxer *relaxer) {
  const Grounder *grounder = relaxer->grounder;
  relaxer->first_assigning.count = relaxer->has_computed_update.count = 0;
  ARRAY_RESIZE(relaxer->first_assigning, grounder->terms.all.count);
  ARRAY_RESERVE(relaxer->next_assigning, grounder->updates.count);
  ARRAY_RESIZE(relaxer->has_computed_update, grounder->variables.count);
  for (uint32_t i = grounder->updates.count; i-- > 0;) {
    const Update *update = &grounder->updates.items[i];
    relaxer->has_computed_update.items[update->variable] |=
        term_at(grounder, update->value)->op != EXPR_CONSTANT;
    relaxer->next_assigning.items[i] = relaxer->first_assigning.items[update->value];
    relaxer->first_assigning.items[update->value] = i + 1;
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
  relaxed->has_supplies = relaxed->has_value_triggers = false;
  relaxer->fact_of_term.count = relaxer->supplies.count = relaxer->updates_of.count = 0;
  relaxer->operations = relaxer->achievements.count = 0;
  ARRAY_RESIZE(relaxer->supplies, 2 * grounder->variables.count);
  ARRAY_RESIZE(relaxer->present, grounder->variables.count);
  add_fact(relaxer, (Fact){FACT_TEST, .term = TERM_TRUE});
  add_fact(relaxer, (Fact){FACT_DERIVED, .term = TERM_FALSE});
}

const Relaxed *relax(Relaxer *relaxer, Grounder *grounder) {
  Relaxed *relaxed = &relaxer->relaxed;
  reset(relaxer, grounder);
  group_updates(relaxer);
  index_assignments(relaxer);
  push_needs(relaxer, grounder->wants, 0);
  relaxer_add_rule(relaxer, NO_INDEX, 0, FACT_GOAL);
  EACH(move, grounder->moves) {
    push_needs(relaxer, move->needs, 0);
    relaxer->stack.count = 0;
  }
  for (uint32_t fact = FACT_GOAL + 1; fact < relaxed->facts.count; fact++)
    relaxer_find_makers(relaxer, fact);
  group_achievements(relaxer);
  for (uint32_t move = 0; move < grounder->moves.count; move++)
    add_rules_of_move(relaxer, move);
  link_facts(relaxed);
  return relaxed;
}
