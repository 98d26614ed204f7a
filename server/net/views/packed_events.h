// Events as clients get them.
#pragma once
#include "proto/wire/lens.h"

// Packed events, one after another. A zeroed one is empty.
typedef struct PackedEvents {
  Buffer bytes;
  uint32_t count;
} PackedEvents;

typedef struct BacklogEntry {
  Tick tick;
  size_t size;
} BacklogEntry;

// Packed events that are kept to be sent later. A zeroed one is empty.
typedef struct Backlog {
  ARRAY(BacklogEntry) events;
  Buffer bytes;
  Tick last_dropped; // of the latest event that there was no room for, or 0
} Backlog;

void pack_event(Buffer *out, const Event *event, const State *state, Tick tick, const Lens *lens);
// Whether a client that skips ticks must still get it.
bool event_must_arrive(const Event *event);

void packed_events_add(PackedEvents *events, const Buffer *event);
void packed_events_clear(PackedEvents *events);

// Past `limit` bytes, the oldest go.
void backlog_add(Backlog *backlog, const Buffer *event, Tick tick, size_t limit);
// Adds the events after that tick to another backlog.
void backlog_copy(const Backlog *from, Tick after, Backlog *to);
void backlog_free(Backlog *backlog);
