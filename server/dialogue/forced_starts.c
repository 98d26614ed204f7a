// Starts a dialogue that a `then`, a jump or the host's `play` names.
#include "server/dialogue/internal.h"
#include "server/sim/bindings.h"

// The search for values of a dialogue's parameters when no cue gives them.
typedef struct Casting {
  const Sim *sim;
  Firing wanted;
  uint32_t fixed; // a bit for each parameter whose value is given
  bool needs_when;
  bool is_sequel;
  Entity player;
  Firing found;
} Casting;

static bool try_binding(Scope *scope, void *context) {
  Casting *casting = context;
  const Reaction *reaction = casting->wanted.reaction;
  Firing firing = firing_in_scope(reaction, scope);
  for (uint32_t i = 0; i < MAX_PARAMETERS; i++)
    if (casting->fixed >> i & 1 && firing.arguments[i] != casting->wanted.arguments[i])
      return true;
  if (casting->needs_when && !conditions_hold(scope, reaction->trigger->when))
    return true;
  Play play = play_of(casting->sim, &firing, casting->player);
  interpreter_clear_problem(casting->sim);
  if (casting->is_sequel && !saliency_has_content(casting->sim, &firing, play.player))
    return true;
  if (casting->is_sequel && !play_may_last(casting->sim, &play, NULL))
    return true;
  casting->found = firing;
  if (casting->is_sequel)
    return firing_cools_until(casting->sim, &firing) || once_is_spent(casting->sim, &firing) ||
           !queue_has_space(casting->sim, &firing);
  return !firing_is_allowed(casting->sim, &firing);
}

// Whether there is a binding that may fire. If not, `found` may still be one that would fit.
static bool find_binding(Casting *casting) {
  Scope scope = firing_scope(casting->sim, &casting->wanted);
  uint32_t first_free = (uint32_t)__builtin_ctz(~casting->fixed);
  return !bindings_each(&scope, casting->wanted.reaction->trigger->is.parameters, first_free, try_binding,
                        casting);
}

static const Reaction *reaction_of(const Sim *sim, const Dialogue *dialogue) {
  return &triggers_reactions(sim)->all.items[dialogue->trigger.is.index];
}

static bool can_speak(const Sim *sim, const Dialogue *dialogue, Entity entity) {
  const Record *record = state_record(sim->state, entity);
  return record && subject_includes(sim, dialogue->trigger.is.subject, record);
}

static Entity sequel_speaker(const Sim *sim, const Dialogue *sequel, Entity self, Entity chooser) {
  Subject subject = sequel->trigger.is.subject;
  if (subject.entity != WHOLE_KIND)
    return sim->named[subject.entity];
  if (can_speak(sim, sequel, self))
    return self;
  return state_record(sim->state, self) && can_speak(sim, sequel, chooser) ? chooser : NONE;
}

// An `other` that the earlier dialogue lacks is whoever chose.
static void pass_arguments(Casting *casting, const Firing *earlier, Entity chooser) {
  Parameters from = earlier->reaction ? earlier->reaction->trigger->is.parameters : (Parameters){0};
  Parameters to = casting->wanted.reaction->trigger->is.parameters;
  for (uint32_t i = 0; i < to.count; i++) {
    const Value *value =
        to.items[i].type.base == TYPE_ENTITY && !strcmp(to.items[i].name, "other") ? &chooser : NULL;
    for (uint32_t j = 0; j < from.count; j++)
      if (!strcmp(to.items[i].name, from.items[j].name) && to.items[i].type.base == from.items[j].type.base)
        value = &earlier->arguments[j];
    if (value) {
      casting->wanted.arguments[i] = *value;
      casting->fixed |= 1U << i;
    }
  }
}

Firing firing_handed_on(const Sim *sim, const Dialogue *next, const Firing *earlier, Entity player) {
  Entity speaker = sequel_speaker(sim, next, earlier->self, player);
  Casting casting = {
      .wanted = {.reaction = reaction_of(sim, next), .self = speaker ? speaker : earlier->self}};
  pass_arguments(&casting, earlier, player);
  return casting.wanted;
}

static Entity sequel_player(const Play *earlier) {
  return earlier->chooser ? earlier->chooser : earlier->player;
}

Firing find_sequel(const Sim *sim, const Play *earlier) {
  Entity player = sequel_player(earlier);
  EACH(sequel, play_instruction(earlier)->sequels) {
    Entity speaker = sequel_speaker(sim, *sequel, earlier->here.firing.self, player);
    Casting casting = {.sim = sim,
                       .wanted = {.reaction = reaction_of(sim, *sequel), .self = speaker},
                       .needs_when = true,
                       .is_sequel = true,
                       .player = player};
    pass_arguments(&casting, &earlier->here.firing, player);
    if (speaker && find_binding(&casting))
      return casting.found;
  }
  return (Firing){0};
}

Play *start_sequel(Sim *sim, const Play *earlier) {
  Firing firing = find_sequel(sim, earlier);
  if (!firing.reaction)
    return NULL;
  Entity player = sequel_player(earlier);
  Play *play = queue_add(sim, &firing, player);
  play_remember_sequel(sim, play, earlier);
  play->is_sequel = play->follows = play->is_provisional = true;
  play->here = earlier->here;
  play->steps = earlier->steps;
  stakes_copy(&play->stakes, &earlier->stakes);
  if (player && speaker_state(sim, play->firing.self)->partner == player)
    play->addressee = player;
  return play;
}

// It plays even if its `when` is false, though a binding for which that holds is preferred.
bool dialogue_play(Sim *sim, const Dialogue *dialogue, Entity speaker, Error *error) {
  const Definition *definition = &dialogue->trigger.is;
  Subject subject = definition->subject;
  if (!can_speak(sim, dialogue, speaker))
    return error_set(error, STATUS_BAD_INPUT, "%s is only for %s", definition->name,
                     subject.entity == WHOLE_KIND ? subject.kind->name
                                                  : sim->world->entities.items[subject.entity].name);
  Casting casting = {
      .sim = sim, .wanted = {.reaction = reaction_of(sim, dialogue), .self = speaker}, .needs_when = true};
  bool found = find_binding(&casting);
  casting.needs_when = false;
  if (found || find_binding(&casting)) {
    firing_fire(sim, &casting.found);
    play_remember_firing(sim, ARRAY_LAST(speaker_state(sim, speaker)->plays), "the host played it");
    return true;
  }
  const char *reason = "is already queued";
  if (!casting.found.reaction)
    reason = "has a parameter for which no value fits";
  else if (firing_cools_until(sim, &casting.found))
    reason = "is cooling down";
  else if (!saliency_has_content(sim, &casting.found, play_of(sim, &casting.found, NONE).player))
    reason = "has no member whose `when` holds";
  else if (dialogue->trigger.once)
    reason = "fires once, and has done so";
  return error_set(error, STATUS_BAD_INPUT, "%s %s", definition->name, reason);
}
