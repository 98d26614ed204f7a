#include "server/net/views/packed_events.h"

#include "proto/model/show.h"
#include "proto/wire/pack.h"

static const Record *shown_record(const State *state, Entity entity, const Lens *lens) {
  return lens_hides(lens, state, entity) ? NULL : state_remains(state, entity);
}

static void pack_shown_detail(Buffer *out, const Detail *detail, const State *state, const Lens *lens) {
  if (detail->key)
    pack_string(out, detail->key);
  if (detail->type == DETAIL_BOOL) {
    pack_bool(out, detail->number);
  } else if (detail->type == DETAIL_NUMBER) {
    pack_int(out, detail->number);
  } else if (detail->type == DETAIL_REAL) {
    pack_number(out, (Value)detail->number);
  } else if (detail->type == DETAIL_STRING) {
    pack_string(out, detail->string);
  } else if (detail->type == DETAIL_TEXT) {
    pack_string(out, detail->strings[lens->language]);
  } else if (detail->type == DETAIL_ENTITY) {
    const Record *record = shown_record(state, (Entity)detail->number, lens);
    pack_string(out, record ? record->name : NULL);
  } else {
    (detail->type == DETAIL_MAP ? pack_map : pack_array)(out, detail->count);
    EACH(item, *detail)
      pack_shown_detail(out, item, state, lens);
  }
}

static Detail in_disguise(const Detail *detail, const Schema *schema) {
  bool names_kind = detail->type == DETAIL_STRING && detail->string && strcmp(detail->key, "kind") == 0;
  const Kind *kind = names_kind ? schema_kind(schema, detail->string) : NULL;
  return kind ? STRING_DETAIL("kind", kind->seen_as->name) : *detail;
}

static bool is_addressed(const Event *event) {
  return event->type == EVENT_SAY || event->type == EVENT_TELL || event->type == EVENT_CHAT ||
         event->type == EVENT_CHOICES || event->type == EVENT_CUT || event->type == EVENT_COMMAND;
}

// So that a host that acts for players knows whose line or choice it is.
static void pack_listeners(Buffer *out, const Event *event, const State *state) {
  pack_string(out, "listeners");
  pack_array(out, event->listeners.count);
  EACH(listener, event->listeners) {
    const Record *record = state_remains(state, *listener);
    pack_string(out, record ? record->name : NULL);
  }
}

void pack_event(Buffer *out, const Event *event, const State *state, Tick tick, const Lens *lens) {
  bool has_listeners = lens->reach >= SEEN_BY_HOST && is_addressed(event);
  const Record *actor = shown_record(state, event->actor, lens);
  pack_map(out, (actor ? 5U : 2U) + has_listeners + event->details.count);
  pack_string(out, "tick");
  pack_int(out, tick);
  pack_string(out, "event");
  pack_string(out, event_type_name(event->type));
  if (actor) {
    Buffer title = {0};
    show_title(&title, state, actor->id, (uint32_t)lens->language);
    pack_string(out, "actor");
    pack_string(out, actor->name);
    pack_string(out, "actor_id");
    pack_int(out, actor->id);
    pack_string(out, "actor_title");
    pack_string(out, buffer_string(&title));
    buffer_free(&title);
  }
  if (has_listeners)
    pack_listeners(out, event, state);
  EACH(detail, event->details) {
    Detail shown = lens->reach < SEEN_BY_HOST ? in_disguise(detail, state->schema) : *detail;
    pack_shown_detail(out, &shown, state, lens);
  }
}

bool event_must_arrive(const Event *event) {
  bool concerns_host_step = event->type != EVENT_ACK && event_detail(event, "id");
  return is_addressed(event) || concerns_host_step;
}

void packed_events_add(PackedEvents *events, const Buffer *event) {
  buffer_append(&events->bytes, event->data, event->size);
  events->count++;
}

void packed_events_clear(PackedEvents *events) {
  enum { LARGE_BYTES = 16 << 10 };
  if (events->bytes.capacity > LARGE_BYTES && events->bytes.size < events->bytes.capacity / 4)
    buffer_free(&events->bytes);
  events->bytes.size = events->count = 0;
}

void backlog_add(Backlog *backlog, const Buffer *event, Tick tick, size_t limit) {
  // Dropping a quarter at a time keeps the cost of moving the rest small.
  if (backlog->bytes.size > limit) {
    uint32_t count = 0;
    size_t size = 0;
    while (size <= limit / 4)
      size += backlog->events.items[count++].size;
    backlog->last_dropped = GREATER(backlog->events.items[count - 1].tick, 1);
    buffer_drop_front(&backlog->bytes, size);
    backlog->events.count -= count;
    memmove(backlog->events.items, backlog->events.items + count,
            backlog->events.count * sizeof(BacklogEntry));
  }
  ARRAY_PUSH(backlog->events, (BacklogEntry){tick, event->size});
  buffer_append(&backlog->bytes, event->data, event->size);
}

void backlog_copy(const Backlog *from, Tick after, Backlog *to) {
  if (from->last_dropped > after)
    to->last_dropped = from->last_dropped;
  char *next = from->bytes.data;
  EACH(kept, from->events) {
    if (kept->tick > after)
      backlog_add(to, &(Buffer){.data = next, .size = kept->size}, kept->tick, SIZE_MAX);
    next += kept->size;
  }
}

void backlog_free(Backlog *backlog) {
  ARRAY_FREE(backlog->events);
  buffer_free(&backlog->bytes);
  backlog->last_dropped = 0;
}
