// An index that lets searches skip time. For a span of ticks it has one bitmap of entities for each field, of
// those in which it changed, and one of those that acted in an event. A span of level 0 runs from one
// keyframe to the next, and a span of each higher level is the union of 16 below it, so a search reads few
// however long the session is.
#pragma once
#include "server/record/file/catalog.h"

enum { TOUCHED_LEVELS = 4, TOUCHED_BY_EVENT = 0 };

static inline uint32_t touched_column(uint32_t field) {
  return field + 1;
}

// Ids are never used again, so in a long session most of a bitmap is empty. Only its other pieces are kept.
enum { TOUCHED_PIECE_BYTES = 512 };

typedef struct TouchedPiece {
  uint32_t column;
  uint32_t number; // among that column's
  uint8_t bits[TOUCHED_PIECE_BYTES];
} TouchedPiece;

// A zeroed one is empty.
typedef struct TouchedLevel {
  Tick since;
  ARRAY(TouchedPiece) pieces;
  Map places; // by column and number: 1 + the piece's index
} TouchedLevel;

// A zeroed one is empty.
typedef struct TouchedIndex {
  TouchedLevel levels[TOUCHED_LEVELS];
  uint32_t spans; // of level 0, so far
} TouchedIndex;

// Forgets all, and begins after the tick.
void touched_restart(TouchedIndex *touched, Tick since);
void touched_mark(TouchedLevel *level, uint32_t column, Entity entity);
void touched_level_free(TouchedLevel *level);
// Stores a span of level 0 that has these marks, and any longer ones that end with it.
void touched_store(TouchedIndex *touched, const TouchedLevel *marks, Database *database, int64_t segment,
                   Tick until);
void touched_free(TouchedIndex *touched);

// The ticks after `since`, up to `until`.
typedef struct TickSpan {
  Tick since;
  Tick until;
} TickSpan;

// The longest span around the tick that is known to have nothing for the entity in that column. False if
// there is none, as for a tick of another segment.
bool untouched_span(Database *database, int64_t segment, Tick tick, uint32_t column, Entity entity,
                    TickSpan *out);
