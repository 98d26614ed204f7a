// What happened in a tick, beside the changes of state. An event is a type and named details, so
// that one piece of code each can print, send and record every type.
#pragma once
#include <jansson.h>

#include "proto/model/state.h"

// Stored and sent by name, never by number.
typedef enum EventType {
  EVENT_GOAL,    // goal, with
  EVENT_MET,     // goal, with
  EVENT_DROPPED, // goal, with
  EVENT_STUCK,   // goal, with, reason
  EVENT_START,   // action, with; id if it `takes: host`
  EVENT_DONE,    // action, with
  EVENT_FAIL,    // action, with, reason
  EVENT_STOP,    // action, with; id if it `takes: host`. A started step was interrupted
  EVENT_SAY,     // dialogue, text, ticks; audio, name, markup, tags and waits if it has them
  EVENT_TELL,    // text
  EVENT_CHOICES, // dialogue, choices: a list of {name, text, number}, empty to withdraw; unavailable
  EVENT_CHAT,    // text
  EVENT_SPAWN,   // entity, kind
  EVENT_REMOVE,  // entity, kind
  EVENT_JOIN,    // entity, kind, language
  EVENT_LEAVE,   // entity, kind
  EVENT_RULE,    // rule
  EVENT_ACK,     // command, ok, id; error if not ok. Without an actor it answers the host
  EVENT_WARNING, // text
  EVENT_CUT,     // dialogue, reason
  EVENT_COMMAND, // dialogue, text; tags if it has any
  EVENT_REPLAN,  // goal, with, reason. A later step of its plan can no longer work
  EVENT_TYPE_COUNT,
} EventType;

typedef enum DetailType {
  DETAIL_BOOL,
  DETAIL_NUMBER,
  DETAIL_STRING,
  DETAIL_ENTITY, // shown by name
  DETAIL_TEXT,   // a string per language
  DETAIL_MAP,
  DETAIL_LIST,
  DETAIL_REAL, // a Value of the type `number`
} DetailType;

typedef struct Detail Detail;
struct Detail {
  const char *key; // NULL in a list
  DetailType type;
  uint32_t count; // of items
  union {
    int64_t number; // also a bool or an entity
    const char *string;
    const char *const *strings;
    const Detail *items;
  };
};

enum { EVERY_LANGUAGE = -1 };

// The host gets every event; players get those that list them.
typedef struct Event {
  EventType type;
  Entity actor; // or NONE
  bool for_spectators;
  int32_t language; // EVERY_LANGUAGE, or the only one whose readers get it
  LIST(const Entity) listeners;
  LIST(const Detail) details;
} Event;

// One tick's events. What they point to is in the arena, or lives as long as the world.
typedef struct Events {
  ARRAY(Event) all;
  Arena arena;
} Events;

#define BOOL_DETAIL(name, value) ((Detail){name, DETAIL_BOOL, .number = (value)})
#define NUMBER_DETAIL(name, value) ((Detail){name, DETAIL_NUMBER, .number = (value)})
#define REAL_DETAIL(name, value) ((Detail){name, DETAIL_REAL, .number = (value)})
#define STRING_DETAIL(name, value) ((Detail){name, DETAIL_STRING, .string = (value)})
#define ENTITY_DETAIL(name, value) ((Detail){name, DETAIL_ENTITY, .number = (value)})
#define TEXT_DETAIL(name, value) ((Detail){name, DETAIL_TEXT, .strings = (value)})
#define EVENTS_ADD(events, type, actor, ...) \
  events_add(events, type, actor, (Detail[]){__VA_ARGS__}, LENGTH_OF(((Detail[]){__VA_ARGS__})))

// Copies the details, but not what they point to. The event is for the host alone, in every
// language, until the caller says more; the pointer is valid until the next is added.
Event *events_add(Events *events, EventType type, Entity actor, const Detail *details, uint32_t count);
void event_set_listeners(Events *events, Event *event, const Entity *players, uint32_t count);
void events_clear(Events *events);
void events_free(Events *events);

const char *event_type_name(EventType type);
// EVENT_TYPE_COUNT if unknown.
EventType event_type_named(const char *name);
// NULL if it has none of that name.
const Detail *event_detail(const Event *event, const char *key);
bool event_in_language(const Event *event, uint32_t language);
json_t *event_listeners_json(const Event *event, const State *state);
json_t *event_json(const Event *event, const State *state, Tick tick, uint32_t language);
// Appends one line of a log, without its line break, safe for a terminal.
void event_describe(Buffer *out, const Event *event, const State *state, Tick tick, uint32_t language);
