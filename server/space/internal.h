// What the files of this folder share.
#pragma once
#include "server/space/grid.h"
#include "server/space/ground.h"
#include "server/space/influence.h"
#include "server/space/proximity.h"
#include "server/space/space.h"
#include "server/space/topics.h"

typedef struct Mover Mover;
typedef struct Movement Movement;

// An entity as the map has it.
typedef struct Body {
  Mover *mover; // NULL until it first has to move
  Value tile;   // its own or its carrier's
  bool standing;
  bool solid;
} Body;

struct Space {
  const Terrain *terrain;
  Grid grid;
  Ground ground;
  Influence influence;
  Movement *movement;
  ProximityTriggers proximities;
  uint32_t *layers_consulted; // by kind
  ARRAY(Body) bodies;         // by slot
  uint32_t carried;           // entities that are `at` another
  bool has_doors;             // some kind's `solid` can change
  bool restoring;             // so what changes is no news
  SpaceCounts counts;
  Sleepers woken;
  Reads reads;
  Reads news; // topics that moves have changed, held back while influence is
};

static inline Body *body_of(const Sim *sim, const Record *record) {
  return &sim->space->bodies.items[record->slot];
}

static inline bool is_door(const Traits *traits) {
  return traits->solid && traits->solid->op != EXPR_CONSTANT;
}

// Looks again at each `solid` that may have changed.
void doors_settle(Sim *sim);
void news_announce(Sim *sim);
void body_set_solid(Sim *sim, const Record *record, bool solid);

// For an answer that rests on there being no way between two tiles.
static inline void reads_add_openings(const Sim *sim, Value from, Value to, Reads *reads) {
  reads_add(reads, topic_of(CHANNEL_JOINED, NONE));
  reads_add_box(reads, CHANNEL_CLEARED, SQUARE_BITS, box_around(sim->space->terrain, from, 1));
  reads_add_box(reads, CHANNEL_CLEARED, SQUARE_BITS, box_around(sim->space->terrain, to, 1));
}
