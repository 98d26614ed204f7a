#include "server/record/read/difference.h"

#include "proto/model/show.h"
#include "server/record/read/cells.h"

static void clear(Difference *difference) {
  buffer_truncate(&difference->field, 0);
  buffer_truncate(&difference->recorded, 0);
  buffer_truncate(&difference->simulated, 0);
}

static bool sides_differ(const Difference *difference) {
  return strcmp(buffer_string(&difference->recorded), buffer_string(&difference->simulated)) != 0;
}

static void show_entity(Buffer *out, const Record *record) {
  if (record)
    buffer_format(out, "the %s %s", record->kind->name, record->name);
  else
    buffer_add(out, "absent");
}

// The first engines counted a dialogue only for its speaker. The keys of later counts have a space in them.
static bool differs_only_in_later_counts(const State *recorded, const State *simulated, Entity entity) {
  const Pairs *then = state_pairs(recorded, entity, schema_builtin(recorded->schema, FIELD_PLAYED));
  uint32_t count = 0;
  EACH(cell, *state_pairs(simulated, entity, schema_builtin(simulated->schema, FIELD_PLAYED))) {
    const char *key = texts_get(&simulated->texts, cell->key, 0);
    if (strchr(key, ' '))
      continue;
    bool is_same = false;
    EACH(old, *then)
      is_same |= old->value == cell->value && strcmp(texts_get(&recorded->texts, old->key, 0), key) == 0;
    if (!is_same)
      return false;
    count++;
  }
  return count == then->count;
}

static bool entity_differs(const State *recorded, const State *simulated, const Record *either,
                           Difference *out) {
  const Record *then = state_record(recorded, either->id);
  const Record *now = state_record(simulated, either->id);
  clear(out);
  show_entity(&out->recorded, then);
  show_entity(&out->simulated, now);
  if (!then || !now || sides_differ(out)) {
    buffer_add(&out->field, either->name);
    return true;
  }
  EACH(field, then->kind->fields) {
    const Field *counterpart = kind_field(now->kind, (*field)->name);
    clear(out);
    show_cells(&out->recorded, recorded, then, *field);
    if (counterpart)
      show_cells(&out->simulated, simulated, now, counterpart);
    else
      buffer_add(&out->simulated, "absent");
    if (sides_differ(out) &&
        !((*field)->index == FIELD_PLAYED && differs_only_in_later_counts(recorded, simulated, then->id))) {
      buffer_format(&out->field, "%s.%s", then->name, (*field)->name);
      return true;
    }
  }
  return false;
}

bool states_differ(const State *recorded, const State *simulated, Difference *out) {
  EACH_MEMBER(record, recorded, recorded->schema->kinds.items[ROOT_KIND])
    if (entity_differs(recorded, simulated, record, out))
      return true;
  EACH_MEMBER(record, simulated, simulated->schema->kinds.items[ROOT_KIND])
    if (!state_record(recorded, record->id))
      return entity_differs(recorded, simulated, record, out);
  return false;
}

// The first engines sent no numbers, as each choice was numbered by its place.
static void number_choices(json_t *choices) {
  for (size_t i = 0; i < json_array_size(choices); i++)
    if (!json_object_get(json_array_get(choices, i), "number"))
      json_object_set_new(json_array_get(choices, i), "number", json_integer((json_int_t)i + 1));
}

static void show_event(Buffer *out, const Frame *frame, uint32_t index, bool without_reason) {
  if (index >= frame->events->all.count) {
    buffer_add(out, "absent");
    return;
  }
  const Event *event = &frame->events->all.items[index];
  json_t *json = event_json(event, frame->state, frame->tick, 0);
  json_object_del(json, "tick");
  if (without_reason && (event->type == EVENT_STUCK || event->type == EVENT_FAIL))
    json_object_del(json, "reason");
  number_choices(json_object_get(json, "choices"));
  json_append(out, json);
  EACH(listener, event->listeners) {
    buffer_add(out, listener == event->listeners.items ? " for " : ", ");
    show_value(out, frame->state, TYPE_ENTITY, *listener);
  }
}

static uint32_t past_replans(const Frame *frame, uint32_t index) {
  while (index < frame->events->all.count && frame->events->all.items[index].type == EVENT_REPLAN)
    index++;
  return index;
}

bool events_differ(const Frame *recorded, const Frame *simulated, bool of_two_engines, Difference *out) {
  for (uint32_t then = 0, now = 0; then < recorded->events->all.count || now < simulated->events->all.count;
       then++, now++) {
    then = of_two_engines ? past_replans(recorded, then) : then;
    now = of_two_engines ? past_replans(simulated, now) : now;
    clear(out);
    show_event(&out->recorded, recorded, then, of_two_engines);
    show_event(&out->simulated, simulated, now, of_two_engines);
    if (sides_differ(out)) {
      buffer_format(&out->field, "event %u", then + 1);
      return true;
    }
  }
  return false;
}

void difference_free(Difference *difference) {
  buffer_free(&difference->field);
  buffer_free(&difference->recorded);
  buffer_free(&difference->simulated);
}
