// `poll` gives only an event's type, and the rest is read on demand, so an event that nobody wants costs
// little.
#include "methods.h"

static const TroupeEvent *event_of(const Call *call) {
  return call->instance->event;
}

static Variant poll_event(Call *call) {
  const TroupeEvent *event = call->instance->event = call->client ? troupe_poll(call->client) : NULL;
  if (event && event->type == TROUPE_LOADED) {
    feed_free(call->instance->feed);
    call->instance->feed = feed_new();
  }
  return give_int(call, event ? (int64_t)event->type : -1);
}

// Pairs of an entity and a field, which is "" if the entity came or went. Echoes of the feed are left out.
static Variant take_changes(Call *call) {
  Variant result = variant_empty(call->godot, TYPE(ARRAY));
  TroupeChange change;
  for (size_t i = 0; troupe_change(call->client, i, &change); i++) {
    if (feed_take_echo(call->instance->feed, call->client, &change))
      continue;
    Variant pair = variant_empty(call->godot, TYPE(ARRAY));
    array_append(call->godot, &pair, give_int(call, change.entity));
    array_append(call->godot, &pair, give_text(call, change.field));
    array_append(call->godot, &result, pair);
  }
  return result;
}

static Variant event_name(Call *call) {
  return give_text(call, event_of(call)->name);
}

static Variant event_actor(Call *call) {
  return give_int(call, event_of(call)->actor_id);
}

static Variant event_id(Call *call) {
  return give_int(call, event_of(call)->id);
}

static Variant event_ok(Call *call) {
  return variant_of_bool(call->godot, event_of(call)->ok);
}

static Variant event_text(Call *call) {
  return give_text(call, event_of(call)->text);
}

static Variant event_string(Call *call) {
  return give_text(call, troupe_event_string(event_of(call), text_at(call, 0)));
}

static Variant event_number(Call *call) {
  return give_int(call, troupe_event_number(event_of(call), text_at(call, 0)));
}

static Variant event_json(Call *call) {
  return give_text(call, troupe_event_json(event_of(call), text_at(call, 0)));
}

static Variant event_bytes(Call *call) {
  size_t size;
  const void *bytes = troupe_event_bytes(event_of(call), &size);
  return variant_of_bytes(call->godot, bytes, size);
}

// A Vector4 of the place and the reach, or nil if the event is not about a walk.
static Variant event_walk(Call *call) {
  TroupeWalk walk;
  if (!troupe_event_walk(event_of(call), &walk))
    return NOTHING;
  return variant_of(call->godot, TYPE(VECTOR4), (float[]){walk.to.x, walk.to.y, walk.to.z, walk.reach});
}

const Method EVENT_METHODS[] = {
    {"poll", poll_event, NEEDS_NOTHING, TYPE(INT), 0, {{0}}},
    {"take_changes", take_changes, NEEDS_EVENT, TYPE(ARRAY), 0, {{0}}},
    {"event_name", event_name, NEEDS_EVENT, TYPE(STRING), 0, {{0}}},
    {"event_actor", event_actor, NEEDS_EVENT, TYPE(INT), 0, {{0}}},
    {"event_id", event_id, NEEDS_EVENT, TYPE(INT), 0, {{0}}},
    {"event_ok", event_ok, NEEDS_EVENT, TYPE(BOOL), 0, {{0}}},
    {"event_text", event_text, NEEDS_EVENT, TYPE(STRING), 0, {{0}}},
    {"event_string", event_string, NEEDS_EVENT, TYPE(STRING), 1, {{"path", TYPE(STRING)}}},
    {"event_number", event_number, NEEDS_EVENT, TYPE(INT), 1, {{"path", TYPE(STRING)}}},
    {"event_json", event_json, NEEDS_EVENT, TYPE(STRING), 0, {{"path", TYPE(STRING)}}},
    {"event_bytes", event_bytes, NEEDS_EVENT, TYPE(PACKED_BYTE_ARRAY), 0, {{0}}},
    {"event_walk", event_walk, NEEDS_EVENT, TYPE(NIL), 0, {{0}}},
    {0}};
