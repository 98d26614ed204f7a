// Finds the last change of a field by searching backwards, from one keyframe to the one before. The index of
// touched.h skips the spans in which it did not change. Any other span is played forwards, and the last write
// in it is the answer. cause.h then finds who made it.
#include "proto/model/show.h"
#include "server/record/ask/cause.h"
#include "server/record/ask/questions.h"

typedef enum Finding { FOUND_NOTHING, FOUND_CHANGE, FOUND_BIRTH, FOUND_RELOAD } Finding;

typedef struct Hunt {
  Replay *replay;
  Spot spot;
  Buffer value; // at the tick that was asked about
  Finding finding;
  Tick tick;
  Buffer how; // of a change
} Hunt;

static void describe_change(Buffer *out, const State *state, const Field *field, const Change *change) {
  buffer_truncate(out, 0);
  if (field->shape == SHAPE_SET) {
    buffer_add(out, change->after ? "gaining " : "losing ");
    show_value(out, state, field->key.base, change->key);
    return;
  }
  buffer_add(out, "from ");
  show_value(out, state, field->type.base, change->before);
  buffer_add(out, " to ");
  show_value(out, state, field->type.base, change->after);
  if (field->shape == SHAPE_TABLE) {
    buffer_add(out, " for ");
    show_value(out, state, field->key.base, change->key);
  }
}

static void look_at_tick(Hunt *hunt) {
  const State *state = hunt->replay->state;
  EACH(change, state->changes) {
    if (change->entity != hunt->spot.entity)
      continue;
    if (change->type == CHANGE_ADD) {
      hunt->finding = FOUND_BIRTH;
      hunt->tick = hunt->replay->frame.tick;
    } else if (spot_changed_by(&hunt->spot, state, change)) {
      hunt->finding = FOUND_CHANGE;
      hunt->tick = hunt->replay->frame.tick;
      describe_change(&hunt->how, state, state->schema->fields.items[change->field], change);
    }
  }
}

// Shows nothing if the entity or the field is not there.
static void show_present(const Hunt *hunt, Buffer *out) {
  const State *state = hunt->replay->state;
  const Spot *spot = &hunt->spot;
  const Field *field = field_of(state, spot->entity, spot->field);
  if (field && spot->key)
    show_value(out, state, field->type.base, spot_cell(spot, state, field));
  else if (field)
    show_cells(out, state, state_record(state, spot->entity), field);
}

static bool look_through(Hunt *hunt, Keyframe from, Tick end, Error *error) {
  if (!replay_load(hunt->replay, from, error))
    return false;
  while (hunt->replay->frame.tick < end) {
    if (!replay_skip(hunt->replay, error))
      return false;
    look_at_tick(hunt);
  }
  // No later tick wrote to it, so if the value here is not the one asked about, a reload changed it.
  Buffer value = {0};
  show_present(hunt, &value);
  if (strcmp(buffer_string(&value), buffer_string(&hunt->value)) != 0) {
    hunt->finding = FOUND_RELOAD;
    hunt->tick = end;
  }
  buffer_free(&value);
  return true;
}

static bool hunt_backwards(Hunt *hunt, Error *error) {
  const Recording *recording = hunt->replay->recording;
  show_present(hunt, &hunt->value);
  for (Tick tick = hunt->replay->frame.tick; tick >= recording->first && !hunt->finding;) {
    TickSpan span;
    if (!field_rests(hunt->replay, tick, hunt->spot.entity, hunt->spot.field, &span)) {
      Keyframe from = keyframe_leading_to(recording, tick);
      if (!look_through(hunt, from, tick, error))
        return false;
      span.since = LESSER(from.tick, tick - 1);
    }
    tick = span.since;
  }
  return true;
}

static bool tell_finding(Inquiry *inquiry, const Hunt *hunt, json_t *change, Buffer *text, Error *error) {
  if (hunt->finding == FOUND_NOTHING) {
    buffer_format(text, "It has not changed since the recording begins, at tick %d.",
                  inquiry->recording.first);
    return true;
  }
  json_object_set_new(change, "tick", json_integer(hunt->tick));
  if (hunt->finding != FOUND_CHANGE) {
    bool born = hunt->finding == FOUND_BIRTH;
    json_object_set_new(change, "cause", json_string(born ? "start" : "reload"));
    buffer_format(text,
                  born ? "That has been its value since it was made, at tick %d."
                       : "It got that value when the world was edited, after tick %d.",
                  hunt->tick);
    return true;
  }
  buffer_format(text, "It last changed at tick %d, %s.", hunt->tick, buffer_string(&hunt->how));
  if (find_cause(inquiry->rerun, hunt->tick, hunt->spot, change, text, error))
    return true;
  buffer_format(text, " Who did it cannot be told, as this engine does not do what the recorded one did: %s.",
                error->message);
  return error->status == STATUS_NO;
}

json_t *explain_last_change(Inquiry *inquiry, Spot spot, Error *error) {
  Hunt hunt = {inquiry->replay, .spot = spot};
  const State *state = hunt.replay->state;
  const Record *record = state_record(state, spot.entity);
  const Field *field = kind_field(record->kind, spot.field);
  json_t *value = spot.key ? value_json(state, field->type.base, spot_cell(&spot, state, field), 0)
                           : field_json(state, record, field, 0);
  json_t *change =
      json_pack("{ssss*sosnsn}", "field", spot.field, "key", spot.key, "value", value, "tick", "cause");
  Buffer text = {0};
  buffer_format(&text, "%s.%s", record->name, spot.field);
  if (spot.key)
    buffer_format(&text, "[%s]", spot.key);
  buffer_add(&text, " is ");
  show_present(&hunt, &text);
  buffer_add(&text, ". ");
  if (hunt_backwards(&hunt, error) && tell_finding(inquiry, &hunt, change, &text, error)) {
    json_object_set_new(change, "text", json_string(text.data));
  } else {
    json_decref(change);
    change = NULL;
  }
  buffer_free(&text);
  buffer_free(&hunt.value);
  buffer_free(&hunt.how);
  return change;
}
