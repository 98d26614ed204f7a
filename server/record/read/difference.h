// Names the first thing in which a simulated tick differs from the recorded one.
#pragma once
#include "proto/model/frame.h"

// A zeroed one is empty.
typedef struct Difference {
  Tick tick;
  Buffer field; // such as `ada.mood.fear`, `ada` for a whole entity, or `event 2`
  Buffer recorded;
  Buffer simulated;
} Difference;

// These match by name, and give false if they find none.
bool states_differ(const State *recorded, const State *simulated, Difference *out);
// Engines may explain the same events in other words, so between two, `reason` and `replan` do not count.
bool events_differ(const Frame *recorded, const Frame *simulated, bool of_two_engines, Difference *out);
void difference_free(Difference *difference);
