// Those who walk. Workers decide each one's next move against the frozen state; one thread makes them.
#pragma once
#include "server/space/internal.h"
#include "server/space/paths.h"

enum { NEVER = INT32_MAX };

struct Mover {
  Route route;
  Value route_start; // the tile from which the rest of the route leads
  Aim route_aim;     // where the target was when the route was found
  Destination target;
  Value reach;
  Tick settles;      // when, if it cannot be pushed, it will count as a barrier again
  Tick ready;        // when its last step is over
  Tick due;          // when it is next looked at; any other alarm is stale
  Tick asked;        // since when it has waited for a route, or NEVER
  int32_t remainder; // of the time that its steps have taken, in ticks times speed
  uint8_t journey;   // a Journey
  uint8_t detours;   // taken on this journey because of new danger
  uint8_t steady;    // steps until it may take another
  bool following;    // it has arrived, and keeps within reach
  bool idle;
};

static inline bool mover_has_target(const Mover *mover) {
  return mover->journey == JOURNEY_UNDER_WAY || mover->following;
}

typedef enum Decision {
  DECIDED_NOTHING,
  DECIDED_TO_WAIT,
  DECIDED_TO_STEP,
  DECIDED_TO_SEARCH,
  DECIDED_ARRIVED,
  DECIDED_NO_WAY,
} Decision;

typedef struct Stride {
  const Record *record;
  Mover *mover;
  uint32_t slot;
  Value tile; // NONE if it has none, or no mover
  int32_t speed;
  uint8_t decision;  // a Decision
  uint8_t direction; // of one that roams
  bool rerouted;
} Stride;
typedef ARRAY(Stride) Strides;

typedef struct Routing Routing;

struct Movement {
  Pool movers;
  Strides moves;
  Routing *routing;
};

Movement *movement_new(void);
void movement_free(Movement *movement);
// Makes one if it has none.
Mover *mover_of(Sim *sim, const Record *record);
void mover_free(Movement *movement, Mover *mover);
void mover_wake_at(Sim *sim, const Record *record, Tick tick);
Tolls tolls_of(const Sim *sim, const Record *record);

Routing *routing_new(void);
void routing_free(Routing *routing);
// Finds routes for the moves that are DECIDED_TO_SEARCH, longest wait first, until `*budget` tiles have
// been searched. Those that get their answer are decided anew.
void routing_serve(Sim *sim, Strides *moves, int64_t *budget);
