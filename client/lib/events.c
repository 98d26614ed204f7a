#include <float.h>

#include "client/lib/internal.h"
#include "proto/wire/json.h"

void client_notify(TroupeClient *client, TroupeEventType type, int64_t id, bool ok, const char *text) {
  ARRAY_PUSH(client->notices,
             (Notice){.type = type, .id = id, .refused = !ok, .text = text ? string_copy(text) : NULL});
}

static void notice_free(Notice *notice) {
  free(notice->text);
  buffer_free(&notice->packed);
}

void client_free_events(TroupeClient *client) {
  EACH(notice, client->notices)
    notice_free(notice);
  ARRAY_FREE(client->notices);
  notice_free(&client->notice);
  msgpack_unpacked_destroy(&client->notice_details);
  arena_free(&client->scratch);
  buffer_free(&client->title);
}

bool client_has_event(const TroupeClient *client) {
  return client->notices.count || client->next_world_event < packed_count(client->world_events);
}

static const char *string_of(const Packed *value, Arena *scratch) {
  const char *string = packed_string(value, scratch);
  return string ? string : "";
}

static TroupeEvent *begin_event(TroupeClient *client, const Packed *details) {
  Arena *scratch = &client->scratch;
  const Packed *tick = packed_get(details, "tick");
  const Packed *title = packed_get(details, "actor_title");
  TroupeEvent shown = {
      .name = string_of(packed_get(details, "event"), scratch),
      .tick = tick ? packed_int32(tick) : client->status.tick,
      .actor = string_of(packed_get(details, "actor"), scratch),
      .actor_id = packed_int32(packed_get(details, "actor_id")),
      .text = string_of(packed_get(details, "text"), scratch),
      .ok = true,
  };
  shown.actor_title = title ? string_of(title, scratch) : shown.actor;
  client->event = (ClientEvent){shown, details, client};
  return &client->event.shown;
}

static TroupeEventType type_named(const char *name) {
  static const struct {
    const char *name;
    TroupeEventType type;
  } TYPES[] = {
      {"start", TROUPE_START}, {"done", TROUPE_FINISH},     {"fail", TROUPE_FINISH},
      {"stop", TROUPE_FINISH}, {"say", TROUPE_SAY},         {"tell", TROUPE_TELL},
      {"chat", TROUPE_CHAT},   {"choices", TROUPE_CHOICES}, {"ack_due", TROUPE_ACK_DUE},
      {"cut", TROUPE_CUT},     {"command", TROUPE_COMMAND},
  };
  for (size_t i = 0; i < LENGTH_OF(TYPES); i++)
    if (strcmp(name, TYPES[i].name) == 0)
      return TYPES[i].type;
  return TROUPE_OTHER;
}

static const TroupeEvent *next_world_event(TroupeClient *client) {
  const Packed *details = packed_item(client->world_events, client->next_world_event++);
  TroupeEvent *event = begin_event(client, details);
  event->type = type_named(event->name);
  if (event->type == TROUPE_START || event->type == TROUPE_FINISH)
    event->id = packed_int(packed_get(details, "id"));
  else if (event->type == TROUPE_ACK_DUE)
    event->id = commands_id_of(&client->commands, packed_int(packed_get(details, "id")));
  return event;
}

static const TroupeEvent *next_notice(TroupeClient *client) {
  Notice *notice = &client->notice;
  notice_free(notice);
  msgpack_unpacked_destroy(&client->notice_details);
  *notice = client->notices.items[0];
  ARRAY_REMOVE(client->notices, 0);
  if (notice->type == TROUPE_LOADED)
    commands_note_load(client);
  Error never;
  if (notice->packed.size &&
      unpack(notice->packed.data, notice->packed.size, &client->notice_details, &never))
    notice->details = &client->notice_details.data;
  TroupeEvent *event = begin_event(client, notice->details);
  event->type = notice->type;
  event->name = notice->type == TROUPE_ACK ? "ack" : notice->type == TROUPE_OTHER ? "warning" : "";
  event->id = notice->id;
  event->ok = !notice->refused;
  event->text = notice->text ? notice->text : event->text;
  return event;
}

const TroupeEvent *client_next_event(TroupeClient *client) {
  return client->notices.count ? next_notice(client) : next_world_event(client);
}

static TroupeClient *client_of(const TroupeEvent *event) {
  return ((const ClientEvent *)event)->client;
}

