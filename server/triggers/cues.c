// `on`, `on_seeing` and `on_hearing`: answers to what has happened.
#include "server/perception/perception.h"
#include "server/triggers/internal.h"
#include "server/triggers/matches.h"

// A dialogue's claim to be the one that answers.
typedef struct Bid {
  Firing firing;
  Value priority;
  uint32_t conditions;
  bool once;
  Value last_turn;
} Bid;

typedef struct Matching {
  Sim *sim;
  const Reaction *reaction;
  Bid best;
  Cueings *rules; // gets each binding of a rule that holds
} Matching;

static uint32_t count_conjuncts(const Expr *expr) {
  return expr->op == EXPR_AND ? count_conjuncts(expr->a) + count_conjuncts(expr->b) : 1;
}

static bool outbids(const Bid *a, const Bid *b) {
  if (a->priority != b->priority)
    return a->priority > b->priority;
  if (a->conditions != b->conditions)
    return a->conditions > b->conditions;
  return a->once != b->once ? a->once : a->last_turn < b->last_turn;
}

static void remember_contest(const Sim *sim, const Bid *bid, const Bid *best) {
  const Bid *winner = outbids(bid, best) ? bid : best;
  const char *advantage = bid->priority != best->priority       ? "a higher priority"
                          : bid->conditions != best->conditions ? "more conditions"
                          : bid->once != best->once             ? "`fire: once`"
                          : bid->last_turn != best->last_turn   ? "waited longer for its turn"
                                                                : "been written first";
  triggers_remember_defeat(sim, &(winner == bid ? best : bid)->firing, &winner->firing, advantage);
}

static void make_bid(Matching *matching, const Firing *firing) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  Bid bid = {.firing = *firing, .once = dialogue->trigger.once};
  if (!matching->sim->triggers->responder->appraise(matching->sim, firing, &bid.priority) ||
      !firing_is_allowed(matching->sim, firing))
    return;
  const Notes *notes = triggers_notes(matching->sim, firing->self);
  bid.last_turn = notes_get(notes, note_heading(firing->reaction, NOTE_LAST_TURN), 0);
  EACH(condition, dialogue->trigger.when)
    bid.conditions += count_conjuncts(condition->expr);
  if (matching->best.firing.reaction && hindsight_follows(matching->sim, firing->self))
    remember_contest(matching->sim, &bid, &matching->best);
  if (!matching->best.firing.reaction || outbids(&bid, &matching->best))
    matching->best = bid;
}

static void match_binding(Scope *scope, void *context) {
  Matching *matching = context;
  Firing firing = firing_in_scope(matching->reaction, scope);
  if (matching->reaction->rule)
    ARRAY_PUSH(*matching->rules, (Cueing){firing, .first = true, .checked = true});
  else
    make_bid(matching, &firing);
}

static void match(Matching *matching, const Firing *prompted) {
  if (!state_record(matching->sim->state, prompted->self))
    return;
  if (hindsight_follows(matching->sim, prompted->self))
    triggers_remember_cue(matching->sim, prompted);
  Scope scope = firing_scope(matching->sim, prompted);
  matching->reaction = prompted->reaction;
  matches_each(&scope, prompted->reaction, match_binding, matching);
}

static void match_unfinished(Matching *matching, const Firing *prompted) {
  Firing firing;
  if (matching->sim->triggers->responder->find_unfinished(matching->sim, prompted, &firing))
    make_bid(matching, &firing);
}

// Queues the best of the dialogues among one event's prompts, and tells whether any fits.
static bool play_best(Sim *sim, const Cueing *prompts, uint32_t count) {
  Matching matching = {.sim = sim};
  for (uint32_t i = 0; i < count; i++)
    if (prompts[i].firing.reaction->dialogue) {
      match_unfinished(&matching, &prompts[i].firing);
      match(&matching, &prompts[i].firing);
    }
  const Firing *best = &matching.best.firing;
  if (!best->reaction)
    return false;
  firing_fire(sim, best);
  firing_note_turn(sim, best, sim->triggers->responder->last_turn(sim));
  return true;
}

static bool answers_for(const Sim *sim, const Reaction *reaction, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  return record && reaction->dialogue && subject_includes(sim, reaction->subject, record);
}

Firing triggers_best_answer(Sim *sim, Entity player, Entity other) {
  const ReactionList *reactions = reactions_to(&sim->triggers->reactions, CUE_TALK, NULL);
  Matching matching = {.sim = sim};
  for (uint32_t i = 0; reactions && i < reactions->count; i++)
    if (answers_for(sim, reactions->items[i], other))
      match(&matching, &(Firing){reactions->items[i], other, {player}});
  return matching.best.firing;
}

Firing triggers_any_answer(const Sim *sim, Entity player, Entity other) {
  const ReactionList *reactions = reactions_to(&sim->triggers->reactions, CUE_TALK, NULL);
  for (uint32_t i = 0; reactions && i < reactions->count; i++)
    if (answers_for(sim, reactions->items[i], other))
      return (Firing){reactions->items[i], other, {player}};
  return (Firing){0};
}

static void fire_if_allowed(Sim *sim, const Firing *firing) {
  if (state_record(sim->state, firing->self) && firing_is_allowed(sim, firing))
    firing_fire(sim, firing);
}

