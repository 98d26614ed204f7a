// In a local task, a term such as `at.loaves` has cases only for the relevant rooms. It would read wrongly in
// any other, so no step may lead there: `at = at.north` gains the need that the room to the north is
// relevant.
#include "server/planner/ground/internal.h"

static bool is_relevant(Grounder *grounder, Value symbol) {
  return !symbol || is_unborn(grounder, symbol) ||
         map_get(&grounder->known, memo_key(MEMO_RELEVANT, 0, (uint64_t)symbol));
}

static void mark_relevant(Grounder *grounder) {
  Range all;
  const Kind *any_kind = grounder->domain->world->schema->kinds.items[ROOT_KIND];
  ask_list(grounder, (WorldQuestion){ASK_RELEVANT, TYPE_ENTITY, .kind = any_kind}, true, &all);
  for (uint32_t i = all.first; i < all.first + all.count; i++)
    map_put(&grounder->known, memo_key(MEMO_RELEVANT, 0, (uint64_t)grounder->query->answers.items[i]), true);
}

static void confine(Grounder *grounder, TaskVariable *variable) {
  variable->is_confined = true;
  ARRAY_PUSH(grounder->scratch, (Value)(variable - grounder->variables.items));
}

// That the term is an entity which is not relevant.
static TermId strays(Grounder *grounder, TermId id) {
  Term term = *term_at(grounder, id);
  spend(grounder, 1);
  if (term.op == EXPR_CONSTANT)
    return !is_relevant(grounder, term.value);
  if (term.op == EXPR_IF) {
    TermId then = strays(grounder, term.b);
    return (term.value ? term_case : term_if)(&grounder->terms, term.a, then, strays(grounder, term.c));
  }
  if (term.op != EXPR_VARIABLE)
    return TERM_FALSE;
  TaskVariable *source = variable_of(grounder, id);
  if (!source->is_confined)
    confine(grounder, source);
  return is_relevant(grounder, source->present) ? TERM_FALSE
                                                : equal(grounder, id, constant(grounder, source->present));
}

// What an open span lists for one variable, a closed one may add to. Those values have their cases too.
static bool is_listed(const Grounder *grounder, const TaskVariable *variable, TermId value) {
  const Term *term = term_at(grounder, value);
  EACH(source, variable->sources)
    if (term->op == EXPR_CONSTANT && !(*source)->open && span_holds(grounder, *source, term->value))
      return true;
  return false;
}

void confine_variables(Grounder *grounder) {
  if (!is_local(grounder) || grounder->refusal)
    return;
  EACH(variable, grounder->variables)
    if (variable->is_confined)
      confine(grounder, variable);
  if (grounder->scratch.count)
    mark_relevant(grounder);
  while (grounder->scratch.count) {
    const TaskVariable *variable =
        &grounder->variables.items[grounder->scratch.items[--grounder->scratch.count]];
    for (int32_t i = variable->last_update; i != NO_INDEX && variable->wanted;
         i = grounder->earlier_update.items[i]) {
      Update update = grounder->updates.items[i];
      if (is_listed(grounder, variable, update.value))
        continue;
      TermId leaves = both(grounder, update.condition, strays(grounder, update.value));
      if (leaves != TERM_FALSE)
        move_add_need(grounder, &grounder->moves.items[update.move],
                      (Need){term_not(&grounder->terms, leaves), .meaning = "to keep to its way"});
    }
  }
}
