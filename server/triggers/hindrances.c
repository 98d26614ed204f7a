#include "server/triggers/hindrances.h"

#include "server/sim/bindings.h"
#include "server/triggers/internal.h"

enum { MOST_BINDINGS_TRIED = 10000 };

typedef struct Contest {
  const Sim *sim;
  const Reaction *reaction;
  Contenders best;
} Contest;

static bool may_last(const Sim *sim, const Firing *firing) {
  Value priority;
  return firing->reaction->rule || sim->triggers->responder->appraise(sim, firing, &priority);
}

// A binding that is only spent or cooling down comes before one whose conditions are false.
static uint32_t count_faults(const Sim *sim, const Firing *firing, Scope *scope) {
  uint32_t faults = once_is_spent(sim, firing) || firing_cools_until(sim, firing) || !may_last(sim, firing);
  EACH(condition, firing->reaction->trigger->when)
    faults += evaluate(scope, condition->expr) ? 0 : 2;
  return faults;
}

static bool enter_binding(Scope *scope, void *context) {
  Contest *contest = context;
  Contenders *best = &contest->best;
  Firing firing = firing_in_scope(contest->reaction, scope);
  Cue cue = firing.reaction->trigger->cue;
  bool names_player = cue == CUE_TALK || cue == CUE_SEEING_JOIN || cue == CUE_SEEING_LEAVE;
  if (names_player && !state_builtin(contest->sim->state, firing.arguments[0], FIELD_IS_PLAYER))
    return true;
  uint32_t faults = count_faults(contest->sim, &firing, scope);
  uint32_t place = best->count;
  best->count = LESSER(best->count + 1, MOST_CONTENDERS);
  for (; place && best->faults[place - 1] > faults; place--)
    if (place < MOST_CONTENDERS) {
      best->firings[place] = best->firings[place - 1];
      best->faults[place] = best->faults[place - 1];
    }
  if (place < MOST_CONTENDERS) {
    best->firings[place] = firing;
    best->faults[place] = faults;
  }
  return ++best->tried < MOST_BINDINGS_TRIED;
}

Contenders contenders_find(const Sim *sim, const Firing *prompted, uint32_t given) {
  Contest contest = {sim, .reaction = prompted->reaction};
  Scope scope = firing_scope(sim, prompted);
  bindings_each(&scope, prompted->reaction->trigger->is.parameters, given, enter_binding, &contest);
  return contest.best;
}

static bool explain_unmet(Buffer *out, Scope *scope, Conditions conditions, bool is_bound, Tense tense,
                          const char *verb) {
  Factors factors = {.tense = tense};
  Buffer needs = {0};
  EACH(condition, conditions) {
    if (!is_bound && condition->expr->variables >> (SELF + 1))
      continue;
    factors_add_conditions(&factors, scope, (Conditions){condition, 1}, false);
    quote_unmet(&needs, 0, scope, (Conditions){condition, 1});
  }
  bool is_unmet = factors.count;
  if (is_unmet) {
    blame_factors(out, scope_sim(scope), &factors);
    buffer_format(out, ", and it %s %s", verb, buffer_string(&needs));
  }
  factors_free(&factors);
  buffer_free(&needs);
  return is_unmet;
}

bool hindrance_explain(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound, Tense tense) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  Scope scope = firing_scope(sim, firing);
  const char *is = factors_verb(&(Factors){.tense = tense});
  if (is_bound && once_is_spent(sim, firing)) {
    buffer_add(out, "it fires only once");
    return true;
  }
  if (explain_unmet(out, &scope, firing->reaction->trigger->when, is_bound, tense, "needs") ||
      (!may_last(sim, firing) &&
       explain_unmet(out, &scope, dialogue->during, is_bound, tense, "lasts only while")))
    return true;
  if (firing_cools_until(sim, firing))
    buffer_format(out, "it %s cooling down until tick %d", is, firing_cools_until(sim, firing));
  else if (!dialogue || sim->triggers->responder->accepts(sim, firing))
    return false;
  else if (dialogue->is_group)
    buffer_format(out, "there %s no node of it whose `when` holds", is);
  else
    buffer_format(out, "it %s in the queue already", is);
  return true;
}
