// Proximity triggers. A goal such as "while a goblin is next to me" would wake its actor at each of its own
// steps, nearly always in vain. Instead the map looks around whoever has moved, and wakes only those who have
// such a neighbour.
#pragma once
#include "proto/model/state.h"
#include "server/lang/reads.h"
#include "server/lang/tiles.h"
#include "server/sim/sim.h"
#include "server/world/world.h"

typedef struct ProximityTrigger {
  const Kind *watcher;
  const Kind *sought;
  int32_t range;
} ProximityTrigger;
typedef ARRAY(ProximityTrigger) ProximityTriggers;

// Finds the goals whose `nearest` matters only at a short, fixed distance.
void proximity_find_triggers(ProximityTriggers *proximities, const World *world);
// The topic that changes whenever the entity or one of that kind moves, and they are then within that range;
// or 0 if there is none. It does not tell of their parting.
Topic proximity_topic(const Sim *sim, Entity entity, const Kind *sought, int32_t range);
// Adds the topics that an entity has changed by coming to that tile. Safe from workers.
void proximity_notice_arrival(const Sim *sim, Entity mover, const Kind *kind, Value tile, Reads *news);
