// Which entities acted in an event, or had each field changed, within spans of ticks. It lets a search pass
// over the spans that cannot hold what it looks for. Those of level 0 run from one keyframe to the next,
// and each level's are 16 times as long as the one's below, so that few are read however long the session.
#pragma once
#include "server/record/file/catalog.h"

enum { TOUCHED_LEVELS = 4, TOUCHED_BY_EVENT = 0 };

static inline uint32_t touched_column(uint32_t field) {
  return field + 1;
}

typedef ARRAY(uint8_t) Bits; // by entity

typedef struct TouchedLevel {
  Tick since;
  ARRAY(Bits) columns;
} TouchedLevel;

// A zeroed one is empty.
typedef struct Touched {
  TouchedLevel levels[TOUCHED_LEVELS];
  uint32_t spans; // of level 0, so far
} Touched;

// Forgets all, and begins after the tick.
void touched_restart(Touched *touched, Tick since);
void touched_mark(Touched *touched, uint32_t column, Entity entity);
// Ends a span of level 0, and any longer ones that end with it.
void touched_store(Touched *touched, Database *database, int64_t segment, Tick until);
void touched_free(Touched *touched);

// The ticks after `since`, up to `until`.
typedef struct TickSpan {
  Tick since;
  Tick until;
} TickSpan;

// The longest span around the tick that is known to have nothing for the entity in that column. False if
// there is none, as for a tick of another segment.
bool untouched_span(Database *database, int64_t segment, Tick tick, uint32_t column, Entity entity,
                    TickSpan *out);