static void fire_rule(Sim *sim, const Cueing *prompt) {
  if (prompt->checked) {
    fire_if_allowed(sim, &prompt->firing);
    return;
  }
  Cueings bound = {0};
  match(&(Matching){.sim = sim, .rules = &bound}, &prompt->firing);
  EACH(binding, bound) {
    // The effects for an earlier binding may have taken its reason away.
    Scope scope = firing_scope(sim, &binding->firing);
    if (binding == bound.items || conditions_hold(&scope, binding->firing.reaction->trigger->when))
      fire_if_allowed(sim, &binding->firing);
  }
  ARRAY_FREE(bound);
}

// All that answer one event. Dialogues see the world as it is before the rules.
static void answer(Sim *sim, const Cueing *prompts, uint32_t count) {
  uint32_t events = sim->events.all.count;
  const Responder *responder = sim->triggers->responder;
  const Firing *first = &prompts->firing;
  bool is_talk = first->reaction->trigger->cue == CUE_TALK;
  bool has_played = is_talk ? responder->answer_talk(sim, first->arguments[0], first->self)
                            : play_best(sim, prompts, count);
  for (uint32_t i = 0; i < count; i++)
    if (prompts[i].firing.reaction->rule)
      fire_rule(sim, &prompts[i]);
  if (is_talk && !has_played && sim->events.all.count == events)
    responder->no_answer(sim, first->arguments[0], first->self);
}

void triggers_answer_cues(Sim *sim) {
  sim->triggers->rounds = 0;
  if (!sim->triggers->prompts.count)
    return;
  Cueings prompts = sim->triggers->prompts;
  sim->triggers->prompts = (Cueings){0};
  for (uint32_t first = 0, next = 1; first < prompts.count; next++) {
    if (next < prompts.count && !prompts.items[next].first)
      continue;
    answer(sim, prompts.items + first, next - first);
    first = next;
  }
  ARRAY_FREE(prompts);
}

static void prompt_all(const Sim *sim, const ReactionList *reactions, Entity self, const Value *given,
                       Cueings *out) {
  const Record *record = state_record(sim->state, self);
  if (!reactions || !record)
    return;
  uint32_t first = out->count;
  EACH(reaction, *reactions) {
    if (!subject_includes(sim, (*reaction)->subject, record))
      continue;
    Cueing prompt = {.firing = {.reaction = *reaction, .self = self}, .first = out->count == first};
    for (uint32_t i = 0; i < (*reaction)->trigger->given; i++)
      prompt.firing.arguments[i] = given[i];
    ARRAY_PUSH(*out, prompt);
  }
}

bool triggers_cue(Sim *sim, Cue cue, const Action *action, Entity self, const Value *given) {
  Triggers *triggers = sim->triggers;
  uint32_t earlier = triggers->prompts.count;
  prompt_all(sim, reactions_to(&triggers->reactions, cue, action), self, given, &triggers->prompts);
  return triggers->prompts.count > earlier;
}

static void cue_witnesses(Sim *sim, Cue cue, Entity actor, const Step *step, const Entities *witnesses) {
  Value given[MAX_PARAMETERS + 1];
  if (step)
    memcpy(given, step->arguments, sizeof step->arguments);
  given[step ? step->action->is.parameters.count : 0] = actor;
  if (sim->hindsight)
    triggers_remember_unseen(sim, reactions_to(&sim->triggers->reactions, cue, step ? step->action : NULL),
                             given, witnesses);
  EACH(witness, *witnesses)
    if (*witness != actor)
      triggers_cue(sim, cue, step ? step->action : NULL, *witness, given);
}

void triggers_cue_onlookers(Sim *sim, Cue cue, Entity actor, const Step *step) {
  if (!reactions_to(&sim->triggers->reactions, cue, step ? step->action : NULL))
    return;
  Entities witnesses = {0};
  perception_witnesses(sim, actor, &witnesses);
  cue_witnesses(sim, cue, actor, step, &witnesses);
  ARRAY_FREE(witnesses);
}

// Conditions are checked at once, before the step's own effects can get in between.
void triggers_step_started(Sim *sim, Entity actor, const Step *step) {
  Triggers *triggers = sim->triggers;
  if (!triggers->reactions.cued.count)
    return;
  triggers_cue_onlookers(sim, CUE_SEEING_START, actor, step);
  const ReactionList *reactions = reactions_to(&triggers->reactions, CUE_START, step->action);
  if (!reactions)
    return;
  Cueings prompts = {0};
  prompt_all(sim, reactions, actor, step->arguments, &prompts);
  if (play_best(sim, prompts.items, prompts.count))
    triggers->responder->answers_step(sim, actor);
  EACH(prompt, prompts)
    if (prompt->firing.reaction->rule)
      match(&(Matching){.sim = sim, .rules = &triggers->prompts}, &prompt->firing);
  ARRAY_FREE(prompts);
}

void triggers_step_ended(Sim *sim, Entity actor, const Step *step, const Witnessing *witnesses) {
  if (!witnesses || !sim->triggers->reactions.cued.count)
    return;
  triggers_cue(sim, CUE_DONE, step->action, actor, step->arguments);
  cue_witnesses(sim, CUE_SEEING, actor, step, &witnesses->seers);
  EACH(hearer, witnesses->hearers)
    triggers_cue(sim, CUE_HEARING, step->action, *hearer, &witnesses->where);
}
