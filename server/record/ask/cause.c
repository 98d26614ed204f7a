// Recordings store what changed but not why. To find out, the session is simulated again with a hindsight,
// which knows the effect behind the last write to the field. Without one, the field and the phase tell which
// part of the engine it was.
#include "server/record/ask/cause.h"

static json_t *explain_effect(Buffer *sentence, const Sim *sim, const LastWrite *write) {
  const Effect *effect = write->effect;
  EffectOwner owner = effect_owner(sim->world, effect);
  const char *by = hindsight_name(sim, write->actor);
  json_t *place = json_sprintf("%s:%u", effect->place.file, effect->place.line);
  buffer_format(sentence, " %s did it, in the %s %s, with `%s` (%s).", by, owner.sort, owner.name,
                effect->source, json_string_value(place));
  return json_pack("{ssssssssso}", "cause", owner.sort, "by", by, "name", owner.name, "effect",
                   effect->source, "place", place);
}

static json_t *explain_plainly(Buffer *sentence, const char *cause, const char *words) {
  buffer_format(sentence, " %s", words);
  return json_pack("{ss}", "cause", cause);
}

static json_t *explain_write(Buffer *sentence, const Sim *sim, const Field *field, const LastWrite *write) {
  if (write->effect)
    return explain_effect(sentence, sim, write);
  if (write->typed) {
    buffer_format(sentence, " The host did it, with `set %s`.", write->typed);
    return json_pack("{ssssss}", "cause", "host", "by", "host", "effect", write->typed);
  }
  if (field->index == FIELD_DOING)
    return explain_plainly(sentence, "step", "A step of its own began or ended.");
  if (write->is_at_start)
    return explain_plainly(sentence, "start", "That is its starting value.");
  if (write->is_in_commands)
    return explain_plainly(sentence, "command", "A player's command did it, or their coming or going.");
  if (field->index == FIELD_POS || field->index == FIELD_AT)
    return explain_plainly(sentence, "movement", "It moved by itself.");
  return explain_plainly(sentence, "drift", "It drifted towards its resting value.");
}

bool find_cause(Inquiry *inquiry, Tick tick, FieldRef ref, json_t *change, Buffer *sentence, Error *error) {
  Rerun *rerun = inquiry->rerun;
  if (!follower_reach(&inquiry->follower, rerun, keyframe_leading_to(rerun->recording, tick), tick, NULL,
                      error))
    return false;
  const Sim *sim = rerun->session->sim;
  const Change *last = NULL;
  EACH(each, sim->state->changes)
    if (field_ref_changed_by(&ref, sim->state, each))
      last = each;
  const Field *field = last ? sim->state->schema->fields.items[last->field] : NULL;
  const LastWrite *write = last ? hindsight_write(sim, ref.entity, field, last->key) : NULL;
  if (write)
    json_object_update_new(change, explain_write(sentence, sim, field, write));
  return true;
}
