// What the files of this folder share.
#pragma once
#include "server/space/grid.h"
#include "server/space/ground.h"
#include "server/space/influence.h"
#include "server/space/paths/graph.h"
#include "server/space/proximity.h"
#include "server/space/space.h"
#include "server/space/topics.h"

typedef struct Mover Mover;
typedef struct Movement Movement;
typedef struct Pathfinder Pathfinder;

// Bits for layers of influence.
typedef struct KindLayers {
  uint32_t layers_consulted;        // see prefetch.h
  uint32_t layers_avoided;          // see tolls.h
  const Field *reference_consulted; // likewise
  bool avoids_roamers;              // and nothing else
} KindLayers;

// An entity as the map has it.
typedef struct Body {
  Mover *mover;   // NULL until it first has to move
  Value tile;     // its own or its carrier's
  uint8_t blocks; // the Obstacle that it is there, or 0
  bool standing;
  bool solid;
  bool stalled : 1;  // its `speed`, an expression, is 0
  bool restless : 1; // it cannot be pushed, but has stepped within the last second
} Body;

// A change of an entity's tile. Either may be NONE.
typedef struct Relocation {
  const Kind *kind;
  Entity entity;
  Value from;
  Value to;
} Relocation;

struct Space {
  const Terrain *terrain;
  Ground ground;
  Graph graph;
  LIST(_Atomic(Pathfinder *)) finders; // not in use; NULL where one is borrowed
  Movement *movement;
  ProximityTriggers proximities;
  KindLayers *kinds;
  ARRAY(Body) bodies; // by slot
  uint32_t carried;   // entities that are `at` another
  bool has_doors;     // some kind's `solid` can change
  bool has_crowds;    // some walkers may be solid
  bool restoring;     // so what changes is no news
  // From the influence's gap on, one thread writes at every step, while another searches with what is above.
  Influence influence;
  Grid grid;
  SpaceCounts counts;
  Sleepers woken;
  Sleepers unsettled;
  Reads reads;
  ARRAY(Relocation) relocations; // whose news is held back; see space_hold
  Reads *news;                   // by worker
};

static inline Body *body_of(const Sim *sim, const Record *record) {
  return &sim->space->bodies.items[record->slot];
}

static inline bool is_door(const Traits *traits) {
  return traits->solid && traits->solid->op != EXPR_CONSTANT;
}

static inline bool is_rooted(const Traits *traits) {
  return traits->speed && traits->speed->op == EXPR_CONSTANT && traits->speed->value <= 0;
}

static inline bool is_walker(const Sim *sim, const Record *record) {
  return sim_traits(sim, record)->walks || record->values[FIELD_IS_PLAYER];
}

// Of a walker.
static inline bool can_be_pushed(const Sim *sim, const Record *record) {
  const Traits *traits = sim_traits(sim, record);
  return !traits->stands_firm && !is_rooted(traits) && !body_of(sim, record)->stalled &&
         !record->values[FIELD_IS_PLAYER];
}

// Where a walk to the target may end. Its tile is NONE if the target is off the map.
Aim aim_of(const Sim *sim, Entity actor, Destination target, Value reach, Reads *reads);
// space_way in the host's space.
Way host_way(const Sim *sim, const WayQuery *query, Reads *reads);
// Looks again at each body that may have begun or ceased to block.
void doors_settle(Sim *sim);
// Wakes those whom the relocations concern, and empties that list.
void news_announce(Sim *sim);
// To be called when one of the body's flags has changed.
void body_reclassify(Sim *sim, const Record *record);
// Before each step, once the mover knows when it will be over.
void body_stir(Sim *sim, const Record *record);

// The oldest entity on the tile that is one of these obstacles and younger than `after`; else NONE.
Entity obstacle_after(const Sim *sim, Value tile, uint8_t obstacles, Entity after);
// For an answer that rests on there being no way.
void reads_add_openings(const Sim *sim, Passage passage, Value from, Aim aim, Reads *reads);
