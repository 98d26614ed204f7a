// Why the rules and the actions of others that may meet a stuck goal's need have not done so.
#include "server/agents/explainer.h"
#include "server/triggers/triggers.h"

static bool is_on_self(const Effect *effect) {
  return expr_is_variable(effect->target->a, SELF);
}

// The one for whom the rule would have to fire, or for want of a clue the first that it is for; else NONE.
static Entity subject_of_rule(const Explainer *explainer, Subject subject, const Effect *effect,
                              const Factor *factor) {
  const Sim *sim = explainer->sim;
  if (is_on_self(effect) && factor->entity)
    return factor->entity;
  if (subject.entity != WHOLE_KIND)
    return sim->named[subject.entity];
  if (subject_includes(sim, subject, state_record(sim->state, explainer->actor)))
    return explainer->actor;
  return sim->truth.member(&sim->truth, subject.kind, &(uint32_t){0}, false);
}

static void explain_rule(Buffer *out, const Explainer *explainer, const Rule *rule, Entity self) {
  if (!state_record(explainer->sim->state, self)) {
    buffer_format(out, "there is nobody for %s to fire for", rule->trigger.is.name);
    return;
  }
  triggers_explain_rule(explainer->sim, rule, self, out);
  buffer_truncate(out, strcspn(out->data, "\n") - strlen(".")); // its nearest binding is enough
}

static Entity find_intender(const Agents *agents, const Action *action) {
  EACH(mind, agents->minds)
    EACH(step, mind->plan)
      if (mind->owner && step->action == action)
        return mind->owner;
  return NONE;
}

static void explain_action(Buffer *out, const Explainer *explainer, const Action *action,
                           const Effect *effect, const Factor *factor) {
  const Sim *sim = explainer->sim;
  Entity intender = find_intender(sim->agents, action);
  if (intender)
    buffer_format(out, "%s plans to %s", state_name(sim->state, intender), action->is.name);
  else
    buffer_format(out, "no NPC plans to %s", action->is.name);
  if (is_on_self(effect) && factor->entity == explainer->actor)
    buffer_format(out, ", and %s changes only the %s of whoever does it", action->is.name,
                  factor->field->name);
}

static bool has_clause(const json_t *clauses, const char *text) {
  for (size_t i = 0; i < json_array_size(clauses); i++)
    if (!strcmp(json_string_value(json_array_get(clauses, i)), text))
      return true;
  return false;
}

json_t *explain_remedies(const Explainer *explainer, const Factors *factors) {
  json_t *clauses = json_array();
  Buffer text = {0};
  EACH(factor, *factors) {
    EACH(effect, factor->remedies) {
      EffectOwner owner = effect_owner(explainer->sim->world, *effect);
      buffer_truncate(&text, 0);
      if (owner.rule)
        explain_rule(&text, explainer, owner.rule,
                     subject_of_rule(explainer, owner.rule->trigger.is.subject, *effect, factor));
      else if (owner.action)
        explain_action(&text, explainer, owner.action, *effect, factor);
      if (text.size && !has_clause(clauses, text.data))
        json_array_append_new(clauses, json_string(text.data));
    }
  }
  buffer_free(&text);
  return clauses;
}
