// The outcome of one tick. A live session and a recording both make these; the recorder, the
// network and the printer take them and need not know which.
#pragma once
#include "proto/model/event.h"

// Valid until its maker goes on to another tick.
typedef struct Frame {
  Tick tick;
  const State *state; // after the tick; its `changes` are the tick's
  const Events *events;
} Frame;
