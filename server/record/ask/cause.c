// Recordings store what changed but not why. To find out, the session is simulated again with a hindsight,
// which knows the effect behind the last write to the field. Without one, the field and the phase tell which
// part of the engine it was.
#include "server/record/ask/cause.h"

#include "proto/model/show.h"
#include "server/beliefs/beliefs.h"

enum { STRETCHES_OF_DRIFT = 16, FELLOWS_IN_SENTENCE = 8 };

static json_t *explain_deed(Buffer *sentence, const Sim *sim, const LastWrite *write) {
  const Record *deed = state_record(sim->state, write->deed);
  buffer_format(sentence, " That was on account of %s", hindsight_name(sim, write->deed));
  if (deed && state_record(sim->state, write->actor)) {
    json_t *memory = memory_json(sim, write->actor, deed);
    buffer_format(sentence, ": %s", json_string_value(json_object_get(memory, "text")));
    json_decref(memory);
  } else {
    buffer_add(sentence, ".");
  }
  return json_string(hindsight_name(sim, write->deed));
}

static json_t *explain_effect(Buffer *sentence, const Sim *sim, const LastWrite *write) {
  const Effect *effect = write->effect;
  EffectOwner owner = effect_owner(sim->world, effect);
  const char *by = hindsight_name(sim, write->actor);
  json_t *place = json_sprintf("%s:%u", effect->place.file, effect->place.line);
  buffer_format(sentence, " %s did it, in the %s %s, with `%s` (%s).", by, owner.sort, owner.name,
                effect->source, json_string_value(place));
  return json_pack("{sssssssssoso*}", "cause", owner.sort, "by", by, "name", owner.name, "effect",
                   effect->source, "place", place, "deed",
                   write->deed ? explain_deed(sentence, sim, write) : NULL);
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
  if (write->is_written) {
    buffer_add(sentence, " The host wrote that value.");
    return json_pack("{ssss}", "cause", "host", "by", "host");
  }
  if (field->index == FIELD_DOING)
    return explain_plainly(sentence, "step", "A step of its own began or ended.");
  if (write->is_at_start)
    return explain_plainly(sentence, "start", "That is its starting value.");
  if (write->is_in_commands)
    return explain_plainly(sentence, "command", "A player's command did it, or their coming or going.");
  const Traits *traits = &sim->world->traits[field->owner->index];
  if (field_is_place(field) || field == traits->facing)
    return explain_plainly(sentence, "movement", "It moved by itself.");
  if (minds_role(&sim->world->minds, field).is_memory)
    return explain_plainly(sentence, "memory",
                           write->after ? "It did that, or saw it done." : "It was forgotten.");
  return explain_plainly(sentence, "drift", "It drifted towards its resting value.");
}

static json_t *explain_fellows(Buffer *sentence, const Sim *sim, const Change *cell, const LastWrite *write) {
  const Field *field = sim->state->schema->fields.items[cell->field];
  json_t *names = json_array();
  buffer_add(sentence, " It was also changed by");
  for (uint32_t i = 0; i < write->fellows; i++) {
    const char *name = hindsight_name(sim, hindsight_fellow(sim, write->entity, field, cell->key, i)->actor);
    json_array_append_new(names, json_string(name));
    if (i < FELLOWS_IN_SENTENCE)
      buffer_format(sentence, "%s %s", !i ? "" : i + 1 < write->fellows ? "," : " and", name);
  }
  if (write->fellows > FELLOWS_IN_SENTENCE)
    buffer_format(sentence, " and %u more", write->fellows - FELLOWS_IN_SENTENCE);
  buffer_add(sentence, ", earlier in that tick.");
  return names;
}

static Value value_before_tick(const State *state, FieldRef ref, const Change *last) {
  EACH(each, state->changes)
    if (field_ref_changed_by(&ref, state, each) && each->key == last->key)
      return each->before;
  return last->before;
}

// The change is that of a whole tick, and the last write may be only a part of it.
static void explain_earlier_writes(Buffer *sentence, const Sim *sim, FieldRef ref, const Change *cell,
                                   const LastWrite *write, json_t *change) {
  const Field *field = sim->state->schema->fields.items[cell->field];
  if (write->fellows) {
    json_object_set_new(change, "others", explain_fellows(sentence, sim, cell, write));
    write = hindsight_fellow(sim, write->entity, field, cell->key, 0);
  }
  if (write->before == value_before_tick(sim->state, ref, cell) || write->is_at_start)
    return;
  buffer_add(sentence, " Other writes in that tick had already changed it to ");
  show_value(sentence, sim->state, field->type.base, write->before);
  buffer_add(sentence, ".");
}

static json_t *explain_push(Buffer *sentence, const Sim *sim, const Field *field, const LastWrite *write) {
  buffer_format(sentence, " Before that, at tick %d, it went from ", write->tick);
  show_value(sentence, sim->state, field->type.base, write->before);
  buffer_add(sentence, " to ");
  show_value(sentence, sim->state, field->type.base, write->after);
  buffer_add(sentence, ".");
  json_t *push = explain_write(sentence, sim, field, write);
  json_object_set_new(push, "tick", json_integer(write->tick));
  return push;
}

// A drift only wears off what an effect did, so that effect is what an author is after.
static bool trace_drift(Inquiry *inquiry, FieldRef ref, Value key, json_t *change, Buffer *sentence,
                        Error *error) {
  const Sim *sim = inquiry->rerun->session->sim;
  for (uint32_t stretch = 1;; stretch++) {
    const Field *field = field_of(sim->state, ref.entity, ref.field);
    const LastWrite *write = field ? hindsight_write(sim, ref.entity, field, key) : NULL;
    if (write && !write_has_author(write))
      write = hindsight_overwritten(sim, ref.entity, field, key);
    if (write) {
      json_object_set_new(change, "before", explain_push(sentence, sim, field, write));
      return true;
    }
    Tick tick = sim->hindsight->since;
    if (stretch == STRETCHES_OF_DRIFT) {
      buffer_format(sentence, " No effect has changed it since tick %d.", tick);
      return true;
    }
    bool is_found = tick >= inquiry->recording.first;
    if (is_found && (!replay_seek(inquiry->replay, tick, error) ||
                     !find_last_change(inquiry->replay, ref, &tick, &is_found, error)))
      return false;
    if (!is_found)
      return true;
    if (!(sim = follower_watch(&inquiry->follower, inquiry->rerun, tick, error)))
      return false;
  }
}

bool find_cause(Inquiry *inquiry, Tick tick, FieldRef ref, json_t *change, Buffer *sentence, Error *error) {
  const Sim *sim = follower_watch(&inquiry->follower, inquiry->rerun, tick, error);
  if (!sim)
    return false;
  const Change *last = NULL;
  EACH(each, sim->state->changes)
    if (field_ref_changed_by(&ref, sim->state, each))
      last = each;
  const Field *field = last ? sim->state->schema->fields.items[last->field] : NULL;
  const LastWrite *write = last ? hindsight_write(sim, ref.entity, field, last->key) : NULL;
  if (!write)
    return true;
  json_object_update_new(change, explain_write(sentence, sim, field, write));
  if (write_has_author(write))
    explain_earlier_writes(sentence, sim, ref, last, write, change);
  bool has_drifted = !strcmp(json_string_value(json_object_get(change, "cause")), "drift");
  return !has_drifted || trace_drift(inquiry, ref, last->key, change, sentence, error);
}
