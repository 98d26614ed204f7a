// Finds the last change of a field by searching backwards, from one keyframe to the one before. The index of
// touched.h skips the spans in which it did not change. Any other span is played forwards, and the last write
// in it is the answer. cause.h then finds who made it.
#include "proto/model/show.h"
#include "server/record/ask/cause.h"
#include "server/record/ask/questions.h"

typedef enum Finding { FOUND_NOTHING, FOUND_CHANGE, FOUND_SPAWN, FOUND_RELOAD } Finding;

typedef struct ChangeSearch {
  Replay *replay;
  FieldRef ref;
  Buffer value; // at the tick that was asked about
  Finding finding;
  Tick tick;
  Buffer how; // of a change
} ChangeSearch;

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

static void look_at_tick(ChangeSearch *search) {
  const State *state = search->replay->state;
  EACH(change, state->changes) {
    if (change->entity != search->ref.entity)
      continue;
    if (change->type == CHANGE_ADD) {
      search->finding = FOUND_SPAWN;
      search->tick = search->replay->frame.tick;
    } else if (field_ref_changed_by(&search->ref, state, change)) {
      search->finding = FOUND_CHANGE;
      search->tick = search->replay->frame.tick;
      describe_change(&search->how, state, state->schema->fields.items[change->field], change);
    }
  }
}

// Shows nothing if the entity or the field is not there.
static void show_present(const ChangeSearch *search, Buffer *out) {
  const State *state = search->replay->state;
  const FieldRef *ref = &search->ref;
  const Field *field = field_of(state, ref->entity, ref->field);
  if (field && ref->key)
    show_value(out, state, field->type.base, field_ref_value(ref, state, field));
  else if (field)
    show_cells(out, state, state_record(state, ref->entity), field);
}

static bool look_through(ChangeSearch *search, Keyframe from, Tick end, Error *error) {
  if (!replay_load(search->replay, from, error))
    return false;
  while (search->replay->frame.tick < end) {
    if (!replay_skip(search->replay, error))
      return false;
    look_at_tick(search);
  }
  // No later tick wrote to it, so if the value here is not the one asked about, a reload changed it.
  Buffer value = {0};
  show_present(search, &value);
  if (strcmp(buffer_string(&value), buffer_string(&search->value)) != 0) {
    search->finding = FOUND_RELOAD;
    search->tick = end;
  }
  buffer_free(&value);
  return true;
}

static bool search_backwards(ChangeSearch *search, Error *error) {
  const Recording *recording = search->replay->recording;
  show_present(search, &search->value);
  for (Tick tick = search->replay->frame.tick; tick >= recording->first && !search->finding;) {
    TickSpan span;
    if (!field_is_unchanged(search->replay, tick, search->ref.entity, search->ref.field, &span)) {
      Keyframe from = keyframe_leading_to(recording, tick);
      if (!look_through(search, from, tick, error))
        return false;
      span.since = LESSER(from.tick, tick - 1);
    }
    tick = span.since;
  }
  return true;
}

bool find_last_change(Replay *replay, FieldRef ref, Tick *tick, bool *is_found, Error *error) {
  ChangeSearch search = {replay, .ref = ref, .tick = replay->recording->first};
  bool is_read = search_backwards(&search, error);
  *tick = search.tick;
  *is_found = search.finding == FOUND_CHANGE;
  buffer_free(&search.value);
  buffer_free(&search.how);
  return is_read;
}

static bool tell_finding(Inquiry *inquiry, const ChangeSearch *search, json_t *change, Buffer *text,
                         Error *error) {
  if (search->finding == FOUND_NOTHING) {
    buffer_format(text, "It has not changed since the recording begins, at tick %d.",
                  inquiry->recording.first);
    return true;
  }
  json_object_set_new(change, "tick", json_integer(search->tick));
  if (search->finding != FOUND_CHANGE) {
    bool spawned = search->finding == FOUND_SPAWN;
    json_object_set_new(change, "cause", json_string(spawned ? "start" : "reload"));
    buffer_format(text,
                  spawned ? "That has been its value since it was made, at tick %d."
                          : "It got that value when the world was edited, after tick %d.",
                  search->tick);
    return true;
  }
  buffer_format(text, "It last changed at tick %d, %s.", search->tick, buffer_string(&search->how));
  if (find_cause(inquiry, search->tick, search->ref, change, text, error))
    return true;
  buffer_format(text, " Who did it cannot be told, as this engine does not do what the recorded one did: %s.",
                error->message);
  return error->status == STATUS_NO;
}

json_t *explain_last_change(Inquiry *inquiry, FieldRef ref, Error *error) {
  ChangeSearch search = {inquiry->replay, .ref = ref};
  const State *state = search.replay->state;
  const Record *record = state_record(state, ref.entity);
  const Field *field = kind_field(record->kind, ref.field);
  json_t *value = ref.key ? value_json(state, field->type.base, field_ref_value(&ref, state, field), 0)
                          : field_json(state, record, field, 0);
  json_t *change = json_pack("{ssss*sosnsn}", "field", field_written_name(field), "key", ref.key, "value",
                             value, "tick", "cause");
  Buffer text = {0};
  buffer_format(&text, "%s.%s", record->name, field_written_name(field));
  if (ref.key)
    buffer_format(&text, "[%s]", ref.key);
  buffer_add(&text, " is ");
  show_present(&search, &text);
  buffer_add(&text, ". ");
  if (search_backwards(&search, error) && tell_finding(inquiry, &search, change, &text, error)) {
    json_object_set_new(change, "text", json_string(text.data));
  } else {
    json_decref(change);
    change = NULL;
  }
  buffer_free(&text);
  buffer_free(&search.value);
  buffer_free(&search.how);
  return change;
}
