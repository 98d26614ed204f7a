// Those who walk. Workers decide each one's next move against the frozen state; one thread makes them.
#pragma once
#include "server/space/paths/routes.h"

enum {
  NEVER = INT32_MAX,
  WAIT_TICKS = 4, // before one that cannot step looks for another way again
};

typedef enum LongSearch { LONG_SEARCH_NONE, LONG_SEARCH_QUEUED, LONG_SEARCH_RUNNING } LongSearch;

struct Mover {
  Tick ready;        // when its last step is over
  Tick due;          // when it is next looked at; any other alarm is stale
  Tick held;         // until when, having been pushed, it takes no step of its own
  int32_t remainder; // of the time that its steps have taken, in ticks times speed
  uint8_t journey;   // a Journey
  bool following;    // it has arrived, and keeps within reach
  bool is_displaced; // while following, by a push
  bool idle;
  uint8_t steady;      // steps until it may take another detour
  uint8_t long_search; // a LongSearch
  bool is_in_line;     // during a tick: it is about to step among solid walkers
  Destination target;
  Value reach;
  Route route;
  Tick asked;     // since when it has waited for a route, or NEVER
  Tick set_out;   // when its journey began
  Tick advanced;  // when it last got further than it had been
  uint32_t least; // steps of its route that were left then
  Tick settles;   // when, if it cannot be pushed, it counts as a barrier again
};

static inline bool mover_has_target(const Mover *mover) {
  return mover->journey == JOURNEY_UNDER_WAY || mover->following;
}

typedef enum Decision {
  DECIDED_NOTHING,
  DECIDED_TO_WAIT,
  DECIDED_TO_STEP,
  DECIDED_TO_SEARCH,
  DECIDED_TO_SEARCH_LONG,
  DECIDED_ARRIVED,
  DECIDED_NO_WAY,
} Decision;

typedef struct Stride {
  const Record *record;
  Mover *mover;
  uint32_t slot;
  Value tile; // NONE if it has none, or no mover
  int32_t speed;
  uint32_t work;     // that its search may take, and then has taken
  uint8_t decision;  // a Decision
  uint8_t direction; // of its step, if it has decided on one without a search
  bool rerouted;
  bool turned_provisional; // its route has
  bool is_solid;
  bool needs_search; // it was DECIDED_TO_SEARCH, whatever has come of that
} Stride;
typedef ARRAY(Stride) Strides;

struct Movement {
  Pool movers;
  Strides moves;
  bool changes_ground; // one of them is solid, so a step that was free may be blocked when its turn comes
  Numbers order;       // of some of the moves: a tick, and then an index
  Numbers spare;
  const uint64_t *wave;    // the part of that order which the workers are at
  Entities line;           // walkers who each wait for the next
  Entities long_searchers; // who stand and wait
  GraphSearch long_search; // of the first of them
  Entities provisional;    // who walk meanwhile, and so come after those
};

void movement_free(Movement *movement);
// Makes one if it has none.
Mover *mover_of(Sim *sim, const Record *record);
void mover_free(Movement *movement, Mover *mover);
void mover_wake_at(Sim *sim, const Record *record, Tick tick);
int32_t speed_of(const Sim *sim, const Record *record);
// Steps whether or not the tile is free or the walker is ready. `speed` is above 0.
void take_step(Sim *sim, const Record *record, uint32_t direction, int32_t speed);
// The same for the next step of its route.
void take_route_step(Sim *sim, const Record *record, int32_t speed);

// Lists the moves that need a search, longest wait first. Returns whether those will read nothing but their
// own routes, the ground and the influence.
bool routing_gather(Sim *sim);
// Finds routes for them until the budget is spent. Those that get their answer are decided anew.
void routing_serve(Sim *sim, int64_t *budget);
// For one that is DECIDED_TO_SEARCH_LONG. It is woken when its search is over.
void routing_queue(Sim *sim, const Record *record);
// Does a tick's work on such searches, and the work that the others have left over.
void routing_search_on(Sim *sim, int64_t spare);
