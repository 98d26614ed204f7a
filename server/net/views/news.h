// Events as clients get them.
#pragma once
#include "proto/wire/lens.h"

// Packed events, one after another. A zeroed one is empty.
typedef struct News {
  Buffer bytes;
  uint32_t count;
} News;

typedef struct Kept {
  Tick tick;
  size_t size;
} Kept;

// Packed events that are kept to be sent later. A zeroed one is empty.
typedef struct Backlog {
  ARRAY(Kept) events;
  Buffer bytes;
} Backlog;

void pack_event(Buffer *out, const Event *event, const State *state, Tick tick, const Lens *lens);
// Whether a client that skips ticks must still get it.
bool event_must_arrive(const Event *event);

void news_add(News *news, const Buffer *event);
void news_clear(News *news);

// Past `limit` bytes, the oldest go.
void backlog_add(Backlog *backlog, const Buffer *event, Tick tick, size_t limit);
// Adds the events after that tick to another backlog.
void backlog_copy(const Backlog *from, Tick after, Backlog *to);
void backlog_free(Backlog *backlog);
