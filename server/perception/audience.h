// Who can be a witness: an entity that has a mind, or that an `on_seeing` or an `on_hearing` may be for.
#pragma once
#include "server/sim/sim.h"

typedef struct Witnesses {
  bool *is_witness; // by kind, as is the next
  bool *sees_far;   // too far to be found by sweeping the map
  int32_t sight;    // none of the others sees further
  Entities far;     // those of the kinds that see far, in order of creation
} Witnesses;

void witnesses_init(Witnesses *witnesses, const World *world);
void witnesses_free(Witnesses *witnesses);
// For an entity that has been added or removed.
void witnesses_keep_up(Witnesses *witnesses, const Record *record);
