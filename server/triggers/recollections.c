// What the hindsight's subject remembers of its rules and dialogues, in the words of the moment.
#include "proto/model/show.h"
#include "server/sim/bindings.h"
#include "server/triggers/hindrances.h"

// What a cue gives tells its occasions apart, and a trigger's own `with` does not.
static uint64_t recollection_key(const Firing *firing, bool is_bound) {
  const Trigger *trigger = firing->reaction->trigger;
  uint32_t count = !is_bound ? 0 : trigger->given ? trigger->given : trigger->is.parameters.count;
  uint64_t key = firing->reaction->label_hash;
  for (uint32_t i = 0; i < count; i++)
    key = hash_combine(key, (uint32_t)firing->arguments[i]);
  return key;
}

const Recollection *firing_recall(const Sim *sim, const Firing *firing, bool is_bound,
                                  RecollectionType type) {
  return hindsight_recall(sim, firing->self, type, recollection_key(firing, is_bound));
}

void firing_remember(const Sim *sim, const Firing *firing, RecollectionType type, const char *text) {
  hindsight_remember(sim, type, recollection_key(firing, true), text);
  hindsight_remember(sim, type, recollection_key(firing, false), text);
}

// Appends nothing for a trigger that answers no event.
static void add_cue(Buffer *out, const Sim *sim, const Firing *firing) {
  static const char *const DEEDS[] = {
      [CUE_DONE] = " did ",           [CUE_START] = " began ",       [CUE_SEEING] = " did ",
      [CUE_JOIN] = " joined",         [CUE_LEAVE] = " left",         [CUE_TALK] = " talked to ",
      [CUE_SEEING_START] = " began ", [CUE_SEEING_JOIN] = " joined", [CUE_SEEING_LEAVE] = " left",
  };
  const Trigger *trigger = firing->reaction->trigger;
  if (trigger->cue == CUE_HEARING) {
    buffer_format(out, "%s heard %s at ", state_name(sim->state, firing->self), trigger->action->is.name);
    show_value(out, sim->state, trigger->is.parameters.items[0].type.base, firing->arguments[0]);
    return;
  }
  if (!DEEDS[trigger->cue])
    return;
  bool is_of_another = cue_is_for_onlookers(trigger->cue) || trigger->cue == CUE_TALK;
  buffer_add(out, hindsight_name(sim, is_of_another ? firing->arguments[trigger->given - 1] : firing->self));
  buffer_add(out, DEEDS[trigger->cue]);
  if (trigger->action)
    bindings_show(out, sim, &trigger->action->is, firing->arguments);
  if (trigger->cue == CUE_TALK)
    buffer_add(out, state_name(sim->state, firing->self));
}

void triggers_remember_firing(const Sim *sim, const Firing *firing, const char *occasion) {
  const Trigger *trigger = firing->reaction->trigger;
  Buffer text = {0};
  if (occasion)
    buffer_add(&text, occasion);
  else if (trigger->cue == CUE_EVERY)
    buffer_add(&text, "its interval was up");
  else
    add_cue(&text, sim, firing);
  if (!occasion && cue_is_for_onlookers(trigger->cue))
    buffer_format(&text, " in sight of %s", state_name(sim->state, firing->self));
  Scope scope = firing_scope(sim, firing);
  Factors factors = {.tense = TENSE_PAST};
  if (conditions_hold(&scope, trigger->when))
    factors_add_conditions(&factors, &scope, trigger->when, true);
  if (factors.count) {
    buffer_add(&text, text.size ? ", and " : "");
    blame_factors(&text, sim, &factors);
    buffer_add(&text, ", which met ");
    quote_conditions(&text, text.size, &scope, trigger->when);
  }
  firing_remember(sim, firing, RECALL_FIRED, buffer_string(&text));
  factors_free(&factors);
  buffer_free(&text);
}

static Buffer begin_miss(const Sim *sim, const Firing *firing) {
  Buffer text = {0};
  add_cue(&text, sim, firing);
  buffer_format(&text, " at tick %d, but ", sim->tick);
  return text;
}

void triggers_remember_cue(const Sim *sim, const Firing *prompted) {
  Contenders contenders = contenders_find(sim, prompted, prompted->reaction->trigger->given);
  Buffer text = begin_miss(sim, prompted);
  if (!contenders.count)
    buffer_add(&text, "nothing fitted its `with`");
  if (!contenders.count || hindrance_explain(&text, sim, contenders.firings, true, TENSE_PAST))
    firing_remember(sim, prompted, RECALL_MISSED, text.data);
  buffer_free(&text);
}

void triggers_remember_defeat(const Sim *sim, const Firing *loser, const Firing *winner,
                              const char *advantage) {
  if (loser->reaction == winner->reaction)
    return;
  Buffer text = begin_miss(sim, loser);
  buffer_format(&text, "%s went before it, having %s", winner->reaction->trigger->is.name, advantage);
  firing_remember(sim, loser, RECALL_MISSED, text.data);
  buffer_free(&text);
}

void triggers_remember_unseen(const Sim *sim, const ReactionList *reactions, const Value *given,
                              const Entities *witnesses) {
  const Record *subject = state_record(sim->state, sim->hindsight->subject);
  if (!subject || !reactions)
    return;
  EACH(witness, *witnesses)
    if (*witness == subject->id)
      return;
  EACH(reaction, *reactions) {
    uint32_t count = (*reaction)->trigger->given;
    Entity actor = given[count - 1];
    if (!subject_includes(sim, (*reaction)->subject, subject) || actor == subject->id ||
        !state_record(sim->state, actor))
      continue;
    Firing firing = {*reaction, subject->id, {0}};
    memcpy(firing.arguments, given, count * sizeof(Value));
    Buffer text = begin_miss(sim, &firing);
    Factors factors = {.tense = TENSE_PAST};
    factors_add_unseen(&factors, &sim->truth, subject->id, actor);
    buffer_format(&text, "%s did not see it, as ", subject->name);
    blame_factors(&text, sim, &factors);
    firing_remember(sim, &firing, RECALL_UNSEEN, text.data);
    factors_free(&factors);
    buffer_free(&text);
  }
}
