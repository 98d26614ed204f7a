#include "proto/model/event.h"

#include "proto/base/unicode.h"
#include "proto/model/show.h"

typedef struct EventForm {
  const char *name;
  // For logs. {key} is that detail, and [words {key}] is left out if there is no such detail.
  const char *sentence;
} EventForm;

static const EventForm FORMS[EVENT_TYPE_COUNT] = {
    [EVENT_GOAL] = {"goal", "takes up {goal}{with}"},
    [EVENT_MET] = {"met", "has met {goal}{with}"},
    [EVENT_DROPPED] = {"dropped", "drops {goal}{with}"},
    [EVENT_STUCK] = {"stuck", "is stuck on {goal}{with}[: {reason}]"},
    [EVENT_REPLAN] = {"replan", "gives up the plan for {goal}{with}: {reason}"},
    [EVENT_START] = {"start", "starts {action}{with}[, step {id}]"},
    [EVENT_DONE] = {"done", "has done {action}{with}"},
    [EVENT_FAIL] = {"fail", "fails {action}{with}[: {reason}]"},
    [EVENT_STOP] = {"stop", "breaks off {action}{with}"},
    [EVENT_SAY] = {"say", "says[ as {name}]: {text}"},
    [EVENT_TELL] = {"tell", "| {text}"},
    [EVENT_CHOICES] = {"choices", "offers {choices}"},
    [EVENT_CHAT] = {"chat", "chats: {text}"},
    [EVENT_SPAWN] = {"spawn", "{entity} appears"},
    [EVENT_REMOVE] = {"remove", "{entity} is removed"},
    [EVENT_JOIN] = {"join", "joins"},
    [EVENT_LEAVE] = {"leave", "leaves"},
    [EVENT_RULE] = {"rule", "fires rule {rule}{with}"},
    [EVENT_ACK] = {"ack", "> {command}[ (refused: {error})]"},
    [EVENT_WARNING] = {"warning", "warning: {text}"},
    [EVENT_CUT] = {"cut", "is cut off in {dialogue} ({reason})"},
    [EVENT_COMMAND] = {"command", "commands: {text}"},
};

Event *events_add(Events *events, EventType type, Entity actor, const Detail *details, uint32_t count) {
  const Detail *copy = arena_copy(&events->arena, details, count * sizeof(Detail));
  ARRAY_PUSH(events->all,
             (Event){.type = type, .actor = actor, .language = EVERY_LANGUAGE, .details = {copy, count}});
  return &ARRAY_LAST(events->all);
}

void event_set_listeners(Events *events, Event *event, const Entity *players, uint32_t count) {
  event->listeners.items = arena_copy(&events->arena, players, count * sizeof(Entity));
  event->listeners.count = count;
}

void events_clear(Events *events) {
  ARRAY_EMPTY(events->all);
  if (events->all.items)
    arena_reset(&events->arena);
  else
    arena_free(&events->arena);
}

void events_free(Events *events) {
  ARRAY_FREE(events->all);
  arena_free(&events->arena);
}

const char *event_type_name(EventType type) {
  return FORMS[type].name;
}

EventType event_type_named(const char *name) {
  EventType type = 0;
  while (type < EVENT_TYPE_COUNT && strcmp(FORMS[type].name, name) != 0)
    type++;
  return type;
}

const Detail *event_detail(const Event *event, const char *key) {
  EACH(detail, event->details)
    if (strcmp(detail->key, key) == 0)
      return detail;
  return NULL;
}

bool event_in_language(const Event *event, uint32_t language) {
  return event->language == EVERY_LANGUAGE || (uint32_t)event->language == language;
}

static json_t *detail_json(const Detail *detail, const State *state, uint32_t language) {
  switch (detail->type) {
  case DETAIL_BOOL:
    return json_boolean(detail->number);
  case DETAIL_NUMBER:
    return json_integer(detail->number);
  case DETAIL_REAL:
    return value_json(state, TYPE_NUMBER, (Value)detail->number, language);
  case DETAIL_STRING:
    return json_pack("s?", detail->string);
  case DETAIL_ENTITY:
    return value_json(state, TYPE_ENTITY, (Entity)detail->number, language);
  case DETAIL_TEXT:
    return json_string(detail->strings[language]);
  default:
    break;
  }
  json_t *json = detail->type == DETAIL_MAP ? json_object() : json_array();
  EACH(item, *detail) {
    if (detail->type == DETAIL_MAP)
      json_object_set_new(json, item->key, detail_json(item, state, language));
    else
      json_array_append_new(json, detail_json(item, state, language));
  }
  return json;
}

