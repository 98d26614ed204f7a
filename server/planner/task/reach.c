// What the relaxed task can reach from the present.
#include "server/planner/ground/internal.h"
#include "server/planner/task/relaxer.h"

Relaxer *relaxer_new(void) {
  return NEW(Relaxer);
}

void relaxer_free(Relaxer *relaxer) {
  Relaxed *relaxed = &relaxer->relaxed;
  ARRAY_FREE(relaxed->facts);
  ARRAY_FREE(relaxed->rules);
  ARRAY_FREE(relaxed->links);
  ARRAY_FREE(relaxed->drains);
  ARRAY_FREE(relaxed->drains_by_move);
  ARRAY_FREE(relaxed->rules_by_move);
  ARRAY_FREE(relaxer->fact_of_term);
  ARRAY_FREE(relaxer->supplies);
  ARRAY_FREE(relaxer->updates_of);
  ARRAY_FREE(relaxer->update_order);
  ARRAY_FREE(relaxer->first_assigning);
  ARRAY_FREE(relaxer->next_assigning);
  ARRAY_FREE(relaxer->has_computed_update);
  ARRAY_FREE(relaxer->achievements);
  ARRAY_FREE(relaxer->by_move);
  ARRAY_FREE(relaxer->achievements_of);
  ARRAY_FREE(relaxer->stack);
  ARRAY_FREE(relaxer->present);
  ARRAY_FREE(relaxer->reached);
  free(relaxer);
}

static void reach(Relaxer *relaxer, uint32_t fact) {
  if (!relaxer->reached.items[fact])
    ARRAY_PUSH(relaxer->stack, fact);
  relaxer->reached.items[fact] = true;
}

const bool *relaxer_reach(Relaxer *relaxer) {
  const Relaxed *relaxed = &relaxer->relaxed;
  Grounder *grounder = relaxer->grounder;
  for (uint32_t i = 0; i < grounder->variables.count; i++)
    relaxer->present.items[i] = grounder->variables.items[i].present;
  Valuation now = {grounder->terms.all.items, relaxer->present.items, NULL, &relaxer->operations,
                   grounder->terms.terrain};
  relaxer->reached.count = 0;
  ARRAY_RESIZE(relaxer->reached, relaxed->facts.count);
  for (uint32_t fact = 0; fact < relaxed->facts.count; fact++)
    if (relaxed->facts.items[fact].type == FACT_TEST && term_value(&now, relaxed->facts.items[fact].term))
      reach(relaxer, fact);
  uint32_t *met = ARENA_ARRAY(&grounder->arena, uint32_t, relaxed->rules.count);
  while (relaxer->stack.count) {
    Range uses = relaxed->facts.items[relaxer->stack.items[--relaxer->stack.count]].uses;
    for (uint32_t i = uses.first; i < uses.first + uses.count; i++) {
      const Inference *rule = &relaxed->rules.items[relaxed->links.items[i]];
      if (++met[relaxed->links.items[i]] == rule->needs.count)
        for (uint32_t j = 0; j < rule->gives.count; j++)
          reach(relaxer, relaxed->links.items[rule->gives.first + j]);
    }
  }
  grounder->effort += relaxed->links.count / 16 + relaxer->operations / OPERATIONS_PER_UNIT;
  relaxer->operations = 0;
  return relaxer->reached.items;
}

uint32_t relaxer_unreached(Relaxer *relaxer, TermId need) {
  const Term *term = term_at(relaxer->grounder, need);
  if (term->op == EXPR_AND) {
    uint32_t fact = relaxer_unreached(relaxer, term->a);
    return fact != FACT_ALWAYS ? fact : relaxer_unreached(relaxer, term->b);
  }
  uint32_t fact = need == TERM_TRUE ? FACT_ALWAYS : relaxer->fact_of_term.items[need];
  return relaxer->reached.items[fact] ? FACT_ALWAYS : fact;
}

static bool is_within_reach(Relaxer *relaxer, const Move *move) {
  for (uint32_t i = 0; i < move->needs.count; i++)
    if (relaxer_unreached(relaxer, relaxer->grounder->needs.items[move->needs.first + i].term) != FACT_ALWAYS)
      return false;
  return true;
}

bool relaxer_prune(Relaxer *relaxer) {
  Grounder *grounder = relaxer->grounder;
  uint32_t moves = 0;
  uint32_t updates = 0;
  EACH(move, grounder->moves) {
    if (!is_within_reach(relaxer, move))
      continue;
    for (uint32_t i = 0; i < move->updates.count; i++) {
      grounder->updates.items[updates + i] = grounder->updates.items[move->updates.first + i];
      grounder->updates.items[updates + i].move = moves;
    }
    move->updates.first = updates;
    updates += move->updates.count;
    grounder->moves.items[moves++] = *move;
  }
  bool pruned = moves < grounder->moves.count;
  grounder->moves.count = moves;
  grounder->updates.count = updates;
  return pruned;
}
