// Which entities acted in an event, came or went, or had each field changed, between two keyframes. It lets a
// search pass over the stretches that cannot hold what it looks for.
#pragma once
#include "server/record/file/catalog.h"

// Has these columns, then one for each field. A zeroed one is empty.
typedef ARRAY(uint8_t) Bits;
typedef ARRAY(Bits) Touched;
enum { TOUCHED_BY_EVENT, TOUCHED_IN_EXISTENCE, TOUCHED_IN_FIELDS };

static inline uint32_t touched_column(uint32_t field) {
  return TOUCHED_IN_FIELDS + field;
}

void touched_mark(Touched *touched, uint32_t column, Entity entity);
// Packs it, and empties it.
void touched_take(Touched *touched, Buffer *out);
void touched_free(Touched *touched);
// Whether it may have happened since the keyframe before this one. Gives true where that is not known.
bool keyframe_touched(Database *database, Keyframe keyframe, uint32_t column, Entity entity);
