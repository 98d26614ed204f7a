// Recordings store what changed but not why. To find out, the session is simulated up to the tick before, and
// that tick is then run with an observer on the state's setter. At the last write to the field, the
// simulation's `cause` names the running effect, or else the field and the phase tell which part of the
// engine it was.
#include "server/record/ask/cause.h"

typedef struct Owner {
  const char *sort; // NULL if there is none
  const char *name;
} Owner;

typedef struct Watch {
  const Sim *sim;
  Spot spot;
  Phase phase;
  bool born; // in this phase
  json_t *found;
  Buffer words;
  void (*observer)(void *context, const Record *record, const Change *change); // the session's own
  void *observer_context;
} Watch;

static bool includes(Effects effects, const Effect *wanted) {
  EACH(effect, effects)
    if (effect == wanted || (effect->spawn && includes(effect->spawn->with, wanted)))
      return true;
  return false;
}

static Owner owner_of(const World *world, const Effect *effect) {
  EACH(action, world->actions)
    if (includes(action->effects, effect))
      return (Owner){"action", action->is.name};
  EACH(rule, world->rules)
    if (includes(rule->effects, effect))
      return (Owner){"rule", rule->trigger.is.name};
  EACH(dialogue, world->dialogues) {
    if (includes(dialogue->before, effect) || includes(dialogue->after, effect))
      return (Owner){"dialogue", dialogue->trigger.is.name};
    EACH(choice, dialogue->choices)
      if (includes(choice->effects, effect))
        return (Owner){"choice", choice->name};
  }
  return (Owner){0};
}

static void note_effect(Watch *watch, const Effect *effect) {
  Owner owner = owner_of(watch->sim->world, effect);
  if (!owner.sort) {
    watch->found = json_pack("{ssssss}", "cause", "host", "by", "host", "effect", effect->source);
    buffer_format(&watch->words, "The host did it, with `set %s`.", effect->source);
    return;
  }
  const Record *actor = state_remains(watch->sim->state, watch->sim->cause.actor);
  const char *by = actor ? actor->name : "world";
  json_t *place = json_sprintf("%s:%u", effect->place.file, effect->place.line);
  buffer_format(&watch->words, "%s did it, in the %s %s, with `%s` (%s).", by, owner.sort, owner.name,
                effect->source, json_string_value(place));
  watch->found = json_pack("{ssssssssso}", "cause", owner.sort, "by", by, "name", owner.name, "effect",
                           effect->source, "place", place);
}

static void note_plain(Watch *watch, const char *cause, const char *words) {
  watch->found = json_pack("{ss}", "cause", cause);
  buffer_add(&watch->words, words);
}

static void note_engine(Watch *watch, const Field *field) {
  if (field->index == FIELD_DOING)
    note_plain(watch, "step", "A step of its own began or ended.");
  else if (watch->born)
    note_plain(watch, "start", "That is its starting value.");
  else if (watch->phase == PHASE_COMMANDS)
    note_plain(watch, "command", "A player's command did it, or their coming or going.");
  else if (field->index == FIELD_POS || field->index == FIELD_AT)
    note_plain(watch, "movement", "It moved by itself.");
  else
    note_plain(watch, "drift", "It drifted towards its resting value.");
}

static void observe(void *context, const Record *record, const Change *change) {
  Watch *watch = context;
  watch->observer(watch->observer_context, record, change);
  const State *state = watch->sim->state;
  watch->born |= change->type == CHANGE_ADD && change->entity == watch->spot.entity;
  if (!spot_changed_by(&watch->spot, state, change))
    return;
  json_decref(watch->found);
  buffer_truncate(&watch->words, 0);
  if (watch->sim->cause.effect)
    note_effect(watch, watch->sim->cause.effect);
  else
    note_engine(watch, state->schema->fields.items[change->field]);
}

static void end_phase(void *context, Phase phase) {
  Watch *watch = context;
  watch->phase = phase + 1;
  watch->born = false;
}

bool find_cause(Rerun *rerun, Tick tick, Spot spot, json_t *change, Buffer *sentence, Error *error) {
  if (!rerun_reach(rerun, keyframe_leading_to(rerun->recording, tick), tick - 1, error))
    return false;
  Session *session = rerun->session;
  State *state = session->sim->state;
  Watch watch = {session->sim, spot, .observer = state->observer,
                 .observer_context = state->observer_context};
  state->observer = observe;
  state->observer_context = session->phase_context = &watch;
  session->phase_ended = end_phase;
  bool simulated = rerun_step(rerun, error);
  if (rerun->session) {
    state->observer = watch.observer;
    state->observer_context = watch.observer_context;
    session->phase_ended = NULL;
  }
  if (simulated && watch.found) {
    json_object_update(change, watch.found);
    buffer_format(sentence, " %s", buffer_string(&watch.words));
  }
  json_decref(watch.found);
  buffer_free(&watch.words);
  return simulated;
}
