// What a system does beside its phase of the tick. Each has a row of these in server/systems/systems.c, and
// leaves out what it has no use for. A system calls only those below it; news for those above goes through
// `sim->everyone`, which passes it to every row in turn.
#pragma once

#include "proto/wire/pack.h"
#include "server/sim/batches.h"
#include "server/sim/earlier.h"
#include "server/sim/sim.h"

// Who learns of a step that was done, beside its actor.
typedef struct Witnessing {
  Entities seers;
  Entities hearers; // who did not see it
  Value where;      // a position, or in a world without a map a room
} Witnessing;

enum { MOVE_PREFETCH_LEVELS = 4 };

struct System {
  const char *name; // of its part of a keyframe
  void (*open)(Sim *sim);
  void (*close)(Sim *sim);
  // Appends one value.
  void (*save)(const Sim *sim, Buffer *out);
  // The same in two short steps, for one that has much to save and changes little of it in a tick. The second
  // comes a tick after the first, takes what that has written, and adds what the tick has changed.
  void (*save_ahead)(const Sim *sim, Buffer *out);
  void (*save_rest)(const Sim *sim, const Buffer *ahead, Buffer *out);
  // The state is already in place, and was noticed as it was written. `saved` may be NULL, or damaged.
  void (*restore)(Sim *sim, const Packed *saved, const Earlier *earlier);
  bool is_lost_in_edits; // under an edited world, `restore` reads nothing
  // The same as saving `earlier->live` and restoring from that, but quicker. For one that has much to save.
  void (*carry)(Sim *sim, const Earlier *earlier);

  // After each change of the state.
  void (*notice)(Sim *sim, const Record *record, const Change *change);
  // An entity's tile, its own or its carrier's, has changed. Either may be NONE.
  void (*moved)(Sim *sim, const Record *record, Value from, Value to);
  // A hint that it is about to step from that tile. Each level's memory is found through the one before.
  void (*prefetch_move)(const Sim *sim, const Record *record, Value from, uint32_t level);
  // A hint that expressions are about to read the map where it stands.
  void (*prefetch_tile)(const Sim *sim, const Record *record);
  // A hint that it is about to be asked who claims those things.
  void (*prefetch_claims)(const Sim *sim, const RecordBatch *things);
  // An entity has begun or ceased to conceal, to be opaque or to be aware.
  void (*senses_changed)(Sim *sim, const Record *record);
  // A tile has begun or ceased to block sight.
  void (*screen_changed)(Sim *sim, Value tile);
  // Before an entity is removed, while all that refers to it still does.
  void (*removing)(Sim *sim, Entity entity);
  void (*step_started)(Sim *sim, Entity actor, const Step *step);
  // For every step that was started, however it ended. `witnesses` is NULL unless it was done.
  void (*step_ended)(Sim *sim, Entity actor, const Step *step, const Witnessing *witnesses);
};
