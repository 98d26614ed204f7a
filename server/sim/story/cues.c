// `on` and `on_seeing`: answers to what has happened.
#include "server/sim/perception.h"
#include "server/sim/story/internal.h"
#include "server/sim/story/matches.h"

// A dialogue's claim to be the one that answers.
typedef struct Bid {
  Firing firing;
  Value priority;
  uint32_t conditions;
  Value last_turn;
} Bid;

typedef struct Matching {
  Sim *sim;
  const Reaction *reaction;
  Bid best;
  Prompts *rules; // gets each binding of a rule that holds
} Matching;

static uint32_t count_conjuncts(const Expr *expr) {
  return expr->op == EXPR_AND ? count_conjuncts(expr->a) + count_conjuncts(expr->b) : 1;
}

static bool outbids(const Bid *a, const Bid *b) {
  if (a->priority != b->priority)
    return a->priority > b->priority;
  return a->conditions != b->conditions ? a->conditions > b->conditions : a->last_turn < b->last_turn;
}

static void make_bid(Matching *matching, Scope *scope, const Firing *firing) {
  const Dialogue *dialogue = firing->reaction->dialogue;
  if (!conditions_hold(scope, dialogue->during) || !firing_is_allowed(matching->sim, firing))
    return;
  const Notes *notes = &mind_of(matching->sim, firing->self)->notes;
  Bid bid = {.firing = *firing, .priority = evaluate(scope, dialogue->priority)};
  bid.last_turn = notes_get(notes, note_heading(firing->reaction, NOTE_LAST_TURN), 0);
  EACH(condition, dialogue->trigger.when)
    bid.conditions += count_conjuncts(condition->expr);
  if (!matching->best.firing.reaction || outbids(&bid, &matching->best))
    matching->best = bid;
}

static void match_binding(Scope *scope, void *context) {
  Matching *matching = context;
  Firing firing = firing_in_scope(matching->reaction, scope);
  if (matching->reaction->rule)
    ARRAY_PUSH(*matching->rules, (Prompt){firing, .first = true, .checked = true});
  else
    make_bid(matching, scope, &firing);
}

static void match(Matching *matching, const Firing *prompted) {
  if (!state_record(matching->sim->state, prompted->self))
    return;
  Scope scope = firing_scope(matching->sim, prompted);
  matching->reaction = prompted->reaction;
  matches_each(&scope, prompted->reaction, match_binding, matching);
}

// Queues the best of the dialogues among one event's prompts, if any fits.
static Play *play_best(Sim *sim, const Prompt *prompts, uint32_t count) {
  Matching matching = {.sim = sim};
  for (uint32_t i = 0; i < count; i++)
    if (prompts[i].firing.reaction->dialogue)
      match(&matching, &prompts[i].firing);
  const Firing *best = &matching.best.firing;
  if (!best->reaction)
    return NULL;
  Play *play = firing_fire(sim, best);
  Notes *notes = &mind_to_change(sim, best->self)->notes;
  notes_put(notes, note_heading(best->reaction, NOTE_LAST_TURN), 0, play->turn);
  return play;
}

static void fire_if_allowed(Sim *sim, const Firing *firing) {
  if (state_record(sim->state, firing->self) && firing_is_allowed(sim, firing))
    firing_fire(sim, firing);
}

