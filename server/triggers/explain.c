#include "server/sim/bindings.h"
#include "server/triggers/hindrances.h"
#include "server/triggers/triggers.h"

void firing_show(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  const Definition *definition = &firing->reaction->trigger->is;
  Scope scope = firing_scope(sim, firing);
  if (is_bound)
    bindings_show(out, sim, definition, scope.variables + 1);
  else
    buffer_add(out, definition->name);
}

static void add_what_fires_it(Buffer *out, const Sim *sim, const Firing *firing) {
  static const char *const PHRASES[] = {
      [CUE_NONE] = "only when a `then` names it or the host plays it",
      [CUE_WHEN] = "only when its conditions turn true, and they hold already",
      [CUE_DONE] = "on",
      [CUE_START] = "on the start of",
      [CUE_SEEING] = "on seeing",
      [CUE_EVERY] = "at intervals",
      [CUE_JOIN] = "on join",
      [CUE_LEAVE] = "on leave",
      [CUE_TALK] = "on talk",
      [CUE_SEEING_START] = "on seeing the start of",
      [CUE_SEEING_JOIN] = "on seeing a player join",
      [CUE_SEEING_LEAVE] = "on seeing a player leave",
      [CUE_HEARING] = "on hearing",
  };
  const Trigger *trigger = firing->reaction->trigger;
  buffer_format(out, "it fires %s", PHRASES[trigger->cue]);
  if (trigger->action)
    buffer_format(out, " %s", trigger->action->is.name);
  Tick next = notes_get(triggers_notes(sim, firing->self), note_heading(firing->reaction, NOTE_NEXT_TIME), 0);
  if (next && trigger->cue == CUE_EVERY)
    buffer_format(out, ", next at tick %d", next);
}

// Appends the latest occasion after that tick that it saw and let pass, and any later that it did not see.
static bool add_misses(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound, Tick after) {
  const Recollection *missed = firing_recall(sim, firing, is_bound, RECALL_MISSED);
  const Recollection *unseen = firing_recall(sim, firing, is_bound, RECALL_UNSEEN);
  size_t start = out->size;
  if (missed && missed->tick > after) {
    buffer_add(out, missed->text);
    after = missed->tick;
  }
  if (unseen && unseen->tick > after)
    buffer_format(out, "%s%s", out->size > start ? ". Later " : "", unseen->text);
  return out->size > start;
}

// Appends a clause that begins with `it` unless it returns true, for a hindrance that may pass.
static bool add_present_state(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  Buffer hindrance = {0};
  bool is_hindered = hindrance_explain(&hindrance, sim, firing, is_bound, TENSE_PRESENT);
  bool is_spent = is_bound && once_is_spent(sim, firing);
  bool needs_cue = firing->reaction->trigger->cue != CUE_WHEN && !is_spent;
  if (needs_cue || !is_hindered)
    add_what_fires_it(out, sim, firing);
  buffer_format(out, "%s%s", needs_cue && is_hindered ? ", but " : "", buffer_string(&hindrance));
  buffer_free(&hindrance);
  return is_hindered && !is_spent;
}

void triggers_explain_idle(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  const Recollection *fired = firing_recall(sim, firing, is_bound, RECALL_FIRED);
  Buffer state = {0};
  bool is_hindered = add_misses(&state, sim, firing, is_bound, fired ? fired->tick : -1) ||
                     add_present_state(&state, sim, firing, is_bound);
  if (fired)
    buffer_format(out, "%s last fired at tick %d, because %s. ", firing->reaction->rule ? "" : ", and",
                  fired->tick, fired->text);
  if (fired && !is_hindered)
    *state.data = 'I';
  else
    buffer_add(out, fired ? "It has not fired again: " : ": ");
  buffer_add(out, state.data);
  buffer_free(&state);
}

// An action's parameters could have any value, so its occasions tell more than a list of them would.
static bool differs_by_binding(const Reaction *reaction) {
  const Trigger *trigger = reaction->trigger;
  uint32_t variables = 0;
  EACH(condition, trigger->when)
    variables |= condition->expr->variables;
  if (reaction->dialogue)
    EACH(condition, reaction->dialogue->during)
      variables |= condition->expr->variables;
  return !trigger->action && (variables >> (SELF + 1) || trigger->once || trigger->cooldown);
}

void triggers_explain_bindings(Buffer *out, const Sim *sim, const Reaction *reaction, Entity entity,
                               FiringExplainer *explain) {
  const Trigger *trigger = reaction->trigger;
  Firing unbound = {.reaction = reaction, .self = entity};
  if (!trigger->is.parameters.count || !differs_by_binding(reaction)) {
    explain(out, sim, &unbound, !trigger->is.parameters.count);
    return;
  }
  Contenders contenders = contenders_find(sim, &unbound, 0);
  for (uint32_t i = 0; i < contenders.count; i++)
    explain(out, sim, &contenders.firings[i], true);
  if (contenders.tried > contenders.count)
    buffer_format(out, "%s has more bindings than these.\n", trigger->is.name);
  if (contenders.count)
    return;
  if (trigger->given)
    explain(out, sim, &unbound, false);
  else
    buffer_format(out, "%s cannot fire: nothing fits its parameters.\n", trigger->is.name);
}

// For a rule of which no firing is recalled.
static void add_rule_history(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  if (is_bound && once_is_spent(sim, firing))
    buffer_add(out, " has fired");
  else if (!hindsight_follows(sim, firing->self))
    buffer_add(out, " does not fire now");
  else if (sim->hindsight->since < 0)
    buffer_add(out, " has not fired");
  else
    buffer_format(out, " has not fired since tick %d", sim->hindsight->since);
}

static void explain_rule(Buffer *out, const Sim *sim, const Firing *firing, bool is_bound) {
  firing_show(out, sim, firing, is_bound);
  if (!firing_recall(sim, firing, is_bound, RECALL_FIRED))
    add_rule_history(out, sim, firing, is_bound);
  triggers_explain_idle(out, sim, firing, is_bound);
  buffer_add(out, ".\n");
}

void triggers_explain_rule(const Sim *sim, const Rule *rule, Entity entity, Buffer *out) {
  EACH(reaction, triggers_reactions(sim)->all)
    if (reaction->rule == rule)
      triggers_explain_bindings(out, sim, reaction, entity, explain_rule);
}

void triggers_explain_rules(const Sim *sim, Entity entity, Buffer *out) {
  const Record *record = state_record(sim->state, entity);
  EACH(reaction, triggers_reactions(sim)->all)
    if (reaction->rule && subject_includes(sim, reaction->subject, record))
      triggers_explain_bindings(out, sim, reaction, entity, explain_rule);
}
