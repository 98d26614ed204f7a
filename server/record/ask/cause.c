// Recordings store what changed but not why. To find out, the session is simulated up to the tick before, and
// that tick is then run with an observer on the state's setter. At the last write to the field, the
// simulation's `cause` names the running effect, or else the field and the phase tell which part of the
// engine it was.
#include "server/record/ask/cause.h"

typedef struct EffectOwner {
  const char *sort; // NULL if there is none
  const char *name;
} EffectOwner;

typedef struct CauseTracer {
  const Sim *sim;
  FieldRef ref;
  Phase phase;
  bool spawned; // in this phase
  json_t *found;
  Buffer words;
  void (*observer)(void *context, const Record *record, const Change *change); // the session's own
  void *observer_context;
} CauseTracer;

static bool includes(Effects effects, const Effect *wanted) {
  EACH(effect, effects)
    if (effect == wanted || (effect->spawn && includes(effect->spawn->with, wanted)))
      return true;
  return false;
}

static EffectOwner owner_of(const World *world, const Effect *effect) {
  EACH(action, world->actions)
    if (includes(action->effects, effect))
      return (EffectOwner){"action", action->is.name};
  EACH(rule, world->rules)
    if (includes(rule->effects, effect))
      return (EffectOwner){"rule", rule->trigger.is.name};
  EACH(dialogue, world->dialogues) {
    if (includes(dialogue->before, effect) || includes(dialogue->after, effect))
      return (EffectOwner){"dialogue", dialogue->trigger.is.name};
    EACH(instruction, dialogue->code) {
      if (instruction->opcode == OPCODE_EFFECTS && includes(instruction->effects, effect))
        return (EffectOwner){"dialogue", dialogue->trigger.is.name};
      if (instruction_has_choices(instruction))
        EACH(choice, instruction->choices)
          if (includes(choice->effects, effect))
            return (EffectOwner){"choice", choice->name};
    }
  }
  return (EffectOwner){0};
}

static void note_effect(CauseTracer *tracer, const Effect *effect) {
  EffectOwner owner = owner_of(tracer->sim->world, effect);
  if (!owner.sort) {
    tracer->found = json_pack("{ssssss}", "cause", "host", "by", "host", "effect", effect->source);
    buffer_format(&tracer->words, "The host did it, with `set %s`.", effect->source);
    return;
  }
  const Record *actor = state_remains(tracer->sim->state, tracer->sim->cause.actor);
  const char *by = actor ? actor->name : "world";
  json_t *place = json_sprintf("%s:%u", effect->place.file, effect->place.line);
  buffer_format(&tracer->words, "%s did it, in the %s %s, with `%s` (%s).", by, owner.sort, owner.name,
                effect->source, json_string_value(place));
  tracer->found = json_pack("{ssssssssso}", "cause", owner.sort, "by", by, "name", owner.name, "effect",
                            effect->source, "place", place);
}

static void note_plain(CauseTracer *tracer, const char *cause, const char *words) {
  tracer->found = json_pack("{ss}", "cause", cause);
  buffer_add(&tracer->words, words);
}

static void note_written(CauseTracer *tracer) {
  tracer->found = json_pack("{ssss}", "cause", "host", "by", "host");
  buffer_add(&tracer->words, "The host wrote that value.");
}

static void note_engine(CauseTracer *tracer, const Field *field) {
  if (field->index == FIELD_DOING)
    note_plain(tracer, "step", "A step of its own began or ended.");
  else if (tracer->sim->cause.is_written)
    note_written(tracer);
  else if (tracer->spawned)
    note_plain(tracer, "start", "That is its starting value.");
  else if (tracer->phase == PHASE_COMMANDS)
    note_plain(tracer, "command", "A player's command did it, or their coming or going.");
  else if (field->index == FIELD_POS || field->index == FIELD_AT)
    note_plain(tracer, "movement", "It moved by itself.");
  else
    note_plain(tracer, "drift", "It drifted towards its resting value.");
}

static void observe(void *context, const Record *record, const Change *change) {
  CauseTracer *tracer = context;
  tracer->observer(tracer->observer_context, record, change);
  const State *state = tracer->sim->state;
  tracer->spawned |= change->type == CHANGE_ADD && change->entity == tracer->ref.entity;
  if (!field_ref_changed_by(&tracer->ref, state, change))
    return;
  json_decref(tracer->found);
  buffer_truncate(&tracer->words, 0);
  if (tracer->sim->cause.effect)
    note_effect(tracer, tracer->sim->cause.effect);
  else
    note_engine(tracer, state->schema->fields.items[change->field]);
}

static void end_phase(void *context, Phase phase) {
  CauseTracer *tracer = context;
  tracer->phase = phase + 1;
  tracer->spawned = false;
}

bool find_cause(Rerun *rerun, Tick tick, FieldRef ref, json_t *change, Buffer *sentence, Error *error) {
  if (!rerun_reach(rerun, keyframe_leading_to(rerun->recording, tick), tick - 1, error))
    return false;
  Session *session = rerun->session;
  State *state = session->sim->state;
  CauseTracer tracer = {session->sim, ref, .observer = state->observer,
                        .observer_context = state->observer_context};
  state->observer = observe;
  state->observer_context = session->phase_context = &tracer;
  session->phase_ended = end_phase;
  bool simulated = rerun_step(rerun, error);
  if (rerun->session) {
    state->observer = tracer.observer;
    state->observer_context = tracer.observer_context;
    session->phase_ended = NULL;
  }
  if (simulated && tracer.found) {
    json_object_update(change, tracer.found);
    buffer_format(sentence, " %s", buffer_string(&tracer.words));
  }
  json_decref(tracer.found);
  buffer_free(&tracer.words);
  return simulated;
}