static void fire_rule(Sim *sim, const Prompt *prompt) {
  if (prompt->checked) {
    fire_if_allowed(sim, &prompt->firing);
    return;
  }
  Prompts bound = {0};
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
static void answer(Sim *sim, const Prompt *prompts, uint32_t count) {
  uint32_t events = sim->events.all.count;
  const Play *play = play_best(sim, prompts, count);
  for (uint32_t i = 0; i < count; i++)
    if (prompts[i].firing.reaction->rule)
      fire_rule(sim, &prompts[i]);
  const Firing *first = &prompts->firing;
  if (first->reaction->trigger->cue == CUE_TALK && !play && sim->events.all.count == events)
    conversation_report_no_answer(sim, first->arguments[0], first->self);
}

void cues_answer(Sim *sim) {
  Prompts prompts = sim->story->prompts;
  sim->story->prompts = (Prompts){0};
  for (uint32_t first = 0, next = 1; first < prompts.count; next++) {
    if (next < prompts.count && !prompts.items[next].first)
      continue;
    answer(sim, prompts.items + first, next - first);
    first = next;
  }
  ARRAY_FREE(prompts);
}

static void prompt_all(const Sim *sim, const ReactionList *reactions, Entity self, const Value *given,
                       Prompts *out) {
  const Record *record = state_record(sim->state, self);
  if (!reactions || !record)
    return;
  uint32_t first = out->count;
  EACH(reaction, *reactions) {
    if (!subject_includes(sim, (*reaction)->subject, record))
      continue;
    Prompt prompt = {.firing = {.reaction = *reaction, .self = self}, .first = out->count == first};
    for (uint32_t i = 0; i < (*reaction)->trigger->given; i++)
      prompt.firing.arguments[i] = given[i];
    ARRAY_PUSH(*out, prompt);
  }
}

bool cues_add(Sim *sim, Cue cue, const Action *action, Entity self, const Value *given) {
  Story *story = sim->story;
  uint32_t earlier = story->prompts.count;
  prompt_all(sim, reactions_to(&story->reactions, cue, action), self, given, &story->prompts);
  return story->prompts.count > earlier;
}

static void cue_witnesses(Sim *sim, Cue cue, Entity actor, const Step *step, const Entities *witnesses) {
  Value given[MAX_PARAMETERS + 1];
  if (step)
    memcpy(given, step->arguments, sizeof step->arguments);
  given[step ? step->action->is.parameters.count : 0] = actor;
  EACH(witness, *witnesses)
    if (*witness != actor)
      cues_add(sim, cue, step ? step->action : NULL, *witness, given);
}

void cues_add_for_onlookers(Sim *sim, Cue cue, Entity actor, const Step *step) {
  if (!reactions_to(&sim->story->reactions, cue, step ? step->action : NULL))
    return;
  Entities witnesses = {0};
  perception_witnesses(sim, actor, &witnesses);
  cue_witnesses(sim, cue, actor, step, &witnesses);
  ARRAY_FREE(witnesses);
}

// A step can be over before the story's phase comes round. If it was done, its dialogue gets that one chance.
static void end_occasion(Sim *sim, Entity actor, Outcome outcome) {
  EACH(entry, mind_of(sim, actor)->plays) {
    Play *play = *entry;
    if (play->occasion != OCCASION_RUNNING)
      continue;
    play->occasion = OCCASION_OVER;
    if (outcome != OUTCOME_DONE)
      play->first_chance = sim->tick - 1;
    queue_wake(sim, actor);
  }
}

// Conditions are checked at once, before the step's own effects can get in between.
bool story_action_started(Sim *sim, Entity actor, const Step *step) {
  Story *story = sim->story;
  if (!story->reactions.cued.count)
    return false;
  cues_add_for_onlookers(sim, CUE_SEEING_START, actor, step);
  const ReactionList *reactions = reactions_to(&story->reactions, CUE_START, step->action);
  if (!reactions)
    return false;
  end_occasion(sim, actor, OUTCOME_STOPPED);
  Prompts prompts = {0};
  prompt_all(sim, reactions, actor, step->arguments, &prompts);
  Play *play = play_best(sim, prompts.items, prompts.count);
  if (play)
    play->occasion = OCCASION_RUNNING;
  EACH(prompt, prompts)
    if (prompt->firing.reaction->rule)
      match(&(Matching){.sim = sim, .rules = &story->prompts}, &prompt->firing);
  ARRAY_FREE(prompts);
  return play;
}

void story_action_ended(Sim *sim, Entity actor, const Step *step, Outcome outcome,
                        const Entities *witnesses) {
  if (!sim->story->reactions.cued.count)
    return;
  end_occasion(sim, actor, outcome);
  if (outcome != OUTCOME_DONE)
    return;
  cues_add(sim, CUE_DONE, step->action, actor, step->arguments);
  if (witnesses)
    cue_witnesses(sim, CUE_SEEING, actor, step, witnesses);
}

bool story_wants_witnesses(const Sim *sim, const Action *action) {
  return reactions_to(&sim->story->reactions, CUE_SEEING, action);
}