// Of an ack that has no actor.
static const char *ack_sender(const Event *ack) {
  const Detail *who = event_detail(ack, "who");
  return who && who->type == DETAIL_STRING && who->string ? who->string : "host";
}

json_t *event_listeners_json(const Event *event, const State *state) {
  json_t *names = json_array();
  EACH(listener, event->listeners)
    json_array_append_new(names, value_json(state, TYPE_ENTITY, *listener, 0));
  return names;
}

json_t *event_json(const Event *event, const State *state, Tick tick, uint32_t language) {
  json_t *json = json_pack("{siss}", "tick", tick, "event", event_type_name(event->type));
  if (event->actor)
    json_object_set_new(json, "actor", value_json(state, TYPE_ENTITY, event->actor, language));
  else if (event->type == EVENT_ACK)
    json_object_set_new(json, "actor", json_string(ack_sender(event)));
  const Record *subject = event->type == EVENT_RULE ? state_remains(state, event->actor) : NULL;
  if (subject)
    json_object_update_new(json, json_pack("{ssss}", "entity", subject->name, "kind", subject->kind->name));
  EACH(detail, event->details)
    json_object_set_new(json, detail->key, detail_json(detail, state, language));
  if (event->type == EVENT_SAY || event->type == EVENT_TELL)
    json_object_set_new(json, "listeners", event_listeners_json(event, state));
  return json;
}

static void describe_detail(Buffer *out, const Detail *detail, const State *state, uint32_t language) {
  if (detail->type == DETAIL_STRING) {
    buffer_add(out, detail->string ? detail->string : "none");
  } else if (detail->type == DETAIL_TEXT) {
    buffer_add(out, detail->strings[language]);
  } else if (detail->type == DETAIL_ENTITY) {
    show_value(out, state, TYPE_ENTITY, (Entity)detail->number);
  } else if (detail->type == DETAIL_REAL) {
    show_value(out, state, TYPE_NUMBER, (Value)detail->number);
  } else if (detail->type == DETAIL_MAP && detail->count) {
    EACH(item, *detail) {
      buffer_add(out, item == detail->items ? "(" : ", ");
      describe_detail(out, item, state, language);
    }
    buffer_add(out, ")");
  } else if (detail->type == DETAIL_LIST && detail->count &&
             (detail->items->type == DETAIL_NUMBER || detail->items->type == DETAIL_REAL)) { // a position
    EACH(item, *detail) {
      buffer_add(out, item == detail->items ? "[" : ", ");
      describe_detail(out, item, state, language);
    }
    buffer_add(out, "]");
  } else if (detail->type == DETAIL_LIST) {
    buffer_add(out, detail->count ? "" : "nothing");
    for (uint32_t i = 0; i < detail->count; i++) {
      // A choice has its name and text, and then its number.
      Detail item = detail->items[i];
      bool is_choice = item.type == DETAIL_MAP && item.count > 2 && strcmp(item.items[2].key, "number") == 0;
      buffer_format(out, "%s%lld. ", i ? " " : "", is_choice ? (long long)item.items[2].number : i + 1);
      item.count = is_choice ? 2 : item.count;
      describe_detail(out, &item, state, language);
    }
  } else if (detail->type != DETAIL_MAP) {
    json_append(out, detail_json(detail, state, language));
  }
}

// The detail that the next {key} of a sentence names.
static const Detail *next_detail(const Event *event, const char *sentence) {
  const char *start = strchr(sentence, '{') + 1;
  char key[16] = "";
  memcpy(key, start, strcspn(start, "}"));
  return event_detail(event, key);
}

void event_describe(Buffer *out, const Event *event, const State *state, Tick tick, uint32_t language) {
  Buffer line = {0};
  buffer_format(&line, "%6d  ", tick);
  const Record *actor = state_remains(state, event->actor);
  if (actor || event->type == EVENT_ACK)
    buffer_format(&line, "%s ", actor ? actor->name : ack_sender(event));
  for (const char *at = FORMS[event->type].sentence; *at; at++) {
    const Detail *detail = *at == '[' || *at == '{' ? next_detail(event, at) : NULL;
    if (*at == '{' && detail)
      describe_detail(&line, detail, state, language);
    if (*at == '{' || (*at == '[' && !detail))
      at = strchr(at, *at == '{' ? '}' : ']');
    else if (*at != '[' && *at != ']')
      buffer_append(&line, at, 1);
  }
  unicode_printable(out, buffer_string(&line));
  buffer_free(&line);
}