static const Packed *detail_at(const TroupeEvent *event, const char *path) {
  const ClientEvent *whole = (const ClientEvent *)event;
  const Packed *value = whole->details;
  for (char *rest = *path ? arena_string(&whole->client->scratch, path) : NULL; value && rest;) {
    const char *key = strsep(&rest, ".");
    value = value->type == MSGPACK_OBJECT_ARRAY ? packed_item(value, (uint32_t)strtoul(key, NULL, 10))
                                                : packed_get(value, key);
  }
  return value;
}

const char *troupe_event_string(const TroupeEvent *event, const char *path) {
  GUARD(client_of(event), "");
  return string_of(detail_at(event, path), &client_of(event)->scratch);
}

int64_t troupe_event_number(const TroupeEvent *event, const char *path) {
  GUARD(client_of(event), 0);
  const Packed *value = detail_at(event, path);
  return packed_bool(value) ? 1 : packed_int(value);
}

float troupe_event_real(const TroupeEvent *event, const char *path) {
  GUARD(client_of(event), 0);
  const Packed *value = detail_at(event, path);
  return value && value->type == MSGPACK_OBJECT_FLOAT32 ? (float)value->via.f64 : (float)packed_int(value);
}

const void *troupe_event_bytes(const TroupeEvent *event, size_t *size) {
  ByteCursor bytes = packed_bytes(((const ClientEvent *)event)->details);
  *size = bytes.left;
  return bytes.at;
}

size_t troupe_event_count(const TroupeEvent *event, const char *path) {
  GUARD(client_of(event), 0);
  const Packed *value = detail_at(event, path);
  return value && value->type == MSGPACK_OBJECT_MAP ? value->via.map.size : packed_count(value);
}

// Stops at the text's end.
static size_t offset_of_character(const char *text, int64_t count) {
  size_t at = 0;
  for (; count > 0 && text[at]; count--)
    do
      at++;
    while ((text[at] & 0xC0) == 0x80);
  return at;
}

bool troupe_event_markup(const TroupeEvent *event, const char *path, size_t index, TroupeMarkup *markup) {
  GUARD(client_of(event), false);
  const Packed *holder = detail_at(event, path);
  const Packed *all = packed_get(holder, "markup");
  if (index >= packed_count(all))
    return false;
  const Packed *one = packed_item(all, (uint32_t)index);
  Arena *scratch = &client_of(event)->scratch;
  const char *text = *path ? string_of(packed_get(holder, "text"), scratch) : event->text;
  markup->name = string_of(packed_get(one, "name"), scratch);
  const Packed *range = packed_get(one, "range");
  markup->start = offset_of_character(text, packed_int(packed_item(range, 0)));
  markup->end = offset_of_character(text, packed_int(packed_item(range, 1)));
  markup->end = GREATER(markup->start, markup->end);
  return true;
}

// An ack travels as a message of its own, and is shown like any other event.
static json_t *ack_json(const TroupeEvent *event, json_t *message) {
  json_t *json = json_pack("{sisssI}", "tick", event->tick, "event", "ack", "id", (json_int_t)event->id);
  json_object_del(message, "type");
  json_object_update_missing(json, message);
  json_decref(message);
  return json;
}

// Jansson leaves DEL and the controls from U+0080 to U+009F as they are, and terminals obey them.
static void escape_controls(Buffer *out, const char *json) {
  for (const unsigned char *at = (const unsigned char *)json; *at; at++)
    if (*at == 0x7F)
      buffer_add(out, "\\u007F");
    else if (at[0] == 0xC2 && at[1] < 0xA0)
      buffer_format(out, "\\u%04X", *++at);
    else
      buffer_append(out, at, 1);
}

const char *troupe_event_json(const TroupeEvent *event, const char *path) {
  GUARD(client_of(event), "null");
  json_t *json = packed_json(detail_at(event, path));
  if (event->type == TROUPE_ACK && !*path)
    json = ack_json(event, json);
  char *dumped = json_dumps(json, JSON_COMPACT | JSON_ENCODE_ANY | JSON_REAL_PRECISION(DBL_DIG));
  Buffer escaped = {0};
  escape_controls(&escaped, dumped ? dumped : "null");
  const char *text = arena_string(&client_of(event)->scratch, escaped.data);
  buffer_free(&escaped);
  free_foreign(dumped);
  json_decref(json);
  return text;
}
